"""Tracks and reads one segment, knowing nothing of the others."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

from austream.analysis.pipeline import Pipeline
from austream.analysis.segments.checkpoints import Checkpoint
from austream.analysis.segments.job import SegmentJob
from austream.analysis.segments.pieces import Block, Closing, Opening, Piece, seam_of
from austream.imaging.crops import Crop
from austream.sources.segments import RUN_IN_SECONDS
from austream.sources.video import Video
from austream.tracking.finder import Finder


def pieces_of(job: SegmentJob, pipeline: Pipeline) -> Generator[Piece]:
    """They are the same wherever and whenever this runs."""
    if not job.checkpoints:
        yield from _measured(job, pipeline)
        return
    checkpoint = Checkpoint(job.checkpoints, job)
    if pieces := checkpoint.load():
        yield from pieces
        return
    for piece in _measured(job, pipeline):
        pieces.append(piece)
        if isinstance(piece, Closing):
            checkpoint.save(pieces)
        yield piece


def _measured(job: SegmentJob, pipeline: Pipeline) -> Iterator[Piece]:
    (entry, span), analyzer = job.segment, pipeline.analyzer(job.extras)
    if entry and not job.settings.start:
        analyzer.tracker.likely_place = partial(_first_place, job, pipeline.finder)
    # The margin is for rounding, which must not cost the key frame.
    first = span.start - 1.5 * RUN_IN_SECONDS
    with closing(Video(job.video, span._replace(start=first), entry)) as video:
        for frame in video.until(span.start):
            if frame.timestamp >= job.settings.start:
                analyzer.track(frame)
        if entry and video.damaged_after:  # It may come of beginning here.
            return
        last = video.latest
        faces = analyzer.tracker.hand_over(last.timestamp) if last else []
        yield Opening(seam_of(video), faces)
        video.skip(min(job.settings.start, span.end))
        for events, readings in analyzer.read(video.until(span.end)):
            yield Block(events, readings.tobytes())
        yield Closing.of(video)


def _first_place(job: SegmentJob, finder: Finder) -> Crop | None:
    """People mostly keep their seats, and a segment that follows the wrong one is done again."""
    with closing(Video(job.video)) as video:
        fits = finder.find(next(iter(video)).picture, position=job.settings.face)
    return fits[0].next_crop if fits else None
