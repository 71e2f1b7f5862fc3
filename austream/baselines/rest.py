"""How far a face is from rest, judged without any baseline."""

from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.tracking.quality import ramp

# Unrest below which a face is surely at rest, and above which it surely is not. Between the two
# lie both faint expressions and the faces whose rest looks like one.
SURELY_AT_REST: Final = 4.0
SURELY_ACTIVE: Final = 5.8


def unrest(efforts: Floats) -> float:
    """Return how far the AUs together exceed those of faces at rest, in standard deviations."""
    active = np.maximum(efforts, 0)
    return float(active @ active) ** 0.5


def restfulness(level: float) -> float:
    return ramp(level, SURELY_ACTIVE, SURELY_AT_REST)
