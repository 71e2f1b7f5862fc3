"""Python loads this into each process that `Stall` starts, and into that one's workers."""

import io
import os
import time
from contextlib import suppress
from pathlib import Path

GATES = Path(os.environ["STALL_GATES"])
LINES_BEFORE = 1 + 10


class StallingFile(io.FileIO):
    lines = 0

    def write(self, content):
        if self.lines < LINES_BEFORE:  # Like the system, it may take only a part.
            content = b"".join(bytes(content).splitlines(True)[: LINES_BEFORE - self.lines])
        elif self.lines == LINES_BEFORE:
            name = Path(str(self.name)).name
            held = GATES / f"{name}.{os.getpid()}"
            with suppress(FileNotFoundError):
                (GATES / name).rename(held)  # Only the first to come finds the gate.
            while held.exists():
                time.sleep(0.01)
        self.lines += bytes(content).count(b"\n")
        return super().write(content)


io.FileIO = StallingFile
