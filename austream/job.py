"""Analyses files as fast as they decode."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from austream.analysis.input import Input
from austream.analysis.pipeline import Pipeline
from austream.analysis.stream import analyze
from austream.io.files import kept_if_interrupted
from austream.io.progress import Progress
from austream.results import FrameResult
from austream.runtime.interrupts import interrupts_deferred
from austream.sinks.csv_file import CsvFile
from austream.sinks.opening import open_sinks
from austream.sinks.outputs import Outputs
from austream.sinks.sink import Sink
from austream.sinks.tally import Tally
from austream.sources.frame import Kind
from austream.tables.columns import Columns


class Outcome(NamedTuple):
    name: str
    kind: Kind
    tally: Tally
    problems: list[str]


def run_job(
    opened: Input,
    pipeline: Pipeline,
    outputs: Outputs,
    method: dict[str, Any] | None = None,
    name: str | None = None,
) -> Outcome:
    """Analyse one video, or any number of photos. `method` and `name` are for the JSON."""
    inputs, source, stopped = opened.paths, opened.source, False
    with ExitStack() as stack:
        columns, csv = pipeline.columns(source.kind), None
        if outputs.output:
            csv = CsvFile(
                outputs.output,
                columns,
                source,
                inputs,
                method or pipeline.method(source.kind),
                outputs.overwrite,
                name,
            )
            stack.callback(csv.close, completed=False)
        sinks = open_sinks(stack, outputs, columns, source, inputs)
        unit = "photos" if source.kind is Kind.PHOTOS else "frames"
        progress = Progress(Path(source.name).name, source.expected_frames, unit, outputs.quiet)
        stack.enter_context(progress)
        interrupted = stack.enter_context(interrupts_deferred())
        if opened.jobs and (checkpoints := opened.jobs[0].checkpoints):
            stack.enter_context(kept_if_interrupted(checkpoints))

        def on_progress(frames: int) -> bool:
            nonlocal stopped
            progress.reach(frames)
            stopped = interrupted()
            return not stopped

        results = analyze(opened, pipeline, on_progress)
        tally = write_results(stack.enter_context(closing(results)), columns, csv, sinks)
        if stopped:
            raise KeyboardInterrupt
        if csv:
            csv.close(completed=True)
    return Outcome(source.name, source.kind, tally, source.problems)


def write_results(
    blocks: Iterable[Sequence[FrameResult]],
    columns: Columns,
    csv: CsvFile | None,
    sinks: Sequence[Sink] = (),
) -> Tally:
    tally = Tally()
    for results in blocks:
        rows, start = columns.rows(*results), 0
        if csv:
            csv.write(results, rows)
        for result in results:
            tally.count(result)
            stop = start + (len(result.faces) or 1)
            for sink in sinks:
                sink.write(result, rows[start:stop])
            start = stop
    return tally
