"""What every sink offers."""

from typing import Protocol

from austream.arrays import Floats
from austream.results import FrameResult


class Sink(Protocol):
    def write(self, result: FrameResult, rows: Floats) -> None:
        """Take one frame's result, and the same as `Columns.rows`."""
