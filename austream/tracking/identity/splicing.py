"""Joins a segment that was tracked by itself to all that came before it.

Its tracker knew nothing of the people so far. So its events are played to the recording's own
identities, which decide afresh who is who, for as long as it followed every face that they want.
"""

import math
from collections.abc import Sequence
from typing import Final

from austream.tracking.finder import widths_apart
from austream.tracking.identity.events import Arrival, FrameEvents
from austream.tracking.identity.identities import Identities

_SAME_FIT_WIDTHS: Final = 0.1
_SAME_FIT_RADIANS: Final = 0.3


class Splice:
    def __init__(self, identities: Identities, opening: Sequence[Arrival]) -> None:
        """`opening` has the segment's faces in the latest frame that the identities have seen."""
        self._identities = identities
        self.numbers: dict[int, int] = {}  # from the segment's tracklets to the recording's
        unclaimed, further = dict(identities.tracklets), []
        for arrival in opening:
            place = arrival.look.place
            for number, tracklet in unclaimed.items():
                turn = math.remainder(place.angle - tracklet.place.angle, math.tau)
                if (
                    widths_apart(place, tracklet.place) < _SAME_FIT_WIDTHS
                    and abs(turn) < _SAME_FIT_RADIANS
                ):
                    self.numbers[arrival.tracklet] = unclaimed.pop(number).number
                    break
            else:
                further.append(arrival)
        self._followed = list(self.numbers)
        if self.holds:
            self._admit(further)
            self._followed += [arrival.tracklet for arrival in further]

    @property
    def holds(self) -> bool:
        """Whether the segment's next frame can be played."""
        followed = {self.numbers.get(tracklet) for tracklet in self._followed}
        return None not in followed and all(t.number in followed for t in self._identities.wanted)

    def play(self, events: FrameEvents) -> int:
        """Return the frame's number of bystanders."""
        identities, numbers = self._identities, self.numbers
        moves = [move._replace(tracklet=numbers[move.tracklet]) for move in events.moves]
        identities.follow(events.time, map(numbers.__getitem__, events.cut), moves)
        for arrivals in events.arrivals:
            self._admit(arrivals)
        if events.dark:
            identities.wait_through_darkness(events.time)
        self._followed = events.followed
        return identities.conclude(events.time)[1]

    def _admit(self, arrivals: Sequence[Arrival]) -> None:
        numbers = self._identities.admit([arrival.look for arrival in arrivals], confirmed=True)
        for arrival, number in zip(arrivals, numbers, strict=True):
            if number is not None:
                self.numbers[arrival.tracklet] = number
