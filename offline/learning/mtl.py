"""Multi-task regression with the squared trace norm (the paper's Eq. 3 and 5).

For the tasks of one group it minimises  sum_t mean((y_t - x w_t - b_t)^2) + gamma * ||W||_tr^2.
A group of one task is ridge regression, the paper's single-task baseline.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats

_MAX_STEPS: Final = 500
_TOLERANCE: Final = 1e-5
_OVER_RELAXATION: Final = 1.6


class Spectrum(NamedTuple):
    """A covariance of features, as `vectors @ diag(values) @ vectors.T`."""

    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, covariance: Floats) -> "Spectrum":
        values, vectors = np.linalg.eigh(covariance)
        return cls(np.maximum(values, 0), vectors)


def solve_group(spectra: Sequence[Spectrum], cross: Floats, gamma: float) -> Floats:
    """Return (features, tasks) weights, given each task's covariances over its own coded rows.

    `cross` is (features, tasks): the covariance of the features with each target. Tasks coded on
    the same rows share one Spectrum object. The method is ADMM, whose steps are closed-form.
    """
    tasks = len(spectra)
    sharing: dict[int, list[int]] = {}
    for task, spectrum in enumerate(spectra):
        sharing.setdefault(id(spectrum), []).append(task)
    # The trace norm ignores rotations, so with one spectrum the whole problem is diagonal.
    diagonal = len(sharing) == 1
    if diagonal:
        cross = spectra[0].vectors.T @ cross
    # At the optimum the penalty bends about as much as a ridge of this strength.
    stiffness = gamma * tasks

    def regress(pull: Floats, ridge: float) -> Floats:
        if diagonal:
            return pull / (spectra[0].values[:, None] + ridge)
        weights = np.empty_like(pull)
        for members in sharing.values():
            values, vectors = spectra[members[0]]
            weights[:, members] = vectors @ (
                vectors.T @ pull[:, members] / (values[:, None] + ridge)
            )
        return weights

    shared = regress(cross, stiffness)
    dual = shared.copy()
    for _ in range(_MAX_STEPS if tasks > 1 else 0):
        fitted = regress(cross + stiffness * (shared - dual), stiffness)
        target = _OVER_RELAXATION * fitted + (1 - _OVER_RELAXATION) * shared + dual
        previous, shared = shared, _shrink(target, gamma / stiffness)
        dual = target - shared
        change = np.linalg.norm(fitted - shared) + np.linalg.norm(shared - previous)
        if change <= _TOLERANCE * np.linalg.norm(shared):
            break
    return spectra[0].vectors @ shared if diagonal else shared


def _shrink(weights: Floats, strength: float) -> Floats:
    """Return the Z that minimises ||Z - weights||^2 + strength * ||Z||_tr^2."""
    squares, right = np.linalg.eigh(weights.T @ weights)
    values, right = np.sqrt(np.maximum(squares[::-1], 0)), right[:, ::-1]
    cuts = strength * np.cumsum(values) / (1 + strength * np.arange(1, len(values) + 1))
    kept = int((values > cuts).sum())
    right = right[:, :kept]
    return weights @ (right * (1 - cuts[kept - 1] / values[:kept]) @ right.T)
