"""A measure: one quantity of one face over time, whether an AU or made from other columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.facs.units import BLINK, EYES_CLOSED, MAX_INTENSITY, UNITS, UNPROVEN_SUFFIX, code
from austream.study.episodes import Episode, find_episodes
from austream.study.rules import (
    GAZE_AWAY,
    HEAD_SPEED,
    NOD,
    SHAKE,
    SPEAKING,
    Rules,
    unit_named,
)
from austream.study.timeline import Timeline
from austream.tables.names import PAIN


class Scale(NamedTuple):
    name: str
    top: float | None


INTENSITY: Final = Scale("intensity, 0-5", MAX_INTENSITY)
SHARE: Final = Scale("share of time, 0-1", 1)
SCALES: Final = {
    PAIN: Scale("score, 0-16", 16),
    HEAD_SPEED: Scale("degrees/s", None),
    **dict.fromkeys((NOD, SHAKE, GAZE_AWAY, SPEAKING), SHARE),
}
_LABELS: Final = {
    PAIN: "Pain score (PSPI)",
    HEAD_SPEED: "Head speed",
    NOD: "Nodding",
    SHAKE: "Head shaking",
    GAZE_AWAY: "Gaze away",
    SPEAKING: "Speaking",
}


def label_of(name: str) -> str:
    unit = unit_named(name)
    return f"{name} {UNITS[unit].name}" if unit in UNITS else _LABELS.get(name, name)


@dataclass(frozen=True, eq=False)
class Measure:
    """Arrays are made when asked for, since a long recording can have very many faces."""

    name: str
    timeline: Timeline
    rules: Rules
    read_values: Callable[[], Floats] | None  # None if it is only present or absent
    read_presence: Callable[[], Floats] | None  # None if it is only a quantity
    unproven: bool = False

    @property
    def unit(self) -> int | None:
        return unit_named(self.name)

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def title(self) -> str:
        return self.label + UNPROVEN_SUFFIX * self.unproven

    @property
    def graded(self) -> bool:
        return self.read_values is not None

    @property
    def scale(self) -> str:
        return self._scale.name

    @property
    def top(self) -> float | None:
        return self._scale.top

    @property
    def values(self) -> Floats:
        """For each frame, with NaN for missing. Without an intensity, they are the presence."""
        read = self.read_values or self.read_presence
        assert read
        return read()

    @property
    def presence(self) -> Floats | None:
        return self.read_presence() if self.read_presence else None

    @cached_property
    def episodes(self) -> list[Episode]:
        if (presence := self.presence) is None:
            return []
        intensity = self.values if self.graded else np.full(len(presence), np.nan)
        strength = intensity if self.graded else self.timeline.values(f"{self.name}_p")
        # A blink can be over in one frame, and the next can follow at once.
        quick = self.unit in (EYES_CLOSED, BLINK)
        return find_episodes(
            self.timeline,
            self.name,
            presence,
            intensity,
            strength,
            least=0 if quick else self.rules.min_episode,
            bridge=0 if quick else self.rules.bridge,
        )

    @property
    def _scale(self) -> Scale:
        return SCALES.get(self.name, INTENSITY if self.graded else SHARE)


def unit_measure(timeline: Timeline, rules: Rules, unit: int, unproven: bool) -> Measure:
    graded = f"{code(unit)}_r" in timeline.table
    return Measure(
        code(unit),
        timeline,
        rules,
        (lambda: timeline.intensity(unit)) if graded else None,
        lambda: timeline.presence(unit),
        unproven,
    )
