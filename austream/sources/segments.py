"""Cuts a video at key frames into parts that can be decoded apart. The file alone decides where."""

from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from typing import Final, NamedTuple

import av

from austream.errors import AustreamError
from austream.sources.decoding import OpenVideo, open_video, packets_from
from austream.sources.frame import Span
from austream.sources.video import Entry, Video, stored_time

# Tracking settles in the frames just after a key frame, which still belong to the segment before.
RUN_IN_SECONDS: Final = 0.17
# Beginning a segment costs as much as 15 frames. They shorten toward the end, where a long one
# would leave cores idle.
_FEWEST_FRAMES, _MOST_FRAMES = 100, 1000
_SHARE_OF_THE_REST: Final = 1 / 8


class Segment(NamedTuple):
    entry: Entry | None  # none for the first, which is decoded from the file's start
    span: Span


def plan_segments(video: Video) -> list[Segment]:
    """A file that cannot seek is one segment.

    They begin with the file, since the frames before the video's span must be counted.
    """
    entries: list[Entry | None] = [None]
    starts = [0.0]
    with suppress(AustreamError, av.FFmpegError, IndexError):  # The decoder will say why.
        end = video.end or min(_stored_seconds(video.path), video.span.end)
        if end * video.rate >= 2 * _FEWEST_FRAMES:
            _find_entries(video, end, entries, starts)
    spans = map(Span, starts, [*starts[1:], video.span.end])
    return list(map(Segment, entries, spans))


def _stored_seconds(path: Path) -> float:
    """For a file whose header does not tell, as when a browser has recorded it."""
    container, stream = open_video(path)
    with closing(container):
        times = (stored_time(packet, stream) for packet in container.demux(stream))
        return float(max(filter(None, times), default=0))


def _find_entries(
    video: Video, end: float, entries: list[Entry | None], starts: list[float]
) -> None:
    with closing(Video(video.path)) as opening:
        origin, video.picture_start = opening.read_origin(), opening.picture_start
    shortest, longest = (float(n / video.rate) for n in (_FEWEST_FRAMES, _MOST_FRAMES))
    opened = open_video(video.path)
    with closing(opened.container):
        while origin is not None and (time_base := opened.stream.time_base):
            length = min(max(_SHARE_OF_THE_REST * (end - starts[-1]), shortest), longest)
            # A little early, since key frames tend to come at round times.
            ticks = round((origin + starts[-1] + length - 2 * RUN_IN_SECONDS) / time_base)
            time = _key_time(opened, ticks)
            start = end if time is None else float(time - origin) + RUN_IN_SECONDS
            if not starts[-1] < start < end - shortest / 2:
                return
            entries.append(Entry(ticks, origin))
            starts.append(start)


def _key_time(video: OpenVideo, ticks: int) -> Fraction | None:
    key = next(packets_from(video, ticks), None)
    return stored_time(key, video.stream) if key is not None and key.size else None
