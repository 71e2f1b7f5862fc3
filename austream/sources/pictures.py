"""Decoded video frames as upright RGB with square pixels."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from austream.arrays import Image


class Converter:
    def __init__(self, sample_aspect: Fraction | None) -> None:
        self._aspect = sample_aspect or Fraction(1)
        self._reformatter = VideoReformatter()
        self._turn: tuple[int, int, int, int] | None = None

    def convert(self, frame: av.VideoFrame) -> Image:
        width = round(frame.width * self._aspect)
        image = self._reformatter.reformat(frame, width, format="rgb24", threads=1).to_ndarray()
        if frame.interlaced_frame:
            # The two fields are moments apart, so a moving face is combed. One field is whole.
            image = cv2.resize(image[::2], (width, frame.height))
        if self._turn is None:
            self._turn = _display_matrix(frame)
        return _upright(image, *self._turn)


def _display_matrix(frame: av.VideoFrame) -> tuple[int, int, int, int]:
    """PyAV applies no orientation, and its `rotation` misses mirroring."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 1, 0, 0, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return a, b, c, d


def _upright(image: Image, a: int, b: int, c: int, d: int) -> Image:
    if abs(b) > abs(a):
        image, a, d = cv2.transpose(image), c, b
    if a < 0 or d < 0:
        image = cv2.flip(image, -1 if a < 0 and d < 0 else int(a < 0))
    return image
