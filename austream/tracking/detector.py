"""MediaPipe's full-range face detector."""

import math
from typing import Final

import numpy as np

from austream.arrays import Picture
from austream.imaging.crops import Crop
from austream.tracking.mesh import crop_around
from austream.tracking.network import INPUT_SIDE, LandmarkNetwork

_ANCHOR_STRIDE: Final = 4  # input pixels; there is one anchor in each cell
_SAME_FACE_WIDTHS: Final = 0.5  # boxes whose centres are this close show one face


class Detector:
    def __init__(self) -> None:
        self._network = LandmarkNetwork("detector")
        centres = np.arange(_ANCHOR_STRIDE / 2, INPUT_SIDE, _ANCHOR_STRIDE)
        self._anchors = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)

    def detect(self, picture: Picture, view: Crop) -> list[Crop]:
        """Return a crop for the mesh around each face in one view of an RGB image."""
        self._network.run_on(view.cut(picture, padded=True), black=-1)
        logits = self._network.outputs[1]()[0, :, 0].copy()
        hits = np.flatnonzero(logits > 0)
        hits = hits[np.argsort(-logits[hits])]
        # Centre, size, right eye, left eye. The other key points are not needed.
        boxes = self._network.outputs[0]()[0, hits, :8].astype(float)
        boxes[:, :2] += self._anchors[hits]
        scores = 1 / (1 + np.exp(-logits[hits]))

        crops = []
        while len(boxes):
            same = np.abs(boxes[:, :2] - boxes[0, :2]).max(1) <= _SAME_FACE_WIDTHS * abs(
                boxes[0, 2]
            )
            box = np.average(boxes[same], axis=0, weights=scores[same])
            [(x, y, _)] = view.to_image(np.array([[box[0], box[1], 0]])).tolist()
            roll = view.angle + math.atan2(box[7] - box[5], box[6] - box[4])
            crops.append(crop_around(x, y, view.step * float(box[2:4].max()), roll))
            boxes, scores = boxes[~same], scores[~same]
        return crops
