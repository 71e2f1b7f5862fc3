"""The figures that sum up one face in one recording. All are weighted by time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.errors import AustreamError
from austream.facs.units import BLINK, BLINK_SECONDS, EYES_CLOSED, code
from austream.settings import SETTLED
from austream.study.rules import SPEAKING, Rules
from austream.study.signals.derived import derived_measure, lacking
from austream.study.signals.measure import Measure, unit_measure
from austream.study.timeline import Timeline, timelines
from austream.tables.names import PAIN
from austream.tables.table import Table

# One blink in a third of a second is no rate of 180 a minute.
LEAST_RATE_SECONDS: Final = 5.0


class Coverage(NamedTuple):
    """What a methods paragraph must know of a face, once its frames are gone."""

    face_id: int
    start: float
    end: float
    seconds: float
    tracked: float  # seconds, as are the next two
    unsettled: float  # tracked without a settled baseline
    speaking: float  # tracked, but left out as speech
    baselined: bool  # at any time
    most_faces: int  # in one frame of the recording
    measures: tuple[str, ...]


class FaceSummary:
    def __init__(self, timeline: Timeline, unproven: Sequence[str], rules: Rules) -> None:
        self.rules, self.units = rules, timeline.table.units
        self.unproven = [unit for unit in self.units if code(unit) in unproven]
        self._known = {SPEAKING: derived_measure(timeline, rules, SPEAKING, ())}
        if rules.without_speech:
            timeline = replace(timeline, left_out=self._known[SPEAKING].values == 1)
        self.timeline = timeline
        self._known |= {
            code(unit): unit_measure(timeline, rules, unit, unit in self.unproven)
            for unit in self.units
        }

    def lacks(self, name: str) -> str:
        return lacking(self.timeline.table, self.rules, name)

    def measure(self, name: str) -> Measure:
        """Return any measure that the result does not lack, whether or not the rules add it."""
        if name not in self._known:
            self._known[name] = derived_measure(self.timeline, self.rules, name, self.unproven)
        return self._known[name]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The AUs, and then what the rules add."""
        names = (*map(code, self.units), *self.rules.added)
        return {name: self.measure(name) for name in names if not self.lacks(name)}

    def coverage(self) -> Coverage:
        timeline = self.timeline
        unsettled = timeline.tracked & (timeline.raw("baseline") < SETTLED)
        return Coverage(
            timeline.face_id,
            float(timeline.times[0]),
            float(timeline.ends[-1]),
            float(timeline.durations.sum()),
            timeline.tracked_seconds,
            timeline.seconds(unsettled),
            0.0 if timeline.left_out is None else timeline.seconds(timeline.left_out),
            bool((timeline.raw("baseline") > 0).any()),
            int(np.unique(timeline.table["frame"], return_counts=True)[1].max()),
            tuple(self.measures),
        )

    def figures(self) -> dict[str, float]:
        timeline = self.timeline
        seconds = float(timeline.durations.sum())
        figures = {"seconds": seconds, "tracked_share": timeline.tracked_seconds / seconds}
        if "baseline" in timeline.table:
            baseline = timeline.values("baseline")
            figures["unsettled_share"] = timeline.mean(
                np.where(np.isnan(baseline), np.nan, baseline < SETTLED)
            )
        if closures := [unit for unit in (EYES_CLOSED, BLINK) if unit in self.units]:
            seen = timeline.presence(closures[0])
            figures["blinks_per_minute"] = self._per_minute(self._blinks(closures), seen)
        if (pain := self.pain()) is not None:
            figures[f"{PAIN}_mean"] = timeline.mean(pain)
            figures[f"{PAIN}_peak"] = float(np.fmax.reduce(pain))
        for name, measure in self.measures.items():
            if measure.graded:
                figures[f"{name}_mean"] = timeline.mean(measure.values)
            if (presence := measure.presence) is not None:
                figures[f"{name}_present_share"] = timeline.mean(presence)
                figures[f"{name}_per_minute"] = (
                    figures["blinks_per_minute"]
                    if measure.unit == BLINK
                    else self._per_minute(len(measure.episodes), presence)
                )
        return figures

    def pain(self) -> Floats | None:
        """Return PSPI for each frame, or None if the model lacks its AUs."""
        return None if self.lacks(PAIN) else self.measure(PAIN).values

    def _blinks(self, closures: Sequence[int]) -> int:
        """Count the short closures in which the result itself saw a blink."""
        times = self.timeline.times[self.timeline.presence(closures[-1]) == 1]
        return sum(
            # A closure whose start or end was not seen may have been long.
            e.duration <= BLINK_SECONDS
            and not (e.onset_cut or e.offset_cut)
            and bool(times.searchsorted(e.onset) < times.searchsorted(e.onset + e.duration - 1e-6))
            for e in self.measure(code(closures[0])).episodes
        )

    def _per_minute(self, count: int, presence: Floats) -> float:
        """Over the time in which it could be seen."""
        seconds = self.timeline.seconds(~np.isnan(presence))
        return 60 * count / seconds if round(seconds, 3) >= LEAST_RATE_SECONDS else math.nan


def faces_of(table: Table, rules: Rules, unproven: Sequence[str] = ()) -> list[FaceSummary]:
    """Raises ValueError if the rows do not make a recording."""
    return [FaceSummary(one, unproven, rules) for one in timelines(table, rules.min_confidence)]


def require(face: FaceSummary, names: Iterable[str], csv: Path) -> None:
    for name in names:
        if lack := face.lacks(name):
            raise AustreamError(f"{csv}: {lack}")


def distrust(table: Table, rules: Rules, cause: str | None) -> str:
    """Say why a result's figures would be empty or rest on little, or nothing if they are sound."""
    confidence = table["confidence"][table["success"] == 1]
    if not len(confidence):
        return "no face was found"
    # A span that a reviewer has excluded has no confidence, and so counts for neither side.
    low, high = (
        (confidence < rules.min_confidence).sum(),
        (confidence >= rules.min_confidence).sum(),
    )
    if low <= high:
        return ""
    return (
        f"{low / (low + high):.0%} of the rows with a face are below a confidence of "
        f"{rules.min_confidence:g}" + (f" (main cause: {cause})" if cause else "")
    )
