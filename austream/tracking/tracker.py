"""Follows faces from frame to frame, and keeps each id with its person."""

import math
from typing import Final

import numpy as np

from austream.arrays import Floats, Picture
from austream.kernels import kernel
from austream.settings import FacePosition
from austream.sources.frame import Frame
from austream.tracking.face import Sighting
from austream.tracking.finder import Finder, is_among, widths_apart
from austream.tracking.looks import SAME_PERSON, Embedder, Look
from austream.tracking.mesh import MeshFit, middle
from austream.tracking.people import People, Person
from austream.tracking.schedule import SearchSchedule

_JUMP_LEVELS: Final = 7.0  # mean change of the crop's grey that may be a cut
_MOVED_WIDTHS: Final = 0.08  # past this the crop was too far off for an exact fit
_CHECK_SECONDS: Final = 0.5  # between looks at a face that is followed smoothly
_PATIENCE_SECONDS: Final = 10.0  # before a bystander may take a lost person's place
_CROWD_SECONDS: Final = 4.0  # for which a bystander counts as in view


class Tracker:
    def __init__(
        self, finder: Finder, embed: Embedder, faces: int = 1, position: FacePosition = "largest"
    ) -> None:
        self._finder, self._embed, self._capacity, self._position = finder, embed, faces, position
        self._people, self._schedule = People(), SearchSchedule()
        self._followed: list[Person] = []
        self._strangers: list[MeshFit] = []  # seen once, in the last frame
        self._shape: tuple[int, ...] | None = None

    def track(self, frame: Frame) -> Sighting:
        picture, now = frame.picture, frame.timestamp
        fresh = picture.shape != self._shape
        self._shape, before = picture.shape, len(self._followed)
        if fresh:
            self._followed, self._strangers = [], []
        jumped = self._follow(picture, now)
        steady, unsteady = self._refit_strangers(picture)
        self._admit(picture, now, steady, confirmed=True)
        self._admit(picture, now, jumped + unsteady, confirmed=False)

        room = self._capacity - len(self._followed)
        lost = fresh or len(self._followed) < before
        if views := self._schedule.views(picture, now, lost, len(self._followed), room):
            fits = self._finder.find(picture, room, self._position, views, self._seen(now))
            self._admit(picture, now, fits, confirmed=fresh)

        followed = {self._people.give_id(person): person.fit for person in self._followed}
        return Sighting(frame, followed, self._bystanders(now))

    def _follow(self, picture: Picture, now: float) -> list[MeshFit]:
        """Move on the faces that changed smoothly. Return the others, to be recognised afresh."""
        mesh, smooth, jumped = self._finder.mesh, [], []
        for person in self._followed:
            previous = person.fit
            fit = mesh.fit(picture, previous.next_crop)
            jump = fit is not None and _jumped(previous, fit)
            person.cut_away = fit is not None and jump and _was_cut(previous, fit)
            if fit and (jump or widths_apart(fit.next_crop, previous.next_crop) > _MOVED_WIDTHS):
                fit = mesh.fit(picture, fit.next_crop)
            if fit and jump:
                jumped.append(fit)
            elif fit:
                person.fit = fit
                smooth.append(person)
        self._followed = []
        for person in smooth:
            # When one face passes behind another, both meshes end up on the one in front.
            if is_among(
                person.fit.next_crop, [other.fit for other in smooth if other is not person]
            ):
                jumped.append(person.fit)
            else:
                self._followed.append(person)
                person.last_seen = now
        for person in list(self._followed):
            if now - person.last_checked >= _CHECK_SECONDS:
                self._check(picture, now, person)
        return jumped

    def _check(self, picture: Picture, now: float, person: Person) -> None:
        """Learn how a followed face looks now, unless that shows it to be someone already known."""
        look = Look.of(picture, person.fit.landmarks, self._embed)
        person.last_checked = now
        others = [other for other in self._people.known if other not in self._followed]
        nearest = min(others, key=lambda other: other.album.distance(look), default=None)
        if nearest and (distance := nearest.album.distance(look)) < SAME_PERSON:
            slid_over = distance < person.album.distance(look)
            # A cut to an odd expression can pass for a stranger, until they relax.
            mistaken = nearest not in person.company and _seniority(nearest) < _seniority(person)
            if slid_over or mistaken:
                self._followed[self._followed.index(person)] = nearest
                nearest.fit, nearest.last_seen, nearest.last_checked = person.fit, now, now
                person.last_seen = math.nextafter(now, -math.inf)
                return
        person.album.add(look)

    def _refit_strangers(self, picture: Picture) -> tuple[list[MeshFit], list[MeshFit]]:
        """Return those that held still, and those that did not.

        It takes two like frames to make a new person. A phantom lasts one, and a face that
        someone is moving in front of looks different in each.
        """
        steady, unsteady = list[MeshFit](), list[MeshFit]()
        for stranger in self._strangers:
            if fit := self._finder.mesh.fit(picture, stranger.next_crop):
                (unsteady if _jumped(stranger, fit) else steady).append(fit)
        self._strangers = []
        return steady, unsteady

    def _seen(self, now: float) -> list[MeshFit]:
        return [
            person.fit for person in self._people.known if person.last_seen == now
        ] + self._strangers

    def _admit(self, picture: Picture, now: float, fits: list[MeshFit], confirmed: bool) -> None:
        """Recognise faces, and follow those that have a claim to a place."""
        faces: list[tuple[MeshFit, Look]] = []
        for fit in fits:
            if not is_among(fit.next_crop, self._seen(now) + [other for other, _ in faces]):
                faces.append((fit, Look.of(picture, fit.landmarks, self._embed)))
        if not faces:
            return
        people, arrivals = self._people, []
        present = [person for person in people.known if person.last_seen == now]
        for (fit, look), known in zip(faces, people.recognise(faces, now, present), strict=True):
            if known is None and not confirmed:
                self._strangers.append(fit)
                continue
            person = known or people.meet(fit, look, now)
            person.fit, person.last_seen = fit, now
            arrivals.append(person)
        for person in present + arrivals:
            person.company.update(other for other in present + arrivals if other is not person)
        # Whoever was analysed first keeps their place, and takes it back on returning.
        waiting = [person for person in arrivals if self._may_follow(person, now)]
        self._followed = sorted(self._followed + waiting, key=_seniority)[: self._capacity]

    def _may_follow(self, person: Person, now: float) -> bool:
        """A place is held for someone just lost, against those who were seen beside them."""
        held = [
            other
            for other in person.company
            if _seniority(other) < _seniority(person) and now - other.last_seen < _PATIENCE_SECONDS
        ]
        return len(held) < self._capacity

    def _bystanders(self, now: float) -> int:
        return sum(
            person not in self._followed
            and now - person.last_seen < _CROWD_SECONDS
            and len(person.company) >= self._capacity
            and (person.face_id is None or len(self._followed) == self._capacity)
            for person in self._people.known
        )


def _jumped(before: MeshFit, after: MeshFit) -> bool:
    return _mean_change(before.glimpse, after.glimpse) > _JUMP_LEVELS


@kernel
def _mean_change(before: Floats, after: Floats) -> float:
    total = 0.0
    for row in range(before.shape[0]):
        for column in range(before.shape[1]):
            total += abs(after[row, column] - before[row, column])
    return total / before.size


def _was_cut(before: MeshFit, after: MeshFit) -> bool:
    """A cut changes the whole face, and something that moves in front only a part."""
    return bool(np.median(middle(np.abs(after.glimpse - before.glimpse))) > _JUMP_LEVELS / 2)


def _seniority(person: Person) -> float:
    return math.inf if person.face_id is None else person.face_id
