"""Rotated, scaled crops: what the detector, the mesh and the alignment each take of a frame."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from austream.arrays import Floats, Image


class Crop(NamedTuple):
    """A rectangle on an image. Coordinates are continuous: the first pixel spans 0 to 1."""

    x: float  # centre, in image pixels
    y: float
    step: float  # image pixels for each pixel of the crop
    angle: float  # radians, clockwise
    width: int  # in the crop's own pixels
    height: int

    def matrix(self) -> Floats:
        """Return the (2, 3) map from the crop's coordinates to the image's."""
        cos, sin = self.step * math.cos(self.angle), self.step * math.sin(self.angle)
        left = self.x - (cos * self.width - sin * self.height) / 2
        top = self.y - (sin * self.width + cos * self.height) / 2
        return np.array([[cos, -sin, left], [sin, cos, top]])

    def to_image(self, points: Floats) -> Floats:
        """Map (n, 3) points from the crop to the image. Depth is scaled alike."""
        linear, shift = self._in_three_dimensions()
        return points @ linear.T + shift

    def from_image(self, points: Floats) -> Floats:
        linear, shift = self._in_three_dimensions()
        return (points - shift) @ (linear / self.step**2)

    def cut(self, image: Image, *, grey: bool = False, border: int = cv2.BORDER_REPLICATE) -> Image:
        """Resample the crop from an RGB image."""
        left, top, right, bottom = self._bounds(image)
        region = image[top:bottom, left:right]
        if grey:
            region = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
        # Warping skips pixels, so a large face is averaged down first; otherwise noise gets in.
        shrink = max(1, min(int(self.step), *region.shape[:2]))
        if shrink > 1:
            rows, columns = region.shape[0] // shrink, region.shape[1] // shrink
            whole_blocks = region[: rows * shrink, : columns * shrink]
            region = cv2.resize(whole_blocks, (columns, rows), interpolation=cv2.INTER_AREA)
        (a, b, x), (c, d, y) = self.matrix().tolist()
        # OpenCV puts whole coordinates at the centres of pixels.
        x += (a + b - shrink) / 2 - left
        y += (c + d - shrink) / 2 - top
        return cv2.warpAffine(
            region,
            np.array([[a, b, x], [c, d, y]]) / shrink,
            (self.width, self.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=border,
        )

    def _bounds(self, image: Image) -> tuple[int, int, int, int]:
        """Return the part of the image under the crop, never empty."""
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        reach_x = self.step * (cos * self.width + sin * self.height + 4) / 2 + 1
        reach_y = self.step * (sin * self.width + cos * self.height + 4) / 2 + 1
        left = min(max(int(self.x - reach_x), 0), image.shape[1] - 1)
        top = min(max(int(self.y - reach_y), 0), image.shape[0] - 1)
        right, bottom = int(self.x + reach_x), int(self.y + reach_y)
        return left, top, max(right, left) + 1, max(bottom, top) + 1

    def _in_three_dimensions(self) -> tuple[Floats, Floats]:
        (a, b, x), (c, d, y) = self.matrix().tolist()
        return np.array([[a, b, 0], [c, d, 0], [0, 0, self.step]]), np.array([x, y, 0])
