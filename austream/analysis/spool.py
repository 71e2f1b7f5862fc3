"""A recording's readings, between its two passes."""

import os
import tempfile
from collections.abc import Iterator
from typing import IO, Final

import numpy as np

from austream.analysis.readings import Readings
from austream.errors import naming
from austream.tracking.identity.ledger import SettledIds

_IN_MEMORY_BYTES: Final = 2**23  # about a quarter of an hour; more goes to a file with no name
_BLOCK_READINGS: Final = 1024


def open_spool() -> IO[bytes]:
    """Several recordings can share one, if each is read to its end before the next begins."""
    return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)


class Spooled:
    def __init__(self, spool: IO[bytes], dtype: np.dtype[np.void]) -> None:
        self._spool, self.dtype = spool, dtype
        self._start = self._end = spool.seek(0, os.SEEK_END)
        self.ids: SettledIds | None = None  # of a video, once its last frame is read

    def add(self, readings: Readings) -> None:
        with naming(tempfile.gettempdir(), "keep the frames' readings"):
            self._end += self._spool.write(readings.tobytes())

    def __iter__(self) -> Iterator[Readings]:
        dtype = self.dtype
        step = _BLOCK_READINGS * dtype.itemsize
        for start in range(self._start, self._end, step):
            self._spool.seek(start)
            content = self._spool.read(min(step, self._end - start))
            block = np.frombuffer(bytearray(content), dtype, len(content) // dtype.itemsize)
            if self.ids:
                seen = block["face_id"].tolist(), block["timestamp"].tolist()
                block["face_id"] = list(map(self.ids.of, *seen))
            yield block
