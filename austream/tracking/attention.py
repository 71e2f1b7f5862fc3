"""The mesh's second half: heads that look closely at the lips and the eyes."""

import json
import math
from typing import Final

import numpy as np

from austream.arrays import Floats, Ints
from austream.runtime.kernels import kernel
from austream.tracking.landmarks import LANDMARK_COUNT, LEFT_IRIS, RIGHT_IRIS, SURFACE_COUNT
from austream.tracking.network import INPUT_SIDE, NETWORKS, LandmarkNetwork, Tensor

CROP_MARGIN: Final = 1.5  # the networks were trained on crops this much larger than their subject
_LID_POINTS: Final = 16  # an eye's region lists its lids first
_WINDOW_OF: Final = (0, 1, 2, 1, 2)  # through which each head sees: the lips, eyes and irises


class Attention:
    def __init__(self) -> None:
        self._heads = LandmarkNetwork("mesh_heads")
        regions = json.loads((NETWORKS / "mesh_regions.json").read_bytes())
        self._regions = [
            (np.array(r["subset_idxs"]), r["left_rotation_idx"], r["right_rotation_idx"])
            for r in regions
        ]
        self._windows = list(np.empty((len(regions), 2, 3)))
        lips, right_eye, left_eye = (points for points, _, _ in self._regions)
        self._placed = lips, right_eye, left_eye, np.array(RIGHT_IRIS), np.array(LEFT_IRIS)
        self._lids = np.concatenate([right_eye[:_LID_POINTS], left_eye[:_LID_POINTS]])
        self._lids_to_irises = np.kron(
            np.eye(2), np.ones((_LID_POINTS, len(LEFT_IRIS))) / _LID_POINTS
        )

    def refine(self, surface: Floats, feature_map: Tensor) -> Floats:
        """Return all landmarks, given the trunk's. Both are in pixels of the trunk's input."""
        heads, points = self._heads, np.empty((LANDMARK_COUNT, 3))
        points[:SURFACE_COUNT] = surface
        for region, window, patch in zip(self._regions, self._windows, heads.inputs, strict=True):
            _attend(points, *region, feature_map()[0], window, patch()[0])
        heads.run()
        for output, placed, n in zip(heads.outputs, self._placed, _WINDOW_OF, strict=True):
            _place(output().ravel(), self._windows[n], placed, points)
        # The iris heads give no depth, so an iris takes its lids'.
        points[SURFACE_COUNT:, 2] = points[:, 2].take(self._lids) @ self._lids_to_irises
        return points


@kernel
def _place(output: Floats, window: Floats, placed: Ints, points: Floats) -> None:
    for n in range(len(placed)):
        u, v = output[2 * n], output[2 * n + 1]
        for axis in range(2):
            points[placed[n], axis] = window[axis, 0] * u + window[axis, 1] * v + window[axis, 2]


@kernel
def _attend(
    points: Floats,
    region: Ints,
    left: int,
    right: int,
    feature_map: Floats,
    window: Floats,
    patch: Floats,
) -> None:
    """Resample the feature map around a region into `patch`, and note the map in `window`.

    This stands in for MediaPipe's Landmarks2TransformMatrix and TransformTensorBilinear.
    """
    angle = math.atan2(points[right, 1] - points[left, 1], points[right, 0] - points[left, 0])
    cos, sin = math.cos(angle), math.sin(angle)
    cells, side = len(feature_map), len(patch)
    stride = INPUT_SIDE / cells
    low_u = low_v = math.inf
    high_u = high_v = -math.inf
    for i in region:
        u = (cos * points[i, 0] + sin * points[i, 1]) / stride
        v = (cos * points[i, 1] - sin * points[i, 0]) / stride
        low_u, high_u, low_v, high_v = min(low_u, u), max(high_u, u), min(low_v, v), max(high_v, v)
    step_u, step_v = CROP_MARGIN * (high_u - low_u) / side, CROP_MARGIN * (high_v - low_v) / side
    start_u, start_v = (low_u + high_u - side * step_u) / 2, (low_v + high_v - side * step_v) / 2
    origin_x, origin_y = cos * start_u - sin * start_v, sin * start_u + cos * start_v
    # The heads answer in pixels of the trunk's input, so only the shift is scaled back.
    window[0, 0], window[0, 1], window[0, 2] = cos * step_u, -sin * step_v, stride * origin_x
    window[1, 0], window[1, 1], window[1, 2] = sin * step_u, cos * step_v, stride * origin_y
    for row in range(side):
        for column in range(side):
            x = window[0, 0] * (column + 0.5) + window[0, 1] * (row + 0.5) + origin_x - 0.5
            y = window[1, 0] * (column + 0.5) + window[1, 1] * (row + 0.5) + origin_y - 0.5
            out = patch[row, column]
            if not (0 <= x <= cells - 1 and 0 <= y <= cells - 1):
                for channel in range(len(out)):
                    out[channel] = 0
                continue
            i, j = min(int(y), cells - 2), min(int(x), cells - 2)
            down, across = np.float32(y - i), np.float32(x - j)
            a, b = feature_map[i, j], feature_map[i, j + 1]
            c, d = feature_map[i + 1, j], feature_map[i + 1, j + 1]
            for channel in range(len(out)):
                upper = a[channel] + across * (b[channel] - a[channel])
                lower = c[channel] + across * (d[channel] - c[channel])
                out[channel] = upper + down * (lower - upper)
