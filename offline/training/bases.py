"""Learns the radial bases from features alone, and the inputs that they give each group of AUs."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from scipy.cluster.vq import vq

from austream.arrays import Floats, Ints
from austream.features.halves import Half, half_columns
from austream.features.settings import FeatureSettings
from austream.model.model import Linear, RadialBasis
from offline.data.extraction import Extracted
from offline.synthetic.augmentation import MouthSwaps
from offline.training.dataset import Dataset

_SAMPLE_ROWS: Final = 20_000
_CENTRES: Final = 700
_ROWS_PER_CENTRE: Final = 8
_CLUSTERING_ROUNDS: Final = 4
_DIMENSIONS: Final = 80
_WHITENING: Final = 0.25  # the power of its variance by which each dimension is divided
_WIDTH: Final = 2.0  # squared, against the total variance
_GAIN: Final = 20.0  # how far these features are trusted, as in `FeatureSettings`
_LEAST_EIGENVALUE: Final = 1e-4
_NUISANCE_DIRECTIONS: Final = 128
_NUISANCE_SCALE: Final = 0.006  # the variance of a disturbance whose cost doubles the penalty
_SOUND_SWAPS: Final = 0.99  # in the rest the face was found somewhere else


def learn_bases(
    dataset: Dataset, entries: Sequence[Extracted], settings: FeatureSettings, seed: int
) -> tuple[RadialBasis, ...]:
    """No label is used, so the bases may serve every fold."""
    random = np.random.default_rng(seed)
    chunks = list(dataset.chunks(dataset.members, 0))
    features = np.concatenate([chunk.features for chunk in chunks])
    weights = np.concatenate([chunk.weights for chunk in chunks])
    count = min(_SAMPLE_ROWS, len(features))
    sample = features[random.choice(len(features), count, p=weights / weights.sum())]
    bases = []
    for half in Half:
        columns = half_columns(settings, half)
        swaps = [e for e in entries if isinstance(e.recording.footage, MouthSwaps)]
        nuisance = _nuisance(swaps if half is Half.UPPER else [], columns)
        suppress = np.eye(len(columns)) - nuisance.T @ nuisance
        variances, axes = np.linalg.eigh(np.cov(sample[:, columns] @ suppress, rowvar=False))
        projection = suppress @ axes[:, -_DIMENSIONS:] / variances[-_DIMENSIONS:] ** _WHITENING
        projection /= np.sqrt(_WIDTH * (sample[:, columns] @ projection).var(0).sum())
        centres = _cluster(sample[:, columns] @ projection)
        arrays = nuisance, projection, centres, np.square(centres).sum(1)
        bases.append(RadialBasis(columns, *(array.astype(np.float32) for array in arrays)))
    return tuple(bases)


class GroupInputs:
    """What a group of AUs is regressed on: the features of its halves of the face.

    For a model without bases, that is all features as they are.
    """

    def __init__(
        self, bases: Sequence[RadialBasis], halves: Sequence[Half], features: int, radial: bool
    ) -> None:
        starts = np.cumsum([features, *(len(basis.centres) for basis in bases)])
        self._expanded_size = int(starts[-1])
        self._halves = [(bases[half], int(starts[half])) for half in halves if bases]
        self._whitenings = [_whitening(basis) if radial else None for basis, _ in self._halves]

    def __call__(self, features: Floats) -> Floats:
        parts = []
        for (basis, _), whitening in zip(self._halves, self._whitenings, strict=True):
            parts.append(_suppressed(features.take(basis.columns, 1), basis))
            if whitening is not None:
                parts.append(basis(features) @ whitening)
        return np.hstack(parts) if parts else features

    def expanded(self, linear: Linear) -> Linear:
        """Return the same map as one of the expanded features, which the runtime has."""
        if not self._halves:
            return linear
        weights, remaining = np.zeros((len(linear.bias), self._expanded_size)), linear.weights
        for (basis, start), whitening in zip(self._halves, self._whitenings, strict=True):
            own, remaining = np.hsplit(remaining, [len(basis.columns)])
            weights[:, basis.columns] += _suppressed(own, basis)
            if whitening is not None:
                own, remaining = np.hsplit(remaining, [len(whitening)])
                weights[:, start : start + len(whitening)] = own @ whitening.T
        return Linear(weights, linear.bias)


def _suppressed(rows: Floats, basis: RadialBasis) -> Floats:
    return rows - rows @ basis.nuisance.T @ basis.nuisance


def _whitening(basis: RadialBasis) -> Floats:
    """Nystrom's map: ridge regression on the result is kernel ridge regression."""
    centres = basis.centres.astype(float)
    norms = np.square(centres).sum(1)
    values, vectors = np.linalg.eigh(np.exp(2 * centres @ centres.T - norms - norms[:, None]))
    return (_GAIN * vectors / np.sqrt(values + _LEAST_EIGENVALUE)).astype(np.float32)


def _nuisance(swaps: Sequence[Extracted], columns: Ints) -> Floats:
    """Return the directions in which another mouth disturbs the features, scaled to be damped."""
    changes = [
        np.diff(e.array("absolute").astype(float), axis=0)[::2][e.found[::2] & e.found[1::2]]
        for e in swaps
    ]
    if not sum(map(len, changes)):
        return np.zeros((0, len(columns)))
    change = np.concatenate(changes)[:, columns]
    sizes = np.linalg.norm(change, axis=1)
    change = change[sizes <= np.quantile(sizes, _SOUND_SWAPS)]
    variances, axes = np.linalg.eigh(change.T @ change / len(change))
    kept = (1 + np.maximum(variances, 0) / _NUISANCE_SCALE) ** -0.5
    return (axes * np.sqrt(1 - kept)).T[-_NUISANCE_DIRECTIONS:]


def _cluster(points: Floats) -> Floats:
    """A few rounds of k-means, from the first distinct points."""
    distinct = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    centres = distinct[: max(1, min(_CENTRES, len(distinct) // _ROWS_PER_CENTRE))].copy()
    for _ in range(_CLUSTERING_ROUNDS):
        nearest = vq(points, centres)[0]
        for n in np.unique(nearest):
            centres[n] = points[nearest == n].mean(0)
    return centres
