"""All that tracking tells of a frame's faces. From these, who is who follows with no pixels."""

from typing import NamedTuple

from austream.imaging.crops import Crop
from austream.tracking.identity.reidentification import Observation


class Move(NamedTuple):
    """Of a tracklet that carries on."""

    tracklet: int
    place: Crop
    frozen: bool
    shows_life: bool
    look: Observation | None  # taken up to three times a second
    unchanged: bool  # whether a look was left out, since the latest one still holds
    relit: bool  # whether a lamp was switched since the last frame


class Arrival(NamedTuple):
    tracklet: int
    look: Observation


class FrameEvents(NamedTuple):
    """In the order in which they happened."""

    time: float
    cut: list[int]  # the tracklets that ended in a cut
    moves: list[Move]
    arrivals: list[list[Arrival]]  # those of one list were recognised together
    dark: bool
    followed: list[int]  # into the next frame
