"""Figures over people: time courses and means by condition, and the correlation within pairs."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple, get_args

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import stdtrit

from austream.errors import Argument, AustreamError, UsageError
from austream.facs.units import UNPROVEN_SUFFIX
from austream.io.spreadsheets import column_key
from austream.study.figures import style
from austream.study.figures.choices import Panels, Statistic
from austream.study.pairs.correlation import fisher_z
from austream.study.rules import DEFAULT_RULES, as_tuple, unit_named
from austream.study.signals.measure import INTENSITY, SCALES, SHARE, Scale, label_of
from austream.study.summary.dataframes import Summary

_PANEL_HEIGHT: Final = 48  # mm
_LEAST_PANEL_WIDTH: Final = 56
_AXIS_WIDTH: Final = 14
_LEVEL: Final = 0.95
_SERIES: Final = "series"
_MEAN: Final = {"marker": "s", "markersize": 3.5}


class _Shown(NamedTuple):
    column: str
    label: str
    bounds: tuple[float, float]  # of what it can be


def trials_figure(
    summary: Summary, measures: Sequence[str], kind: Panels, statistic: Statistic, width: float
) -> Figure:
    for name, value, known in (("kind", kind, Panels), ("statistic", statistic, Statistic)):
        if value not in get_args(known):
            raise UsageError(Argument(name), f" must be one of {', '.join(get_args(known))}")
    if summary.conditions.empty:
        raise AustreamError("there are no trials to plot; give their ", Argument("events"))
    names = _named(summary.conditions, measures) or _most_active(summary)
    style.check_size(width, names)
    means, courses = (_labelled(table, names) for table in (summary.conditions, summary.courses))
    series = sorted(means[_SERIES].unique(), key=_natural)
    if len(series) > style.MOST_SERIES:
        raise AustreamError(
            f"a figure can tell {style.MOST_SERIES} conditions apart, not {len(series)}"
        )
    kinds = ("courses", "means") if kind == "both" else (kind,)
    panels = [(name, own) for name in names for own in kinds]
    columns = min(len(panels), max(1, int(width / _LEAST_PANEL_WIDTH)))
    columns = min(columns, 2) if kind == "both" else columns
    people = means[means["trials"] > 0].groupby(_SERIES)["person"].nunique()
    mark = {**_MEAN, "linestyle": ""} if kind == "means" else {}
    key = {
        f"{name} (n = {people.get(name, 0)})": Line2D([], [], **style.pen(n) | mark)
        for n, name in enumerate(series)
    }
    note = f"Means over people, with {_LEVEL:.0%} confidence intervals, cut at the scale's ends."
    note += " Each small point is one person." * ("means" in kinds)
    with style.sheet(
        width, _height(len(panels), columns), key, note + _corrected(summary)
    ) as figure:
        room = width / columns - _AXIS_WIDTH
        for axes, (name, own) in zip(_grid(figure, len(panels), columns), panels, strict=True):
            column = statistic if own == "means" or statistic == "change" else "mean"
            shown = _shown(summary, name, column)
            if own == "courses":
                _draw_courses(axes, courses[courses["measure"] == name], series, shown)
            else:
                _draw_means(axes, means[means["measure"] == name], series, shown, room)
            axes.set_title(style.wrapped(_title(summary, name), 0.85 * room, 2))
            axes.set_ylabel(style.wrapped(shown.label, _PANEL_HEIGHT - 14))
            if column != "change":  # An axis that starts at 0 shows a difference at its true size.
                axes.update_datalim([(0, 0)], updatex=False)
                axes.autoscale_view()
    return figure


def pairs_figure(summary: Summary, measures: Sequence[str], width: float) -> Figure:
    if summary.lags.empty:
        raise AustreamError("there are no pairs to plot; name a measure with ", Argument("pairs"))
    names = _named(summary.lags, measures) or list(summary.lags["measure"].unique())
    style.check_size(width, names)
    columns = min(len(names), max(1, int(width / _LEAST_PANEL_WIDTH)))
    count = summary.pairs.dropna(subset="r").groupby("measure").size().max()
    lines = {"r": f"real pairs (n = {count})", "chance_r": "chance"}
    key = {label: Line2D([], [], **style.pen(n)) for n, label in enumerate(lines.values())}
    note = f"Means over pairs, with {_LEVEL:.0%} confidence intervals. At a positive lag, the "
    note += f"first person of a pair leads.{_corrected(summary)}"
    with style.sheet(width, _height(len(names), columns), key, note) as figure:
        for axes, name in zip(_grid(figure, len(names), columns), names, strict=True):
            own = summary.lags[summary.lags["measure"] == name]
            for n, column in enumerate(lines):
                z = pd.Series(fisher_z(own[column].to_numpy())).groupby(own["lag"].to_numpy())
                _draw_band(axes, _intervals(z).apply(np.tanh), n)
            axes.axvline(0, color=style.GREY, linewidth=0.5, zorder=0)
            axes.set(xlabel="Lag (s)", ylabel="Correlation (r)")
            axes.set_title(style.wrapped(_title(summary, name), 0.85 * width / columns - 12, 2))
    return figure


def _intervals(values: Any, bounds: tuple[float, float] = (-np.inf, np.inf)) -> pd.DataFrame:
    """Return each group's mean and Student's interval, which for a few people can be vast."""
    mean = values.mean()
    half = values.sem() * stdtrit(values.count() - 1, (1 + _LEVEL) / 2)
    return pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half}).clip(*bounds)


def _draw_band(axes: Any, band: pd.DataFrame, series: int) -> None:
    pen = style.pen(series)
    axes.fill_between(band.index, band["low"], band["high"], color=pen["color"], alpha=0.2, lw=0)
    axes.plot(band.index, band["mean"], **pen)
    axes.margins(x=0)


def _draw_courses(axes: Any, courses: pd.DataFrame, series: list[str], shown: _Shown) -> None:
    for n, name in enumerate(series):
        own = courses[courses[_SERIES] == name].groupby("time")[shown.column]
        _draw_band(axes, _intervals(own, shown.bounds), n)
    axes.axvline(0, color=style.GREY, linewidth=0.5, zorder=0)
    axes.set_xlabel("Time from the event (s)")


def _draw_means(
    axes: Any, means: pd.DataFrame, series: list[str], shown: _Shown, room: float
) -> None:
    people = means.pivot_table(shown.column, "person", _SERIES, dropna=False)
    people, places = people.reindex(columns=series), np.arange(len(series))
    spread = places - 0.1 + np.linspace(-0.1, 0.1, len(people) + 2)[1:-1, None]
    for across, own in zip(spread, people.to_numpy(), strict=True):
        known = ~np.isnan(own)
        axes.plot(across[known], own[known], color="#cccccc", linewidth=0.4, zorder=1)
    bars = _intervals(means.groupby(_SERIES)[shown.column], shown.bounds).reindex(series)
    for n, (name, mean, low, high) in enumerate(bars.itertuples()):
        colour = style.pen(n)["color"]
        axes.scatter(spread[:, n], people[name], s=7, color=colour, alpha=0.7, lw=0, zorder=2)
        axes.errorbar(
            n + 0.17, mean, [[mean - low], [high - mean]], color=colour, capsize=2, **_MEAN
        )
    each = room / len(series)
    if all(len(word) * 1.5 < each for name in series for word in name.split()):
        axes.set_xticks(places, [style.wrapped(name, each) for name in series])
    else:
        labels = [style.wrapped(name, 26, 1) for name in series]
        axes.set_xticks(places, labels, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(series) - 0.5)


def _grid(figure: Figure, panels: int, columns: int) -> list[Any]:
    grid = figure.add_gridspec(-(-panels // columns), columns)
    return [figure.add_subplot(grid[divmod(n, columns)]) for n in range(panels)]


def _height(panels: int, columns: int) -> float:
    return -(-panels // columns) * _PANEL_HEIGHT + (8 if panels <= columns else 0)


def _named(table: pd.DataFrame, measures: Sequence[str]) -> list[str]:
    there = {_key(name): name for name in table["measure"].unique()}
    for name in as_tuple(measures):
        if _key(name) not in there:
            raise UsageError(
                f"the summary has no measure {name}; it has {', '.join(there.values())}"
            )
    return list(dict.fromkeys(there[_key(name)] for name in as_tuple(measures)))


def _key(name: str) -> object:
    return unit_named(name) or column_key(name.partition("=")[0])


def _most_active(summary: Summary) -> list[str]:
    """Choose by how often each is present, and never by how much the conditions differ."""
    shares = summary.conditions.groupby("measure", sort=False)["present_share"].mean()
    units = [n for n in shares.index if unit_named(n) is not None and not _unproven(summary, n)]
    added = [name for name in shares.index if unit_named(name) is None]
    if len(shares) <= style.USUAL_MEASURES:
        return list(shares.index)
    return [*style.most_present({name: shares.fillna(0)[name] for name in units}), *added]


def _labelled(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """What stands between the person and the measure is the condition, and whatever splits it."""
    table = table[table["measure"].isin(names)]
    first, *others = table.columns[1 : table.columns.get_loc("measure")]
    labels = table[first]
    for column in others:
        labels = labels + ", " + table[column].replace("", "none")
    return table.assign(**{_SERIES: labels})


def _natural(label: str) -> tuple[float, str]:
    """Doses and other numbers go in the order of their values."""
    try:
        return float(label.partition(",")[0]), label
    except ValueError:
        return np.inf, label.casefold()


def _unproven(summary: Summary, name: str) -> bool:
    cells = summary.recordings.get("unproven_units", pd.Series()).dropna()
    units = {unit_named(code) for cell in cells.unique() for code in cell.split()}
    prototype = DEFAULT_RULES.known_combinations.get(name)
    return bool(units.intersection(prototype.units if prototype else [unit_named(name)]))


def _title(summary: Summary, name: str) -> str:
    return label_of(name) + UNPROVEN_SUFFIX * _unproven(summary, name)


def _shown(summary: Summary, name: str, statistic: str) -> _Shown:
    there = summary.recordings.columns
    graded = f"{name}_mean" in there or f"{name}_present_share" not in there
    scale = SCALES.get(name, INTENSITY if graded else SHARE)
    scale = {"present_share": SHARE, "latency": Scale("s", None)}.get(statistic, scale)
    top, word = scale.top or np.inf, statistic.partition("_")[0].capitalize()
    return _Shown(statistic, f"{word} ({scale.name})", (-top if statistic == "change" else 0, top))


def _corrected(summary: Summary) -> str:
    return style.corrections_note(summary.corrections)
