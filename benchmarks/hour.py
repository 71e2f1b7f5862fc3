"""An hour of video: time and memory along the way, then its summary and its report."""

import time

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
    while not csv.exists():
        time.sleep(0.1)
    rows, lines, marked = [], 0, (0, time.perf_counter())
    with csv.open("rb") as file:
        while process.poll() is None:
            megabytes = process.memory_info().rss >> 20
            time.sleep(0.5)
            lines += file.read().count(b"\n")
            if lines >= (len(rows) + 1) * _FRAMES // _PARTS:
                pace = 1000 * (time.perf_counter() - marked[1]) / (lines - marked[0])
                rows.append((10 * (len(rows) + 1), pace, megabytes))
                marked = lines, time.perf_counter()
    seconds, floor = time.perf_counter() - start, video_floor(video).seconds
    print_table(("up to minute", "ms a frame", "MB"), rows)
    print(f"The hour takes {seconds:.0f} s, which is {seconds / floor:.2f} times its floor.")

    page = csv.with_suffix(".html")
    report = time_process([*AUSTREAM, "report", csv, "-o", page, "--overwrite", "--quiet"])
    summary = time_process(
        [*AUSTREAM, "summarize", csv, "-o", inputs.folder / "summary.csv", "--overwrite", "--quiet"]
    )
    print(
        f"The report takes {report.seconds:.1f} s and {page.stat().st_size / 1e6:.1f} MB; the "
        f"summary, {summary.seconds:.1f} s."
    )
