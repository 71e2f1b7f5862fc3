"""A result's values, as recalibration and corrections by hand leave them."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from austream.arrays import Floats, Ints
from austream.facs.units import (
    BLINK,
    EYES_CLOSED,
    LEARNED_UNITS,
    MAX_INTENSITY,
    TRACE_INTENSITY,
    code,
)
from austream.study.corrections.changes import Action, Change, Span
from austream.study.corrections.recalibration import Lesson, shifted, shifts
from austream.tables.names import PAIN
from austream.tables.table import Table

# A blink is a closure too, and where there is no closure there is no blink.
_IMPLIED: Final = {(BLINK, True): EYES_CLOSED, (EYES_CLOSED, False): BLINK}


def unit_values(table: Table, rows: Ints, suffix: str = "r") -> Floats:
    """Return (rows, LEARNED_UNITS), with NaN for an AU that the result lacks."""
    names = (f"{code(unit)}_{suffix}" for unit in LEARNED_UNITS)
    return np.transpose([table[n][rows] if n in table else rows * np.nan for n in names])


class Values:
    """Copies a column when it first changes, so the table that was given stays as it is."""

    def __init__(self, table: Table, ids: Ints) -> None:
        self._table, self._changed = table, dict[str, NDArray[Any]](face_id=ids)

    def table(self) -> Table:
        # The CSV's pain score is of the values as they were. Summaries compute their own.
        kept = {name: self._table[name] for name in self._table.columns if name != PAIN}
        return Table(kept | self._changed)

    def recalibrate(self, rows: Ints, lessons: Sequence[Lesson]) -> None:
        before = [unit_values(self._table, rows, suffix) for suffix in "rcp"]
        shift = shifts(before[0], lessons)
        for column in np.flatnonzero(np.nan_to_num(shift).any(0)).tolist():
            after = shifted(*(values[:, column] for values in (*before, shift)))
            self._set(LEARNED_UNITS[column], rows, *after)
            if LEARNED_UNITS[column] == EYES_CLOSED and BLINK in self._table.units:
                blinking = self._table[f"{code(BLINK)}_c"][rows] == 1
                self._set(BLINK, rows[blinking], *after[:, blinking])

    def correct(self, change: Change, rows: Ints) -> None:
        def within(span: Span) -> NDArray[np.bool_]:
            frames = self._table["frame"][rows]
            return (span[0] <= frames) & (frames <= span[1])

        if change.action is Action.EXCLUDE:
            self._own("confidence")[rows] = np.nan
        elif change.action is Action.ACCEPT and change.unit is not None:
            self._own(f"{code(change.unit)}_accepted")[rows] = 1
        elif change.unit is not None:
            present = within(change.to or change.frames) & (change.action is not Action.REJECT)
            self._mark(change.unit, rows[within(change.frames) & ~present], False, None)
            self._mark(change.unit, rows[present], True, change.grade)

    def _mark(self, unit: int, rows: Ints, present: bool, grade: float | None) -> None:
        for own in {unit, _IMPLIED.get((unit, present), unit)}.intersection(self._table.units):
            name = f"{code(own)}_r"
            was = self._own(name)[rows] if name in self._table else np.zeros(len(rows))
            intensity = np.fmax(was if grade is None else grade, TRACE_INTENSITY) * present
            self._set(own, rows, intensity, float(present), float(present))
            self._own(f"{code(own)}_by_hand")[rows] = 1  # No rule for episodes overrides these.

    def _set(self, unit: int, rows: Ints, intensity: Floats, *others: Floats | float) -> None:
        for side in (f"{code(unit)}_left", f"{code(unit)}_right"):
            if side in self._table:
                lean = np.nan_to_num(self._own(side)[rows] - self._own(f"{code(unit)}_r")[rows])
                self._own(side)[rows] = (intensity + lean * (intensity > 0)).clip(0, MAX_INTENSITY)
        for suffix, values in zip("rcp", (intensity, *others), strict=True):
            if (name := f"{code(unit)}_{suffix}") in self._table:
                self._own(name)[rows] = values

    def _own(self, name: str) -> NDArray[Any]:
        if name not in self._changed:
            known = name in self._table
            self._changed[name] = self._table[name] * 1.0 if known else np.zeros(len(self._table))
        return self._changed[name]
