"""Photos, one by one or as the frames of a sequence."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final

from austream.errors import AustreamError, naming
from austream.runtime.threads import ahead
from austream.sources.frame import WHOLE, Frame, Kind, Span

_MOST_THREADS: Final = 4  # each holds whole photos in memory


def photo_threads(cores: int) -> int:
    return min(cores, _MOST_THREADS) if cores > 1 else 0


class Photos:
    """With `fps` they are a video. A photo that cannot be read is noted, and keeps its number."""

    def __init__(
        self,
        paths: Iterable[Path],
        fps: float | None = None,
        span: Span = WHOLE,
        cores: int = 1,
    ) -> None:
        self._paths, self._fps, self._span, self._cores = list(paths), fps, span, cores
        self.kind = Kind.VIDEO if fps else Kind.PHOTOS
        self.name = str(self._paths[0]) if len(self._paths) == 1 else f"{len(self._paths)} photos"
        self.expected_frames: int | None = len(self._paths)
        self.problems: list[str] = []
        for path in self._paths:
            with naming(path, "read"):
                path.stat()

    def __iter__(self) -> Iterator[Frame]:
        start, end = self._span
        wanted = [index for index in range(len(self._paths)) if start <= self._time(index) < end]
        for frame in ahead(self._read, wanted, photo_threads(self._cores)):
            if isinstance(frame, Frame):
                yield frame
            else:
                self.problems.append(str(frame))

    def close(self) -> None:
        pass

    def _time(self, index: int) -> float:
        return index / self._fps if self._fps else 0.0

    def _read(self, index: int) -> Frame | AustreamError:
        from austream.sources.photo_file import read_photo  # A video need not wait for Pillow.

        path = self._paths[index]
        try:
            image = read_photo(path)
        except AustreamError as error:
            return error
        return Frame(image, index + 1, self._time(index), None if self._fps else str(path))
