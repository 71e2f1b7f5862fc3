"""What comes of a segment: an opening, blocks of frames, and a closing."""

from typing import NamedTuple, TypeAlias

from austream.imaging.crops import overview
from austream.sources.video import Position, Video
from austream.tracking.identity.events import Arrival, FrameEvents


class Seam(NamedTuple):
    """The last frame before a segment. Two decoders that agree on it go on alike."""

    timestamp: float
    key_offset: int | None  # A joined stream can show one picture twice at one time.
    overview: bytes


def seam_of(video: Video) -> Seam | None:
    if (frame := video.latest) is None:
        return None
    return Seam(frame.timestamp, video.decoder.key_offset, overview(frame.picture).tobytes())


class Opening(NamedTuple):
    seam: Seam | None
    number: int  # the seam's, as this segment counts frames
    faces: list[Arrival]


class Block(NamedTuple):
    events: list[FrameEvents]
    readings: bytes


class Closing(NamedTuple):
    seam: Seam | None
    position: Position
    damaged_after: list[Position]


Piece: TypeAlias = Opening | Block | Closing
