"""A face that is followed from frame to frame without a break."""

import math
from collections import deque
from typing import Final

from austream.tracking.identity.appearance import Gallery
from austream.tracking.identity.events import Move
from austream.tracking.identity.reidentification import IN_PLACE, SAME_PERSON, Memory, Observation
from austream.tracking.identity.track import Track

# How a face looks is learned only after this long, or a dissolve would be learned step by step.
_PROBATION_SECONDS: Final = 4.0
_STRANGE_SECONDS: Final = 0.6  # for which a followed face must look like someone else
_FAMILIAR: Final = 0.65
_LOOKS_TO_BE_SURE: Final = 6  # Fewer could all fall within a dissolve in which a segment begins.
_FROZEN_SECONDS: Final = 3.0


class Tracklet:
    def __init__(self, number: int, track: Track, face: Observation, memory: Memory) -> None:
        self.number, self.track, self.place = number, track, face.place
        self._look, self._familiar_looks = face, 0  # the latest, and how many in a row
        self._latest = self._last_change = self._last_familiar = face.time
        self._recent: deque[Observation] = deque()
        # A face that was let in for its place alone has yet to look like its person.
        self._on_trust = memory.gallery.distance(face.descriptor) > IN_PLACE

    @property
    def familiar(self) -> bool:
        return self._familiar_looks >= _LOOKS_TO_BE_SURE

    @property
    def frozen(self) -> bool:
        """Whether its very pixels stand still, as in a video call that hangs."""
        return self._latest - self._last_change >= _FROZEN_SECONDS

    def move(self, move: Move, now: float) -> Observation | None:
        """Return a look at the face, if who it is should be checked."""
        self.track.alive |= move.shows_life
        self.track.watched_seconds += now - self._latest
        self.place, self._latest = move.place, now
        if not move.frozen:
            self._last_change = now
        self._look = move.look or self._look
        # A segment's tracker has only ever seen the face like this, and so may not share a doubt.
        if move.unchanged and not self.familiar:
            return self._look._replace(place=move.place, time=now)
        if move.unchanged and self._recent:
            self._recent[-1] = self._recent[-1]._replace(time=now)
        return move.look

    def observe(self, face: Observation, memory: Memory) -> float | None:
        """Take in a clear look at the face. If it has become someone else, return since when."""
        if not memory.seen_clearly:
            memory.gallery, memory.seen_clearly = Gallery(face.descriptor), True
        self._recent.append(face)
        self.learn(memory, until=face.time - _PROBATION_SECONDS)
        distance = memory.gallery.distance(face.descriptor)
        self._familiar_looks = self._familiar_looks + 1 if distance < _FAMILIAR else 0
        self._on_trust &= distance > SAME_PERSON
        if distance <= (limit := SAME_PERSON if self._on_trust else IN_PLACE):
            return None
        strange = face
        for earlier in reversed(self._recent):
            # Within a dissolve, or behind a moving hand, a face is not like itself either.
            unsteady = earlier.descriptor.distance(face.descriptor) > SAME_PERSON
            if unsteady or memory.gallery.distance(earlier.descriptor) <= limit:
                break
            strange = earlier
        if face.time - strange.time < _STRANGE_SECONDS:
            return None
        return self._time_of_change(memory, face)

    def learn(self, memory: Memory, until: float = math.inf) -> None:
        due = []
        while self._recent and self._recent[0].time < until:
            due.append(self._recent.popleft())
        for face in [own for own in due if memory.gallery.distance(own.descriptor) <= IN_PLACE]:
            memory.gallery.add(face.descriptor)
            self._last_familiar = face.time

    def hand_over(self, track: Track) -> None:
        self.track, self._last_familiar = track, self._latest
        self._recent.clear()
        self._familiar_looks, self._on_trust = 0, False

    def _time_of_change(self, memory: Memory, latest: Observation) -> float:
        """Return the moment from which the face was more like it is now than like it was."""
        later_time, later_lead = latest.time, 0.0
        for face in reversed(self._recent):
            as_before = memory.gallery.distance(face.descriptor)
            lead = as_before - face.descriptor.distance(latest.descriptor)
            if lead < 0:
                return face.time + (later_time - face.time) * lead / (lead - later_lead)
            later_time, later_lead = face.time, lead
        return self._last_familiar
