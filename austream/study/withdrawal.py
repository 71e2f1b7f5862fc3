"""Recordings that have left a study, by a new name or for good, and the results that they leave."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Final, NamedTuple

from austream.errors import AustreamError, naming
from austream.io.spelling import spelling_key
from austream.io.spreadsheets import open_sheet
from austream.study.corrections.file import review_path
from austream.study.index import Entry
from austream.study.manifest import REQUIRED_COLUMNS, session_of
from austream.tables.sidecar import checkpoints_path, sidecar_path

PHOTOS_NAME: Final = "photos"  # of the result of a folder's photos
_REMOVED: Final = Entry(removed=True)  # Nothing of its people is kept.


class _Lines(NamedTuple):
    """A manifest's people."""

    by_path: dict[tuple[str, ...], set[str]]  # by the end of their file's path
    by_name: dict[str, set[str]]


def carried_over(
    before: Mapping[str, Entry], now: Mapping[str, Entry], inputs: Sequence[Path], results: Path
) -> dict[str, Entry]:
    """Return the entries of earlier batches that this one lacks, marked if they have left.

    A batch may take part of a study, or add another study to the same results.
    """
    sources, manifests = {e.source for e in now.values()}, {e.manifest for e in now.values()}
    # Where the folders of earlier batches are now. A study may have moved.
    places = {entry.study: entry.study for entry in now.values()}
    places |= {old.study: old.study for old in before.values() if old.source in sources}
    places |= {before[name].study: now[name].study for name in before.keys() & now.keys()}
    places[None] = next(iter(now.values())).study
    manifests |= {
        before[name].manifest for name in before.keys() & now.keys() if now[name].manifest
    }
    spellings = {spelling_key(name): name for name in now}

    def has_left(name: str, entry: Entry) -> bool:
        if entry.removed or (entry.manifest and entry.manifest in manifests):
            return True
        if entry.source in sources or (
            entry.source and any(map(Path(entry.source).is_relative_to, inputs))
        ):
            return True
        folder, recording = places.get(entry.study), Path(name).with_suffix("")
        own = recording.parent if recording.name == PHOTOS_NAME else recording
        return folder is not None and not os.path.lexists(folder / own)

    def is_respelled(name: str) -> bool:
        """On Windows and macOS, a.MP4's result is also a.mp4's."""
        with suppress(KeyError, OSError):
            return (results / name).samefile(results / spellings[spelling_key(name)])
        return False

    entries = {
        name: _REMOVED if has_left(name, entry) else entry
        for name, entry in before.items()
        if name not in now and not is_respelled(name)
    }
    return {name: e for name, e in entries.items() if not e.removed or files_of(results / name)}


def with_withdrawals(entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """Mark those whose people have left the manifest since the last batch.

    A missing file alone says nothing, since labs put videos away once they are analysed.
    """
    lines_of = cache(_lines)

    def updated(entry: Entry) -> Entry:
        if not (entry.source and entry.manifest and (lines := lines_of(entry.manifest)).by_name):
            return entry
        source = tuple(spelling_key(entry.source).replace("\\", "/").split("/"))
        before = {session_of(cells)[0] for cells in entry.people.values()}
        now = set[str]().union(*(lines.by_path.get(source[n:], ()) for n in range(len(source))))
        if before <= (now or lines.by_name.get(source[-1], set())):  # The file may have moved.
            return entry
        if now:
            return replace(entry, people={}, outdated=True)
        return entry if os.path.lexists(entry.source) else _REMOVED

    return {name: updated(entry) for name, entry in entries.items()}


def files_of(csv: Path) -> list[Path]:
    paths = csv, sidecar_path(csv), review_path(csv), checkpoints_path(csv)
    return [path for path in paths if path and path.exists()]


def delete_results(results: Path, names: Iterable[str]) -> None:
    for name in names:
        for path in files_of(results / name):
            with naming(path, "delete"):
                (shutil.rmtree if path == checkpoints_path(results / name) else Path.unlink)(path)
        with suppress(OSError):  # Only an empty folder goes, which may bear a person's name.
            for folder in Path(name).parents[:-1]:
                (results / folder).rmdir()


def _lines(manifest: str) -> _Lines:
    lines = _Lines(defaultdict(set), defaultdict(set))
    if os.path.isfile(manifest):  # noqa: PTH113  Path's raises in a folder that is closed to us.
        try:
            with open_sheet(Path(manifest), REQUIRED_COLUMNS) as sheet:
                for row in sheet.rows:
                    file, person = (spelling_key(sheet.cell(row, n)) for n in REQUIRED_COLUMNS)
                    path = PurePosixPath(file.replace("\\", "/"))
                    lines.by_path[tuple(p for p in path.parts if p not in ("..", "/"))].add(person)
                    lines.by_name[path.name].add(person)
        except AustreamError as error:
            raise AustreamError(f"{error}, so who is still in the study is not known") from error
    return lines
