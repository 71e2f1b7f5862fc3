"""Reduces an input's frames to readings: a video in segments, and all else frame by frame."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

from austream.analysis.analyzer import Analyzer
from austream.analysis.input import Input
from austream.analysis.pipeline import Pipeline
from austream.analysis.readings import Readings
from austream.analysis.spool import Spooled
from austream.errors import AustreamError
from austream.sources.frame import Frame

if TYPE_CHECKING:
    from austream.sources.video import Video

# Is told how many frames are read so far, and returns whether to read on.
OnProgress: TypeAlias = Callable[[int], bool]


class FirstPass(NamedTuple):
    files: dict[int, str]  # of stills, by their number
    failure: AustreamError | None  # what ended it early


def read_on(_: int) -> bool:
    return True


def first_pass(
    opened: Input,
    pipeline: Pipeline,
    analyzer: Analyzer,
    readings: Spooled,
    on_progress: OnProgress = read_on,
) -> FirstPass:
    files: dict[int, str] = {}
    failure, frames = None, 0
    try:
        with closing(_blocks(opened, pipeline, analyzer, files)) as blocks:
            for block, later in blocks:
                readings.add(block)
                frames += len(set(block["number"].tolist()))
                if not on_progress(frames + later):
                    break
    except AustreamError as error:
        failure = error
    readings.ids = None if files else analyzer.identities.settled_ids()
    return FirstPass(files, failure)


def _blocks(
    opened: Input, pipeline: Pipeline, analyzer: Analyzer, files: dict[int, str]
) -> Generator[tuple[Readings, int]]:
    def noted(frame: Frame) -> Frame:
        if frame.file is not None:
            files[frame.number] = frame.file
        return frame

    if opened.jobs:
        from austream.analysis.segments.joining import joined_readings  # Photos need no PyAV.

        video = cast("Video", opened.source)
        yield from joined_readings(video, opened.jobs, opened.crew, pipeline, analyzer)
        return
    with closing(analyzer.read(map(noted, opened.source), opened.photo_threads)) as blocks:
        yield from ((block, 0) for _, block in blocks)
