"""Rows of numbers and text as lines of CSV."""

from collections.abc import Iterable, Mapping

from austream.io.text import quoted


class RowFormat:
    def __init__(self, decimals: Mapping[str, int | None]) -> None:
        """Each column has its number of decimals, or None if it holds text."""
        self.header = ",".join(decimals) + "\n"
        # The text goes in afterwards, so that a "nan" within it stays.
        cells = ("{}" if places is None else f"%.{places}f" for places in decimals.values())
        self._template = ",".join(cells) + "\n"

    def lines(self, count: int, numbers: Iterable[float], texts: Iterable[str] = ()) -> str:
        """Take the cells of so many rows, one row after another. NaN gives an empty cell."""
        filled = self._template * count % tuple(numbers)
        return filled.replace("nan", "").format(*map(quoted, texts))
