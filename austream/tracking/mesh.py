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
from austream.tracking.network import INPUT_SIDE, LandmarkNetwork

_RIGHT_OUTER_CORNER: Final = RIGHT_EYE_CORNERS[0]
_LEFT_OUTER_CORNER: Final = LEFT_EYE_CORNERS[0]
_THUMBNAIL_BLOCK: Final = 12  # pixels
_THUMBNAIL_STRIDE: Final = 3
_MOST_PASSES: Final = 5
_SETTLED: Final = 0.005  # of the crop's side, by which its edge may still move
_JITTER: Final = 0.0005  # what is left of that in a frozen picture
_INNER: Final = np.s_[58:134:2, 58:134:2, 1]
_CARRIED_SECONDS: Final = 0.17  # after which the whole trunk runs again, whatever the face does
_ALIKE: Final = 0.3  # standard deviations of the face's brightness
_CALM_PIXELS: Final = 1.5  # of the crop, by which the lips, the lids and the brows may have moved


class _Anchor(NamedTuple):
    """The latest fit by the whole trunk, in its crop's pixels."""

    surface: Floats
    landmarks: Floats
    thumbnail: Floats
    held_since: float  # the crop, in seconds


class MeshFit(NamedTuple):
    landmarks: Floats  # (478, 3) in the picture's pixels; depth grows away from the camera
    logit: float  # the network's log odds that the crop shows a face
    next_crop: Crop
    thumbnail: Floats  # a coarse, grey copy of the crop
    inner: Image  # some of its very pixels, from the eyes to the mouth
    anchor: _Anchor | None = None  # while the face is calm, and its crop is held still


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
        return self._fit(pixels, crop, thumbnail(pixels))

    def follow(self, picture: Picture, before: MeshFit, now: float) -> MeshFit | None:
        """Return a face in the next frame. While it hardly changes, the deep layers are left out.

        The heads still place the lips, the lids and the brows, and the rest is carried over.
        """
        crop, anchor, margin = before.next_crop, before.anchor, self._margin
        if anchor and now - anchor.held_since >= _CARRIED_SECONDS:
            # A crop that stayed a little off would give one face different values.
            centred, anchor = _crop_of(before.landmarks), None
            crop = centred if _apart(crop, centred) > _JITTER else crop
        pixels = crop.cut(picture)
        coarse = thumbnail(pixels)
        if anchor and _alike(anchor.thumbnail, coarse):
            self._shallow.run_on(pixels[margin:-margin, margin:-margin], black=0)
            points = self._attention.refine(anchor.surface, self._shallow.outputs[0], margin)
            if (
                points is not None
                and self._attention.carry(anchor.landmarks, points) < _CALM_PIXELS
            ):
                landmarks = crop.to_image(points)
                return MeshFit(landmarks, before.logit, crop, coarse, pixels[_INNER].copy(), anchor)
        return self._fit(pixels, crop, coarse, anchor.held_since if anchor else now)

    def settle(self, picture: Picture, crop: Crop) -> MeshFit | None:
        """Fit until the crop holds still: a detector's is rough, and the landmarks follow it."""
        for _ in range(_MOST_PASSES):
            if not (fit := self.fit(picture, crop)):
                return None
            last, crop = crop, fit.next_crop
            if _apart(last, crop) < _SETTLED:
                break
        return fit

    def _fit(
        self, pixels: Image, crop: Crop, coarse: Floats, held_since: float | None = None
    ) -> MeshFit | None:
        """With a time, a fit whose crop has settled becomes an anchor."""
        self._trunk.run_on(pixels, black=0)
        trunks_points, face_logit, feature_map = self._trunk.outputs
        if not (logit := face_logit().item()) > 0:
            return None
        surface = trunks_points().reshape(-1, 3).copy()
        points = self._attention.refine(surface, feature_map)
        assert points is not None
        landmarks, anchor = crop.to_image(points), None
        # The next crop comes from the refined points. Taken from the trunk's, it moves onsets.
        next_crop = _crop_of(landmarks)
        if held_since is not None and _apart(crop, next_crop) < _SETTLED:
            next_crop, anchor = crop, _Anchor(surface, points, coarse, held_since)
        return MeshFit(landmarks, logit, next_crop, coarse, pixels[_INNER].copy(), anchor)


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
