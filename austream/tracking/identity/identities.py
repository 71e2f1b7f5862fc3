"""Keeps each id with its person, and decides who gets the places. It needs no pixels."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Final

from austream.tracking.identity.events import Move
from austream.tracking.identity.ledger import Claim, Ledger, SettledIds, placed
from austream.tracking.identity.reidentification import (
    PATIENCE_SECONDS,
    SAME_PERSON,
    Observation,
    Reidentifier,
)
from austream.tracking.identity.track import Track
from austream.tracking.identity.tracklet import Tracklet

_CROWD_SECONDS: Final = 4.0  # for which a bystander counts as in view
# Until a face shows life it may be a poster, so others are followed in reserve. And one that has
# given way is followed for a while longer, since it may yet turn out to be someone very still.
_RESERVES: Final = 3
_BENEFIT_OF_DOUBT_SECONDS: Final = 60.0


class Identities:
    """For each frame: `follow`, then `admit` any number of times, and then `conclude`."""

    def __init__(self, places: int) -> None:
        self._places, self._reidentifier, self._ledger = places, Reidentifier(), Ledger()
        self._known = self._reidentifier.known
        self.tracklets: dict[int, Tracklet] = {}  # of the latest frame, by number
        self.wanted: list[Tracklet] = []  # those of them that are worth following further
        self._seen: list[Track] = []
        self._tracklet_numbers, self._face_ids = itertools.count(), itertools.count()

    def follow(self, now: float, cut: Iterable[int], moves: Sequence[Move]) -> None:
        """The tracklets that do not move have ended."""
        for number in cut:
            self._known[self.tracklets[number].track].cut_away = True
        ended, self._seen = self.tracklets, []
        self.tracklets = {move.tracklet: ended.pop(move.tracklet) for move in moves}
        for tracklet in ended.values():
            tracklet.learn(self._known[tracklet.track])
        for move, tracklet in zip(moves, self.tracklets.values(), strict=True):
            if look := tracklet.move(move, now):
                self._check(tracklet, look)
                if move.relit:  # That is no dissolve, and the new light must be learned at once.
                    tracklet.learn(self._known[tracklet.track])
            self._saw(tracklet, now)

    def admit(self, faces: Sequence[Observation], confirmed: bool) -> list[int | None]:
        """Return each face's new tracklet. A stranger gets one only once they are `confirmed`."""
        numbers: list[int | None] = []
        for face, known in zip(faces, self._reidentifier.recognise(faces, self._seen), strict=True):
            number = None
            if known or (confirmed and not self._reidentifier.half_hidden(face)):
                number = next(self._tracklet_numbers)
                track = known or self._reidentifier.start_track(face)
                self.tracklets[number] = Tracklet(number, track, face, self._known[track])
                self._saw(self.tracklets[number], face.time)
            numbers.append(number)
        return numbers

    def room(self) -> int:
        """Return how many more faces are worth searching for."""
        living = sum(own.track.alive and not own.frozen for own in self.tracklets.values())
        return max(0, min(self._places - living, self._places + _RESERVES - len(self.tracklets)))

    def wait_through_darkness(self, now: float) -> None:
        self._reidentifier.wait_through_darkness(now)

    def conclude(self, now: float) -> tuple[dict[int, int], int]:
        """Return the id of each tracklet that is analysed, and the number of bystanders."""
        self.wanted = self._worth_following()
        claims = {own.number: Claim(own.track, own.frozen) for own in self.wanted}
        self._ledger.note(now, claims)
        analysed = placed(claims, self._places)
        ids = {number: self._id_of(track) for number, track in analysed.items()}
        return ids, self._bystanders(now, list(analysed.values()))

    def settled_ids(self) -> SettledIds:
        """Return the ids of all frames so far, with the benefit of hindsight."""
        return self._ledger.settle(self._places)

    def _check(self, tracklet: Tracklet, face: Observation) -> None:
        """See whether a followed face is still who it was taken for."""
        track, memory = tracklet.track, self._known[tracklet.track]
        busy = [own.track for own in self.tracklets.values()]
        # The mesh can slide over to someone who steps in front.
        if bystander := self._reidentifier.rival(face, track, busy):
            tracklet.hand_over(bystander)
            return
        if memory.gallery.distance(face.descriptor) <= SAME_PERSON:
            face = face._replace(hidden=frozenset())  # Enough of it shows.
        if not memory.shows(face):
            return
        if (since := tracklet.observe(face, memory)) is None:
            tracklet.track = self._reidentifier.vote(track, face)
            return
        memory.cut_away = True
        busy += [other for other, its in self._known.items() if its.last_seen >= since]
        [known] = self._reidentifier.recognise([face], busy)
        tracklet.hand_over(known or self._reidentifier.start_track(face))
        self._ledger.reassign(tracklet.number, tracklet.track, since)

    def _saw(self, tracklet: Tracklet, now: float) -> None:
        track = tracklet.track
        self._reidentifier.saw(track, tracklet.place, now)
        track.covisible.update(self._seen)
        for other in self._seen:
            other.covisible.add(track)
        self._seen.append(track)

    def _worth_following(self) -> list[Tracklet]:
        """Whoever came first keeps their place, and takes it back on returning."""
        kept, living = list[Tracklet](), 0
        for tracklet in sorted(self.tracklets.values(), key=lambda own: own.track.order):
            track = tracklet.track
            if living + self._places_held(track) < self._places and not (
                track.watched_seconds > _BENEFIT_OF_DOUBT_SECONDS and track.gives_way(self._places)
            ):
                kept.append(tracklet)
                living += track.alive and not tracklet.frozen
        return kept[: self._places + _RESERVES]

    def _places_held(self, track: Track) -> int:
        """A place is held for someone just lost, against those who were seen beside them."""
        if not track.covisible:
            return 0
        now = self._known[track].last_seen
        return sum(
            other.order < track.order
            and other.face_id is not None
            and not other.gives_way(self._places)
            and 0 < now - self._known[other].last_seen < PATIENCE_SECONDS
            for other in track.covisible & self._known.keys()
        )

    def _id_of(self, track: Track) -> int:
        if track.face_id is None:
            track.face_id = next(self._face_ids)
        return track.face_id

    def _bystanders(self, now: float, analysed: list[Track]) -> int:
        return sum(
            track not in analysed
            and now - memory.last_seen < _CROWD_SECONDS
            and len(track.covisible) >= self._places
            and (track.face_id is None or len(analysed) == self._places)
            for track, memory in self._known.items()
        )
