"""Rotated, scaled crops: what the detector, the mesh and the alignment each take of a frame."""

import math
from typing import Final, NamedTuple

import cv2
import numpy as np

from austream.arrays import Floats, Image, Picture

_OVERVIEW_SIDE: Final = 24  # cells along the shorter side


class Crop(NamedTuple):
    """A rectangle on an image. Coordinates are continuous: the first pixel spans 0 to 1."""

    x: float  # centre, in image pixels
    y: float
    step: float  # image pixels for each pixel of the crop
    angle: float  # radians, clockwise
    width: int  # in the crop's own pixels
    height: int

    def to_image(self, points: Floats) -> Floats:
        """Map (n, 3) points from the crop to the image. Depth is scaled alike."""
        return _moved(
            points, self.step, self.angle, self.width / 2, self.height / 2, self.x, self.y
        )

    def from_image(self, points: Floats) -> Floats:
        return _moved(
            points, 1 / self.step, -self.angle, self.x, self.y, self.width / 2, self.height / 2
        )

    def cut(self, picture: Picture, *, grey: bool = False, padded: bool = False) -> Image:
        """Resample the crop. Past its edges the picture repeats, or is `padded` with black."""
        if isinstance(picture, PlanarPicture):
            return picture.cut(self, grey, padded)
        return self.resample(picture, picture.shape, 0 if padded else None, grey=grey)

    def resample(
        self, samples: Picture, shape: tuple[int, ...], fill: int | None, *, grey: bool = False
    ) -> Image:
        """`samples` cover a picture of this `shape`, and may be coarser than its pixels."""
        rows, columns = samples.shape[:2]
        across, down = columns / shape[1], rows / shape[0]  # samples for each pixel
        cos, sin = self.step * math.cos(self.angle), self.step * math.sin(self.angle)
        x, y, margin = self.x * across, self.y * down, 2 * self.step
        wide, high = self.width / 2, self.height / 2
        left, right = _within(x, across * (abs(cos) * wide + abs(sin) * high + margin), columns)
        top, bottom = _within(y, down * (abs(sin) * wide + abs(cos) * high + margin), rows)
        region = samples[top:bottom, left:right]
        if grey:
            region = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
        # Warping skips pixels, so a large face is averaged down first; otherwise noise gets in.
        factor = max(1, min(int(self.step * min(across, down)), *region.shape[:2]))
        if factor > 1:
            from austream.imaging.downsampling import block_means  # Showing a frame needs no numba.

            region = block_means(region, factor)
        across, down = across / factor, down / factor
        # OpenCV puts whole coordinates at the centres of pixels.
        wide, high = wide - 0.5, high - 0.5
        x = (x - left) / factor - 0.5 - across * (cos * wide - sin * high)
        y = (y - top) / factor - 0.5 - down * (sin * wide + cos * high)
        return cv2.warpAffine(
            region,
            np.array([[across * cos, -across * sin, x], [down * sin, down * cos, y]]),
            (self.width, self.height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if fill is None else cv2.BORDER_CONSTANT,
            borderValue=fill or 0,
        )


class PlanarPicture:
    """A picture that is not stored as RGB, and makes a crop without converting the rest."""

    def cut(self, crop: Crop, grey: bool, padded: bool) -> Image:
        raise NotImplementedError


def overview(picture: Picture) -> Image:
    """Return a tiny grey copy of a whole picture."""
    height, width = picture.shape[:2]
    step = max(1, min(height, width) // _OVERVIEW_SIDE)
    columns, rows = (max(2, side // step & ~1) for side in (width, height))
    return Crop(width / 2, height / 2, step, 0.0, columns, rows).cut(picture, grey=True)


def _within(centre: float, reach: float, length: int) -> tuple[int, int]:
    """Return the samples of a row or a column that lie under a crop, which are never none."""
    first = min(max(int(centre - reach - 1), 0), length - 1)
    return first, max(int(centre + reach + 1), first) + 1


def _moved(
    points: Floats, step: float, angle: float, x: float, y: float, to_x: float, to_y: float
) -> Floats:
    """Scale and turn (n, 3) points about (x, y), and put that point at (to_x, to_y)."""
    cos, sin = step * math.cos(angle), step * math.sin(angle)
    rows = (
        (cos, -sin, 0, to_x - cos * x + sin * y),
        (sin, cos, 0, to_y - sin * x - cos * y),
        (0, 0, step, 0),
    )
    return cv2.transform(points[None], np.array(rows))[0]
