"""Causal smoothing that steadies a still face and lets a real movement through at once."""

import math
from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.kernels import kernel
from austream.model.inference import ABSENT, PRESENT, GaussianNodes

TIME_CONSTANT: Final = 0.15  # seconds, for changes as small as noise
# A change of this share of the way from absent to present is not smoothed at all.
_PASSING_SHARE: Final = 0.3
_STICKINESS: Final = 1.0  # log odds in favour of the previous frame's presence


class Smoother:
    def __init__(self, nodes: GaussianNodes) -> None:
        centres = nodes.intercept + nodes.slope * nodes.intensity_mean
        contrast = np.abs(centres[:, PRESENT] - centres[:, ABSENT])
        self._passing = np.maximum(_PASSING_SHARE * contrast, 1e-6)
        self._level = np.full(contrast.shape, np.nan)
        self.bias: Floats = np.zeros(contrast.shape[1])

    def smooth(self, measurements: Floats, seconds: float) -> Floats:
        """Return the (heads, units) measurements steadied, `seconds` after the previous ones."""
        memory = math.exp(-seconds / TIME_CONSTANT)
        _approach(self._level, measurements, self._passing, memory)
        return self._level

    def remember(self, presence: Floats) -> None:
        """Without this, an AU that rests near its threshold would flicker."""
        self.bias = _STICKINESS * (2.0 * presence - 1)


@kernel
def _approach(level: Floats, target: Floats, passing: Floats, memory: float) -> None:
    for head in range(level.shape[0]):
        for unit in range(level.shape[1]):
            lag = level[head, unit] - target[head, unit]
            kept = memory * (1 - (lag / passing[head, unit]) ** 2)
            # NaN, before the first frame, also fails this test.
            level[head, unit] = target[head, unit] + (kept * lag if kept > 0 else 0)
