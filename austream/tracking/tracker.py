"""Follows faces from frame to frame, and tells the recording's identities what it sees."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from austream.arrays import Picture
from austream.facs.units import Part
from austream.imaging.crops import Crop
from austream.settings import FacePosition
from austream.sources.frame import Frame
from austream.tracking.continuity import CALM, Continuity, Step, drifted
from austream.tracking.face import TrackedFrame
from austream.tracking.finder import Finder, is_among, widths_apart
from austream.tracking.identity.appearance import Descriptor
from austream.tracking.identity.events import Arrival, FrameEvents, Move
from austream.tracking.identity.identities import Identities
from austream.tracking.identity.liveness import Liveness
from austream.tracking.identity.reidentification import Observation
from austream.tracking.identity.track import Track
from austream.tracking.mesh import MeshFit
from austream.tracking.pose import fit_rigid
from austream.tracking.quality import assess
from austream.tracking.schedule import SearchSchedule

_MOVED_WIDTHS: Final = 0.08  # past this the crop was too far off for an exact fit
_CLEAR_CONFIDENCE: Final = 0.7
# Between looks at who a face is: at least, and at most while it looks familiar and changes little.
_LOOK_SECONDS, _CALM_LOOK_SECONDS = 0.3, 3.0


@dataclass
class _Followed:
    """What is kept of a tracklet's pixels."""

    fit: MeshFit
    next_look: float
    last_look: tuple[float, MeshFit]
    continuity: Continuity = field(default_factory=Continuity)
    liveness: tuple[Track, Liveness] | None = None


class Tracker:
    def __init__(
        self,
        finder: Finder,
        hidden_parts: Callable[[Picture, MeshFit], frozenset[Part]],
        identities: Identities,
        position: FacePosition = "largest",
    ) -> None:
        self._finder, self._hidden_parts = finder, hidden_parts
        self._identities, self._position, self._schedule = identities, position, SearchSchedule()
        self._followed: dict[int, _Followed] = {}  # by tracklet
        self._tentative: list[MeshFit] = []  # seen once, in the last frame
        self._arrivals: list[list[Arrival]] = []  # in this frame
        # Is asked, if there are several faces at the start, where the one to analyse probably is.
        self.likely_place: Callable[[], Crop | None] = lambda: None
        self._last_picture: Picture = np.zeros((0, 0, 3), np.uint8)

    def take_over(self, frame: Frame) -> None:
        """Go on from the latest frame that the identities have seen, through another tracker."""
        self._last_picture, now = frame.picture, frame.timestamp
        for tracklet in self._identities.wanted:
            if fit := self._finder.mesh.fit(frame.picture, tracklet.place):
                self._followed[tracklet.number] = _Followed(fit, now, (now, fit), Continuity(CALM))

    def hand_over(self, now: float) -> list[Arrival]:
        """Return the faces that are followed in the latest frame."""
        return [
            Arrival(number, self._look(self._last_picture, own.fit, now))
            for number, own in self._followed.items()
        ]

    def track(self, frame: Frame) -> TrackedFrame:
        picture, now, identities = frame.picture, frame.timestamp, self._identities
        fresh = picture.shape != self._last_picture.shape
        self._arrivals, before = [], len(self._followed)
        if fresh:
            self._followed, self._tentative = {}, []
        cut, moves, unknown = self._follow(picture, now)
        identities.follow(now, cut, moves)
        steady, unsteady = self._refit_tentative(picture)
        self._admit(picture, now, unknown + steady, confirmed=True)
        self._admit(picture, now, unsteady, confirmed=False)
        self._search(picture, now, fresh, lost=fresh or len(self._followed) < before)
        if dark := self._schedule.dark:
            identities.wait_through_darkness(now)
        ids, bystanders = identities.conclude(now)
        fits = {number: own.fit for number, own in self._followed.items()}
        self._followed = {own.number: self._followed[own.number] for own in identities.wanted}
        self._last_picture = picture
        events = FrameEvents(now, cut, moves, self._arrivals, dark, list(self._followed))
        return TrackedFrame(frame, fits, ids, bystanders, events)

    def _follow(self, picture: Picture, now: float) -> tuple[list[int], list[Move], list[MeshFit]]:
        """Return the tracklets that are cut, those that move on, and faces to recognise afresh."""
        mesh, steps, cut, unknown = self._finder.mesh, {}, [], []
        for number, own in self._followed.items():
            crop = own.fit.next_crop
            if not (fit := mesh.follow(picture, own.fit, now)):
                continue
            step = own.continuity.step(self._last_picture, own.fit, fit)
            if step.jumped or widths_apart(fit.next_crop, crop) > _MOVED_WIDTHS:
                fit = mesh.fit(picture, fit.next_crop)
            if step.cut:
                cut.append(number)
                unknown.append(fit and self._finder.right_way_up(picture, fit))
            elif fit:
                steps[number] = fit, step
        moves = []
        for number, (fit, step) in steps.items():
            # When one face passes behind another, both meshes end up on the one in front.
            if is_among(fit.next_crop, [other for n, (other, _) in steps.items() if n != number]):
                unknown.append(fit)
            else:
                moves.append(self._move(number, picture, now, fit, step))
        self._followed = {move.tracklet: self._followed[move.tracklet] for move in moves}
        return cut, moves, [*filter(None, unknown)]

    def _move(self, number: int, picture: Picture, now: float, fit: MeshFit, step: Step) -> Move:
        own, tracklet = self._followed[number], self._identities.tracklets[number]
        own.fit, track = fit, tracklet.track
        if not own.liveness or own.liveness[0].person is not track:
            own.liveness = track, Liveness()
        shows_life = track.alive or own.liveness[1].shows_life(fit.landmarks)
        look, unchanged = None, False
        if (sudden := step.jumped or step.relit) or now >= own.next_look:
            own.next_look, (then, earlier) = now + _LOOK_SECONDS, own.last_look
            calm = tracklet.familiar and not sudden and now - then < _CALM_LOOK_SECONDS
            if not (unchanged := calm and not drifted(earlier, fit)):
                own.last_look, look = (now, fit), self._look(picture, fit, now)
        return Move(number, fit.next_crop, step.frozen, shows_life, look, unchanged, step.relit)

    def _refit_tentative(self, picture: Picture) -> tuple[list[MeshFit], list[MeshFit]]:
        """Return those that held still, and those that did not.

        It takes two like frames to make a new track. A phantom lasts one, and a face that
        someone is moving in front of looks different in each.
        """
        steady, unsteady = list[MeshFit](), list[MeshFit]()
        for earlier in self._tentative:
            if fit := self._finder.mesh.fit(picture, earlier.next_crop):
                step = Continuity(usual=0).step(self._last_picture, earlier, fit)
                (unsteady if step.cut else steady).append(fit)
        self._tentative = []
        return steady, unsteady

    def _search(self, picture: Picture, now: float, fresh: bool, lost: bool) -> None:
        room = self._identities.room()
        crops = [own.fit.next_crop for own in self._followed.values()]
        if views := self._schedule.views(picture, now, lost, crops, room):
            within = None if fresh else views
            fits = self._finder.find(picture, room, self._position, within, self._taken())
            if fresh and len(fits) > room and (place := self.likely_place()):
                nearest = min(fits, key=lambda fit: widths_apart(fit.next_crop, place))
                fits.sort(key=lambda fit: fit is not nearest)
            self._admit(picture, now, fits, confirmed=fresh)

    def _admit(self, picture: Picture, now: float, fits: list[MeshFit], confirmed: bool) -> None:
        """Follow the faces that the identities take in. The others stay tentative."""
        new: list[MeshFit] = []
        for fit in fits:
            if not is_among(fit.next_crop, self._taken() + new):
                new.append(fit)
        if not new:
            return
        looks = [self._look(picture, fit, now) for fit in new]
        numbers, arrivals = self._identities.admit(looks, confirmed), []
        for fit, look, number in zip(new, looks, numbers, strict=True):
            if number is None:
                self._tentative.append(fit)
            else:
                self._followed[number] = _Followed(fit, now, (now, fit))
                arrivals.append(Arrival(number, look))
        self._arrivals.append(arrivals)

    def _taken(self) -> list[MeshFit]:
        return [own.fit for own in self._followed.values()] + self._tentative

    def _look(self, picture: Picture, fit: MeshFit, now: float) -> Observation:
        quality = assess(fit, fit_rigid(fit.landmarks), picture.shape[1], picture.shape[0])
        clear, hidden = quality.confidence >= _CLEAR_CONFIDENCE, self._hidden_parts(picture, fit)
        return Observation(fit.next_crop, Descriptor.of(picture, fit), clear, now, hidden)
