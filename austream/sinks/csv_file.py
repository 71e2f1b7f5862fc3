"""The CSV and its JSON. Rows reach the disk as they come, and only whole."""

import io
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from os.path import realpath
from pathlib import Path
from typing import Any, Final, Protocol

from austream.arrays import Floats
from austream.errors import AustreamError, naming
from austream.facs.units import code
from austream.io.locks import locked
from austream.io.row_format import RowFormat
from austream.io.standard_output import StandardOutput
from austream.results import FrameResult
from austream.sinks.tally import Tally
from austream.sources.frame import Kind
from austream.tables.columns import Columns
from austream.tables.sidecar import check_result, fingerprint, locate, sidecar_path, write_sidecar

STANDARD_OUTPUT: Final = Path("-")


class Origin(Protocol):
    """What the JSON says of a source."""

    kind: Kind
    name: str
    problems: list[str]


def picture_start(source: Origin) -> float:
    """Only a video file has one, once its first frame is read."""
    return getattr(source, "picture_start", 0.0)


class CsvFile:
    """Nothing is touched before the first row, so an early failure loses no earlier result."""

    def __init__(
        self,
        path: Path,
        columns: Columns,
        source: Origin,
        inputs: Sequence[Path],
        method: dict[str, Any],
        overwrite: bool = False,
        name: str | None = None,
    ) -> None:
        """`method` is the model and the settings, as `sidecar.describe` gives them.

        `name` is what the JSON is to call the input, in place of its path.
        """
        self.path, self.tally, self._columns, self._source = path, Tally(), columns, source
        self._file: io.FileIO | None = None
        self._length = self._rows = 0
        self._name = name or source.name
        self._format = RowFormat(columns.layout)
        self._record: dict[str, Any] | None = None
        with ExitStack() as stack:
            if path != STANDARD_OUTPUT:
                with naming(path, "write"):
                    regular = path.is_file() or not path.exists()  # A pipe gets no JSON.
                    if regular and path.parent.is_dir():
                        # The JSON's name, since a.csv and a.CSV share it.
                        stack.enter_context(locked(sidecar_path(Path(realpath(path))), path))
                check_result(path, inputs, overwrite)
                if regular:
                    self._record = {"input": self._origin(inputs)} | method
                    self._record["unproven_units"] = list(map(code, columns.unproven))
            self._lock = stack.pop_all()

    def write(self, results: Sequence[FrameResult], rows: Floats) -> None:
        lines = self._format.lines(len(rows), rows.ravel().tolist(), self._columns.texts(*results))
        with naming(self.path, "write"):
            if self._file is None:
                self._file = self._open()
                lines = self._format.header + lines
            self._append(self._file, lines.encode())
        self._rows += len(rows)
        for result in results:
            self.tally.count(result)

    def close(self, completed: bool) -> None:
        with self._lock:
            file, self._file = self._file, None
            if file is None:
                return
            with naming(self.path, "write"):
                file.close()
            if completed:
                self._write_record(not self._source.problems)
            else:
                # The JSON already says so, and the disk may be full.
                with suppress(AustreamError):
                    self._write_record(False)

    def _origin(self, inputs: Sequence[Path]) -> dict[str, Any]:
        kind = self._source.kind
        # Keys and markers make a live run unrepeatable, so no later run may claim it.
        repeatable = None if self._columns.live else fingerprint(inputs)
        origin = {"name": self._name, "kind": kind, "fingerprint": repeatable}
        if kind is Kind.VIDEO and len(inputs) == 1 and inputs[0].is_file():
            return origin | locate(inputs[0], self.path)
        return origin

    def _open(self) -> io.FileIO:
        if self.path == STANDARD_OUTPUT:
            return StandardOutput()
        if not (self._record and self.path.exists()):
            self._write_record(False)
            return io.FileIO(self.path, "w")
        # An earlier result stays as it was, unless both of its files can be written.
        with ExitStack() as stack:
            file = stack.enter_context(io.FileIO(self.path, "r+"))
            self._write_record(False)
            file.truncate(0)
            stack.pop_all()
        return file

    def _append(self, file: io.FileIO, content: bytes) -> None:
        written = 0
        try:
            while written < len(content):
                written += file.write(content[written:]) or 0
        except OSError:
            if self._record:
                # A full disk must not leave half a row.
                file.truncate(self._length + content.rfind(b"\n", 0, written) + 1)
            raise
        self._length += written

    def _write_record(self, completed: bool) -> None:
        if not self._record:
            return
        source = self._source
        if source.kind is Kind.VIDEO:
            self._record["input"]["picture_start"] = picture_start(source)
        outcome = {
            **self.tally.record(),
            "rows": self._rows,
            "problems": [problem.replace(source.name, self._name) for problem in source.problems],
            "completed": completed,
        }
        write_sidecar(self.path, self._record | outcome)
