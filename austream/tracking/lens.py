"""The lens that poses assume, and where it sees them."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from austream.arrays import Floats

# With no calibration, OpenFace assumes a focal length of 500 pixels at 640x480. So do we.
_FOCAL_PER_WIDTH: Final = 500 / 640
_FOCAL_PER_HEIGHT: Final = 500 / 480
_SAME_FACE_MM: Final = 50  # a third of a head's width


def focal_length(width: int, height: int) -> float:
    """In pixels."""
    return (_FOCAL_PER_WIDTH * width + _FOCAL_PER_HEIGHT * height) / 2


def face_at(place: Sequence[float], positions: Floats) -> int | None:
    """Return which of (faces, 3) positions the camera sees at a place. All are poses' x, y, z."""
    # Depth is the least certain, so they are compared at one.
    apart = np.hypot(*(positions[:, :2] * place[2] / positions[:, 2:] - place[:2]).T)
    return int(np.nanargmin(apart)) if (apart < _SAME_FACE_MM).any() else None
