"""The mesh's second half: heads that look closely at the lips and the eyes."""

import json
import math
import threading
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats, Ints
from austream.kernels import kernel
from austream.tracking.landmarks import LANDMARK_COUNT, LEFT_IRIS, RIGHT_IRIS, SURFACE_COUNT
from austream.tracking.network import INPUT_SIDE, NETWORKS, Network

CROP_MARGIN: Final = 1.5  # the networks were trained on crops this much larger than their subject
_LID_POINTS: Final = 16  # an eye's region lists its lids first
_LIPS, _RIGHT_EYE, _LEFT_EYE = range(3)


class CloseUps(NamedTuple):
    patches: Floats  # (regions, side, side, channels) of the trunk's feature map
    windows: Floats  # (regions, 2, 3) from each patch to the trunk's input


class Attention:
    def __init__(self) -> None:
        self._heads, self._busy = Network("mesh_heads"), threading.Lock()
        regions = json.loads((NETWORKS / "mesh_regions.json").read_bytes())
        self._regions = [
            (np.array(r["subset_idxs"]), r["left_rotation_idx"], r["right_rotation_idx"])
            for r in regions
        ]
        self._patch_shape = self._heads.inputs[0]().shape[1:]
        lips, right_eye, left_eye = (points for points, _, _ in self._regions)
        right_iris, left_iris = np.array(RIGHT_IRIS), np.array(LEFT_IRIS)
        # For each output of the heads: the landmarks it places, and the region it looked at.
        self._placed = [
            (lips, _LIPS),
            (right_eye, _RIGHT_EYE),
            (left_eye, _LEFT_EYE),
            (right_iris, _RIGHT_EYE),
            (left_iris, _LEFT_EYE),
        ]
        # The iris heads give no depth, so an iris takes its lids'.
        self._irises = [(right_iris, right_eye[:_LID_POINTS]), (left_iris, left_eye[:_LID_POINTS])]

    def close_ups(self, surface: Floats, feature_map: Floats) -> CloseUps:
        count = len(self._regions)
        taken = CloseUps(np.empty((count, *self._patch_shape), np.float32), np.empty((count, 2, 3)))
        for region, patch, window in zip(self._regions, *taken, strict=True):
            _attend(surface, *region, feature_map, window, patch)
        return taken

    def refine(self, surface: Floats, close_ups: CloseUps) -> Floats:
        """Return all landmarks, in the trunk's input. Any thread may call this."""
        heads, points = self._heads, np.empty((LANDMARK_COUNT, 3))
        points[:SURFACE_COUNT] = surface
        with self._busy:
            for tensor, patch in zip(heads.inputs, close_ups.patches, strict=True):
                tensor()[0] = patch
            heads.run()
            for (indices, region), output in zip(self._placed, heads.outputs, strict=True):
                _place(output().reshape(-1, 2), close_ups.windows[region], indices, points)
        for iris, lids in self._irises:
            _share_depth(points, lids, iris)
        return points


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


@kernel
def _place(refined: Floats, window: Floats, indices: Ints, points: Floats) -> None:
    for n in range(len(indices)):
        for axis in range(2):
            along = window[axis, 0] * refined[n, 0] + window[axis, 1] * refined[n, 1]
            points[indices[n], axis] = along + window[axis, 2]


@kernel
def _share_depth(points: Floats, givers: Ints, takers: Ints) -> None:
    total = 0.0
    for i in givers:
        total += points[i, 2]
    for i in takers:
        points[i, 2] = total / len(givers)
