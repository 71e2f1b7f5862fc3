"""Reads a study's results once, one at a time, and gathers all of its tables."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Final, NamedTuple

from austream.errors import Argument, UsageError
from austream.io.progress import Progress
from austream.io.spreadsheets import distinct_headings
from austream.io.text import counted, first_few
from austream.study.corrections.account import notices
from austream.study.corrections.file import review_path
from austream.study.measures import FaceSummary, require
from austream.study.pairs.options import NO_SYNCHRONY, Synchrony
from austream.study.people import people_in
from austream.study.report.methods import baseline_used, methods_paragraph
from austream.study.results import Result
from austream.study.rules import Rules
from austream.study.trials.events import gather_events
from austream.study.trials.options import DEFAULT_TRIALS, Trials

if TYPE_CHECKING:
    from pandas import DataFrame

    from austream.study.pairs.tables import PairTables
    from austream.study.trials.tables import TrialTables

TRIAL_TABLES: Final = ("trials", "conditions", "courses")
PAIR_TABLES: Final = ("pairs", "lags", "windows")
# A summary has each of these columns only if its own run wrote those tables.
EVENTS, PAIRED = "events", "paired_measures"
_EPISODE_FIELDS: Final = ("onset", "apex", "offset", "duration", "peak", "onset_cut", "offset_cut")
_EPISODE_COLUMNS: Final = ("face_id", "unit", *_EPISODE_FIELDS)
_OUTCOME: Final = ("face_id", "status", "problem")
_ALWAYS_TAKEN: Final = ("recording", "seconds", *_OUTCOME, *_EPISODE_COLUMNS)


class Rows(NamedTuple):
    columns: list[str]
    rows: list[list[object]]


class Tabulation:
    def __init__(
        self,
        results: Sequence[Result],
        rules: Rules,
        trials: Trials = DEFAULT_TRIALS,
        synchrony: Synchrony = NO_SYNCHRONY,
    ) -> None:
        self.results, self.rules = results, rules
        self.events = gather_events(results, trials)
        self._paired = list(dict.fromkeys(map(rules.spelled, synchrony.pairs)))
        self._listed = list(
            dict.fromkeys(name for r in results for n in r.people for name in r.cells(n))
        )
        if "person" not in self._listed and any(review_path(r.csv).exists() for r in results):
            self._listed.insert(0, "person")  # A reviewer may have named a face.
        self._rows: list[tuple[list[object], Mapping[str, object]]] = []
        self._skipped: dict[str, None] = {}
        self.trials: TrialTables | None = None
        self.pairs: PairTables | None = None
        # These two need pandas, which a plain summary need not wait for.
        if self.events.by_result:
            from austream.study.trials import tables as trial_tables

            self.trials = trial_tables.TrialTables(results, self.events, trials, _ALWAYS_TAKEN)
        elif trials.by or trials.duration:
            raise UsageError("no events were found; give them with ", Argument("events"))
        if self._paired:
            from austream.study.pairs import tables as pair_tables

            self.pairs = pair_tables.PairTables(self._paired, synchrony, trials)

    @property
    def table_names(self) -> tuple[str, ...]:
        return TRIAL_TABLES * bool(self.trials) + PAIR_TABLES * bool(self.pairs)

    @property
    def episode_columns(self) -> list[str]:
        return ["recording", *distinct_headings(self._listed, _ALWAYS_TAKEN), *_EPISODE_COLUMNS]

    def read(self, quiet: bool) -> Iterator[tuple[Result, list[FaceSummary]]]:
        """The tables are whole once this is exhausted."""
        with Progress("Summarising", len(self.results), "recordings", quiet) as progress:
            for result in self.results:
                if faces := result.faces(self.rules):
                    require(faces[0], self._paired, result.csv)
                    lacks = map(faces[0].lacks, self.rules.added)
                    self._skipped |= dict.fromkeys(filter(None, lacks))
                people = people_in(result, faces)
                for tables in self._parts():
                    tables.add(result, people)
                self._add_rows(result, faces)
                yield result, faces
                progress.advance(1)

    def about(self, result: Result, face_id: int | None) -> list[object]:
        """Return the cells that start a face's rows: its recording, and the manifest's."""
        cells = {} if face_id is None else result.cells(face_id)
        return [result.name, *(cells.get(name, "") for name in self._listed), face_id]

    def recordings(self) -> Rows:
        # The fullest row sets the order, which a failed recording in first place would upset.
        fullest = sorted((figures for _, figures in self._rows), key=len, reverse=True)
        own = list(dict.fromkeys(name for figures in fullest for name in figures))
        listed = distinct_headings(self._listed, (*_ALWAYS_TAKEN, EVENTS, PAIRED, *own))
        rows = [[*start, *map(figures.get, own)] for start, figures in self._rows]
        return Rows(["recording", *listed, *_OUTCOME, *own], rows)

    def tables(self) -> dict[str, "DataFrame"]:
        return {name: table for part in self._parts() for name, table in part.tables().items()}

    def methods(self) -> str:
        return methods_paragraph(self.results, self.rules, self.trials, self.pairs)

    def notices(self) -> list[str]:
        lines = [*notices(self.results), *self.events.notices]
        lines += [f"Left out: {reason}." for reason in self._skipped]
        if self.trials:
            conditions = {e.condition: 0 for own in self.events.by_result.values() for e in own}
            some = first_few(conditions, shown=8)
            lines.append(
                f"{counted(len(conditions), 'condition')}: {some}. {self.trials.account()}."
            )
        return lines + (self.pairs.notices if self.pairs else [])

    def _parts(self) -> list["TrialTables | PairTables"]:
        return [part for part in (self.trials, self.pairs) if part]

    def _add_rows(self, result: Result, faces: list[FaceSummary]) -> None:
        figures = {face.timeline.face_id: face.figures() for face in faces}
        baselines = {face.face_id: baseline_used(result, face) for face in result.coverage}
        ids: list[int | None] = [*sorted({*figures, *result.people})]
        for face_id in ids or [None]:
            own: dict[str, object] = {}
            if face_id in figures:
                own = {**figures[face_id], "baseline_used": baselines[face_id]}
                own |= {"corrections": result.applied.count}
                own |= {"unproven_units": " ".join(result.unproven)} if result.unproven else {}
            elif faces:  # The manifest lists a person who never appeared.
                own = {"seconds": next(iter(figures.values()))["seconds"], "tracked_share": 0.0}
            if self.trials:
                own[EVENTS] = len(self.events.by_result.get(result, ()))
            if self.pairs:
                own[PAIRED] = ", ".join(self._paired)
            self._rows.append(([*self.about(result, face_id), result.status, result.problem], own))


def episode_cells(face: FaceSummary) -> Iterator[tuple[object, ...]]:
    """Yield what follows `face_id` in each row of the episodes, in the order of their onsets."""
    episodes = (episode for measure in face.measures.values() for episode in measure.episodes)
    for e in sorted(episodes, key=attrgetter("onset")):
        times = e.onset, e.apex, e.offset, e.duration
        yield e.measure, *times, e.peak, int(e.onset_cut), int(e.offset_cut)
