"""Whether a saved CSV is a result, and all of it."""

import os
import re
from pathlib import Path
from typing import Any, Final

from austream.errors import AustreamError, naming
from austream.io.spreadsheets import open_sheet
from austream.io.text import counted
from austream.tables.names import OF_ANY_RESULT
from austream.tables.table import Table

_PRESENCE: Final = re.compile(r"au\d+_c", re.IGNORECASE)
_LONGEST_ROW: Final = 2**16  # bytes


def presence_columns(csv: Path) -> frozenset[str]:
    with open_sheet(csv, OF_ANY_RESULT) as sheet:
        return frozenset(map(str.upper, filter(_PRESENCE.fullmatch, sheet.columns)))


def header_fault(csv: Path) -> str | None:
    try:
        if presence_columns(csv):
            return None
    except AustreamError as error:
        return str(error)
    return f"{csv}: has no column of an AU's presence, such as AU12_c"


def shortfall(csv: Path, table: Table, record: dict[str, Any]) -> str | None:
    """Tell how a CSV falls short of what its run wrote, as after a copy that broke off."""
    frames = len(set(table["frame"].tolist()))
    for noun, found, written in (
        ("frame", frames, record.get("frames", {}).get("analysed")),
        ("row", len(table), record.get("rows")),
    ):
        if written not in (None, found):
            return (
                f"has {counted(found, noun)}, and its JSON says {written}; it was cut short or "
                "edited"
            )
    with naming(csv, "read"), csv.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_ROW))
        *_, before, last = [b"", *file.read().split(b"\n")]
    separator = next((mark for mark in b";\t" if mark in before), ord(","))
    if last.strip() and last.count(separator) < before.count(separator):
        return "ends in the midst of a row; it was cut short"
    return None
