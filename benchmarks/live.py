"""Latency and load on a 640x480 stream at 30 frames a second, with the dashboard on. POSIX only."""

import os
import pty
import subprocess
import threading
import time
from contextlib import closing, suppress

import numpy as np
import psutil

from benchmarks.inputs import Inputs, fitted
from benchmarks.timing import AUSTREAM, print_table
from tests.support.processes import StreamServer

_SECONDS = 30
_SETTLING_ROWS = 30


def run(inputs: Inputs) -> None:
    pictures = [fitted(picture, 640, 480) for picture in inputs.pictures(300)]
    screen, terminal = pty.openpty()
    threading.Thread(target=_discard, args=(screen,), daemon=True).start()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    with closing(StreamServer(pictures + pictures[::-1])) as server:
        command = [*AUSTREAM, "--camera", server.url, "-o", "-"]
        process = psutil.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=terminal,
            text=True,
            env=environment,
        )
        names = process.stdout.readline().strip().split(",")
        for _ in range(_SETTLING_ROWS):
            process.stdout.readline()
        process.cpu_percent()
        rows = [(process.stdout.readline().split(","), time.time()) for _ in range(30 * _SECONDS)]
        load = process.cpu_percent()
        process.terminate()
        process.communicate()
    arrived, dropped = (
        np.array([float(cells[names.index(name)]) for cells, _ in rows])
        for name in ("clock_time", "dropped")
    )
    written = np.array([moment for _, moment in rows])
    sent = np.array(server.sent)[np.searchsorted(server.sent, arrived) - 1]
    starts = {"its arrival, decoded": arrived, "its sending": sent}
    print_table(
        ("to a frame's row from", "median, ms", "99th percentile, ms"),
        [
            (name, *(1000 * np.percentile(written - start, (50, 99))).tolist())
            for name, start in starts.items()
        ],
    )
    print(
        f"It used {load:.0f}% of one core, and dropped {dropped.sum():.0f} of {len(rows):,} frames."
    )


def _discard(descriptor: int) -> None:
    with suppress(OSError):
        while os.read(descriptor, 2**16):
            pass
