"""Ten minutes of video on one core, on two and through Dask, and beside MediaPipe."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from austream.analysis.input import open_input
from austream.analysis.segments.job import SegmentJob
from austream.runtime.workers import process_pool
from austream.settings import Settings
from austream.tables.sidecar import checkpoints_path
from benchmarks.inputs import Inputs
from benchmarks.peer import ROUNDS, mediapipe_command
from benchmarks.timing import analysis, print_table, side_by_side, time_process

_FRAMES, _PREDICTED_CORES = 15_000, 16
_LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def run(inputs: Inputs) -> None:
    video, folder = inputs.repeated(inputs.clip, _FRAMES), inputs.folder
    csvs = folder / "one.csv", folder / "two.csv", folder / "cluster" / f"{video.name}.csv"
    with _cluster(folder / "scheduler.json") as address:
        commands = {
            "mediapipe": [*mediapipe_command(inputs), video],
            "--jobs 1": analysis(video, csvs[0], "--jobs", 1),
            "--jobs 2": analysis(video, csvs[1], "--jobs", 2),
            "two Dask workers": analysis(video, csvs[2].parent, "--scheduler", address),
        }
        timings = side_by_side(*commands.values(), rounds=ROUNDS, stderr=subprocess.DEVNULL)
    theirs, one = (timing.seconds for timing in timings[:2])
    print_table(
        ("run", "seconds", "times as fast as mediapipe", "as one core", "MB in each process"),
        [
            (name, own.seconds, theirs / own.seconds, one / own.seconds, round(own.megabytes))
            for name, own in zip(commands, timings, strict=True)
        ],
    )
    if len({csv.read_bytes() for csv in csvs}) > 1:
        raise SystemExit("the CSVs differ")
    serial = _serial_seconds(video, csvs[0])
    predicted = serial + (one - serial) / _PREDICTED_CORES
    print(
        f"The CSVs are the same. With every segment done, a run takes {serial:.2f} s, or "
        f"{serial / one:.1%}. By Amdahl's law, {_PREDICTED_CORES} cores would take "
        f"{predicted:.1f} s, and be {one / predicted:.1f} times as fast as one."
    )


def _serial_seconds(video: Path, csv: Path) -> float:
    """Starting, joining and the second pass are what is left of a run that resumes at its end."""
    done = csv.with_name("segments")
    shutil.rmtree(done, ignore_errors=True)
    with open_input([video], Settings(), checkpoints=done) as opened, process_pool(2) as pool:
        list(pool.map(SegmentJob.keep, opened.jobs))

    def resumed() -> float:
        shutil.copytree(done, checkpoints_path(csv))
        return time_process(analysis(video, csv, "--jobs", 1)).seconds

    return statistics.median(resumed() for _ in range(ROUNDS))


@contextmanager
def _cluster(contact: Path) -> Iterator[str]:
    with ExitStack() as stack:

        def dask(*arguments: object) -> None:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK_ONLY]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)

        contact.unlink(missing_ok=True)
        dask("scheduler", "--port", 0, "--scheduler-file", contact)
        address = None
        while not address:
            time.sleep(0.2)
            with suppress(FileNotFoundError, ValueError):
                address = json.loads(contact.read_text())["address"]
        dask("worker", address, "--nworkers", 2, "--nthreads", 1)
        yield address
