"""An input's results, one for each frame."""

from collections.abc import Generator
from contextlib import ExitStack, closing

from austream.analysis.first_pass import OnProgress, read_on
from austream.analysis.input import Input
from austream.analysis.pipeline import Pipeline
from austream.analysis.recording import Recording
from austream.analysis.spool import open_spool
from austream.results import FrameResult
from austream.runtime.threads import ahead
from austream.settings import RUNNING
from austream.sources.frame import Kind
from austream.sources.photos import photo_threads


def analyze(
    opened: Input, pipeline: Pipeline, on_progress: OnProgress = read_on
) -> Generator[list[FrameResult]]:
    """Yield blocks of them. If reading stops early, or fails, the frames so far get theirs."""
    photos = opened.source.kind is Kind.PHOTOS
    with ExitStack() as stack:
        if photos or pipeline.settings.baseline == RUNNING:
            analyzer = pipeline.analyzer()
            results = map(analyzer.process, opened.source)
            if photos:
                tracked = ahead(analyzer.track, opened.source, photo_threads(opened.crew.cores))
                results = map(analyzer.measure, stack.enter_context(closing(tracked)))
            for count, result in enumerate(results, 1):
                yield [result]
                if not on_progress(count):
                    return
        else:
            spool = stack.enter_context(open_spool())
            recording = Recording(opened, pipeline, spool, on_progress=on_progress)
            yield from recording.results()
            if recording.failure:
                raise recording.failure
