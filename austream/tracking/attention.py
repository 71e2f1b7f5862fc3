"""The mesh's second half: heads that look closely at the lips and the eyes."""

import json
import math
from typing import Final

import cv2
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
        self._contours, self._eyes = np.concatenate(self._placed[:3]), slice(len(lips), None)
        self._carried = np.ones((LANDMARK_COUNT, 1))
        self._carried[np.concatenate(self._placed)] = 0
        self._lids = np.concatenate([right_eye[:_LID_POINTS], left_eye[:_LID_POINTS]])
        self._lids_to_irises = np.kron(
            np.eye(2), np.ones((_LID_POINTS, len(LEFT_IRIS))) / _LID_POINTS
        )

    def refine(self, surface: Floats, feature_map: Tensor, margin: int = 0) -> tuple[Floats, float]:
        """Return all landmarks, given the trunk's, and how far from the map's rim the heads looked.

        All are in pixels of the trunk's input, of which the map may lack a `margin`.
        """
        heads, points, clearance = self._heads, np.empty((LANDMARK_COUNT, 3)), math.inf
        points[:SURFACE_COUNT] = surface
        for region, window, patch in zip(self._regions, self._windows, heads.inputs, strict=True):
            own = _attend(points, *region, feature_map()[0], margin, window, patch()[0])
            clearance = min(clearance, own)
        heads.run()
        for output, placed, n in zip(heads.outputs, self._placed, _WINDOW_OF, strict=True):
            _place(output().ravel(), self._windows[n], placed, points)
        # The iris heads give no depth, so an iris takes its lids'.
        points[SURFACE_COUNT:, 2] = points[:, 2].take(self._lids) @ self._lids_to_irises
        return points, clearance

    def moves(self, before: Floats, now: Floats) -> Floats:
        """Return those of the points that the heads place, the irises aside."""
        return (now - before).take(self._contours, 0)

    def carry(self, landmarks: Floats, moves: Floats) -> Floats:
        """Move the points that the heads do not place along with the eyes."""
        across, down, *_ = cv2.mean(moves[None, self._eyes])
        return landmarks + self._carried * (across, down, 0)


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
    margin: int,
    window: Floats,
    patch: Floats,
) -> float:
    """Resample the feature map around a region into `patch`, and note the map in `window`.

    Return how far it kept from the map's rim, whose cells have seen past the input's edge.
    This stands in for MediaPipe's Landmarks2TransformMatrix and TransformTensorBilinear.
    """
    angle = math.atan2(points[right, 1] - points[left, 1], points[right, 0] - points[left, 0])
    cos, sin = math.cos(angle), math.sin(angle)
    cells, side = len(feature_map), len(patch)
    stride = (INPUT_SIDE - 2 * margin) / cells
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
    origin_x, origin_y, clearance = origin_x - margin / stride, origin_y - margin / stride, math.inf
    for row in range(side):
        for column in range(side):
            x = window[0, 0] * (column + 0.5) + window[0, 1] * (row + 0.5) + origin_x - 0.5
            y = window[1, 0] * (column + 0.5) + window[1, 1] * (row + 0.5) + origin_y - 0.5
            out = patch[row, column]
            clearance = min(clearance, min(x, y) - 1, cells - 3 - max(x, y))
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
    return stride * clearance
