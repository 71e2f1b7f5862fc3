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
_LAMP: Final = 0.1  # the least change in the logarithm of the light
_LIT_SHARE: Final = 0.8  # of the crop, of which the face itself is under half
_FROZEN_LEVELS: Final = 4  # by which an encoder may change a pixel of a still picture


class Step(NamedTuple):
    jumped: bool = False
    cut: bool = False
    frozen: bool = False
    relit: bool = False  # at once, around the face as on it


class Continuity:
    """Of one face."""

    def __init__(self, usual: float = _WHEN_FOUND) -> None:
        self._usual, self._memory = usual, 0.0  # The first real change replaces the guess.
        self._light_changed, self._frozen, self._carried = 0.0, False, False

    def step(self, earlier: Picture, before: MeshFit, after: MeshFit) -> Step:
        """The first fit is to the `earlier` picture, and the second was made from its crop."""
        ratio, usual = _log_ratio(before.thumbnail, after.thumbnail), self._usual
        change, light = cv2.mean(_detail(ratio))[0], abs(cv2.mean(ratio)[0])
        frozen = self._is_frozen(before, after)
        # A dissolve changes the light too, but for many frames.
        sudden, self._light_changed = light > _LAMP + _SUDDEN * self._light_changed, light
        step = Step(
            frozen=frozen, relit=sudden and bool((abs(ratio) > _LAMP / 2).mean() > _LIT_SHARE)
        )
        if change > _JUMP and _moved(before, after) > _SAME_SHAPE:
            # The crop may have jumped by itself, so look at one place in both pictures.
            same_place = thumbnail(before.next_crop.cut(earlier))
            detail = _detail(_log_ratio(same_place, after.thumbnail))
            change = cv2.mean(detail)[0]
            # A movement gathers speed, and something that passes in front changes only a part.
            whole = bool(np.median(middle(detail)) > _JUMP / 2)
            cut = whole and change > max(_JUMP, _SUDDEN * usual)
            step = Step(jumped=True, cut=cut, relit=step.relit)
        self._usual += (1 - self._memory) * (change - usual)
        self._memory = _MEMORY
        return step

    def _is_frozen(self, before: MeshFit, after: MeshFit) -> bool:
        carried = after.anchor is not None and after.anchor is before.anchor
        # The first carried frame has a new crop, and so pixels that do not compare.
        if self._carried or not carried:
            self._frozen = cv2.norm(before.inner, after.inner, cv2.NORM_INF) <= _FROZEN_LEVELS
        self._carried = carried
        return self._frozen


def drifted(before: MeshFit, after: MeshFit) -> bool:
    """Tell whether a face has changed enough, however slowly, to be someone else's."""
    return cv2.mean(_detail(_log_ratio(before.thumbnail, after.thumbnail)))[0] > _DRIFT


def _log_ratio(before: Floats, after: Floats) -> Floats:
    return cv2.log((after + _BLACK_LEVEL) / (before + _BLACK_LEVEL))


def _detail(ratio: Floats) -> Floats:
    """Return how much each cell has changed, beyond what a change of light would do."""
    return cv2.absdiff(ratio, cv2.blur(ratio, (_LIGHT_SIDE, _LIGHT_SIDE)))


def _moved(before: MeshFit, after: MeshFit) -> float:
    distances = np.linalg.norm((after.landmarks - before.landmarks)[:, :2], axis=1)
    return float(distances.mean()) / (before.next_crop.step * before.next_crop.width)
