"""Times whole processes."""

import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

AUSTREAM = [sys.executable, "-m", "austream"]


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the most in use by any one process, among it and its children


def time_process(command: Sequence[object], **options: object) -> Timing:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    seconds = []
    waiter = threading.Thread(
        target=lambda: seconds.append((process.wait(), time.perf_counter() - start))
    )
    waiter.start()
    while waiter.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, *(p.memory_info().rss for p in (process, *process.children())))
        waiter.join(0.25)
    [(status, elapsed)] = seconds
    if status:
        raise SystemExit(f"{command} failed")
    return Timing(elapsed, peak / 2**20)


def side_by_side(*commands: Sequence[object], rounds: int = 3, **options: object) -> list[Timing]:
    """Alternate the commands, so that a slow spell hits all alike. Return each one's median."""
    timings = [[time_process(command, **options) for command in commands] for _ in range(rounds)]
    return [
        Timing(*map(statistics.median, zip(*own, strict=True)))
        for own in zip(*timings, strict=True)
    ]


def analysis(source: Path, output: Path, *options: object) -> list[object]:
    return [*AUSTREAM, source, "-o", output, "--overwrite", "--quiet", *options]


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(columns), "|")
    print("|", " | ".join("---" for _ in columns), "|", flush=True)
    for row in rows:
        print(
            "|",
            " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row),
            "|",
            flush=True,
        )
    print()
