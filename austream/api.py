"""The Python interface. It runs the command line's own analyzer, and gives the same values."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, Final, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from austream.analysis import stream
from austream.analysis.input import open_input
from austream.analysis.pipeline import Pipeline
from austream.analysis.segments.job import Extras
from austream.arrays import Floats
from austream.errors import AustreamError
from austream.io.arguments import PathLike, as_paths
from austream.results import FrameResult
from austream.runtime.cores import core_count
from austream.runtime.crew import MOST_THREADS, Crew
from austream.settings import Settings
from austream.sources.frame import Frame, Kind, Source, check_frame_size
from austream.tables.names import FILE
from austream.tables.table import Table

_DEFAULTS: Final = Settings()


class DamagedInputError(AustreamError):
    """Part of the input could not be read. From `analyze`, `table` holds all that could."""

    table: Table | None = None


def analyze(source: PathLike | Sequence[PathLike], settings: Settings = _DEFAULTS) -> Table:
    """Analyse a video, one or more photos, or a folder of photos."""
    pipeline = Pipeline(settings)
    with open_input(as_paths(source), settings, _crew()) as opened:
        columns = pipeline.columns(opened.source.kind)
        rows: list[Floats] = [np.empty((0, len(columns.names)))]
        files = []
        with closing(stream.analyze(opened, pipeline)) as blocks:
            for results in blocks:
                rows.append(columns.rows(*results))
                files += columns.texts(*results)
    values = dict(zip(columns.names, np.concatenate(rows).T, strict=True))
    values[FILE] = np.array(files, object)
    table = Table({name: values[name] for name in columns.layout})
    _raise_damage(opened.source, table)
    return table


def iter_results(
    source: PathLike | Sequence[PathLike], settings: Settings = _DEFAULTS
) -> Iterator[FrameResult]:
    """Yield each frame's result, in order. A video's first comes once all of it is read."""
    pipeline, extras = Pipeline(settings), Extras(mesh=settings.landmarks)
    with (
        open_input(as_paths(source), settings, _crew(), extras) as opened,
        closing(stream.analyze(opened, pipeline)) as blocks,
    ):
        yield from chain.from_iterable(blocks)
    _raise_damage(opened.source, None)


class FrameAnalyzer:
    """Analyses the frames of one recording, as your own loop hands them over."""

    def __init__(self, settings: Settings = _DEFAULTS, *, channels: Literal["rgb", "bgr"]) -> None:
        """OpenCV gives "bgr", and most other libraries "rgb"."""
        if channels not in ("rgb", "bgr"):
            raise ValueError(f'channels must be "rgb" or "bgr", not {channels!r}')
        pipeline = Pipeline(settings)
        pipeline.warm_up()
        self._analyzer, self._columns = pipeline.analyzer(), pipeline.columns(Kind.VIDEO)
        self._bgr, self._count, self._latest = channels == "bgr", 0, -math.inf

    def process(self, image: NDArray[Any], timestamp: float) -> FrameResult:
        """`image` is (height, width, 3) uint8, and `timestamp` is in seconds and must increase."""
        if not (
            isinstance(image, np.ndarray)
            and image.dtype == np.uint8
            and image.shape[2:] == (3,)
            and image.size
        ):
            found = (
                f"{image.dtype} {image.shape}"
                if isinstance(image, np.ndarray)
                else type(image).__name__
            )
            raise ValueError(f"expected a uint8 array of shape (height, width, 3), got {found}")
        if not self._latest < timestamp < math.inf:
            raise ValueError(f"expected a timestamp after {self._latest}, got {timestamp}")
        check_frame_size("image", image.shape[1], image.shape[0])
        self._count, self._latest = self._count + 1, timestamp
        # Tracking looks back at the last frame, whose array the caller may use again.
        rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB) if self._bgr else image.copy()
        return self._analyzer.process(Frame(rgb, self._count, float(timestamp)))

    def rows(self, result: FrameResult) -> list[dict[str, float]]:
        """Return a result as the CSV would hold it."""
        return [
            dict(zip(self._columns.names, row, strict=True))
            for row in self._columns.rows(result).tolist()
        ]


def _crew() -> Crew:
    """Threads, since new processes would run the caller's script again."""
    return Crew(min(core_count(), MOST_THREADS))


def _raise_damage(source: Source, table: Table | None) -> None:
    if source.problems:
        error = DamagedInputError("; ".join(source.problems))
        error.table = table
        raise error
