"""One segment, as work for a thread, a process or a cluster. The runtime loads where it runs."""

from collections import deque
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple, cast

from austream.analysis.loading import pipeline_for
from austream.settings import NONE, RUNNING, Settings
from austream.sources.frame import Kind, Source

if TYPE_CHECKING:
    from austream.analysis.segments.pieces import Piece
    from austream.sources.segments import Segment
    from austream.sources.video import Video


class Extras(NamedTuple):
    """What readings are to hold besides. Either makes them many times larger."""

    mesh: bool = False
    features: bool = False


NO_EXTRAS: Final = Extras()


class SegmentJob(NamedTuple):
    video: Path
    segment: "Segment"
    settings: Settings
    extras: Extras
    checkpoints: Path | None  # the folder in which to keep its pieces

    def pieces(self) -> Generator["Piece"]:
        from austream.analysis.segments.measuring import pieces_of

        return pieces_of(self, pipeline_for(self.settings))

    def keep(self) -> None:
        """Leave the pieces among the checkpoints, where the recording's own run finds them."""
        deque(self.pieces(), maxlen=0)


def segment_jobs(
    source: Source, settings: Settings, extras: Extras, checkpoints: Path | None
) -> list[SegmentJob]:
    """Return none unless there are several. A running baseline takes the frames one by one."""
    if source.kind is not Kind.VIDEO or settings.fps or settings.baseline == RUNNING:
        return []
    from austream.sources.segments import plan_segments  # Photos need not wait for PyAV.

    video, tracking = cast("Video", source), for_tracking(settings)
    path = video.path.absolute()
    jobs = [SegmentJob(path, own, tracking, extras, checkpoints) for own in plan_segments(video)]
    return jobs if len(jobs) > 1 else []


def for_tracking(settings: Settings) -> Settings:
    """Leave out the baseline, which would take time to load and is applied later."""
    return replace(settings, baseline=NONE)
