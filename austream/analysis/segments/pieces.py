"""What comes of a segment: an opening, blocks of frames, and a closing."""

from typing import NamedTuple, Self, TypeAlias

from austream.imaging.crops import overview
from austream.sources.video import Position, Video
from austream.tracking.identity.events import Arrival, FrameEvents


class Seam(NamedTuple):
    """The last frame before a segment. Two decoders that agree on it go on alike."""

    timestamp: float
    key_offset: int | None  # A joined stream can show one picture twice at one time.
    overview: bytes
    number: int  # as this decoder counts frames

    def agrees(self, other: "Seam") -> bool:
        return self == other._replace(number=self.number)


def seam_of(video: Video) -> Seam | None:
    if (frame := video.latest) is None:
        return None
    picture = overview(frame.picture).tobytes()
    return Seam(frame.timestamp, video.decoder.key_offset, picture, frame.number)


class Opening(NamedTuple):
    seam: Seam | None
    faces: list[Arrival]


class Block(NamedTuple):
    events: list[FrameEvents]
    readings: bytes


class Closing(NamedTuple):
    seam: Seam | None
    position: Position
    damaged_after: list[Position]

    @classmethod
    def of(cls, video: Video) -> Self:
        return cls(seam_of(video), video.position, video.damaged_after)


Piece: TypeAlias = Opening | Block | Closing
