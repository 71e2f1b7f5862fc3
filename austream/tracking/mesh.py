"""MediaPipe's attention mesh: a trunk places all landmarks, then heads refine lips and eyes."""

import math
from typing import Final, NamedTuple

import cv2
import numpy as np

from austream.arrays import Floats, Image, Picture
from austream.imaging.crops import Crop
from austream.tracking.anchor import Anchor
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
_INNER: Final = np.s_[58:134:2, 58:134:2, 1]
_CARRIED_SECONDS: Final = 0.34  # after which the networks run again, whatever the face does
# A fit whose crop was further off is carried for less time, or one face would give two values.
_CENTRED: Final = 0.001


class MeshFit(NamedTuple):
    landmarks: Floats  # (478, 3) in the picture's pixels; depth grows away from the camera
    logit: float  # the network's log odds that the crop shows a face
    next_crop: Crop
    thumbnail: Floats  # a coarse, grey copy of the crop
    inner: Image  # some of its very pixels, from the eyes to the mouth
    anchor: Anchor | None = None  # while the head is calm


def crop_around(x: float, y: float, face_size: float, roll: float) -> Crop:
    return Crop(x, y, CROP_MARGIN * face_size / INPUT_SIDE, roll, INPUT_SIDE, INPUT_SIDE)


def middle(thumbnail: Floats) -> Floats:
    """Return the part of a thumbnail that the face fills."""
    quarter = len(thumbnail) // 4
    return thumbnail[quarter:-quarter, quarter:-quarter]


class Mesh:
    def __init__(self) -> None:
        self._trunk, self._attention = LandmarkNetwork("mesh_trunk"), Attention()

    def fit(self, picture: Picture, crop: Crop) -> MeshFit | None:
        """Return the face in a crop, if it shows one."""
        return self._fit(crop.cut(picture), crop)

    def follow(self, picture: Picture, before: MeshFit, now: float) -> MeshFit | None:
        """Return a face in the next frame. If it looks the same, its landmarks are carried over."""
        crop, anchor = before.next_crop, before.anchor
        pixels = crop.cut(picture)
        if anchor and now < anchor.until and anchor.matches(pixels):
            own = thumbnail(pixels), pixels[_INNER].copy()
            return MeshFit(before.landmarks, before.logit, crop, *own, anchor)
        fit = self._fit(pixels, crop)
        if fit and (off := _apart(crop, fit.next_crop)) < _SETTLED:
            until = now + _CARRIED_SECONDS * _CENTRED / max(off, _CENTRED)
            return fit._replace(anchor=Anchor.of(pixels, crop, fit.next_crop, until))
        return fit

    def settle(self, picture: Picture, crop: Crop) -> MeshFit | None:
        """Fit until the crop holds still: a detector's is rough, and the landmarks follow it."""
        for _ in range(_MOST_PASSES):
            if not (fit := self.fit(picture, crop)):
                return None
            last, crop = crop, fit.next_crop
            if _apart(last, crop) < _SETTLED:
                break
        return fit

    def _fit(self, pixels: Image, crop: Crop) -> MeshFit | None:
        self._trunk.run_on(pixels, black=0)
        surface, face_logit, feature_map = self._trunk.outputs
        if not (logit := face_logit().item()) > 0:
            return None
        landmarks = crop.to_image(self._attention.refine(surface().reshape(-1, 3), feature_map))
        # The next crop comes from the refined points. Taken from the trunk's, or kept while the
        # networks run, it moves onsets.
        next_crop = _crop_of(landmarks)
        return MeshFit(landmarks, logit, next_crop, thumbnail(pixels), pixels[_INNER].copy())


def _apart(last: Crop, crop: Crop) -> float:
    """Return by how much of a crop's side its edge has moved."""
    shift = math.hypot(crop.x - last.x, crop.y - last.y) / (crop.step * INPUT_SIDE)
    turn = math.sin(crop.angle - last.angle)
    return max(shift, abs(crop.step / last.step - 1) / 2, abs(turn) / 2)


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
