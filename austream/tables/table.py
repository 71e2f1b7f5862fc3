"""Results as columns, whether just analysed or read back from a CSV."""

import os
import re
from array import array
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from numpy.typing import NDArray

from austream.facs.units import code
from austream.io.spreadsheets import Row, Sheet, column_key, number, open_sheet
from austream.tables.names import FILE, GAZE, OF_ANY_RESULT, PAIN, POSE

if TYPE_CHECKING:
    import pandas

_WHOLE: Final = ("frame", "face_id", "success", "dropped", "marker", "marker_label")
_OF_THE_FRAME: Final = (*_WHOLE, "timestamp", "confidence", "clock_time")
_NEVER_EMPTY: Final = {*_WHOLE, "timestamp"}
_KNOWN: Final = (*_OF_THE_FRAME, *POSE, FILE, "baseline", PAIN, *GAZE)
# AUs, and the hundreds of columns of landmarks and shape.
_NUMBERED: Final = re.compile(r"AU\d+_(r|c|p|left|right)|(eye_lmk_)?[xyzXYZp]_\d+")
# OpenFace names the face's column differently for photos.
_SPELLINGS: Final = {column_key(name): name for name in _KNOWN} | {"face": "face_id"}
_WORTH_PANDAS_BYTES: Final = 2**21  # A smaller file is read before pandas has loaded.


class Table:
    """One row for each face in each frame, under the CSV's names. NaN is an empty cell."""

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self._columns = {
            name: values.astype(np.int64) if name in _WHOLE else values
            for name, values in columns.items()
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(f"no column {name!r}; there are {', '.join(self._columns)}")
        return self._columns[name]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __len__(self) -> int:
        return len(self["frame"])

    def __repr__(self) -> str:
        return f"<Table: {len(self)} rows, {len(self._columns)} columns>"

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @property
    def units(self) -> tuple[int, ...]:
        """The AUs that have a presence column."""
        matches = (re.fullmatch(r"AU(\d+)_c", name) for name in self._columns)
        return tuple(int(match[1]) for match in matches if match)

    @property
    def files(self) -> list[str] | None:
        """The photo of each row, or None for a video."""
        return self[FILE].tolist() if FILE in self else None

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self._columns)


def read_csv(path: str | os.PathLike[str]) -> Table:
    """Read a CSV of austream's or of OpenFace's."""
    with open_sheet(Path(path), OF_ANY_RESULT) as sheet:
        columns = _plain_columns(sheet) or _columns(sheet)
    count = len(columns["confidence"])
    defaults = {"frame": 1, "face_id": 0, "timestamp": 0.0, "success": 1}
    columns |= {
        name: np.full(count, value) for name, value in defaults.items() if name not in columns
    }
    # OpenFace writes zeros for a frame with no face.
    for name, values in columns.items():
        if name not in _OF_THE_FRAME and values.dtype == float:
            values[columns["success"] == 0] = np.nan
    return Table(columns)


def _spelled(name: str) -> str:
    if match := re.fullmatch(r"au(\d+)_(r|c|p|left|right)", name.casefold()):
        return f"{code(int(match[1]))}_{match[2]}"
    return _SPELLINGS.get(column_key(name), name)


def _plain_columns(sheet: Sheet) -> dict[str, NDArray[Any]] | None:
    """Read a large file of nothing but numbers ten times as fast. Return None for any other."""
    names = [_spelled(name) for name in sheet.columns]
    if FILE in names or sheet.path.stat().st_size < _WORTH_PANDAS_BYTES:
        return None
    import pandas

    with sheet.path.open(encoding="utf-8-sig", newline="") as file:
        for _ in range(sheet.header_line):
            file.readline()
        try:
            read = pandas.read_csv(
                file,
                sep=sheet.separator,
                header=None,
                dtype=float,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
            )
            columns = {
                name: read[n].to_numpy(copy=True) for name, n in zip(names, read, strict=True)
            }
        except ValueError:
            return None
    sound = all(np.isfinite(columns[name]).all() for name in columns.keys() & _NEVER_EMPTY)
    return columns if sound and "" not in columns else None


def _columns(sheet: Sheet) -> dict[str, NDArray[Any]]:
    names = [_spelled(name) for name in sheet.columns]
    # `file`, and any column of the user's own, may hold text.
    texts: dict[int, list[str]] = {n: [] for n, name in enumerate(names) if not _is_numeric(name)}
    numbers, lines = array("d"), []
    for row in sheet.rows:
        cells = row.cells
        for position, column in texts.items():
            column.append(cells[position])
            cells[position] = "nan"
        try:
            numbers.fromlist(list(map(float, cells)))
        except ValueError:
            numbers.fromlist(
                [_number(sheet, row, *cell) for cell in zip(names, cells, strict=True)]
            )
        lines.append(row.line)
    columns = dict(zip(names, np.array(numbers).reshape(-1, len(names)).T.copy(), strict=True))
    for position, cells in texts.items():
        columns[names[position]] = np.array(cells, object)
        if names[position] != FILE:
            with suppress(ValueError):
                columns[names[position]] = np.array(list(map(number, cells)), float)
    for name in columns.keys() & _NEVER_EMPTY:
        if not (finite := np.isfinite(columns[name])).all():
            row = Row(lines[finite.argmin()], [])
            raise sheet.error(row, f"expected a number for {name}, found nothing")
    columns.pop("", None)
    return columns


def _is_numeric(name: str) -> bool:
    return name != FILE and (name in _KNOWN or bool(_NUMBERED.fullmatch(name)))


def _number(sheet: Sheet, row: Row, name: str, cell: str) -> float:
    try:
        return number(cell)
    except ValueError:
        raise sheet.error(row, f"expected a number for {name}, found {cell!r}") from None
