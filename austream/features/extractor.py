"""An aligned face's feature vector."""

import math
from itertools import accumulate, pairwise
from typing import Final

import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.features import gabor, hog
from austream.features.alignment import AlignedFace
from austream.features.geometry import Geometry
from austream.features.settings import FeatureSettings
from austream.runtime.kernels import kernel
from austream.tracking.landmarks import both_sides

# Contrast is divided by local brightness plus this share of the face's, or shadows would be noise.
_SHADOW_FLOOR: Final = 0.15
_BLACK_LEVEL: Final = 5.0


# Splitting by symmetry does the work of mirror augmentation, on half as many features.
SYMMETRIC: Final = 0  # mean of the face's two sides: the same for a mirrored picture
ASYMMETRIC: Final = 1  # half of left minus right: changes sign in a mirror
_FROM_SIDES: Final = np.array([[0.5, 0.5], [-0.5, 0.5]], np.float32)


class FeatureExtractor:
    def __init__(self, settings: FeatureSettings) -> None:
        self._settings, self.size = settings, settings.size
        self._geometry, self._geometry_size = Geometry(settings), settings.geometry_size
        places = *settings.sites, *(grid.points for grid in settings.grids)
        rights, lefts = zip(*map(both_sides, places), strict=True)
        self._site_points = np.concatenate(rights + lefts)
        self._site_sizes = np.array([[len(points)] for points in rights + lefts])
        self._site_starts = np.cumsum([0, *self._site_sizes[:-1, 0]])
        sizes = [settings.geometry_size + settings.gabor_size, *(g.size for g in settings.grids)]
        self._grid_columns = [slice(*ends) for ends in pairwise(accumulate(sizes))]

    def extract(self, face: AlignedFace) -> Floats:
        """Return (2, size) features: the symmetric ones, and the asymmetric."""
        settings = self._settings
        sides = np.empty((2, self.size), np.float32)
        self._geometry.write(face.landmarks, sides)
        places = np.add.reduceat(face.landmarks[self._site_points, :2], self._site_starts)
        places = (places / self._site_sizes).reshape(2, -1, 2)
        sites, anchors = places[:, : len(settings.sites)], places[:, len(settings.sites) :]
        level, *levels = gabor.pyramid(face.image, (hog.SCALE, *settings.scales))
        responses = gabor.responses(levels, sites.reshape(-1, 2), settings.scales)
        gains = float(settings.gabor_gain), float(settings.brightness_gain)
        _write_appearance(*responses, *gains, self._geometry_size, sides)
        self._write_grids(level, anchors / hog.SCALE, sides)
        return _FROM_SIDES @ sides

    def _write_grids(self, level: Image, anchors: Floats, sides: Floats) -> None:
        grids, gain = self._settings.grids, float(self._settings.hog_gain)
        mirrored, width = cv2.flip(level, 1), level.shape[1]
        for grid, columns, (x, y), (left_x, left_y) in zip(
            grids, self._grid_columns, *anchors.tolist(), strict=True
        ):
            hog.write(level, grid, x, y, gain, sides[0, columns])
            hog.write(mirrored, grid, width - left_x, left_y, gain, sides[1, columns])


@kernel
def _write_appearance(
    magnitudes: Floats,
    brightness: Floats,
    gabor_gain: float,
    brightness_gain: float,
    start: int,
    out: Floats,
) -> None:
    """Write contrasts and brightness ratios, which the amount of light leaves unchanged."""
    scales, orientations, sites = magnitudes.shape
    half = sites // 2
    total = np.float32(0)
    for value in brightness.flat:  # With `sum`, loading this kernel would load SciPy.
        total += value
    floor = np.float32(_SHADOW_FLOOR * total / brightness.size + 1)
    for side in range(2):
        row, first = out[side, start:], side * half
        for scale in range(scales):
            light = brightness[scale, first:]
            for orientation in range(orientations):
                response = magnitudes[scale, orientation, first:]
                for i in range(half):
                    row[i] = np.float32(gabor_gain) * math.sqrt(response[i] / (light[i] + floor))
                row = row[half:]
        # Teeth, an open mouth and the white of an eye show as a spot against its surroundings.
        for i in range(half):
            spot, surround = brightness[0, first + i], brightness[scales - 1, first + i]
            row[i] = brightness_gain * math.log((spot + _BLACK_LEVEL) / (surround + _BLACK_LEVEL))
