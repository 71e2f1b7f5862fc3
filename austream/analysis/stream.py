"""An input's results, one for each frame."""

from collections.abc import Generator
from contextlib import closing

from austream.analysis.first_pass import OnProgress, read_on
from austream.analysis.input import Input
from austream.analysis.pipeline import Pipeline
from austream.analysis.recording import Recording
from austream.analysis.spool import open_spool
from austream.results import FrameResult
from austream.runtime.threads import ahead
from austream.settings import RUNNING
from austream.sources.frame import Frame, Kind


def analyze(
    opened: Input, pipeline: Pipeline, on_progress: OnProgress = read_on
) -> Generator[list[FrameResult]]:
    """Yield blocks of them. If reading stops early, or fails, the frames so far get theirs."""
    if opened.source.kind is Kind.PHOTOS or pipeline.settings.baseline == RUNNING:
        analyzer, frames = pipeline.analyzer(), map(Frame.in_rgb, opened.source)
        with closing(ahead(analyzer.track, frames, opened.photo_threads)) as tracked:
            for count, result in enumerate(map(analyzer.measure, tracked), 1):
                yield [result]
                if not on_progress(count):
                    return
        return
    with open_spool() as spool:
        recording = Recording(opened, pipeline, spool, on_progress=on_progress)
        yield from recording.results()
    if recording.failure:
        raise recording.failure
