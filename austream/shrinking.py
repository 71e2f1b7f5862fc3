"""Shrinking by a whole factor. OpenCV's INTER_AREA gives the same, but is quick only for two."""

from typing import Final

import cv2
import numpy as np

from austream.arrays import Image
from austream.kernels import long_kernel

LARGEST_BLOCK: Final = 16  # pixels a side, so that its sum fits in 16 bits
_CHANNELS: Final = 3


def block_means(image: Image, side: int) -> Image:
    """Average an RGB image over square blocks. Pixels beyond the last whole block are left out."""
    rows, columns = image.shape[0] // side, image.shape[1] // side
    image = image[: rows * side, : columns * side]
    if side == 2:
        return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
    if image.strides[0] < 0 or image.strides[1:] != (_CHANNELS, 1):
        image = image.copy()
    # Numba vectorises only contiguous arrays, so a part of an image goes as the bytes it spans.
    pitch = image.strides[0]
    length = (len(image) - 1) * pitch + image[0].size
    span = np.lib.stride_tricks.as_strided(image, (length,), (1,), writeable=False)
    means = np.empty((rows, columns * _CHANNELS), np.uint8)
    _average(span, pitch, side, np.empty((2, image[0].size), np.uint16), means)
    return means.reshape(rows, columns, _CHANNELS)


@long_kernel
def _average(span: Image, pitch: int, side: int, sums: Image, means: Image) -> None:
    down, across, share = sums[0], sums[1], np.float32(1 / (side * side))
    for row in range(len(means)):
        for i in range(len(down)):
            down[i] = across[i] = 0
        for line in range(row * side, (row + 1) * side):
            for i in range(len(down)):
                down[i] += span[np.uint64(line * pitch + i)]
        # Summing from every pixel, and not only from a block's first, keeps the loop a vector one.
        for column in range(side):
            for i in range(len(down) - (side - 1) * _CHANNELS):
                across[i] += down[np.uint64(i + column * _CHANNELS)]
        for block in range(means.shape[1] // _CHANNELS):
            for channel in range(_CHANNELS):
                total = np.float32(across[np.uint64(block * side * _CHANNELS + channel)])
                means[row, np.uint64(block * _CHANNELS + channel)] = np.rint(total * share)
