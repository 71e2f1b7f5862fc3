"""An hour of video: time and memory along the way, then its report, its summary and its figure."""

import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.floors import video_floor
from benchmarks.inputs import Inputs
from benchmarks.timing import AUSTREAM, print_table, time_process

_FRAMES, _PARTS = 108_000, 6


def run(inputs: Inputs) -> None:
    video, csv = inputs.sized(480, _FRAMES), inputs.folder / "hour.csv"
    csv.unlink(missing_ok=True)
    start = time.perf_counter()
    process = psutil.Popen([*AUSTREAM, video, "-o", csv, "--overwrite", "--quiet"])
    samples = []
    while process.poll() is None:
        with suppress(psutil.Error):
            largest = max(own.memory_info().rss for own in (process, *process.children()))
            samples.append(largest >> 20)
        time.sleep(0.25)
    seconds = time.perf_counter() - start
    floor = video_floor(video).seconds
    sixths = enumerate(map(max, np.array_split(samples, _PARTS)), 1)
    print_table(("sixth of the run", "most MB in a process"), sixths)
    print(f"The hour takes {seconds:.0f} s, which is {seconds / floor:.2f} times its floor.\n")

    commands = {"report": "hour.html", "summarize": "summary.csv", "plot": "hour.pdf"}
    rows = []
    for command, name in commands.items():
        output = inputs.folder / name
        timing = time_process([*AUSTREAM, command, csv, "-o", output, "--overwrite", "--quiet"])
        rows.append((command, timing.seconds, round(timing.megabytes), output.stat().st_size / 1e6))
    print_table(("command", "seconds", "MB", "MB written"), rows)
