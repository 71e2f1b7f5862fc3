"""Adapts a finished model to a lab's own codes, however few.

Each head gets a ridge regression of what the model still gets wrong, so with little evidence the
model stays as it was. An AU that was not coded, or gains nothing, keeps its weights.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from austream import __version__
from austream.arrays import Bools, Floats, Ints
from austream.errors import AustreamError
from austream.facs.units import SLIGHT_INTENSITY, UNITS, Region
from austream.features.halves import HALVES
from austream.model.inference import ABSENT, PRESENT, Posterior, posterior
from austream.model.model import Linear, Model
from austream.model.postprocess import logistic
from austream.settings import SETTLED
from offline.data.extraction import HEAD_INPUTS
from offline.data.samples import UNCODED, Database, Labels, titles_of
from offline.training.bases import GroupInputs
from offline.training.dataset import LEAST_CASES, Dataset, Member
from offline.training.fitting import split_subjects
from offline.training.prediction import Measured, by_posterior, measure
from offline.training.trainer import describe_data, held_out_scores

_MOST_FRAMES: Final = 5000  # All are held in memory.
_RIDGES: Final = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 300.0)  # against a kernel whose mean is 1
# A strong AU's reported intensity rises more slowly than its measurement, and needs a larger step.
_GAINS: Final = (1.0, 1.4, 2.0)
_CLEARLY_LESS: Final = 0.95  # An AU changes only if its held-out error falls to this share.
_FOLDS: Final = 5


class Adapted(NamedTuple):
    model: Model
    units: list[int]  # that were changed
    # Mean squared errors in grades, on frames that were held out.
    error_before: float
    error_after: float
    held_out: str  # people, or stretches of the one person's frames


class _Frames(NamedTuple):
    members: list[tuple[Member, Bools]]
    labels: Labels
    measured: Measured
    features: Sequence[Floats]  # the inputs of HEAD_INPUTS
    settled: Bools
    folds: Ints


def check_size(databases: Sequence[Database]) -> None:
    count = sum(len(own.frames) for database in databases for own in database.recordings)
    if count > _MOST_FRAMES:
        raise AustreamError(
            f"{titles_of(databases)}: has {count:,} coded frames, and --adapt takes up to "
            f"{_MOST_FRAMES:,}; with so many, train without it"
        )


def adapt(model: Model, dataset: Dataset, origin: dict[str, str], seed: int) -> Adapted:
    """`dataset` must have the model's AUs. `origin` names the model, for the new one's record."""
    frames = _gather(model, dataset, seed)
    errors = _errors(model, frames, frames.measured.measurements)
    errors[:, (~np.isnan(errors)).sum(0) < LEAST_CASES] = np.nan
    if np.isnan(errors).all():
        raise AustreamError(
            f"{titles_of(dataset.databases)}: no AU of the model is coded on {LEAST_CASES} faces"
        )
    present, absent = (model.nodes.intensity_mean[0, state] for state in (PRESENT, ABSENT))
    grades = np.where(model.graded, np.maximum(present - absent, 1), SLIGHT_INTENSITY)
    regressions = [
        _Regression(model, frames, head, region, errors * model.contrast[head] / grades)
        for head in range(len(model.heads))
        for region in Region
    ]

    before = frames.measured.measurements
    changes = np.zeros((len(_RIDGES), *before.shape))
    for regression in regressions:
        changes[:, :, regression.head] += regression.out_of_fold(frames.folds)

    def squared_errors(measurements: Floats) -> Floats:
        return np.nansum((_errors(model, frames, measurements) + 0 * errors) ** 2, axis=0)

    _, gain, best = min(
        (squared_errors(before + gain * own).sum(), gain, n)
        for n, own in enumerate(changes)
        for gain in _GAINS
    )
    helped = squared_errors(before + gain * changes[best]) < _CLEARLY_LESS * squared_errors(before)
    gains, heads = gain * helped, list(model.heads)
    for regression in regressions:
        own, change = heads[regression.head], regression.fit(_RIDGES[best])
        weights, bias = (
            own.weights + gains[:, None] * change.weights,
            own.bias + gains * change.bias,
        )
        heads[regression.head] = Linear.stacked([Linear(weights, bias)])

    after, coded = before + gains * changes[best], (~np.isnan(errors)).sum()
    inferred = posterior(model.tree, model.nodes, after, frames.measured.shares)
    ends = np.cumsum([rows.sum() for _, rows in frames.members])[:-1]
    by_member = zip(frames.members, *(np.split(field, ends) for field in inferred), strict=True)
    scored = ((member, rows, Posterior(*fields)) for (member, rows), *fields in by_member)
    provenance = model.provenance | {
        "version": __version__,
        "seed": seed,
        "adapted": origin | {"ridge": _RIDGES[best]},
        "data": model.provenance.get("data", []) + describe_data(dataset),
        "held_out": held_out_scores(dataset, scored, model.calibration, seed),
    }
    several = len({member.subject for member, _ in frames.members}) > 1
    return Adapted(
        replace(model, heads=tuple(heads), provenance=provenance),
        np.compress(helped, model.units).tolist(),
        float(squared_errors(before).sum() / coded),
        float(squared_errors(after).sum() / coded),
        "people" if several else "frames of the one person",
    )


class _Regression:
    """One head's errors in one region, on the features that training gives that region."""

    def __init__(
        self, model: Model, frames: _Frames, head: int, region: Region, errors: Floats
    ) -> None:
        self.head, (absolute, relative) = head, frames.features
        self._inputs = GroupInputs(model.bases, HALVES[region], model.features.size, radial=True)
        inputs = self._inputs(absolute).astype(float)
        if head:
            inputs -= self._inputs(absolute - relative)
        # Rest is where the second head's inputs are 0, and it says nothing without a baseline.
        self._mean = inputs.mean(0) * (not head)
        inputs -= self._mean
        self._scale = max(np.square(inputs).sum(1).mean(), 1e-9) ** -0.5
        self._points = np.column_stack([self._scale * inputs, np.ones(len(inputs))])  # and a bias
        own = np.array([UNITS[unit].region is region for unit in model.units])
        self._coded = ~np.isnan(errors) & own & (frames.settled[:, None] | (not head))
        self._errors = errors

    def out_of_fold(self, folds: Ints) -> Floats:
        """Return (ridges, frames, units): each frame's change, learned without its fold."""
        changes = np.zeros((len(_RIDGES), *self._errors.shape))
        for fold in np.unique(folds):
            held = folds == fold
            changes[:, held] = self._points[held] @ self._weights(~held, _RIDGES)
        return changes

    def fit(self, ridge: float) -> Linear:
        [fitted] = self._weights(np.ones(len(self._errors), bool), [ridge])
        weights = self._scale * fitted[:-1].T
        return self._inputs.expanded(Linear(weights, fitted[-1] - weights @ self._mean))

    def _weights(self, taught: Bools, ridges: Sequence[float]) -> Floats:
        """Return (ridges, inputs, units). It solves for the frames or the inputs, the fewer."""
        weights = np.zeros((len(ridges), self._points.shape[1], self._errors.shape[1]))
        coded = self._coded & taught[:, None]
        for rows in filter(np.any, np.unique(coded.T, axis=0)):  # AUs coded on the same frames
            units = (rows == coded.T).all(1)
            points, errors = self._points[rows], self._errors[np.ix_(rows, units)]
            few = len(points) < points.shape[1]
            gram, sums = (
                (points @ points.T, errors) if few else (points.T @ points, points.T @ errors)
            )
            for own, ridge in zip(weights, ridges, strict=True):
                solved = cho_solve(cho_factor(gram + ridge * np.eye(len(gram))), sums)
                own[:, units] = points.T @ solved if few else solved
        return weights


def _gather(model: Model, dataset: Dataset, seed: int) -> _Frames:
    members = [(member, member.usable()) for member in dataset.members if member.usable().any()]
    count = sum(int(rows.sum()) for _, rows in members)
    if count < LEAST_CASES:
        raise AustreamError(
            f"{titles_of(dataset.databases)}: a face was found in {count} of the coded frames, and "
            f"adapting takes at least {LEAST_CASES}"
        )
    subjects = np.concatenate([[member.subject] * rows.sum() for member, rows in members])
    folds = np.arange(count) * _FOLDS // count
    if len(by_subject := split_subjects(list(set(subjects)), _FOLDS, seed)) > 1:
        folds = np.argmax([np.isin(subjects, fold) for fold in by_subject], axis=0)
    labels = [dataset.labels(member, rows) for member, rows in members]
    measured = [
        measure(member.extracted, rows, model.heads, model.bases, model.relative_share)
        for member, rows in members
    ]
    return _Frames(
        members,
        Labels(*map(np.concatenate, zip(*labels, strict=True))),
        Measured(*map(np.concatenate, zip(*measured, strict=True))),
        [
            np.concatenate([own.extracted.array(name)[rows] for own, rows in members], dtype="f4")
            for name in HEAD_INPUTS
        ],
        np.concatenate([own.extracted.settled[rows] >= SETTLED for own, rows in members]),
        folds,
    )


def _errors(model: Model, frames: _Frames, measurements: Floats) -> Floats:
    """Return the codes minus what is reported, in grades. Without a grade, presence counts as B."""
    inferred = posterior(model.tree, model.nodes, measurements, frames.measured.shares)
    presence, grades = frames.labels
    by_grade = grades - by_posterior(inferred, model.calibration, np.array(model.graded)).intensity
    by_presence = SLIGHT_INTENSITY * (presence - logistic(inferred.log_odds(model.calibration)))
    return np.where(
        presence == UNCODED, np.nan, np.where(np.isnan(by_grade), by_presence, by_grade)
    )
