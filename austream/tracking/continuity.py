"""Whether a face carries on from one frame to the next, whatever the light does."""

from typing import Final, NamedTuple

import cv2
import numpy as np

from austream.arrays import Floats, Picture
from austream.tracking.mesh import MeshFit, middle, thumbnail

_BLACK_LEVEL: Final = 10
_LIGHT_SIDE: Final = 5  # cells of the thumbnail; a change that is this smooth is one of light
_JUMP: Final = 0.04  # mean change in the logarithm of the thumbnail's detail
_SUDDEN: Final = 2.5  # times the change of the frames before
_MEMORY: Final = 0.5
_WHEN_FOUND: Final = 0.15  # a face is often found while it moves, and that is no cut
CALM: Final = 0.02  # the change of a face that has been followed for a while
_SAME_SHAPE: Final = 0.008  # the landmarks' mean movement, as a share of the crop's side
_DRIFT: Final = 0.06  # the portraits of two people differ by more
_FROZEN_LEVELS: Final = 4  # by which an encoder may change a pixel of a still picture


class Step(NamedTuple):
    jumped: bool = False
    cut: bool = False
    frozen: bool = False


class Continuity:
    """Of one face."""

    def __init__(self, usual: float = _WHEN_FOUND) -> None:
        self._usual, self._memory = usual, 0.0  # The first real change replaces the guess.

    def step(self, earlier: Picture, before: MeshFit, after: MeshFit) -> Step:
        """The first fit is to the `earlier` picture, and the second was made from its crop."""
        (change, _), usual = _change_of_detail(before.thumbnail, after.thumbnail), self._usual
        step = Step(frozen=cv2.norm(before.inner, after.inner, cv2.NORM_INF) <= _FROZEN_LEVELS)
        if change > _JUMP and _moved(before, after) > _SAME_SHAPE:
            # The crop may have jumped by itself, so look at one place in both pictures.
            same_place = thumbnail(before.next_crop.cut(earlier))
            change, detail = _change_of_detail(same_place, after.thumbnail)
            # A movement gathers speed, and something that passes in front changes only a part.
            whole = bool(np.median(middle(detail)) > _JUMP / 2)
            step = Step(jumped=True, cut=whole and change > max(_JUMP, _SUDDEN * usual))
        self._usual += (1 - self._memory) * (change - usual)
        self._memory = _MEMORY
        return step


def drifted(before: MeshFit, after: MeshFit) -> bool:
    """Tell whether a face has changed enough, however slowly, to be someone else's."""
    return _change_of_detail(before.thumbnail, after.thumbnail)[0] > _DRIFT


def _change_of_detail(before: Floats, after: Floats) -> tuple[float, Floats]:
    """Return its mean, and its size in each cell."""
    ratio = cv2.log((after + _BLACK_LEVEL) / (before + _BLACK_LEVEL))
    detail = cv2.absdiff(ratio, cv2.blur(ratio, (_LIGHT_SIDE, _LIGHT_SIDE)))
    return cv2.mean(detail)[0], detail


def _moved(before: MeshFit, after: MeshFit) -> float:
    distances = np.linalg.norm((after.landmarks - before.landmarks)[:, :2], axis=1)
    return float(distances.mean()) / (before.next_crop.step * before.next_crop.width)
