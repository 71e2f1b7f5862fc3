"""Which face of a recording is in which position, judged over the whole of it.

The first frame would not do: whoever sits down first is both the leftmost and the rightmost.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from austream.analysis.readings import Readings, in_whole_frames
from austream.arrays import Floats, Ints
from austream.io.text import counted
from austream.settings import DIRECTIONS, FacePosition
from austream.tracking.face import NO_FACE

# Shares of the time for which the listed people are seen. Between the two, a face may be a
# participant's or a visitor's, and nobody is named whose position depends on which.
_PASSES_BY, _STAYS = 0.1, 0.5
_TOGETHER: Final = 0.25  # of a face's frames; with fewer in common, two have no order
_HALF_A_FACE: Final = 75.0  # mm; two that differ by less are level


class _Face(NamedTuple):
    id: int
    frames: Ints
    spot: Floats  # where it usually is in the picture, in focal lengths from the middle
    distance: float  # mm, as its size suggests


class Seating:
    """Gives the faces in `places` the ids 0, 1 and so on. Other faces follow, up to `capacity`."""

    def __init__(self, places: Sequence[FacePosition], capacity: int) -> None:
        self._places, self._capacity = places, capacity
        self._new_ids: dict[int, int] = {}
        self.doubt: str | None = None  # why someone could not be found

    def settle(self, blocks: Iterable[Readings], pictures: Collection[int] = ()) -> None:
        """`pictures` are the ids of posters, which take a place only if no one else can."""
        faces = _faces(blocks)
        living = [face for face in faces if face.id not in pictures]
        faces = living if len(living) >= len(self._places) else faces
        if not faces:
            return
        seated = self._seated(faces)
        self._new_ids = {face.id: self._places.index(place) for place, face in seated.items()}
        in_frame = np.zeros(max(face.frames[-1] for face in faces) + 1, int)
        unclaimed = []
        for face in sorted(faces, key=lambda face: face.id not in self._new_ids):
            if in_frame[face.frames].max() < self._capacity:
                in_frame[face.frames] += 1
                unclaimed += [face.id] * (face.id not in self._new_ids)
        self._new_ids |= {old: new for new, old in enumerate(sorted(unclaimed), len(self._places))}

    def renumbered(self, blocks: Iterable[Readings]) -> Iterator[Readings]:
        """A face for which there is no room becomes a bystander."""
        for whole in in_whole_frames(blocks):
            block, old = whole.copy(), whole["face_id"]
            ids = block["face_id"]
            ids[:] = [self._new_ids.get(face_id, NO_FACE) for face_id in old.tolist()]
            frame = np.unique(block["number"], return_inverse=True)[1]
            dropped = np.bincount(frame, (ids == NO_FACE) & (old != NO_FACE)).astype(int)
            block["bystanders"] += dropped[frame]
            order = np.lexsort((ids, frame))
            last_of_frame = np.diff(frame, append=-1) != 0  # A frame keeps at least one reading.
            yield block[order[(ids[order] != NO_FACE) | last_of_frame]]

    def _seated(self, faces: list[_Face]) -> dict[FacePosition, _Face]:
        wanted, present = len(self._places), _seen_together(faces)
        found = sum(len(face.frames) >= _PASSES_BY * len(faces[0].frames) for face in present)
        if found < wanted:
            self.doubt = (
                f"the manifest lists {wanted} people, and it shows {counted(found, 'face')} at a "
                "time, so none is named"
            )
            return {}
        usual = len(present[wanted - 1].frames)
        many, few = (
            _take_places(self._places, [f for f in present if len(f.frames) >= share * usual])
            for share in (_PASSES_BY, _STAYS)
        )
        seated = {place: face for place, face in few.items() if many.get(place) is face}
        if unclear := [place for place in self._places if place not in seated]:
            self.doubt = (
                f"no one face is clearly the {' or the '.join(unclear)} one, so that person is "
                "not named; check the manifest's column face"
            )
        return seated


def _faces(blocks: Iterable[Readings]) -> list[_Face]:
    """Return them with the longest seen first."""
    pieces = defaultdict(list)
    for block in blocks:
        for face_id in set(block["face_id"].tolist()) - {NO_FACE}:
            rows = block["face_id"] == face_id
            pieces[face_id].append((block["number"][rows], block["pose"][rows, :3]))
    faces = []
    for face_id, own in pieces.items():
        frames, heads = map(np.concatenate, zip(*own, strict=True))
        spot = np.median(heads[:, :2] / heads[:, 2:], axis=0)
        faces.append(_Face(face_id, frames, spot, float(np.median(heads[:, 2]))))
    return sorted(faces, key=lambda face: (-len(face.frames), face.id))


def _seen_together(faces: list[_Face]) -> list[_Face]:
    """Of two faces that are seldom in one frame, one has taken the other's place."""
    present: list[_Face] = []
    for face in faces:
        shares = (np.isin(face.frames, other.frames).mean() for other in present)
        if all(share >= _TOGETHER for share in shares):
            present.append(face)
    return present


def _take_places(places: Sequence[FacePosition], faces: list[_Face]) -> dict[FacePosition, _Face]:
    """Leave out a place that two faces fit alike, and a face that fits two places."""
    fitting = {place: _outermost(faces, place) for place in places if place in DIRECTIONS}
    if "largest" in places:
        fitting["largest"] = [min(faces, key=lambda face: face.distance)]
    if "centre" in places:  # A camera need not point at the middle one of three.
        outer = {face.id for own in fitting.values() for face in own}
        inner = [face for face in faces if face.id not in outer]
        fitting["centre"] = sorted(inner, key=lambda face: float(np.hypot(*face.spot)))[:1]
    clear = {place: own[0] for place, own in fitting.items() if len(own) == 1}
    ids = [face.id for face in clear.values()]
    return {place: face for place, face in clear.items() if ids.count(face.id) == 1}


def _outermost(faces: list[_Face], place: FacePosition) -> list[_Face]:
    reach = [float(face.spot @ DIRECTIONS[place]) for face in faces]
    return [
        face
        for face, own in zip(faces, reach, strict=True)
        if (max(reach) - own) * face.distance < _HALF_A_FACE
    ]
