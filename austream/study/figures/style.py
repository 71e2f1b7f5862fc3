"""What all figures share: their size, their type, their colours and their key."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

import matplotlib
from matplotlib.figure import Figure

from austream.errors import Argument, UsageError
from austream.io.files import replacing
from austream.io.text import counted, printable

# Okabe and Ito's colours. The yellow is left out, since it is faint on white.
_COLOURS: Final = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# Lines differ in their dashes too, for print in grey.
_DASHES: Final = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
GREY: Final = "#666666"
COLOUR_COUNT: Final = len(_COLOURS)
MOST_SERIES: Final = 2 * COLOUR_COUNT
MOST_MEASURES: Final = 24
USUAL_MEASURES: Final = 4
_WIDTHS: Final = (60, 500)  # mm
_INCH: Final = 25.4
_LETTER: Final = 1.45  # mm, on average
_LINE: Final = 3.6  # mm
_STYLE: Final = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 2.4,
    "legend.columnspacing": 1.2,
    # A name with a dollar sign is no formula.
    "text.parse_math": False,
    "text.usetex": False,
    # Text stays text, which journals ask for and editors can change.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "austream",
    "savefig.dpi": 600,
    "savefig.bbox": "standard",
}


def most_present(amounts: Mapping[str, float]) -> list[str]:
    """Return the few measures to show by default, in the order of their names."""
    most = sorted(amounts, key=lambda name: -amounts[name])[:USUAL_MEASURES]
    return sorted([name for name in most if amounts[name]] or most)


def pen(series: int) -> dict[str, Any]:
    return {"color": _COLOURS[series % len(_COLOURS)], "linestyle": _DASHES[series % len(_DASHES)]}


def wrapped(text: str, millimetres: float, lines: int = 3) -> str:
    letters = max(4, int(millimetres / _LETTER))
    return textwrap.fill(printable(text), letters, max_lines=lines, placeholder="...")


def check_size(width: float, measures: Sequence[str]) -> None:
    if not _WIDTHS[0] <= width <= _WIDTHS[1]:
        raise UsageError(
            Argument("width"), f" must be from {_WIDTHS[0]} to {_WIDTHS[1]} mm, not {width:g}"
        )
    if len(measures) > MOST_MEASURES:
        raise UsageError(f"a figure holds at most {MOST_MEASURES} measures, not {len(measures)}")


def corrections_note(count: int) -> str:
    return f"\nIncludes {counted(count, 'correction')} by hand." if count else ""


@contextmanager
def sheet(width: float, height: float, key: dict[str, Any], note: str) -> Iterator[Figure]:
    """Give a figure with `height` mm for its panels. `key` may be filled while they are drawn."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(layout="constrained")
        yield figure
        note = "\n".join(wrapped(line, width - 4, lines=8) for line in note.splitlines())
        figure.supxlabel(note, fontsize=7, color=GREY, x=2 / width, ha="left")
        lines = note.count("\n") + 1 + _add_key(figure, key, width)
        figure.set_size_inches(width / _INCH, (height + _LINE * lines) / _INCH)
        figure.draw_without_rendering()  # Ticks are made at the first drawing, in the style then.


def save(figure: Figure, path: Path) -> None:
    with matplotlib.rc_context(_STYLE), replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower())


def _add_key(figure: Figure, key: Mapping[str, Any], width: float) -> int:
    """Return how many lines it takes."""
    if not key:
        return 0
    labels = [wrapped(label, width - 14, lines=2) for label in key]
    columns = max(1, int(width / (10 + _LETTER * max(map(len, labels)))))
    figure.legend(list(key.values()), labels, loc="outside upper left", ncols=columns)
    return -(-len(labels) // columns) + sum(label.count("\n") for label in labels)
