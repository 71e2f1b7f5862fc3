"""Whether a face still looks as it did when the networks last ran, so that they need not."""

from typing import Final, NamedTuple, Self

import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.imaging.crops import Crop
from austream.imaging.downsampling import block_means
from austream.tracking.network import INPUT_SIDE

_SIDE: Final = 112  # pixels in the middle of the crop, from the forehead to the chin
_MIDDLE: Final = slice((INPUT_SIDE - _SIDE) // 2, (INPUT_SIDE + _SIDE) // 2)
_GREEN: Final = 1
_BLACK_LEVEL: Final = 25  # or noise in the shadows would count as change
# By how much any cell may change: a share of the face's contrast, but no more under a hard light.
# With a third more, some onsets come a frame late.
_SHARE_OF_CONTRAST, _MOST_CHANGE = 0.3, 0.09


class Anchor(NamedTuple):
    until: float  # seconds
    cells: Floats
    tolerance: float

    @classmethod
    def of(cls, pixels: Image, crop: Crop, next_crop: Crop, until: float) -> Self:
        """The `pixels` were cut with `crop`, and those of later frames will be with `next_crop`."""
        [(x, y, _)] = crop.from_image(np.array([[next_crop.x, next_crop.y, 0]])).tolist()
        middle = Crop(x, y, next_crop.step / crop.step, next_crop.angle - crop.angle, _SIDE, _SIDE)
        cells = _cells(middle.cut(cv2.extractChannel(pixels, _GREEN)))
        contrast = cv2.meanStdDev(cells)[1].item()
        return cls(until, cells, min(_SHARE_OF_CONTRAST * contrast, _MOST_CHANGE))

    def matches(self, pixels: Image) -> bool:
        cells = _cells(cv2.extractChannel(pixels[_MIDDLE, _MIDDLE], _GREEN))
        return bool(cv2.norm(cells, self.cells, cv2.NORM_INF) < self.tolerance)


def _cells(green: Image) -> Floats:
    """Return the logarithm of the light in cells of four pixels a side, which is about 5 mm."""
    means = block_means(block_means(green, 2), 2)  # Halving twice is quicker than quartering.
    return cv2.log(means.astype(np.float32) + _BLACK_LEVEL)
