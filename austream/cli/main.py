"""The entry point: picks a command, loads only that, and turns failures into one line."""

import atexit
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NoReturn

from austream import __version__
from austream.cli.startup.native_logs import native_logs_hidden
from austream.errors import AustreamError, UsageError
from austream.io.standard_output import StandardOutput
from austream.io.text import say
from austream.runtime.interrupts import STOP_SIGNALS
from austream.runtime.startup import prepare_process

# Each module has a function `command`.
COMMANDS: Final = {
    "demo": ("austream.cli.demo", "the dashboard on a bundled, rendered clip"),
    "example": ("austream.cli.example", "make a small rendered study to learn on"),
    "cameras": ("austream.cli.cameras", "list the cameras"),
    "calibrate": ("austream.cli.calibrate", "save a person's face at rest"),
    "summarize": ("austream.cli.summarize", "tables of recordings, episodes, trials and pairs"),
    "plot": ("austream.cli.plot", "a figure of a recording, of conditions or of pairs"),
    "report": ("austream.cli.report", "a page with timelines, for a recording or a study"),
    "review": ("austream.cli.review", "look at results beside their videos, and correct them"),
    "train": ("offline.commands.train", "train a model"),
    "evaluate": ("offline.commands.evaluate", "score the method, a model or another tool"),
    "info": ("offline.commands.info", "describe a model"),
}
_ANALYZE: Final = "austream.cli.analyze"
_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130


def main() -> NoReturn:
    for number in STOP_SIGNALS:  # Each must leave a valid CSV and a sane terminal.
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    prepare_process()
    ending: list[int] = []
    atexit.register(_leave_at_once, ending)  # As the first, it runs after all others.
    if sys.stdout and not sys.stdout.isatty():
        # A pipe on Windows has a code page that lacks most characters.
        sys.stdout = io.TextIOWrapper(
            StandardOutput(), sys.stdout.encoding, "backslashreplace", write_through=True
        )
    with native_logs_hidden():
        status = run(sys.argv[1:])
    ending.append(status)
    sys.exit(status)


def _leave_at_once(ending: list[int]) -> None:
    """Taking numba and the networks apart would only keep the user waiting."""
    for status in ending:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError, AustreamError):
                stream.flush()
        os._exit(status)


def run(arguments: Sequence[str]) -> int:
    try:
        if sys.platform == "win32":
            from austream.cli.startup.wildcards import expanded

            arguments = expanded(arguments)
        return _dispatch(list(arguments) or ["--help"])
    except AustreamError as error:
        say(f"austream: {error.for_command_line()}")
        return _MISUSED if isinstance(error, UsageError) else _FAILED
    except KeyboardInterrupt:
        say("austream: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # The reader has all it wanted.
        return 0


def _dispatch(arguments: list[str]) -> int:
    from cyclopts import App, CycloptsError, Parameter

    if arguments[0] in COMMANDS:
        word = arguments.pop(0)
        name, module, epilogue = f"austream {word}", COMMANDS[word][0], None
    else:
        listing = "\n".join(
            f"- `austream {word}`: {about}" for word, (_, about) in COMMANDS.items()
        )
        name, module, epilogue = "austream", _ANALYZE, f"Other commands:\n\n{listing}"
    app = App(
        name=name,
        default_command=importlib.import_module(module).command,
        version=__version__,
        help_epilogue=epilogue,
        suppress_keyboard_interrupt=False,
        default_parameter=Parameter(negative=(), show_default=False),
    )
    try:
        status = app(
            arguments, exit_on_error=False, print_error=False, result_action="return_value"
        )
    except CycloptsError as error:
        raise UsageError(f"{' '.join(str(error).split())} See `{name} --help`.") from error
    return status or 0
