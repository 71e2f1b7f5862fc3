"""Chosen measures of one recording over time, below its trials."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from austream.errors import Argument, AustreamError, UsageError
from austream.study.episodes import stretches
from austream.study.figures import style
from austream.study.measures import FaceSummary
from austream.study.people import people_in
from austream.study.results import Result
from austream.study.rules import Rules
from austream.study.signals.measure import Measure
from austream.study.trials.event_table import Event
from austream.study.trials.events import find_events
from austream.study.trials.options import Trials

_PANEL: Final = 24  # mm
_TRIAL_LANE: Final = 3.5
_AXIS: Final = 10
_MISSING: Final = "#dddddd"
_EPISODE_LANE: Final = 0.07  # of a panel's height, for each face


def recording_figure(
    result: Result, rules: Rules, trials: Trials, width: float, start: float, end: float | None
) -> Figure:
    faces = result.usable_faces(rules)
    shown = {
        person.name or f"face {person.face_id}": person.face
        for person in people_in(result, faces)
        if person.face
    }
    if len(shown) > style.MOST_SERIES:
        raise AustreamError(f"{result.csv}: has {len(shown)} faces, which no figure can tell apart")
    names = rules.chosen or _most_active(list(shown.values()))
    style.check_size(width, names)
    first, last = faces[0].timeline.times[0], faces[0].timeline.ends[-1]
    span = max(start, first), min(last if end is None else end, last)
    if span[0] >= span[1]:
        raise UsageError(
            Argument("start"), " and ", Argument("end"), f" leave nothing of {first:g}-{last:g} s"
        )
    events = find_events([result], trials)[result]
    conditions = list(dict.fromkeys(event.condition for event in events))[: style.MOST_SERIES]
    heights = [*[_TRIAL_LANE * len(conditions)] * bool(events), *[_PANEL] * len(names)]
    note = "Bars below a line mark its episodes." + style.corrections_note(result.applied.count)
    key: dict[str, Any] = {}
    with style.sheet(width, sum(heights) + _AXIS + 5 * bool(events), key, note) as figure:
        ratios = [height - 7 * (height == _PANEL) for height in heights]
        panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=ratios)
        if events:
            _draw_trials(panels[0, 0], events, conditions, last)
        for axes, name in zip(panels[-len(names) :, 0], names, strict=True):
            measures = {who: face.measure(name) for who, face in shown.items()}
            key |= _draw_measure(axes, measures, span, width)
        panels[-1, 0].set(xlabel="Time (s)", xlim=span)
        figure.align_ylabels()
    return figure


def _most_active(faces: Sequence[FaceSummary]) -> list[str]:
    """Return what the rules add, and the proven AUs that were present for longest."""
    seconds = {
        name: sum(episode.duration for face in faces for episode in face.measure(name).episodes)
        for name, measure in faces[0].measures.items()
        if measure.unit is not None and not measure.unproven
    }
    added = [name for name in faces[0].rules.added if name in faces[0].measures]
    return [*style.most_present(seconds), *added]


def _draw_trials(axes: Any, events: list[Event], conditions: list[str], last: float) -> None:
    for lane, condition in enumerate(conditions):
        spans = [
            (e.onset, min(e.duration, last - e.onset)) for e in events if e.condition == condition
        ]
        axes.broken_barh(spans, (lane - 0.3, 0.6), facecolor=style.GREY, edgecolor="white", lw=0.3)
    axes.set_yticks(range(len(conditions)), [style.wrapped(name, 22, 1) for name in conditions])
    axes.set(title="Trials", ylim=(len(conditions) - 0.5, -0.5))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.tick_params(length=0)


def _draw_measure(
    axes: Any, measures: dict[str, Measure], span: tuple[float, float], width: float
) -> dict[str, Any]:
    """Return its entries of the key."""
    any_one = next(iter(measures.values()))
    timeline, key = any_one.timeline, {}
    inside = slice(timeline.ends.searchsorted(span[0]), timeline.times.searchsorted(span[1]) + 1)
    series = {who: measure.values for who, measure in measures.items()}
    top = any_one.top or max(np.fmax.reduce(own[inside], initial=1) for own in series.values())
    lane, gaps = _EPISODE_LANE * top, np.flatnonzero(timeline.gap_after[inside]) + 1
    for n, (who, measure) in enumerate(measures.items()):
        # A line must break at a gap in the recording, as it does at a missing value.
        points = np.insert([timeline.times[inside], series[who][inside]], gaps, np.nan, axis=1)
        colour = style.pen(n)["color"]
        dashes = "-" if n < style.COLOUR_COUNT else ":"
        [key[who]] = axes.plot(*points, color=colour, linestyle=dashes, linewidth=0.8)
        spans = [(episode.onset, episode.duration) for episode in measure.episodes]
        axes.broken_barh(spans, (-lane * (n + 1.3), 0.8 * lane), facecolor=colour, linewidth=0)
    seen = np.isfinite(np.fmax.reduce(list(series.values())))
    starts, ends = stretches(timeline, seen * 1.0)
    holes = zip([span[0], *timeline.ends[ends]], [*timeline.times[starts], span[1]], strict=True)
    if missing := [(a, b - a) for a, b in holes if min(b, span[1]) - max(a, span[0]) > 1e-6]:
        axes.broken_barh(missing, (0, top), facecolor=_MISSING, linewidth=0, zorder=0)
        key["no value"] = Patch(facecolor=_MISSING)
    unit = any_one.scale if any_one.graded else "present, 0 or 1"
    axes.set_title(style.wrapped(any_one.title, 0.8 * width - 12, 1))
    axes.set(ylabel=unit.replace(", ", ",\n"), ylim=(-lane * (len(measures) + 0.6), 1.04 * top))
    if any_one.top:
        axes.set_yticks([0, top])
        axes.set_yticks(np.arange(top), minor=True)
    else:
        axes.locator_params(axis="y", nbins=4)
    return key
