"""The first run on a machine, which has to compile the kernels."""

import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache

from numba.core import event

from austream.cores import core_count
from austream.kernels import kernels_are_kept
from austream.text import say


def announce_compiling(quiet: bool) -> None:
    """If kernels turn out to need compiling, say so and get help."""
    on_first_compile(_compile_on_a_second_core)
    if not quiet:
        on_first_compile(lambda: say(compiling_notice()))


def compiling_notice() -> str:
    if not kernels_are_kept():
        return (
            "Compiling for this machine, which takes a few seconds on every run. To do it only "
            "once, set NUMBA_CACHE_DIR to a folder that you can write to."
        )
    return "Compiling for this machine, which takes a few seconds once."


@cache
def _compile_on_a_second_core() -> None:
    """Start `austream.head_start`, which ends by itself within seconds."""
    if core_count() > 1 and kernels_are_kept():
        # -P, so that nothing is imported from the user's current folder.
        command = [sys.executable, "-P", "-m", "austream.head_start"]
        streams = subprocess.DEVNULL
        helper = subprocess.Popen(command, stdin=streams, stdout=streams, stderr=streams)
        threading.Thread(target=helper.wait, daemon=True).start()


def on_first_compile(callback: Callable[[], None]) -> None:
    """Call back once if a kernel has to be compiled, since that takes seconds."""
    pending = [callback]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
