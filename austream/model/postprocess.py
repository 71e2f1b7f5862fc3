"""The posterior as it is reported."""

from typing import Final

import numpy as np

from austream.arrays import Bools, Floats
from austream.facs.units import MAX_INTENSITY, SLIGHT_INTENSITY, TRACE_INTENSITY

DECIMALS: Final = 3
STEP: Final = 10.0**-DECIMALS
INTENSITY, PRESENCE, PROBABILITY = range(3)


def logistic(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def postprocess(probability: Floats, intensity: Floats, graded: Bools) -> Floats:
    """Return (frames, 3, units) intensity, presence and probability, rounded so that they agree."""
    probability = probability.round(DECIMALS)
    present = probability >= 0.5
    low, high = TRACE_INTENSITY * present, np.where(present, MAX_INTENSITY, SLIGHT_INTENSITY - STEP)
    intensity = np.where(graded, np.minimum(np.maximum(intensity, low), high), np.nan)
    # Adding 0 times the probability keeps what is unknown unknown.
    return np.stack([intensity.round(DECIMALS), present + 0 * probability, probability], axis=1)
