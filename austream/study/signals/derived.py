"""The measures beyond single AUs, and what each needs of a result."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.facs.combinations import Action, Combination
from austream.facs.pain import GRADED_PAIN_UNITS, long_closure, pain_score
from austream.facs.units import EYES_CLOSED, code
from austream.study.rules import GAZE_AWAY, HEAD_SPEED, NOD, SHAKE, SPEAKING, Rules
from austream.study.signals import head, speech
from austream.study.signals.measure import Measure
from austream.study.timeline import Timeline
from austream.tables.names import GAZE, PAIN, ROTATION
from austream.tables.table import Table

_FLAGS: Final[dict[str, Callable[[Timeline], Floats]]] = {
    NOD: head.nods,
    SHAKE: head.shakes,
    GAZE_AWAY: head.gaze_away,
    SPEAKING: speech.speaking,
}
_COLUMNS: Final = {
    PAIN: (
        *(f"{code(unit)}_{suffix}" for unit in GRADED_PAIN_UNITS for suffix in "rc"),
        f"{code(EYES_CLOSED)}_c",
    ),
    **dict.fromkeys((HEAD_SPEED, NOD, SHAKE), ROTATION),
    GAZE_AWAY: GAZE,
    SPEAKING: speech.MOUTH_COLUMNS,
}


def lacking(table: Table, rules: Rules, name: str) -> str:
    """Say what a result would need to give a measure, or nothing if it has it all."""
    if combination := rules.known_combinations.get(name):
        actions = [action for term in combination.terms for action in term.actions]
        needed = [f"{code(action.unit)}_{'r' if action.least else 'c'}" for action in actions]
    else:
        needed = list(_COLUMNS.get(name, [f"{name}_c"]))
    if not (missing := [column for column in needed if column not in table]):
        return ""
    advice = ", which --gaze adds to an analysis" * (name == GAZE_AWAY)
    return f"{name} needs the column{'s' * (len(missing) > 1)} {', '.join(missing)}{advice}"


def derived_measure(
    timeline: Timeline, rules: Rules, name: str, unproven: Collection[int]
) -> Measure:
    if name in _FLAGS:
        return Measure(name, timeline, rules, None, cache(partial(_FLAGS[name], timeline)))
    if name in _COLUMNS:
        read = _pain if name == PAIN else head.head_speed
        return Measure(name, timeline, rules, partial(read, timeline), None)
    combination = rules.known_combinations[name]
    graded = all(f"{code(unit)}_r" in timeline.table for unit in combination.units)
    return Measure(
        name,
        timeline,
        rules,
        partial(_intensity, timeline, combination) if graded else None,
        partial(_presence, timeline, combination),
        any(unit in unproven for unit in combination.units),
    )


def _pain(timeline: Timeline) -> Floats:
    shown = {unit: timeline.intensity(unit) * timeline.presence(unit) for unit in GRADED_PAIN_UNITS}
    return pain_score(shown, long_closure(timeline.times, timeline.presence(EYES_CLOSED)))


def _shown(timeline: Timeline, actions: tuple[Action, ...]) -> Floats:
    """Return 1 where any of them is present and strong enough, and NaN where any is missing."""
    each = [
        timeline.presence(unit) * (timeline.intensity(unit) >= least if least else 1)
        for unit, least in actions
    ]
    return np.max(each, axis=0)


def _presence(timeline: Timeline, combination: Combination) -> Floats:
    each = [abs(absent - _shown(timeline, actions)) for actions, absent in combination.terms]
    return np.min(each, axis=0)


def _intensity(timeline: Timeline, combination: Combination) -> Floats:
    """A combination is as strong as its weakest term, and 0 beside an AU that it rules out."""
    each = []
    for actions, absent in combination.terms:
        if absent:
            shown = _shown(timeline, actions)
            each.append(np.where(shown == 0, np.inf, 1 - shown))
        else:
            each.append(np.max([timeline.intensity(action.unit) for action in actions], axis=0))
    return np.min(each, axis=0)
