"""How long the user waits before anything happens."""

import os
import statistics
import subprocess
import tempfile
import time

from benchmarks.inputs import Inputs
from benchmarks.timing import AUSTREAM, analysis, print_table, side_by_side, time_process


def run(inputs: Inputs) -> None:
    short = inputs.encoded("short", lambda picture: picture, frames=90)
    with tempfile.TemporaryDirectory() as empty:
        first = time_process(
            analysis(short, inputs.output), env=os.environ | {"NUMBA_CACHE_DIR": empty}
        )
    time_process(analysis(short, inputs.output))
    helping, whole = side_by_side([*AUSTREAM, "--help"], analysis(short, inputs.output), rounds=7)
    rows = [
        ("--help", helping.seconds),
        ("to the first row", statistics.median(first_row_seconds(inputs) for _ in range(7))),
        ("a three-second clip", whole.seconds),
        ("the same, with nothing compiled yet", first.seconds),
    ]
    print_table(("wait", "seconds"), rows)


def first_row_seconds(inputs: Inputs) -> float:
    start = time.perf_counter()
    with subprocess.Popen(
        [*AUSTREAM, inputs.clip, "-o", "-", "--quiet"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        seconds = time.perf_counter() - start
        process.kill()
    return seconds
