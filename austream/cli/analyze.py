"""austream FILE, austream FOLDER and austream --camera."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Final

from cyclopts import Parameter

from austream.cli.options import CameraOptions, complain, prepare_runtime, warn_of_unproven
from austream.errors import UsageError
from austream.facs.units import code
from austream.io.files import check_distinct
from austream.io.paths import is_photo
from austream.io.text import say
from austream.runtime.cores import core_count
from austream.settings import Settings
from austream.sinks.outputs import Outputs

_CROWDED: Final = "More faces were in view than were analysed; see --faces and --face."


@Parameter(name="*", group="Analysis")
@dataclass(frozen=True, kw_only=True)
class SettingsOptions(Settings):
    __doc__ = Settings.__doc__
    model: Path | None = None
    baseline: str | None = None
    smoothing: Annotated[bool, Parameter(negative="--no-smoothing")] = True


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class OutputOptions(Outputs):
    __doc__ = Outputs.__doc__
    output: Annotated[Path | None, Parameter(alias="-o", allow_leading_hyphen=True)] = None


@Parameter(name="*", group="Many recordings")
@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """A study.

    Attributes
    ----------
    manifest
        A CSV with the columns file and person, and optionally session, baseline and face. Each
        person and session gets one fixed baseline.
    jobs
        How many cores to use. The default is all.
    scheduler
        The address of a Dask scheduler whose workers see the same files.
    prune
        Delete the results of recordings that are no longer in the study.
    """

    manifest: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    prune: bool = False


def command(
    *inputs: Path,
    live: bool = False,
    camera: CameraOptions = CameraOptions(),
    outputs: OutputOptions = OutputOptions(),
    settings: SettingsOptions = SettingsOptions(),
    batch: BatchOptions = BatchOptions(),
) -> int:
    """Measure facial action units in a video, in photos, in a folder of recordings or live.

    Parameters
    ----------
    inputs
        A video, photos, or folders and videos for a batch.
    live
        Show the dashboard on a file, at its own pace.
    """
    many = _is_batch(inputs, settings, outputs) or batch.manifest or batch.scheduler
    if camera.camera is not None and (
        inputs or many or settings.fps or settings.start or settings.end
    ):
        raise UsageError("--camera takes no files, and no --fps, --start or --end")
    if camera.camera is None and not inputs and not batch.manifest:
        raise UsageError("give a video, photos, a folder or --camera 0; try `austream demo`")
    if many and (live or outputs.streamed or outputs.overlay):
        raise UsageError("--live, --jsonl, --osc, --lsl and --overlay take one recording")
    if batch.jobs is not None and (batch.jobs < 1 or batch.scheduler):
        raise UsageError("--jobs takes 1 or more, and a cluster sets its own")
    if batch.prune and not many:
        raise UsageError("--prune is for a batch, as in austream study/ -o results/ --prune")
    for output in filter(None, (outputs.output, outputs.overlay)):
        check_distinct(output, settings.files)
    if many:  # Only its workers need the runtime.
        from austream.study.batch.run import run_batch

        return complain(
            run_batch(
                inputs, settings, outputs, batch.manifest, batch.jobs, batch.scheduler, batch.prune
            )
        )
    if live or camera.camera is not None:
        prepare_runtime(outputs.quiet)
        return watch(inputs, camera, settings, outputs)
    return _analyze(inputs, settings, outputs, batch.jobs or core_count())


def watch(
    inputs: tuple[Path, ...], camera: CameraOptions, settings: Settings, outputs: Outputs
) -> int:
    from austream.analysis.pipeline import Pipeline
    from austream.live.session import LiveSession
    from austream.sources.frame import Kind
    from austream.sources.opening import open_source

    pipeline = Pipeline(settings)
    with closing(open_source(inputs, settings) if inputs else camera.open()) as source:
        if source.kind is Kind.PHOTOS:
            raise UsageError("--live needs a video, or photos with --fps")
        session = LiveSession(source, inputs, pipeline, outputs)
        session.run()
    if not outputs.quiet:
        saved = ", ".join(str(csv.path) for csv in session.recordings if csv.tally.analysed)
        say(
            f"{session.state.tally.summary()}. "
            + (f"Saved {saved}" if saved else "No CSV was written.")
        )
    return complain(source.problems)


def _analyze(inputs: tuple[Path, ...], settings: Settings, outputs: Outputs, cores: int) -> int:
    from austream.analysis.input import open_input
    from austream.analysis.loading import pipeline_for
    from austream.analysis.segments.job import Extras, for_tracking
    from austream.runtime.workers import ProcessCrew
    from austream.sources.frame import Kind
    from austream.tables.sidecar import checkpoints_path, untrusted_notice

    if outputs.output is None and not outputs.streamed:
        name = inputs[0].absolute().name if len(inputs) == 1 else "faces"
        outputs = replace(outputs, output=Path(f"{name}.csv"))
    checkpoints = checkpoints_path(outputs.output) if outputs.output else None
    with (
        closing(ProcessCrew(cores, partial(pipeline_for, for_tracking(settings)))) as crew,
        open_input(inputs, settings, crew, Extras(bool(outputs.overlay)), checkpoints) as opened,
    ):
        prepare_runtime(outputs.quiet)  # The helpers load theirs meanwhile.
        from austream.job import run_job

        pipeline = pipeline_for(settings)
        outcome = run_job(opened, pipeline, outputs)
    if outcome.tally.analysed and not outputs.quiet:
        summary = outcome.tally.summary("photo" if outcome.kind is Kind.PHOTOS else "frame")
        say(f"{outputs.output or outcome.name}: {summary}")
        if outcome.tally.with_other_faces:
            say(_CROWDED)
        warn_of_unproven(map(code, pipeline.au_set.unproven))
    if notice := untrusted_notice(outcome.name, outcome.tally.record()):
        say(notice)
    return complain(outcome.problems)


def _is_batch(inputs: tuple[Path, ...], settings: Settings, outputs: Outputs) -> bool:
    if len(inputs) == 1 and inputs[0].is_dir():
        # One folder gives one CSV if that is what -o names, or if it is a single sequence.
        if outputs.output:
            return outputs.output.suffix.lower() != ".csv" and str(outputs.output) != "-"
        return not settings.fps
    into_folder = outputs.output is not None and outputs.output.is_dir()
    return bool(inputs) and not all(map(is_photo, inputs)) and (len(inputs) > 1 or into_folder)
