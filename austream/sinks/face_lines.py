"""The lines that sketch a face, for the dashboard and the overlay."""

from typing import Final

import numpy as np

from austream.tracking import landmarks as points

_RIGHT_CORNER, _LEFT_CORNER = points.MOUTH_CORNERS
_LIPS: Final = (
    points.UPPER_LIP_OUTER,
    points.UPPER_LIP_INNER,
    points.LOWER_LIP_INNER,
    points.LOWER_LIP_OUTER,
)
_LIDS: Final = (
    points.RIGHT_UPPER_LID,
    points.RIGHT_LOWER_LID,
    points.LEFT_UPPER_LID,
    points.LEFT_LOWER_LID,
)
_RIGHT_TEMPLE: Final = (234, 127, 162, 21, 54, 103, 67, 109, 10)

FACE_LINES: Final = [
    np.array(line)
    for line in (
        *((_RIGHT_CORNER, *lip, _LEFT_CORNER) for lip in _LIPS),
        *_LIDS,
        *points.both_sides(_RIGHT_TEMPLE),
        *(points.RIGHT_BROW, points.LEFT_BROW, points.NOSE_RIDGE, points.NOSE_BASE, points.JAW),
    )
]
