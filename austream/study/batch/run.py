"""Runs a batch, and keeps its index true."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

from austream.analysis.segments.job import SegmentJob
from austream.errors import AustreamError, UsageError, naming
from austream.io.locks import locked
from austream.io.paths import without_folders
from austream.io.progress import Progress
from austream.io.text import counted, say
from austream.runtime.cores import core_count
from austream.settings import Settings
from austream.sinks.outputs import Outputs
from austream.study.batch.plan import Plan, Task, make_plan, still_to_do
from austream.study.batch.runners import ClusterRunner, LocalRunner, Runner
from austream.study.batch.sharing import Work, share_out, units_of_work
from austream.study.batch.work import Destination, analyze_recordings, start_up
from austream.study.index import INDEX_NAME, Entry, read_index, write_index
from austream.study.withdrawal import carried_over, delete_results, files_of
from austream.tables.sidecar import read_sidecar, untrusted_notice

_NAMES_SHOWN: Final = 5


def run_batch(
    inputs: Sequence[Path],
    settings: Settings,
    outputs: Outputs,
    manifest: Path | None,
    jobs: int | None,
    scheduler: str | None,
    prune: bool = False,
) -> list[str]:
    """Return what failed, one line for each recording."""
    results = outputs.output
    if results is None or str(results) == "-" or results.suffix.lower() == ".csv":
        raise UsageError(
            "several recordings give several CSVs; name their folder, as in -o results/"
        )
    plan = make_plan(inputs, manifest, settings)
    tasks = plan.tasks
    with _own_folder(results), ExitStack() as stack:
        pending = tasks if outputs.overwrite else still_to_do(tasks, results)
        earlier = carried_over(read_index(results), _entries(plan, {}), plan.inputs, results)
        failures = _missing(plan, manifest)
        _announce(plan, manifest, results, outputs.quiet)
        to_do = [task for task in pending if task not in failures]
        units = units_of_work([task for task in tasks if task not in failures], to_do)
        runner: Runner = (
            ClusterRunner(scheduler) if scheduler else LocalRunner(jobs or core_count())
        )
        stack.callback(runner.close)
        first, last = share_out(units, runner.cores, results.absolute())
        workers = min(1 if scheduler else runner.cores, len(first))
        if units:
            _start_workers(runner, units[0][0], workers, outputs.quiet)

        def note_progress() -> None:
            write_index(results, earlier | _entries(plan, failures), plan.left_out)

        note_progress()
        stack.callback(note_progress)
        removed = [name for name, entry in earlier.items() if entry.removed]
        _tell_of_removed(results, removed, prune)
        if prune:
            delete_results(results, removed)
            earlier = {name: entry for name, entry in earlier.items() if not entry.removed}
        with Progress("Analysing", len(to_do), "recordings", outputs.quiet) as progress:
            # A cluster has no cores to spare.
            cores = 1 if scheduler else runner.cores // max(workers, 1)
            for task, failure in _analyze(runner, (first, last), set(to_do), results, cores):
                failures |= {task: failure} if failure else {}
                progress.advance(1)
    if not outputs.quiet:
        for task in (task for task in to_do if task not in failures):
            if notice := untrusted_notice(task.recording, read_sidecar(results / task.name) or {}):
                say(notice)
        analysed, skipped = len(pending) - len(failures), len(tasks) - len(pending)
        say(
            f"{results}: {counted(analysed, 'recording')} analysed, {skipped:,} done before, "
            f"{len(failures):,} failed"
        )
    return [failures[task] for task in tasks if task in failures]


@contextmanager
def _own_folder(results: Path) -> Iterator[None]:
    """Keep other batches out. A batch that never starts leaves no folder."""
    with naming(results, "write"):
        made = [folder for folder in (results, *results.parents) if not folder.exists()]
        results.mkdir(parents=True, exist_ok=True)
    try:
        with locked(results / INDEX_NAME, shown_as=results):
            yield
    finally:
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def _entries(plan: Plan, failures: Mapping[Task, str]) -> dict[str, Entry]:
    entries = {}
    for task in plan.tasks:
        entry = Entry(
            people={person.place: person.listing.cells for person in task.people},
            source=str(task.source),
            study=str(task.study),
            manifest=str(plan.manifest) if task.people else None,
        )
        if failure := failures.get(task):  # It goes into summaries and reports.
            files = [file for p in task.people for file in task.settings_of(p).files]
            folders = [
                path.parent for path in (*files, *task.settings.files, plan.manifest) if path
            ]
            entry = replace(entry, failure=without_folders(failure, task.study, *folders))
        entries[task.name] = entry
    return entries


def _missing(plan: Plan, manifest: Path | None) -> dict[Task, str]:
    missing = {
        task: f"{manifest}, line {task.people[0].listing.line}: there is no file {task.source}"
        for task in plan.tasks
        if task.people and not task.exists
    }
    for problem in missing.values():
        say(f"{problem}; going on without it")
    return missing


def _announce(plan: Plan, manifest: Path | None, results: Path, quiet: bool) -> None:
    def some(names: Sequence[str]) -> str:
        more = len(names) - _NAMES_SHOWN
        rest = f" and {more:,} more; see {results / INDEX_NAME}" if more > 0 else ""
        return ", ".join(names[:_NAMES_SHOWN]) + rest

    if manifest and (unlisted := [task.recording for task in plan.tasks if not task.people]):
        say(f"Not in {manifest}, so each is unnamed and learns its own baseline: {some(unlisted)}")
    if plan.left_out and not quiet:
        count = counted(len(plan.left_out), "file")
        say(f"Left out {count} with no video: {some(plan.left_out)}")


def _tell_of_removed(results: Path, names: Sequence[str], prune: bool) -> None:
    for name in names:
        files = ", ".join(map(str, files_of(results / name)))
        say(f"No longer in the study{', so deleting' if prune else ''}: {files}")
    if names and not prune:
        say("Summaries and reports leave those out. To delete them, run this again with --prune.")


def _analyze(
    runner: Runner, rounds: Iterable[Sequence[Work]], pending: set[Task], results: Path, cores: int
) -> Iterator[tuple[Task, str | None]]:
    """Yield each pending task as it ends, with its failure."""
    results = results.absolute()

    def call(work: Work, alone: bool) -> Callable[[], object]:
        if isinstance(work, SegmentJob):
            return work.keep
        paths = {task.name: results / task.name for task in work if task in pending}
        destinations = {
            name: Destination(path, any(map(Path.is_file, files_of(path))))
            for name, path in paths.items()
        }
        return partial(analyze_recordings, work, results, destinations, cores if alone else 1)

    for works, alone in zip(rounds, (True, False), strict=True):  # Joining needs one core.
        for index, outcome in runner.run({n: call(work, alone) for n, work in enumerate(works)}):
            # A segment that failed is done again by its recording's own run.
            unit = () if isinstance(work := works[index], SegmentJob) else work
            for task in filter(pending.__contains__, unit):
                if isinstance(outcome, BaseException):
                    yield task, f"{task.source}: {outcome or repr(outcome)}"
                else:
                    yield task, outcome.get(task.name)


def _start_workers(runner: Runner, task: Task, workers: int, quiet: bool) -> None:
    """This raises for a bad model or baseline, which would fail every recording alike."""
    calls = dict.fromkeys(range(workers), partial(start_up, task.settings))
    outcomes = [outcome for _, outcome in runner.run(calls)]
    for outcome in outcomes:
        if isinstance(outcome, AustreamError):
            raise outcome
    notices = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if notices and not quiet:
        say(notices[0])
