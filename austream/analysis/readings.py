"""The few numbers that stand for a face in a frame. All later steps need no pixels."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from austream.analysis.segments.job import NO_EXTRAS, Extras
from austream.arrays import Bools, Floats, Ints, Picture
from austream.facs.units import SIDED_UNITS, UNITS, Part
from austream.features.alignment import align
from austream.features.extractor import ASYMMETRIC, SYMMETRIC, FeatureExtractor
from austream.model.model import Linear, Model, expand
from austream.model.postprocess import DECIMALS
from austream.settings import Settings
from austream.tracking.face import NO_FACE, Face, TrackedFrame
from austream.tracking.gaze import turn_gaze
from austream.tracking.landmarks import LANDMARK_COUNT, LEFT_EYE_CORNERS, RIGHT_EYE_CORNERS
from austream.tracking.mesh import MeshFit
from austream.tracking.openface import OPENFACE_POINTS, openface_points
from austream.tracking.pose import Pose, line_of_sight, rotation_matrix
from austream.tracking.quality import Flaw

# A record for each face in each frame, or one with NO_FACE for a frame without any.
Readings: TypeAlias = NDArray[np.void]

_FACE_FIELDS: Final = 9  # of a reading, after `face_id`
_LOOKS_KEPT: Final = 32
FLAWS: Final = tuple(Flaw)
# The rows of `outputs`. The heads are linear, so the baseline can be subtracted from these later.
ABSOLUTE, RELATIVE, ASYMMETRY, RELATIVE_ASYMMETRY = range(4)
_EYES, _MOUTH = (list(Part).index(part) for part in (Part.EYES, Part.MOUTH))


class FaceReader:
    def __init__(self, model: Model, settings: Settings, extras: Extras = NO_EXTRAS) -> None:
        self._model, self._settings = model, settings
        self.extractor = FeatureExtractor(model.features)
        # The tracker asks what is hidden in a face shortly before that face is read.
        self._looked_at = deque[tuple[MeshFit, Floats]](maxlen=_LOOKS_KEPT)
        self._heads = Linear.stacked([model.heads[0], model.heads[-1]])
        self._sided = np.equal.outer(SIDED_UNITS, model.units).astype(np.float32)
        self._part_of = np.array([[UNITS[u].part is part for u in model.units] for part in Part])
        self.outputs_shape = 4 if settings.sides else 2, len(model.units)
        fields: list[tuple[Any, ...]] = [
            ("number", int),
            ("timestamp", float),
            ("frame_shape", int, 3),
            ("bystanders", int),
            ("face_id", int),
            ("confidence", float),
            ("flaw", int),
            ("pose", float, len(Pose._fields)),
            ("outputs", np.float32, self.outputs_shape),
            ("occlusion", np.float32, len(Part)),
            ("gaze", float, 2),
            ("points", float, (OPENFACE_POINTS * settings.landmarks, 2)),
            ("mesh", np.float32, (LANDMARK_COUNT * extras.mesh, 3)),
            ("features", np.float16, (2 * extras.features, self.extractor.size)),
        ]
        self.dtype = np.dtype(fields)

    def read(self, frames: Sequence[tuple[TrackedFrame, Mapping[int, MeshFit]]]) -> Readings:
        """Each frame comes with the faces to read, by their ids."""
        features = np.reshape(
            [
                self._features(tracked.frame.picture, fit)
                for tracked, fits in frames
                for fit in fits.values()
            ],
            (-1, 2, self.extractor.size),
        )
        measured, records = zip(features, *self.read_out(features), strict=True), []
        for tracked, fits in frames:
            frame, shape = tracked.frame, tracked.frame.picture.shape
            start = frame.number, frame.timestamp, shape, tracked.bystanders
            faces = (Face.of(face_id, fit, shape) for face_id, fit in fits.items())
            own = [(*start, *self._of_face(face, *next(measured))) for face in faces]
            records += own or [(*start, NO_FACE, *[0] * _FACE_FIELDS)]
        return np.array(records, self.dtype)

    def read_out(self, features: Floats) -> tuple[Floats, Floats]:
        """Return the heads' outputs, and a score for each part that is above 0 if it is hidden.

        Of many faces, each stays a matrix of one row. The weights are then read while they are in
        the caches, and the rounding depends neither on the other faces nor on BLAS's threads.
        """
        auxiliary, faces = self._model.auxiliary, features.shape[:-2]
        symmetric, asymmetric = (features[..., n, None, :] for n in (SYMMETRIC, ASYMMETRIC))
        expanded = expand(self._model.bases, symmetric)
        outputs = [self._heads(expanded).reshape(*faces, 2, len(self._model.units))]
        if self._settings.sides:
            heads = auxiliary.sides, auxiliary.relative_sides
            outputs += [head(asymmetric) @ self._sided for head in heads]
        occlusion = auxiliary.occlusion(np.concatenate([expanded, np.abs(asymmetric)], -1))
        return np.concatenate(outputs, -2), occlusion[..., 0, :]

    def hidden_units(self, hidden_parts: Bools) -> Bools:
        """The cheeks and the nose belong to no part, and show unless the eyes and mouth do not."""
        return (hidden_parts @ self._part_of) | _all_hidden(hidden_parts)[..., None]

    def activation(self, outputs: Floats, occlusion: Floats) -> Floats:
        """Return the AUs' activations without a baseline, with NaN for those that are hidden."""
        activation = self._model.activation(outputs[..., ABSOLUTE, :])
        return np.where(self.hidden_units(occlusion > 0), np.nan, activation)

    def hidden_parts(self, picture: Picture, fit: MeshFit) -> frozenset[Part]:
        features = self._features(picture, fit)
        self._looked_at.append((fit, features))
        return frozenset(compress(Part, self.read_out(features)[1] > 0))

    def _features(self, picture: Picture, fit: MeshFit) -> Floats:
        for known, features in self._looked_at:
            if known is fit:
                return features
        return self.extractor.extract(align(picture, fit.landmarks))

    def _of_face(
        self, face: Face, features: Floats, outputs: Floats, occlusion: Floats
    ) -> tuple[Any, ...]:
        # The mesh happily fits a face behind a hand, so that shows only in the features.
        quality = face.quality.with_factor(Flaw.OCCLUDED, float(not _all_hidden(occlusion > 0)))
        return (
            *(face.id, round(quality.confidence, DECIMALS), FLAWS.index(quality.flaw), face.pose),
            *(outputs, occlusion),
            self._gaze(face, features) if self._settings.gaze else 0,
            openface_points(face.landmarks) if self._settings.landmarks else 0,
            face.landmarks[: self.dtype["mesh"].shape[0]],
            features[: self.dtype["features"].shape[0]],
        )

    def _gaze(self, face: Face, features: Floats) -> tuple[float, float]:
        auxiliary = self._model.auxiliary
        right = auxiliary.gaze_right(features[ASYMMETRIC]).item()
        down = auxiliary.gaze_down(features[SYMMETRIC]).item()
        # The features see the face with its eyes level, and along the line of sight.
        across = face.landmarks[LEFT_EYE_CORNERS[0]] - face.landmarks[RIGHT_EYE_CORNERS[0]]
        roll = rotation_matrix(0, 0, math.atan2(across[1], across[0]))
        right, down = turn_gaze(right, down, line_of_sight(*face.pose[:3]) @ roll)
        return round(right, DECIMALS), round(down, DECIMALS)


def joined(first: Readings, second: Readings) -> Readings:
    """As bytes, since NumPy would compare the two types field by field."""
    return np.frombuffer(first.tobytes() + second.tobytes(), first.dtype)


def in_whole_frames(blocks: Iterable[Readings]) -> Iterator[Readings]:
    held: Readings | None = None
    for block in blocks:
        held = block if held is None else joined(held, block)
        if last := int(held["number"].searchsorted(held["number"][-1])):
            yield held[:last]
            held = held[last:]
    if held is not None:
        yield held


def by_face(readings: Readings) -> Iterator[tuple[int, Ints]]:
    ids = readings["face_id"]
    for face_id in np.unique(ids[ids != NO_FACE]).tolist():
        yield face_id, np.flatnonzero(ids == face_id)


def _all_hidden(hidden_parts: Bools) -> Bools:
    return hidden_parts[..., _EYES] & hidden_parts[..., _MOUTH]
