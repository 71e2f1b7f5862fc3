"""Progress of a long job: a bar on a terminal, and plain lines elsewhere."""

import sys
import time
from contextlib import ExitStack
from typing import Final, Self

from austream.io.terminal import is_terminal, terminal_console
from austream.io.text import clock, printable, say

_BAR_SECONDS: Final = 0.2
_LINE_SECONDS: Final = 5.0


class Progress:
    def __init__(self, title: str, total: int | None, unit: str, quiet: bool = False) -> None:
        self._title, self._total, self._unit, self._quiet = title, total, unit, quiet
        self._done = self._done_at_start = 0
        self._on_terminal = is_terminal(sys.stderr)
        self._interval = _BAR_SECONDS if self._on_terminal else _LINE_SECONDS
        self._start = self._shown = time.monotonic()
        self._bar: _Bar | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.close()

    def reach(self, done: int) -> None:
        self.advance(max(0, done - self._done))

    def advance(self, steps: int) -> None:
        now, first = time.monotonic(), not self._done
        self._done += steps
        if first:  # Starting up says nothing about the rate.
            self._start, self._shown, self._done_at_start = now, now, self._done
        if self._quiet or now - self._shown < self._interval:
            return
        self._shown = now
        rate = (self._done - self._done_at_start) / (now - self._start)
        total = self._total if self._total and self._total >= self._done else None
        status = f"{self._done:,}" + (f" of {total:,}" if total else "")
        status += f" {self._unit}, {rate:,.{0 if rate >= 10 else 1}f}/s"
        if total and rate:
            status += f", {clock((total - self._done) / rate)} left"
        if self._on_terminal:
            self._bar = self._bar or _Bar(self._title)
            self._bar.show(self._done, total, status)
        else:
            say(f"{self._title}: {status}")


class _Bar:
    def __init__(self, title: str) -> None:
        # Short jobs and pipes need not wait for rich to load.
        from rich import progress
        from rich.table import Column

        self._stack = ExitStack()
        self._bar = progress.Progress(
            progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(max_width=24, no_wrap=True)
            ),
            progress.BarColumn(bar_width=None),
            progress.TextColumn("{task.fields[status]}"),
            console=self._stack.enter_context(terminal_console()),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(printable(title), status="", total=None)
        self._stack.enter_context(self._bar)

    def show(self, done: int, total: int | None, status: str) -> None:
        self._bar.update(self._task, completed=done, total=total, status=status, refresh=True)

    def close(self) -> None:
        self._stack.close()
