"""The Python interface to saved results. It gives the command line's tables and figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from austream.errors import AustreamError
from austream.io.arguments import PathLike, as_paths
from austream.study.figures.choices import WIDE, Panels, Statistic
from austream.study.pairs.options import NO_SYNCHRONY, Synchrony
from austream.study.people import named_results
from austream.study.results import Result, find_results
from austream.study.rules import DEFAULT_RULES, Rules
from austream.study.summary.dataframes import Summary, gather_summary
from austream.study.summary.tabulation import Tabulation
from austream.study.trials.options import DEFAULT_TRIALS, Trials

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def summarize(
    results: PathLike | Sequence[PathLike],
    rules: Rules = DEFAULT_RULES,
    *,
    trials: Trials = DEFAULT_TRIALS,
    synchrony: Synchrony = NO_SYNCHRONY,
    manifest: PathLike | None = None,
) -> Summary:
    """Sum up CSVs of austream's or OpenFace's, or folders of them. Nothing is written."""
    found = named_results(as_paths(results), Path(manifest) if manifest else None)
    return gather_summary(Tabulation(found, rules, trials, synchrony))


def read_measures(csv: PathLike, rules: Rules = DEFAULT_RULES) -> pd.DataFrame:
    """Return a row for each face and frame of one result, with a column for each measure."""
    parts = []
    for face in _one_result(csv).usable_faces(rules):
        timeline = face.timeline
        columns: dict[str, Any] = {"frame": timeline.frames, "face_id": timeline.face_id}
        columns |= {"timestamp": timeline.times, "seconds": timeline.durations}
        for measure in map(face.measure, rules.chosen or face.measures):
            columns[measure.name] = measure.values
            if measure.graded and (presence := measure.presence) is not None:
                columns[f"{measure.name}_present"] = presence
        parts.append(pd.DataFrame(columns))
    return pd.concat(parts, ignore_index=True)


def plot_recording(
    csv: PathLike,
    rules: Rules = DEFAULT_RULES,
    *,
    trials: Trials = DEFAULT_TRIALS,
    start: float = 0.0,
    end: float | None = None,
    width: float = WIDE,
) -> "Figure":
    """Draw the rules' measures of one result over time. `width` is in millimetres."""
    from austream.study.figures.recording import recording_figure

    return recording_figure(_one_result(csv), rules, trials, width, start, end)


def plot_trials(
    summary: Summary,
    measures: str | Sequence[str] = (),
    *,
    kind: Panels = "both",
    statistic: Statistic = "mean",
    width: float = WIDE,
) -> "Figure":
    """Draw the time courses by condition, the means with each person's points, or both."""
    from austream.study.figures.groups import trials_figure

    return trials_figure(summary, measures, kind, statistic, width)


def plot_pairs(
    summary: Summary, measures: str | Sequence[str] = (), *, width: float = WIDE
) -> "Figure":
    """Draw the correlation within pairs at each lag, against chance."""
    from austream.study.figures.groups import pairs_figure

    return pairs_figure(summary, measures, width)


def _one_result(csv: PathLike) -> Result:
    result, *others = find_results([Path(csv)])
    if others:
        raise AustreamError(f"{csv}: holds several results; give one CSV")
    return result
