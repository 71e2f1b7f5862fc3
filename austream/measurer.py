"""From one person's observations to their AUs."""

import math
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.errors import UsageError
from austream.features.extractor import ASYMMETRIC, SYMMETRIC
from austream.kernels import kernel
from austream.model.inference import posterior
from austream.model.model import Model, head_shares
from austream.observer import Observation
from austream.pain import GRADED_PAIN_UNITS, pain_score
from austream.results import FaceResult
from austream.settings import Settings
from austream.smoothing import Smoother
from austream.sources.frame import Frame
from austream.tracking.face import Face
from austream.tracking.gaze import turn_gaze
from austream.tracking.landmarks import LEFT_EYE_CORNERS, RIGHT_EYE_CORNERS
from austream.tracking.pose import line_of_sight, rotation_matrix
from austream.units import (
    BLINK,
    BLINK_SECONDS,
    EYES_CLOSED,
    MAX_INTENSITY,
    SIDED_UNITS,
    SLIGHT_INTENSITY,
    TRACE_INTENSITY,
    code,
)

DECIMALS: Final = 3
_INTENSITY, _PRESENCE, _PROBABILITY = range(3)


class Repertoire(NamedTuple):
    """The AUs that a model reports."""

    units: tuple[int, ...]
    graded: tuple[int, ...]
    sided: tuple[int, ...]

    @classmethod
    def of(cls, model: Model) -> "Repertoire":
        graded = tuple(unit for unit, flag in zip(model.units, model.graded, strict=True) if flag)
        sided = tuple(unit for unit in SIDED_UNITS if unit in graded)
        units, graded = (
            (*own, BLINK) if EYES_CLOSED in own else own for own in (model.units, graded)
        )
        return cls(units, graded, sided)

    def check(self, settings: Settings) -> None:
        if settings.sides and not self.sided:
            raise UsageError(f"--sides needs a model that grades one of {_codes(SIDED_UNITS)}")
        if settings.pain and not {*GRADED_PAIN_UNITS} <= {*self.graded}:
            raise UsageError(f"--pain needs a model that grades {_codes(GRADED_PAIN_UNITS)}")
        if settings.pain and EYES_CLOSED not in self.units:
            raise UsageError(f"--pain needs a model with {code(EYES_CLOSED)}")


class Measurer:
    """Keeps what one person's result needs of their earlier frames."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._settings, self._repertoire = model, settings, Repertoire.of(model)
        self._graded = np.array(model.graded)
        self._smoother = Smoother(model.nodes)
        self._closed_since: float | None = None

    def measure(self, frame: Frame, face: Face, seen: Observation) -> FaceResult:
        model, settings, units = self._model, self._settings, self._repertoire.units
        moving = frame.file is None
        shares = head_shares(seen.settled, len(model.heads))
        inputs = seen.features[SYMMETRIC], seen.relative[SYMMETRIC]
        measurements = np.array(
            [head(x) for head, x in zip(model.heads, inputs, strict=False)], float
        )
        if moving and settings.smoothing:
            measurements = self._smoother.smooth(measurements, seen.seconds)
        probability, intensity = posterior(
            model.tree, model.nodes, measurements[None], shares[None]
        )
        values = np.full((3, len(units)), np.nan)
        conform(probability[0], intensity[0], self._graded, values)
        if moving and BLINK in units:
            self._derive_blink(values, frame.timestamp)
        return FaceResult(
            face=face,
            confidence=round(seen.quality.confidence, DECIMALS),
            flaw=seen.quality.flaw,
            baseline=round(seen.settled * model.uses_baseline, DECIMALS),
            units=units,
            intensities=values[_INTENSITY],
            presences=values[_PRESENCE],
            probabilities=values[_PROBABILITY],
            sides=self._sides(values[_INTENSITY], seen) if settings.sides else None,
            gaze=self._gaze(face, seen) if settings.gaze else None,
            pain=self._pain(values) if settings.pain else None,
        )

    def _derive_blink(self, values: Floats, now: float) -> None:
        """AU45 is the first half second of AU43. They are the last two columns."""
        closure = values[:, -2]
        if not closure[_PRESENCE]:
            self._closed_since = None
        elif self._closed_since is None:
            self._closed_since = now
        held = (
            self._closed_since is not None and round(now - self._closed_since, 6) >= BLINK_SECONDS
        )
        values[:, -1] = 0 * closure if held else closure

    def _sides(self, intensities: Floats, seen: Observation) -> Floats:
        aids, repertoire = self._model.aids, self._repertoire
        without, with_baseline = head_shares(seen.settled, 2)
        lean = without * aids.sides(seen.features[ASYMMETRIC])
        lean += with_baseline * aids.relative_sides(seen.relative[ASYMMETRIC])
        both = intensities[[repertoire.units.index(unit) for unit in repertoire.sided]]
        lean = np.clip(lean[[SIDED_UNITS.index(unit) for unit in repertoire.sided]], -both, both)
        return np.minimum(np.column_stack([both + lean, both - lean]), MAX_INTENSITY).round(
            DECIMALS
        )

    def _gaze(self, face: Face, seen: Observation) -> tuple[float, float]:
        aids = self._model.aids
        right = aids.gaze_right(seen.features[ASYMMETRIC]).item()
        down = aids.gaze_down(seen.features[SYMMETRIC]).item()
        # The features see the face with its eyes level, and along the line of sight.
        across = face.landmarks[LEFT_EYE_CORNERS[0]] - face.landmarks[RIGHT_EYE_CORNERS[0]]
        roll = rotation_matrix(0, 0, math.atan2(across[1], across[0]))
        right, down = turn_gaze(right, down, line_of_sight(*face.pose[:3]) @ roll)
        return round(right, DECIMALS), round(down, DECIMALS)

    def _pain(self, values: Floats) -> float:
        units = self._repertoire.units
        shown = dict(zip(units, values[_INTENSITY] * values[_PRESENCE], strict=True))
        closed, blinking = values[_PRESENCE, -2:]
        # A photo cannot tell a blink from a closure, and there shut eyes count.
        return round(float(pain_score(shown, closed * (blinking != 1))), DECIMALS)


@kernel
def conform(probability: Floats, intensity: Floats, graded: Floats, values: Floats) -> None:
    """Write intensity, presence and probability as they are reported, so that they agree."""
    step = 10.0**-DECIMALS
    for unit in range(len(probability)):
        rounded = round(probability[unit], DECIMALS)
        present = rounded >= 0.5
        low, high = (TRACE_INTENSITY, MAX_INTENSITY) if present else (0.0, SLIGHT_INTENSITY - step)
        bounded = round(min(max(intensity[unit], low), high), DECIMALS)
        values[_INTENSITY, unit] = bounded if graded[unit] else np.nan
        values[_PRESENCE, unit], values[_PROBABILITY, unit] = present, rounded


def _codes(units: tuple[int, ...]) -> str:
    return ", ".join(map(code, units))
