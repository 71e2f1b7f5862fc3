"""A Gabor bank, evaluated only at sites that follow the landmarks.

One small filter runs on every level of an image pyramid, which gives the scales. The filter is
separable, and the sites lie along the innermost axis, so every loop vectorises.
"""

import math
from collections.abc import Sequence
from typing import Final

import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.runtime.kernels import long_kernel

ORIENTATIONS: Final = 8  # the wave's direction, in equal steps from across the face to downward
WAVELENGTH: Final = 4.0  # pixels of a pyramid level
SIGMA: Final = 1.8
RADIUS: Final = 4
# Magnitudes are averaged over a grid around each site.
POOL_SIDE: Final = 3
POOL_STRIDE: Final = 2
MAX_SCALE: Final = 16  # a smaller level would not hold one patch

_PATCH_SIDE: Final = 2 * RADIUS + 1 + (POOL_SIDE - 1) * POOL_STRIDE
# Orientations k and 8 - k share their one-dimensional filters, up to a sign.
_FREQUENCIES: Final = ORIENTATIONS // 2 + 1


def _half_filters() -> tuple[Floats, Floats, Floats]:
    """Return cosine and sine taps from the centre outward, and each orientation's flat response."""
    offsets = np.arange(RADIUS + 1)
    envelope = np.exp(-(offsets**2) / (2 * SIGMA**2))
    envelope /= 2 * envelope.sum() - envelope[0]
    frequencies = 2 * np.pi / WAVELENGTH * np.sin(np.pi * np.arange(_FREQUENCIES) / ORIENTATIONS)
    cosines = envelope * np.cos(np.outer(frequencies, offsets))
    sines = envelope * np.sin(np.outer(frequencies, offsets))
    gains = 2 * cosines.sum(1) - cosines[:, 0]
    flat = gains * gains[::-1]
    return cosines.astype(np.float32), sines.astype(np.float32), flat.astype(np.float32)


_COSINES, _SINES, _FLAT_RESPONSE = _half_filters()


def pyramid(image: Image, scales: tuple[float, ...]) -> list[Image]:
    """Return the image made smaller by each factor, in the order given."""
    levels = {1.0: image}
    for scale in dict.fromkeys(scales):
        source = levels.get(scale / 2)
        size = round(image.shape[1] / scale), round(image.shape[0] / scale)
        if source is None:
            levels[scale] = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
        else:
            even = source[: source.shape[0] & ~1, : source.shape[1] & ~1]
            levels[scale] = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return [levels[scale] for scale in scales]


def responses(
    levels: Sequence[Image], sites: Floats, scales: tuple[float, ...]
) -> tuple[Floats, Floats]:
    """Return magnitudes (scales, orientations, sites) and local brightness (scales, sites).

    `sites` is (n, 2) in the pixels of the image whose pyramid this is. Its second half is read
    mirrored, so that a site on the face's left gives what its twin on the right would.
    """
    magnitudes = np.zeros((len(scales), ORIENTATIONS, len(sites)), np.float32)
    brightness = np.zeros((len(scales), len(sites)), np.float32)
    patches = np.empty((_PATCH_SIDE, _PATCH_SIDE * len(sites)), np.float32)
    for n, level in enumerate(levels):
        _gather(level, sites, scales[n], patches)
        _filter(patches, _COSINES, _SINES, _FLAT_RESPONSE, magnitudes[n], brightness[n])
    return magnitudes, brightness


@long_kernel
def _gather(level: Image, sites: Floats, scale: float, patches: Floats) -> None:
    """Resample a patch around each site into `patches`, laid out as (row, column x site)."""
    count = len(sites)
    height, width = level.shape
    above, here = np.empty(_PATCH_SIDE + 1, np.float32), np.empty(_PATCH_SIDE + 1, np.float32)
    for site in range(count):
        # A site near the edge is moved inward, which keeps bounds checks out of the inner loop.
        x = min(max(sites[site, 0] / scale - _PATCH_SIDE / 2, 0), width - _PATCH_SIDE - 1)
        y = min(max(sites[site, 1] / scale - _PATCH_SIDE / 2, 0), height - _PATCH_SIDE - 1)
        left, top = int(x), int(y)
        across, down = np.float32(x - left), np.float32(y - top)
        mirrored = 2 * site >= count
        first, step = (site + (_PATCH_SIDE - 1) * count, -count) if mirrored else (site, count)
        for row in range(_PATCH_SIDE + 1):
            pixels = level[top + row, left:]
            for column in range(_PATCH_SIDE):
                near = np.float32(pixels[column])
                here[column] = near + across * (np.float32(pixels[column + 1]) - near)
            if row:
                for column in range(_PATCH_SIDE):
                    value = above[column] + down * (here[column] - above[column])
                    patches[row - 1, np.uint64(first + step * column)] = value
            above, here = here, above


@long_kernel
def _convolve(
    signal: Floats, centre: int, spacing: int, cosines: Floats, sines: Floats, out: Floats
) -> None:
    """Write the real and imaginary response to out[0] and out[1], for taps `spacing` apart."""
    real, imaginary = out[0], out[1]
    for i in range(len(real)):
        even, odd = cosines[0] * signal[np.uint64(centre + i)], np.float32(0)
        for tap in range(1, RADIUS + 1):
            after = signal[np.uint64(centre + i + tap * spacing)]
            before = signal[np.uint64(centre + i - tap * spacing)]
            even += cosines[tap] * (after + before)
            odd += sines[tap] * (after - before)
        real[i], imaginary[i] = even, odd


@long_kernel
def _filter(
    patches: Floats,
    cosines: Floats,
    sines: Floats,
    flat_response: Floats,
    magnitudes: Floats,
    brightness: Floats,
) -> None:
    count, row_length = len(brightness), patches.shape[1]
    pixels, share = patches.reshape(-1), np.float32(1 / POOL_SIDE**2)
    vertical = np.empty((2, row_length), np.float32)
    of_real, of_imaginary = np.empty((2, count), np.float32), np.empty((2, count), np.float32)
    local_mean = np.empty((POOL_SIDE, 2, count), np.float32)
    for pool_row in range(POOL_SIDE):
        row_start = (RADIUS + pool_row * POOL_STRIDE) * row_length
        for down in range(_FREQUENCIES):
            across = _FREQUENCIES - 1 - down
            _convolve(pixels, row_start, row_length, cosines[down], sines[down], vertical)
            for pool_column in range(POOL_SIDE):
                start, mean = (RADIUS + pool_column * POOL_STRIDE) * count, local_mean[pool_column]
                if down == 0:
                    _convolve(vertical[0], start, count, cosines[0], sines[0], mean)
                    for i in range(count):
                        brightness[i] += share * mean[0, i]
                _convolve(vertical[0], start, count, cosines[across], sines[across], of_real)
                _convolve(vertical[1], start, count, cosines[across], sines[across], of_imaginary)
                for mirror in range(2 if down and across else 1):
                    out = magnitudes[ORIENTATIONS - down if mirror else down]
                    sign, flat = np.float32(1 - 2 * mirror), flat_response[down]
                    for i in range(count):
                        real = of_real[0, i] - sign * of_imaginary[1, i] - flat * mean[0, i]
                        imaginary = of_imaginary[0, i] + sign * of_real[1, i]
                        out[i] += share * math.sqrt(real * real + imaginary * imaginary)
