"""MediaPipe's attention mesh: a trunk places all landmarks, then heads refine lips and eyes."""

import math
from typing import Final, NamedTuple

import cv2
import numpy as np

from austream.arrays import Floats, Image, Picture
from austream.imaging.crops import Crop
from austream.tracking.attention import CROP_MARGIN, Attention
from austream.tracking.landmarks import (
    LEFT_EYE_CORNERS,
    RIGHT_EYE_CORNERS,
)
from austream.tracking.network import INPUT_SIDE, LandmarkNetwork, Tensor

_RIGHT_OUTER_CORNER: Final = RIGHT_EYE_CORNERS[0]
_LEFT_OUTER_CORNER: Final = LEFT_EYE_CORNERS[0]
_THUMBNAIL_BLOCK: Final = 12  # pixels
_THUMBNAIL_STRIDE: Final = 3
_MOST_PASSES: Final = 5
_SETTLED: Final = 0.005  # of the crop's side, by which its edge may still move
_INNER: Final = np.s_[58:134:2, 58:134:2, 1]
_CARRIED_SECONDS: Final = 0.34  # after which the whole trunk runs again, whatever the face does
_ALIKE: Final = 0.3  # standard deviations of the face's brightness
_CALM_PIXELS: Final = 1.5  # of the crop, by which the lips, the lids and the brows may have moved


class _Surface(NamedTuple):
    """What the trunk makes of a crop."""

    points: Floats
    logit: float
    feature_map: Tensor


class _Anchor(NamedTuple):
    """The latest fit by the whole trunk, in the picture's pixels."""

    surface: Floats  # before the heads refined it
    landmarks: Floats
    thumbnail: Floats
    time: float


class MeshFit(NamedTuple):
    landmarks: Floats  # (478, 3) in the picture's pixels; depth grows away from the camera
    logit: float  # the network's log odds that the crop shows a face
    next_crop: Crop
    thumbnail: Floats  # a coarse, grey copy of the crop
    inner: Image  # some of its very pixels, from the eyes to the mouth
    anchor: _Anchor | None = None  # while the face is calm


def crop_around(x: float, y: float, face_size: float, roll: float) -> Crop:
    return Crop(x, y, CROP_MARGIN * face_size / INPUT_SIDE, roll, INPUT_SIDE, INPUT_SIDE)


def middle(thumbnail: Floats) -> Floats:
    """Return the part of a thumbnail that the face fills."""
    quarter = len(thumbnail) // 4
    return thumbnail[quarter:-quarter, quarter:-quarter]


class Mesh:
    def __init__(self) -> None:
        self._trunk, self._shallow = LandmarkNetwork("mesh_trunk"), LandmarkNetwork("mesh_shallow")
        self._margin = (INPUT_SIDE - self._shallow.inputs[0]().shape[1]) // 2
        self._attention = Attention()

    def fit(self, picture: Picture, crop: Crop) -> MeshFit | None:
        """Return the face in a crop, if it shows one."""
        pixels = crop.cut(picture)
        if not (surface := self._surface(pixels)):
            return None
        points, _ = self._attention.refine(surface.points, surface.feature_map)
        return _fit(crop.to_image(points), surface.logit, pixels, thumbnail(pixels))

    def follow(self, picture: Picture, before: MeshFit, now: float) -> MeshFit | None:
        """Return a face in the next frame. While it hardly changes, the deep layers are left out.

        The heads still place the lips, the lids and the brows, and the rest is carried over.
        """
        crop, anchor = before.next_crop, before.anchor
        pixels = crop.cut(picture)
        coarse = thumbnail(pixels)
        if (
            anchor
            and now - anchor.time < _CARRIED_SECONDS
            and _alike(anchor.thumbnail, coarse)
            and (landmarks := self._carried(pixels, crop, anchor)) is not None
        ):
            return _fit(landmarks, before.logit, pixels, coarse, anchor)
        if not (surface := self._surface(pixels)):
            return None
        points, clearance = self._attention.refine(surface.points, surface.feature_map)
        landmarks, anchor = crop.to_image(points), None
        # Where carrying is likely to fail, trying it would only cost time.
        moves = self._attention.moves(before.landmarks, landmarks)
        if clearance >= self._margin and _calm(moves, crop):
            anchor = _Anchor(crop.to_image(surface.points), landmarks, coarse, now)
        return _fit(landmarks, surface.logit, pixels, coarse, anchor)

    def settle(self, picture: Picture, crop: Crop) -> MeshFit | None:
        """Fit until the crop holds still: a detector's is rough, and the landmarks follow it."""
        for _ in range(_MOST_PASSES):
            if not (fit := self.fit(picture, crop)):
                return None
            last, crop = crop, fit.next_crop
            if _apart(last, crop) < _SETTLED:
                break
        return fit

    def _surface(self, pixels: Image) -> _Surface | None:
        self._trunk.run_on(pixels, black=0)
        points, face_logit, feature_map = self._trunk.outputs
        logit = face_logit().item()
        surface = _Surface(points().reshape(-1, 3).astype(float), logit, feature_map)
        return surface if logit > 0 else None

    def _carried(self, pixels: Image, crop: Crop, anchor: _Anchor) -> Floats | None:
        margin, [feature_map] = self._margin, self._shallow.outputs
        self._shallow.run_on(pixels[margin:-margin, margin:-margin], black=0)
        surface = crop.from_image(anchor.surface)
        points, clearance = self._attention.refine(surface, feature_map, margin)
        landmarks = crop.to_image(points)
        moves = self._attention.moves(anchor.landmarks, landmarks)
        calm = clearance >= 0 and _calm(moves, crop)
        return self._attention.carry(landmarks, moves) if calm else None


def _fit(
    landmarks: Floats, logit: float, pixels: Image, coarse: Floats, anchor: _Anchor | None = None
) -> MeshFit:
    # The next crop comes from the refined points. Taken from the trunk's, or held still while the
    # face is calm, it moves onsets.
    return MeshFit(landmarks, logit, _crop_of(landmarks), coarse, pixels[_INNER].copy(), anchor)


def _calm(moves: Floats, crop: Crop) -> bool:
    return bool(cv2.norm(moves, cv2.NORM_INF) < _CALM_PIXELS * crop.step)


def _apart(last: Crop, crop: Crop) -> float:
    """Return by how much of a crop's side its edge has moved."""
    shift = math.hypot(crop.x - last.x, crop.y - last.y) / (crop.step * INPUT_SIDE)
    turn = math.sin(crop.angle - last.angle)
    return max(shift, abs(crop.step / last.step - 1) / 2, abs(turn) / 2)


def _alike(before: Floats, after: Floats) -> bool:
    """Tell whether no part of a face has changed by much of its contrast."""
    before, after = middle(before), middle(after)
    return bool(cv2.norm(before, after, cv2.NORM_INF) < _ALIKE * cv2.meanStdDev(before)[1].item())


def thumbnail(pixels: Image) -> Floats:
    """Average the green of every third pixel over blocks, which is enough to cancel noise."""
    green = pixels[::_THUMBNAIL_STRIDE, ::_THUMBNAIL_STRIDE, 1].astype(np.float32)
    return cv2.resize(green, (len(pixels) // _THUMBNAIL_BLOCK,) * 2, interpolation=cv2.INTER_AREA)


def _crop_of(landmarks: Floats) -> Crop:
    xs, ys = landmarks[:, 0], landmarks[:, 1]
    left, right, top, bottom = float(xs.min()), float(xs.max()), float(ys.min()), float(ys.max())
    across, down, _ = (landmarks[_LEFT_OUTER_CORNER] - landmarks[_RIGHT_OUTER_CORNER]).tolist()
    size = max(right - left, bottom - top)
    return crop_around((left + right) / 2, (top + bottom) / 2, size, math.atan2(down, across))
