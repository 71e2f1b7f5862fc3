"""Recordings of listed people. All are read before any is written, to share each person's rest."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from austream.analysis.input import open_input
from austream.analysis.participant import Participant
from austream.analysis.pipeline import Pipeline
from austream.analysis.recording import Recording
from austream.analysis.seating import Seating
from austream.analysis.spool import open_spool
from austream.baselines.rest import RestEstimator
from austream.errors import AustreamError
from austream.job import write_results
from austream.runtime.crew import Crew
from austream.settings import Settings
from austream.sinks.csv_file import CsvFile, picture_start
from austream.sources.frame import Kind
from austream.study.batch.plan import Person, Task
from austream.study.manifest import session_of
from austream.tables.columns import Columns


@dataclass
class _Ended:
    """What is left to say of a source. The source itself would keep its decoder's frames."""

    kind: Kind
    name: str
    problems: list[str]
    picture_start: float


class _Read(NamedTuple):
    source: _Ended
    recording: Recording
    columns: Columns


class Session:
    def __init__(self, load: Callable[[Settings], Pipeline]) -> None:
        self._load = cache(load)  # A baseline's photo or clip is read once.
        self._analyzer_for = cache(lambda settings: self._load(settings).analyzer())
        # One for all, or hundreds of recordings would each hold memory or an open file.
        self._spool, self._read = open_spool(), dict[Task, _Read]()
        self._rests: dict[tuple[str, str], RestEstimator] = {}

    def read(self, task: Task, crew: Crew, checkpoints: Path | None) -> None:
        pipeline = self._load(task.settings_for_everyone)
        participants = [self._participant(task, person) for person in task.people]
        places = [person.place for person in task.people]
        seating = None if task.photos else Seating(places, task.settings.faces)
        with open_input([task.source], pipeline.settings, crew, checkpoints=checkpoints) as opened:
            recording = Recording(opened, pipeline, self._spool, participants, seating)
        source = opened.source
        if seating and seating.doubt:
            source.problems.append(f"{source.name}: {seating.doubt}")
        ended = _Ended(source.kind, source.name, source.problems, picture_start(source))
        self._read[task] = _Read(ended, recording, pipeline.columns(source.kind))

    def write(self, task: Task, path: Path, overwrite: bool) -> None:
        source, recording, columns = self._read.pop(task)
        failure = recording.failure
        csv = CsvFile(
            path, columns, source, [task.source], task.method(), overwrite, task.recording
        )
        with ExitStack() as stack:
            stack.callback(csv.close, completed=False)
            write_results(recording.results(), columns, csv)
            csv.close(completed=not failure)
        if failure or source.problems:
            raise failure or AustreamError("; ".join(source.problems))

    def close(self) -> None:
        self._spool.close()

    def _participant(self, task: Task, person: Person) -> Participant:
        analyzer = self._analyzer_for(task.settings_of(person))
        if person.listing.baseline:
            return analyzer.participant(0, task.photos)
        participant = analyzer.participant(0, task.photos, pooled=True)
        key = session_of(person.listing.cells)
        participant.rest_estimator = self._rests.setdefault(key, participant.rest_estimator)
        return participant
