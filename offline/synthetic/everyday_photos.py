"""A recipe's real photos: one of each person, with AUs and hidden parts labelled."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Final

import numpy as np

from austream.errors import AustreamError
from austream.facs.units import LEARNED_UNITS, UNITS, Part, code
from austream.io.spreadsheets import Row, Sheet, number, open_sheet
from offline.data.footage import Stills
from offline.data.samples import PHOTOS_PER_RECORDING, UNCODED, Database, Labels, Recording
from offline.synthetic.augmentation import Altered, MouthSwaps
from offline.synthetic.recipe import PhotoSet

_SWAPPED_EVERY: Final = 3  # recordings
_HIDDEN: Final = tuple(f"{part}_hidden" for part in Part)


def photo_database(
    photos: PhotoSet, labels: Path, folder: Path, portraits: Collection[Path], seed: int
) -> Database:
    """Photos that are rendered as `portraits` are left out, or they would lie in two folds."""
    with open_sheet(labels, ("file", "subject", *_HIDDEN)) as sheet:
        rows = [row for row in sheet.rows if sheet.file(row, "file", folder) not in portraits]
    recordings = []
    for n, start in enumerate(range(0, len(rows), PHOTOS_PER_RECORDING)):
        plain = _recording(sheet, rows[start : start + PHOTOS_PER_RECORDING], folder)
        paths = tuple(plain.footage.files())
        recordings += [plain, _altered(plain, Altered(paths, (seed, n)))]
        if n % _SWAPPED_EVERY == 0:
            pairs = np.arange(1, 2 * len(paths) + 1)
            swaps, uncoded = MouthSwaps(paths), Labels.uncoded(len(pairs))
            recordings.append(
                Recording(plain.subject, "swaps", swaps, pairs, uncoded, "", weight=0)
            )
    return Database(
        "photos",
        f"Photos of {labels.name}",
        recordings,
        [photos.credit],
        weight=photos.weight,
        people=[sheet.cell(row, "subject") for row in rows],
    )


def _altered(plain: Recording, footage: Altered) -> Recording:
    covered = [parts for _, parts in footage.accessories()]
    # Whether the cheeks and the nose still show is not known, so they are left uncoded too.
    uncoded = np.array(
        [[bool(own) and UNITS[u].part in (*own, None) for u in LEARNED_UNITS] for own in covered]
    )
    presence, intensity = plain.labels
    labels = Labels(np.where(uncoded, UNCODED, presence), np.where(uncoded, np.nan, intensity))
    hidden = np.array([[part in own for part in Part] for own in covered]) | plain.hidden
    return replace(plain, footage=footage, labels=labels, hidden=hidden)


def _recording(sheet: Sheet, rows: list[Row], folder: Path) -> Recording:
    paths = tuple(folder / sheet.cell(row, "file") for row in rows)
    if missing := [path for path in paths if not path.is_file()]:
        raise AustreamError(f"{missing[0]}: is missing, and {sheet.path} labels it")

    def column(name: str) -> list[float]:
        position = sheet.position(name)
        try:
            return [np.nan if position is None else number(row.cells[position]) for row in rows]
        except ValueError as error:
            raise AustreamError(f"{sheet.path}: expected numbers for {name} ({error})") from None

    labels = Labels.uncoded(len(rows))
    for unit in LEARNED_UNITS:
        grades = np.array(column(code(unit)))
        labels.set(~np.isnan(grades), unit, grades[~np.isnan(grades)])
    subject, frames = sheet.cell(rows[0], "subject"), np.arange(1, len(rows) + 1)
    hidden = np.column_stack(list(map(column, _HIDDEN))) == 1
    return Recording(
        subject, subject, Stills(paths), frames, labels, str(sheet.path), hidden=hidden
    )
