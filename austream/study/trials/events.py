"""Finds each recording's events: in one table, in a table of its own, or in its live markers."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Final

import numpy as np

from austream.errors import AustreamError
from austream.io.spreadsheets import open_sheet
from austream.io.text import counted, first_few
from austream.study.results import FAILED, Result
from austream.study.trials.event_table import Event, read_event_table
from austream.study.trials.matching import stem_of
from austream.study.trials.options import Trials

_NAME: Final = "{name}"
_ENDINGS: Final = ("_events.tsv", "_events.csv", ".events.tsv", ".events.csv")
_UNNUMBERED: Final = "marker"


@dataclass
class StudyEvents:
    by_result: dict[Result, list[Event]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    open_ended: bool = False  # Some had no length, and so last until the next.


def find_events(results: Sequence[Result], trials: Trials) -> dict[Result, list[Event]]:
    found = gather_events(results, trials).by_result
    return {result: found.get(result, []) for result in results}


def gather_events(results: Sequence[Result], trials: Trials) -> StudyEvents:
    study, given = StudyEvents(), Path(trials.events) if trials.events else None
    shared = bool(given and not given.is_dir() and _NAME not in str(given))
    if given and shared:
        tables = {given: list(results)}
    else:
        tables = _own_tables(results, given)
        if given and not tables:
            example = next(_candidates(results[0], given))
            raise AustreamError(f"{given}: holds the events of no recording, such as {example}")
    found: dict[Result, list[Event]] = {}
    for path, owners in tables.items():
        table = read_event_table(path, owners, trials, shared)
        found |= table.events
        study.files.append(path)
        study.notices += table.notices
    study.notices += _spell_alike(found)
    for result in results:
        if events := found.get(result) or ([] if given else _markers(result)):
            study.open_ended |= not trials.duration and any(math.isnan(e.duration) for e in events)
            study.by_result[result] = _numbered(events, trials.duration)
    if (given or study.by_result) and (
        without := [r.name for r in results if r not in study.by_result]
    ):
        some = first_few(without)
        study.notices.append(f"No events for {counted(len(without), 'recording')}: {some}")
    return study


def _spell_alike(found: dict[Result, list[Event]]) -> list[str]:
    """Give a condition its commonest letter case, and say so. Single letters may differ by it."""
    counts = Counter(event.condition for events in found.values() for event in events)
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(name.casefold(), name)
    odd = {n: usual[n.casefold()] for n in counts if len(n) > 1 and n != usual[n.casefold()]}
    for events in found.values() if odd else ():
        events[:] = (e._replace(condition=odd.get(e.condition, e.condition)) for e in events)
    return [f"Took the condition {name} for {spelled}" for name, spelled in odd.items()]


def _own_tables(results: Sequence[Result], given: Path | None) -> dict[Path, list[Result]]:
    tables: dict[Path, list[Result]] = {}
    for result in results:
        if path := next(filter(Path.is_file, _candidates(result, given)), None):
            tables.setdefault(path, []).append(result)
    return tables


def _candidates(result: Result, given: Path | None) -> Iterator[Path]:
    name = PurePosixPath(result.name)
    stem = stem_of(name.name)
    # BIDS names a run's files alike but for their last part, as in sub-01_task-a_video.mp4.
    run = stem.rpartition("_")[0] if stem.startswith("sub-") else ""
    stems = list(dict.fromkeys(filter(None, (stem, name.name, run))))
    if given and _NAME in str(given):
        for text in (*((name.parent / stem).as_posix() for stem in stems), *stems):
            yield Path(str(given).replace(_NAME, text))
        return
    beside = [result.csv.parent, *(video.parent for video in result.video_paths())]
    for folder in [given / name.parent, given] if given else beside:
        yield from (folder / f"{stem}{ending}" for stem in stems for ending in _ENDINGS)


def _markers(result: Result) -> list[Event]:
    if result.status == FAILED:
        return []
    try:
        with open_sheet(result.csv, ("timestamp", "marker")):
            table = result.raw_table()
    except AustreamError:  # It has none, or its summary will say what is wrong with it.
        return []
    marked = np.flatnonzero(table["marker"] > 0)
    # With several faces, each one's row holds the frame's marker.
    rows = marked[np.unique(table["frame"][marked], return_index=True)[1]]
    labels = table["marker_label"][rows] if "marker_label" in table else np.zeros(len(rows), int)
    return [
        Event(onset, math.nan, str(label or _UNNUMBERED), str(result.csv), {})
        for onset, label in zip(table["timestamp"][rows].tolist(), labels.tolist(), strict=True)
    ]


def _numbered(events: list[Event], duration: float | None) -> list[Event]:
    """Put them in order, and give each its length. Each person's trials count from 1."""
    events = sorted(events, key=lambda event: event.onset)
    onsets = [*(event.onset for event in events), math.inf]
    counts = dict.fromkeys((event.person.casefold() for event in events), 0)
    numbered: list[Event] = []
    for event in events:
        who = event.person.casefold()
        counts[who] += 1
        until_next = onsets[bisect_right(onsets, event.onset)] - event.onset
        length = duration or (until_next if math.isnan(event.duration) else event.duration)
        trial = counts[who] if "" not in counts else len(numbered) + 1
        numbered.append(event._replace(duration=length, trial=trial))
    return numbered
