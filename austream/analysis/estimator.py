"""From one person's readings to their AUs."""

from itertools import compress
from typing import Final, NamedTuple

import numpy as np

from austream.analysis.blinks import bridge_blinks
from austream.analysis.readings import (
    ABSOLUTE,
    ASYMMETRY,
    FLAWS,
    RELATIVE,
    RELATIVE_ASYMMETRY,
    FaceReader,
    Readings,
)
from austream.analysis.smoothing import bilateral, forward_backward
from austream.arrays import Bools, Floats
from austream.baselines.rest import Rest
from austream.facs.pain import long_closure, pain_score
from austream.facs.units import (
    BLINK,
    BROW_LOWERER,
    EYES_CLOSED,
    MAX_INTENSITY,
    QUICK_UNITS,
    UNITS,
    Part,
    Region,
)
from austream.model.au_set import AUSet
from austream.model.inference import posterior
from austream.model.model import RELATIVE_SHARE, Model, head_shares
from austream.model.postprocess import DECIMALS, INTENSITY, PRESENCE, STEP, logistic, postprocess
from austream.results import FaceResult
from austream.settings import Settings
from austream.tracking.face import Face
from austream.tracking.pose import Pose
from austream.tracking.quality import Quality

CONTEXT_SECONDS: Final = 1.2  # on either side of a frame, beyond which no reading affects it
_FIRST_FRAME_SECONDS: Final = 1 / 30
_LONGEST_FRAME_SECONDS: Final = 0.2  # a frame after a gap says no more than any other
_NOISE: Final = 0.25  # of the way from absent to present; a larger change is not smoothed at all
# A flag changes once the evidence against it adds up to this many log-odds times seconds.
_SWITCH_COST, _QUICK_SWITCH_COST, _OCCLUSION_SWITCH_COST = 0.05, 0.015, 0.06
_MOST_LOG_ODDS: Final = 3.0  # that one frame can count for
_SCALARS: Final = ("face_id", "pose", "confidence", "flaw")
_EYES: Final = list(Part).index(Part.EYES)


class _Timing(NamedTuple):
    """The frames to estimate are `start` to `stop`. The others are their context."""

    times: Floats
    start: int
    stop: int


def frame_seconds(times: Floats, previous: float | None = None) -> Floats:
    """Return the time that each frame stands for."""
    before = times[0] - _FIRST_FRAME_SECONDS if previous is None else previous
    return np.minimum(times - np.r_[before, times[:-1]], _LONGEST_FRAME_SECONDS)


class AUEstimator:
    """Takes one person's frames in order, a run of any length at a time."""

    def __init__(self, model: Model, settings: Settings, reader: FaceReader, stills: bool) -> None:
        self._model, self._settings, self._reader = model, settings, reader
        self._au_set, self._graded, self.stills = AUSet.of(model), np.array(model.graded), stills
        self._smoothing = settings.smoothing and not stills
        units = np.array(model.units)
        self._costs = np.where(np.isin(units, QUICK_UNITS), _QUICK_SWITCH_COST, _SWITCH_COST)
        self._moved_by_blinks = np.flatnonzero(
            [UNITS[unit].region is not Region.MOUTH and unit != EYES_CLOSED for unit in model.units]
        )
        # What the frames so far hand on: of the flags, of the hidden parts, and the latest closure.
        self._flags, self._parts = np.zeros(len(units)), np.zeros(len(Part))
        self._closure = np.zeros((2, 0))

    def estimate(self, readings: Readings, start: int, stop: int, rest: Rest) -> list[FaceResult]:
        """Return the results of readings[start:stop]. Those on either side are their context."""
        model, settings = self._model, self._settings
        timing = _Timing(readings["timestamp"].copy(), start, stop)
        outputs = readings["outputs"].astype(float)
        occlusion = readings["occlusion"].astype(float)
        hidden_parts = occlusion > 0
        if self._smoothing:
            costs = np.full(len(Part), _OCCLUSION_SWITCH_COST)
            hidden_parts[start:stop] = self._steady(timing, occlusion[start:], costs, self._parts)

        shares = head_shares(model.relative_share * rest.trust, len(model.heads))
        measured = outputs[:, [ABSOLUTE, RELATIVE][: len(shares)]]
        measured[:, 1:] += model.heads[-1].bias - rest.values[RELATIVE]
        measured += np.where(self._reader.hidden_units(hidden_parts), np.nan, 0)[:, None]
        blinking = self._bridge_blinks(timing.times, measured, shares)
        values = self._infer(timing, measured, shares)
        if BLINK in self._au_set.units:  # AU43 is the last of the learned ones.
            blink = values[..., -1] * (np.nan if self.stills else blinking[start:stop, None])
            values = np.dstack([values, blink])

        own, count = readings[start:stop], stop - start
        sides = self._sides(values, outputs[start:stop], rest) if settings.sides else [None] * count
        pain = self._pain(values, own["timestamp"]).tolist() if settings.pain else [None] * count
        gaze = own["gaze"] + np.where(hidden_parts[start:stop, [_EYES]], np.nan, 0)
        scalars = zip(*(own[name].tolist() for name in _SCALARS), strict=True)
        hidden, baseline = hidden_parts[start:stop].tolist(), round(rest.settled, DECIMALS)
        meshes, points = own["mesh"], own["points"]
        return [
            FaceResult(
                face=Face(face_id, meshes[n], Pose(*pose), Quality(confidence, FLAWS[flaw])),
                baseline=baseline,
                units=self._au_set.units,
                unproven=self._au_set.unproven,
                values=values[n],
                hidden=tuple(compress(Part, hidden[n])),
                sides=sides[n],
                gaze=tuple(gaze[n].tolist()) if settings.gaze else None,
                pain=pain[n],
                points=points[n] if settings.landmarks else None,
            )
            for n, (face_id, pose, confidence, flaw) in enumerate(scalars)
        ]

    def _bridge_blinks(self, times: Floats, measured: Floats, shares: Floats) -> Bools:
        model, units = self._model, self._model.units
        if self.stills or EYES_CLOSED not in units:
            return np.zeros(len(times), bool)
        levels = ((measured - model.absent_level) * (shares / model.contrast)).sum(1).T.copy()
        frown = levels[units.index(BROW_LOWERER)] if BROW_LOWERER in units else 0 * times
        moved = measured.take(self._moved_by_blinks, 2)
        blinking = bridge_blinks(times, levels[-1], frown, moved.reshape(len(times), -1))
        if self._smoothing:
            measured[..., self._moved_by_blinks] = moved
        return blinking

    def _infer(self, timing: _Timing, measured: Floats, shares: Floats) -> Floats:
        model, (times, start, stop) = self._model, timing
        if self._smoothing:
            series = np.ascontiguousarray(measured).reshape(len(times), -1)
            smooth = bilateral(times, series, _NOISE * model.contrast.ravel(), start)
            measured = smooth.reshape(-1, *shares.shape)
        else:
            measured = measured[start:stop]
        inferred = posterior(model.tree, model.nodes, measured, shares + np.zeros(measured.shape))
        log_odds = inferred.log_odds(model.calibration)
        probability, count = logistic(log_odds), stop - start
        if self._smoothing:
            # The probability stays the frame's own, as far as it agrees with the steady flag.
            present, own = (
                self._steady(timing, log_odds, self._costs, self._flags),
                probability[:count],
            )
            own[:] = np.where(present, np.maximum(own, 0.5), np.minimum(own, 0.5 - STEP))
        return postprocess(probability, inferred.intensity(probability), self._graded)[:count]

    def _steady(self, timing: _Timing, log_odds: Floats, costs: Floats, carried: Floats) -> Bools:
        """Return flags that change only on lasting evidence. `log_odds` begins at the start."""
        times, start, stop = timing
        if not start:  # Nothing was seen just before.
            carried[:] = 0
        bounded = np.minimum(np.maximum(log_odds, -_MOST_LOG_ODDS), _MOST_LOG_ODDS)
        evidence = np.where(np.isnan(bounded), 0, bounded) * frame_seconds(times)[start:, None]
        return forward_backward(evidence, costs, carried, stop - start) > 0

    def _sides(self, values: Floats, outputs: Floats, rest: Rest) -> Floats:
        relative = outputs[:, RELATIVE_ASYMMETRY] - rest.values[RELATIVE_ASYMMETRY]
        share = RELATIVE_SHARE * rest.trust
        asymmetry = (1 - share) * outputs[:, ASYMMETRY] + share * relative
        sided = [self._model.units.index(unit) for unit in self._au_set.sided]
        both = values[:, INTENSITY, sided]
        # An absent AU has no sides. A one-sided one looks faint, so it gets more room than that.
        asymmetry = asymmetry[:, sided].clip(-3 * both, 3 * both)
        sides = np.stack([both + asymmetry, both - asymmetry], axis=-1)
        return sides.clip(0, MAX_INTENSITY).round(DECIMALS)

    def _pain(self, values: Floats, times: Floats) -> Floats:
        units = self._au_set.units
        shown = dict(zip(units, (values[:, INTENSITY] * values[:, PRESENCE]).T, strict=True))
        closed = values[:, PRESENCE, units.index(EYES_CLOSED)]
        # A photo cannot tell a blink from a closure, and there shut eyes count.
        if not self.stills:
            recent = self._closure[:, self._closure[0] >= times[0] - CONTEXT_SECONDS]
            self._closure = np.hstack([recent, [times, closed]])
            closed = long_closure(*self._closure)[-len(times) :]
        return pain_score(shown, closed).round(DECIMALS)
