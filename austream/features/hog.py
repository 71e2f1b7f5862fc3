"""Histograms of oriented gradients (HOG), on grids that keep their shape.

Gabor sites follow the landmarks, and so share their errors. A grid shows where a brow or a lip
really lies, and which way it slants.
"""

import math
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats, Image
from austream.runtime.kernels import long_kernel

SCALE: Final = 2.0  # by which the aligned face is downsampled
BINS: Final = 12  # around the whole circle, so an edge's dark side matters
SHARPNESS: Final = 16  # the power of the cosine with which a gradient votes for a bin
# A cell's gradients are divided by their own mean and by the whole grid's, in these shares.
OWN_CONTRAST: Final = 0.6
LEAST_CONTRAST: Final = 0.1  # in grey levels, or noise would be blown up in the dark

_ANGLES: Final = 2 * np.pi * (np.arange(BINS // 2) + 0.5) / BINS
_DIRECTIONS: Final = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1).astype(np.float32)


class Grid(NamedTuple):
    """On the face's right. Lengths are in pixels of the downsampled face."""

    points: tuple[int, ...]
    across: float  # from the points' mean to the grid's centre
    down: float
    columns: int
    rows: int
    cell: int

    @property
    def size(self) -> int:
        return self.columns * self.rows * BINS


def write(level: Image, grid: Grid, x: float, y: float, gain: float, out: Floats) -> None:
    """Fill `out` as (rows, columns, bins). The grid's points have their mean at `x` and `y`."""
    left = x + grid.across - grid.columns * grid.cell / 2
    top = y + grid.down - grid.rows * grid.cell / 2
    cells = out.reshape(grid.rows, grid.columns, BINS)
    _histograms(level, left, top, grid.cell, _DIRECTIONS, gain, cells)


@long_kernel
def _histograms(
    level: Image, left: float, top: float, cell: int, directions: Floats, gain: float, out: Floats
) -> None:
    """A pixel on a cell's border counts in part, so nothing jumps as the grid moves."""
    rows, columns, _ = out.shape
    width, half = columns * cell + 1, BINS // 2
    # A grid near the edge is moved inward, which keeps bounds checks out of the inner loops.
    left = min(max(left, 1), level.shape[1] - width - 1)
    top = min(max(top, 1), level.shape[0] - rows * cell - 2)
    x, y = int(left), int(top)
    gradients, sums = np.empty((3, width), np.float32), np.empty((BINS, width), np.float32)
    across, down, lengths = gradients[0], gradients[1], gradients[2]
    total = 0.0
    for row in range(rows):
        sums.fill(0)
        for line in range(cell + 1):
            at = y + row * cell + line
            above, here, below = level[at - 1, x:], level[at, x - 1 :], level[at + 1, x:]
            share = np.float32(_share(line, cell, top - y))
            for i in range(width):
                dx = np.float32(here[i + 2]) - np.float32(here[i])
                dy = np.float32(below[i]) - np.float32(above[i])
                length = math.sqrt(dx * dx + dy * dy)
                inverse = np.float32(1) / np.maximum(length, np.float32(1))
                across[i], down[i], lengths[i] = dx * inverse, dy * inverse, share * length
            for n in range(half):
                cos, sin = directions[n, 0], directions[n, 1]
                along, against = sums[n], sums[n + half]
                for i in range(width):
                    cosine = cos * across[i] + sin * down[i]
                    vote = lengths[i] * cosine**SHARPNESS
                    along[i] += vote if cosine > 0 else np.float32(0)
                    against[i] += np.float32(0) if cosine > 0 else vote
        for column in range(columns):
            for n in range(BINS):
                value = 0.0
                for i in range(cell + 1):
                    value += _share(i, cell, left - x) * sums[n, column * cell + i]
                out[row, column, n] = value / cell**2
                total += out[row, column, n]
    floor = (1 - OWN_CONTRAST) * total / out.size + LEAST_CONTRAST
    for row in range(rows):
        for column in range(columns):
            own, contrast = out[row, column], floor
            for n in range(BINS):
                contrast += OWN_CONTRAST / BINS * own[n]
            for n in range(BINS):
                own[n] = gain * math.sqrt(own[n] / contrast)


@long_kernel
def _share(pixel: int, cell: int, offset: float) -> float:
    """Return how much of a pixel lies in a cell that begins `offset` into the first one."""
    return 1 - offset if pixel == 0 else offset if pixel == cell else 1.0
