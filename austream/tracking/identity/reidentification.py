"""Re-identification: which of the people seen so far a face belongs to."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from austream.facs.units import Part
from austream.imaging.crops import Crop
from austream.tracking.finder import widths_apart
from austream.tracking.identity.appearance import Descriptor, Gallery
from austream.tracking.identity.track import Track

MAX_TRACKS: Final = 64  # the one unseen for longest is forgotten first
# Distances up to which a face is a known person's: by its looks alone; where that person was
# lately; and where they were a moment ago.
SAME_PERSON, IN_PLACE, _STILL_IN_PLACE = 1.0, 1.15, 1.6
PATIENCE_SECONDS: Final = 10.0  # for which someone may be hidden behind someone else
_BRIEF_SECONDS: Final = 2.0  # for which someone is expected where they were lost
_MOMENT_SECONDS: Final = 0.2  # a loss this short comes of a quick movement, which blurs a face
_NEARBY_WIDTHS: Final = 1.0
_NEARBY_PREFERENCE: Final = 0.4  # one person can be on screen twice, and look the same in both
_FAR_MORE_ALIKE: Final = 0.5
_LEAST_VOTES: Final = 2


class Observation(NamedTuple):
    place: Crop
    descriptor: Descriptor
    clear: bool  # whether it is frontal, lit and whole enough to judge by
    time: float
    hidden: frozenset[Part]


@dataclass(eq=False)
class Memory:
    """What is remembered of one of the latest tracks."""

    gallery: Gallery
    seen_clearly: bool
    hidden: frozenset[Part]  # from the start, as by a mask or a fringe
    place: Crop
    last_seen: float
    expected_until: float = -math.inf
    cut_away: bool = False  # whether their last frame was followed by a cut
    observations: int = 0
    votes: Counter[Track] = field(default_factory=Counter)  # how often they looked like another

    def shows(self, face: Observation) -> bool:
        """Tell whether a look at a face could show that it is not this person's."""
        return face.clear and face.hidden <= self.hidden


class Reidentifier:
    def __init__(self) -> None:
        self.known: dict[Track, Memory] = {}
        self._order = itertools.count()

    def recognise(
        self, faces: Sequence[Observation], busy: Collection[Track]
    ) -> list[Track | None]:
        """Match faces to the known people who are not `busy`, the closest pairs first."""
        pairs = []
        for index, face in enumerate(faces):
            nearby = self._nearby(face)
            for track, memory in self.known.items():
                # Where two people meet, the place says nothing.
                own_place = track in nearby and not nearby & track.covisible
                expected = own_place and face.time < memory.expected_until
                stayed = expected and not memory.cut_away
                distance = memory.gallery.distance(face.descriptor, by_tone=not stayed)
                if track not in busy and distance < _limit(face, memory, expected):
                    preferred = stayed or (own_place and bool(track.covisible))
                    pairs.append((distance - _NEARBY_PREFERENCE * preferred, index, track))
        matches: list[Track | None] = [None] * len(faces)
        for _, index, track in sorted(pairs, key=lambda pair: pair[0]):
            if matches[index] is None and track not in matches:
                matches[index] = track
        return matches

    def half_hidden(self, face: Observation) -> bool:
        """Tell a face where two people met. It may be one of them, coming out from behind."""
        lately = face.time - PATIENCE_SECONDS
        nearby = {track for track in self._nearby(face) if self.known[track].last_seen > lately}
        missing = (track for track in nearby if self.known[track].last_seen < face.time)
        return any(track.covisible & nearby for track in missing)

    def rival(self, face: Observation, track: Track, busy: Collection[Track]) -> Track | None:
        """Return someone seen beside a track, who is far more like what is now taken for it."""
        if not (others := track.covisible.difference(busy)):
            return None
        own = self.known[track].gallery.distance(face.descriptor, by_tone=True)
        return self._lookalike(face, others, min(SAME_PERSON, own - _FAR_MORE_ALIKE))

    def start_track(self, face: Observation) -> Track:
        if len(self.known) >= MAX_TRACKS:
            del self.known[min(self.known, key=lambda track: self.known[track].last_seen)]
        track, gallery = Track(next(self._order)), Gallery(face.descriptor)
        self.known[track] = Memory(gallery, face.clear, face.hidden, face.place, face.time)
        return track

    def saw(self, track: Track, place: Crop, now: float) -> None:
        memory = self.known[track]
        memory.place, memory.last_seen, memory.cut_away = place, now, False
        memory.expected_until = now + _BRIEF_SECONDS

    def wait_through_darkness(self, now: float) -> None:
        for memory in self.known.values():
            if now < memory.expected_until:
                memory.expected_until = now + _BRIEF_SECONDS

    def vote(self, track: Track, face: Observation) -> Track:
        """Return who a track is, which is an earlier one if it mostly looks like that one.

        A face that came back turned, grimacing or in the dark can pass for a stranger at first.
        """
        memory = self.known[track]
        memory.observations += 1
        earlier_ones = {other for other in self.known if other.order < track.order}
        if earlier := self._lookalike(face, earlier_ones - track.covisible, SAME_PERSON):
            memory.votes[earlier] += 1
            if memory.votes[earlier] >= max(_LEAST_VOTES, memory.observations / 2):
                self._merge(track, earlier)
                return earlier
        return track

    def _nearby(self, face: Observation) -> set[Track]:
        return {
            track
            for track, memory in self.known.items()
            if widths_apart(face.place, memory.place) < _NEARBY_WIDTHS
        }

    def _lookalike(self, face: Observation, among: set[Track], within: float) -> Track | None:
        distances = {
            track: memory.gallery.distance(face.descriptor, by_tone=True)
            for track, memory in self.known.items()
            if track in among
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and distances[nearest] < within else None

    def _merge(self, track: Track, earlier: Track) -> None:
        self.known[earlier].gallery.absorb(self.known.pop(track).gallery)
        track.merged_into = earlier
        earlier.alive |= track.alive
        earlier.covisible |= track.covisible
        for other in track.covisible:
            other.covisible = other.covisible - {track} | {earlier}


def _limit(face: Observation, memory: Memory, expected: bool) -> float:
    if not expected:
        return SAME_PERSON
    if not (memory.shows(face) and memory.seen_clearly):
        return math.inf  # until a clear look says otherwise
    if memory.cut_away:
        return SAME_PERSON
    return _STILL_IN_PLACE if face.time - memory.last_seen < _MOMENT_SECONDS else IN_PLACE
