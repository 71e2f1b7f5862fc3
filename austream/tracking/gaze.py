"""Gaze as OpenFace gives it: radians toward the image's right, and down."""

import math

from austream.arrays import Floats


def turn_gaze(right: float, down: float, rotation: Floats) -> tuple[float, float]:
    """Return the angles of a gaze after a rotation in the camera's frame."""
    x, y, z = rotation @ (math.tan(right), math.tan(down), -1)
    return math.atan2(x, -z), math.atan2(y, -z)
