"""The censored loss: where the label is 0, an output below 0 costs nothing.

Most labels are 0, and squared error would punish a confident "absent". Each round takes such
outputs as their own targets and solves again. That never raises the loss, and it leaves the Gram
matrices as they are.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.model.model import Linear
from offline.learning.parallel import streamed

ROUNDS: Final = 20
_CACHED_ROWS: Final = 256  # are still in the cache for their second product


class Rows(NamedTuple):
    features: Floats
    absent_weights: Floats  # (rows, tasks): each row's weight where its label is 0, or else 0
    part: int


class Shift(NamedTuple):
    """What the changed targets add to `Moments.xy` and `Moments.y`."""

    xy: Floats
    y: Floats


def refit_censored(
    fits: Sequence[Linear],
    solve: Callable[[Sequence[Shift]], list[Linear]],
    read_rows: Callable[[], Iterable[Rows]],
    rounds: int = ROUNDS,
) -> list[Linear]:
    """Fit number n leaves out the rows of part n, if there is such a part."""
    previous = current = Linear.stacked(fits)
    for step in range(rounds):
        momentum = step / (step + 3)  # Nesterov's
        ahead = Linear(*(a + momentum * (a - b) for a, b in zip(current, previous, strict=True)))
        xy, y = np.zeros(ahead.weights.shape), np.zeros(ahead.bias.shape)
        for own in streamed(partial(_shift, ahead), read_rows()):
            xy += own.xy
            y += own.y
        by_fit = zip(np.split(xy, len(fits)), np.split(y, len(fits)), strict=True)
        fits = solve([Shift(own.T, total) for own, total in by_fit])
        previous, current = current, Linear.stacked(fits)
    return list(fits)


def _shift(stacked: Linear, rows: Rows) -> Shift:
    """Return what some rows add for all fits, with `xy` as (fits x tasks, features)."""
    tasks = rows.absent_weights.shape[1]
    weights = np.tile(rows.absent_weights, len(stacked.bias) // tasks)
    weights[:, rows.part * tasks : (rows.part + 1) * tasks] = 0
    xy, y = np.zeros_like(stacked.weights), np.zeros_like(stacked.bias)
    for start in range(0, len(weights), _CACHED_ROWS):
        features = rows.features[start : start + _CACHED_ROWS]
        changes = np.minimum(stacked(features), 0) * weights[start : start + _CACHED_ROWS]
        xy += changes.T @ features
        y += changes.sum(0)
    return Shift(xy, y)
