"""Learns how austream errs on one person, from a few frames that a coder graded.

Each AU's error is a Gaussian process with three equal parts: an offset, a function of the AU's own
value, and a function of the other AUs in its half of the face. Few frames therefore move it little.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.facs.units import (
    EYES_CLOSED,
    LEARNED_UNITS,
    MAX_INTENSITY,
    SLIGHT_INTENSITY,
    TRACE_INTENSITY,
    UNITS,
    Region,
)
from austream.model.postprocess import DECIMALS, STEP, logistic

# All in grades. These are round numbers from the scale itself, and were fitted to no data.
_PART_VARIANCE: Final = 0.3**2
_CODER_VARIANCE: Final = 0.5**2
_OWN_REACH, _HALF_REACH = 1.0, 2.0
_LOG_ODDS_PER_GRADE: Final = 4.0
_SURE_MARGIN: Final = 0.5  # a shift of this much overturns any flag of a borderline intensity
_LEVELS: Final = np.linspace(0, MAX_INTENSITY, 101)
_BLOCK_FRAMES: Final = 8192

_UPPER: Final = np.array([UNITS[unit].region is Region.EYE for unit in LEARNED_UNITS])
_HALVES: Final = (_UPPER, ~_UPPER)
_STEADY: Final = np.array(LEARNED_UNITS) != EYES_CLOSED  # A blink must not move the brows.


class Lesson(NamedTuple):
    """One coded frame. Both run over LEARNED_UNITS, with NaN for none."""

    measured: Floats
    grades: Floats


def shifts(measured: Floats, lessons: Sequence[Lesson]) -> Floats:
    """Return what to add to (frames, units) intensities. It is 0 for an AU that was not coded."""
    taught, grades = map(np.array, zip(*lessons, strict=True))
    errors, weights = grades - taught, np.zeros(taught.shape)
    result = np.zeros(measured.shape)
    for column, covariance in enumerate(_covariances(taught)):
        if (coded := ~np.isnan(errors[:, column])).any():
            noisy = covariance[np.ix_(coded, coded)] + _CODER_VARIANCE * np.eye(coded.sum())
            weights[coded, column] = np.linalg.solve(noisy, errors[coded, column])
            by_level = 1 + _nearness(_LEVELS[:, None], taught[:, [column]], _OWN_REACH)
            result[:, column] = np.interp(
                measured[:, column], _LEVELS, by_level @ weights[:, column]
            )
    for start in range(0, len(measured), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        for half in _HALVES:
            own = half & _STEADY
            near = _nearness(measured[block, own], taught[:, own], _HALF_REACH)
            result[block, half] += near @ weights[:, half]
    return _PART_VARIANCE * result


def shifted(intensity: Floats, flag: Floats, probability: Floats, shift: Floats) -> Floats:
    """Return the three anew, so that they agree as the CSV's do."""
    probability = np.where(np.isnan(probability), flag, probability).clip(STEP, 1 - STEP)
    log_odds, side = np.log(probability / (1 - probability)), 2 * flag - 1
    sureness = np.minimum(np.abs(log_odds) / _LOG_ODDS_PER_GRADE, _SURE_MARGIN)
    margin = side * np.maximum(side * (intensity - TRACE_INTENSITY), sureness + STEP)
    intensity = (intensity + shift).clip(0, MAX_INTENSITY)
    present = (margin + shift >= 0) | (intensity >= SLIGHT_INTENSITY)
    probability = logistic(log_odds + _LOG_ODDS_PER_GRADE * shift)
    probability = np.where(present, probability.clip(0.5, 1), probability.clip(0, 0.5 - STEP))
    intensity = np.maximum(intensity, TRACE_INTENSITY * present)
    return np.array([intensity, present + 0 * intensity, probability]).round(DECIMALS)


def most_instructive(candidates: Floats, lessons: Sequence[Lesson], count: int) -> list[int]:
    """Pick, one by one, the frame whose grades would most lower the doubt about all the others."""
    frames = np.vstack([*(lesson.measured for lesson in lessons), candidates])
    seen = ~np.isnan(frames.T)
    covariance = _covariances(frames) * seen[:, None] * seen[..., None]

    def learn(frame: int) -> None:
        column = covariance[..., frame].copy()
        scaled = column / (column[:, [frame]] + _CODER_VARIANCE)
        covariance[:] -= column[..., None] * scaled[:, None]

    chosen = list(range(len(lessons)))
    for frame in chosen:
        learn(frame)
    for _ in range(min(count, len(candidates))):
        variances = np.diagonal(covariance, axis1=1, axis2=2) + _CODER_VARIANCE
        gains = (np.vecdot(covariance, covariance) / variances).sum(0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        learn(chosen[-1])
    return [frame - len(lessons) for frame in chosen[len(lessons) :]]


def _covariances(frames: Floats) -> Floats:
    """Return (units, frames, frames)."""
    upper, lower = (
        _nearness(frames[:, half & _STEADY], frames[:, half & _STEADY], _HALF_REACH)
        for half in _HALVES
    )
    return _PART_VARIANCE * np.array(
        [
            1 + _nearness(own[:, None], own[:, None], _OWN_REACH) + (upper if above else lower)
            for own, above in zip(frames.T, _UPPER, strict=True)
        ]
    )


def _nearness(these: Floats, those: Floats, reach: float) -> Floats:
    these, those = np.nan_to_num(these) / reach, np.nan_to_num(those) / reach
    halves = np.vecdot(these, these)[:, None] / 2 + np.vecdot(those, those) / 2
    return np.exp(these @ those.T - halves)
