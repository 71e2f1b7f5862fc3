"""Users' text, such as file names, made safe for the place it is written to."""

import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Final

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS: Final = ("=", "+", "-", "@")


def printable(text: object) -> str:
    """Spell out control characters, so that a name cannot steer the terminal or break a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(message: object) -> None:
    """Tell the user something, on standard error."""
    with suppress(OSError):  # A closed terminal must not end a recording.
        print(printable(message), file=sys.stderr, flush=True)


def path_cell(path: object) -> str:
    """Return a path as a spreadsheet cell that still names the same file."""
    text = printable(path)
    return f"./{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def text_cell(value: object) -> str:
    text = printable(value)
    with suppress(ValueError):
        float(text)
        return text
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if any(mark in cell for mark in ',";') else cell


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Collection[str], shown: int = 3) -> str:
    return ", ".join([*list(names)[:shown], "..."][: len(names)])


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02d}:{second:02d}" if hours else f"{minute}:{second:02d}"
