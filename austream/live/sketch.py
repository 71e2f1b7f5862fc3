"""The face as a line drawing in Braille characters, each of which has 2x4 dots."""

from typing import Final

import cv2
import numpy as np

from austream.arrays import Floats
from austream.sinks.face_lines import FACE_LINES

_BLANK: Final = 0x2800
_DOT_BITS: Final = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def sketch(landmarks: Floats, columns: int, rows: int) -> list[str]:
    dots = np.zeros((4 * rows, 2 * columns), np.uint8)
    points = landmarks[:, :2]
    low, high = points.min(0), points.max(0)
    room = np.array(dots.shape[::-1]) - 1
    points = (points - (low + high) / 2) * (room / (high - low)).min() + room / 2
    pixels = points.round().astype(np.int32)
    cv2.polylines(dots, [pixels[line] for line in FACE_LINES], False, 1)
    codes = np.einsum("rycx,yx->rc", dots.reshape(rows, 4, columns, 2), _DOT_BITS)
    return ["".join(chr(_BLANK + code) if code else " " for code in row) for row in codes.tolist()]
