"""What a worker does, on this machine or on a cluster. The runtime loads only in the worker."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from austream.analysis.input import open_input
from austream.analysis.loading import pipeline_for
from austream.analysis.segments.job import SegmentJob
from austream.errors import AustreamError, naming
from austream.io.files import kept_if_interrupted
from austream.runtime.crew import Crew
from austream.settings import RUNNING, Settings
from austream.sinks.outputs import Outputs
from austream.study.batch.plan import Task
from austream.tables.sidecar import checkpoints_path, read_sidecar, same_input


class Destination(NamedTuple):
    csv: Path
    existed: bool  # when the plan was made, which has then checked that it may be replaced

    def outputs(self, task: Task) -> Outputs:
        """What has appeared since is another run's, or else is from a worker that crashed."""
        with naming(self.csv.parent, "write"):
            self.csv.parent.mkdir(parents=True, exist_ok=True)
        record = read_sidecar(self.csv)
        ours = self.existed or bool(record and same_input(record, [task.source]))
        return Outputs(output=self.csv, overwrite=ours, quiet=True)


def start_up(settings: Settings) -> str | None:
    """Check the settings. Return a notice if this machine has yet to compile the kernels."""
    import numpy as np

    from austream.runtime.compiling import compiling_notice, on_first_compile
    from austream.tracking.landmarks import LANDMARK_COUNT
    from austream.tracking.pose import fit_rigid

    compiling = threading.Event()
    on_first_compile(compiling.set)
    pipeline_for(settings).analyzer()
    fit_rigid(np.zeros((LANDMARK_COUNT, 3)))  # One kernel tells for all.
    return compiling_notice() if compiling.is_set() else None


def segments_of(task: Task, results: Path) -> list[SegmentJob]:
    """Return work that any workers can do ahead of `analyze_recordings`."""
    settings = _settings_as_alone(task) or task.settings_for_everyone
    checkpoints = checkpoints_path(results / task.name)
    with (
        suppress(AustreamError),  # The recording's own run will say what is wrong.
        open_input([task.source], settings, checkpoints=checkpoints) as opened,
    ):
        return opened.jobs
    return []


def analyze_recordings(
    tasks: Sequence[Task], results: Path, destinations: Mapping[str, Destination], cores: int
) -> dict[str, str]:
    """Analyse one recording, or all that share baselines. Return the failures, by task name.

    Those without a destination are done, and are read for the baselines only.
    """
    from austream.job import run_job
    from austream.study.batch.session import Session

    failures: dict[str, str] = {}

    @contextmanager
    def noting(task: Task) -> Iterator[None]:
        try:
            yield
        except AustreamError as error:
            failures[task.name] = error.for_command_line()
        except Exception as error:  # A fault of ours with one file must not cost the others.
            failures[task.name] = f"{task.source}: {error!r}"

    if (settings := _settings_as_alone(tasks[0])) is not None:
        [task] = tasks
        with noting(task):
            outputs, method = destinations[task.name].outputs(task), task.method()
            pipeline = pipeline_for(settings)
            kept = checkpoints_path(results / task.name)
            with open_input([task.source], settings, Crew(cores), checkpoints=kept) as opened:
                outcome = run_job(opened, pipeline, outputs, method, task.recording)
            if outcome.problems:
                raise AustreamError("; ".join(outcome.problems))
        return failures
    with closing(Session(pipeline_for)) as session, ExitStack() as stack:
        for task in sorted(tasks, key=lambda task: task.name):
            if kept := checkpoints_path(results / task.name):
                stack.enter_context(kept_if_interrupted(kept))
            with noting(task):
                session.read(task, Crew(cores), kept)
        for task in tasks:
            if task.name not in failures and task.name in destinations:
                with noting(task):
                    destination = destinations[task.name]
                    session.write(task, destination.csv, destination.outputs(task).overwrite)
    return failures


def _settings_as_alone(task: Task) -> Settings | None:
    """Return those of a single run, or none if there are people to find or baselines to share."""
    if not task.people:
        return task.settings
    settings = task.settings_of(task.people[0])
    at_once = settings.baseline == RUNNING or (task.photos and not task.shared_baselines)
    return settings if at_once else None
