"""Finds a study's saved results, failed ones included, and reads them one at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Final

from austream.errors import AustreamError
from austream.io.paths import files_below, mirrored_roots, naturally_sorted, without_folders
from austream.io.spreadsheets import open_sheet
from austream.io.text import counted, say
from austream.settings import AUTO, NONE, RUNNING
from austream.study.comparability import check_comparable
from austream.study.corrections.applied import Applied, corrected
from austream.study.corrections.file import review_path
from austream.study.index import ANY_PLACE, INDEX_NAME, Entry, read_index
from austream.study.manifest import session_of
from austream.study.measures import Coverage, FaceSummary, distrust, faces_of, require
from austream.study.rules import Rules
from austream.study.withdrawal import with_withdrawals
from austream.tables.integrity import header_fault, shortfall
from austream.tables.names import OF_A_VIDEOS_RESULT
from austream.tables.sidecar import (
    GIVEN_BASELINE,
    SHARED_BASELINE,
    baselines_by_place,
    read_sidecar,
)
from austream.tables.table import Table, read_csv

COMPLETE: Final = "complete"
INCOMPLETE: Final = "incomplete"
UNTRUSTED: Final = "untrusted"
FAILED: Final = "failed"


@dataclass
class Study:
    """A batch's index."""

    folder: Path
    entries: dict[str, Entry]

    @cached_property
    def sessions(self) -> dict[tuple[str, str], list[str]]:
        """The CSVs of each person and session."""
        names: dict[tuple[str, str], list[str]] = {}
        for name, entry in self.entries.items():
            for cells in entry.people.values():
                names.setdefault(session_of(cells), []).append(name)
        return names


@dataclass(eq=False)
class Result:
    csv: Path
    name: str  # of the recording, within the study
    record: dict[str, Any] | None
    listed: dict[int, dict[str, str]] = field(default_factory=dict)  # a manifest's cells, by face
    status: str = COMPLETE
    problem: str = ""  # It names no folder of the analyst's, since summaries are shared.
    entry: Entry = field(default_factory=Entry)
    study: Study | None = field(default=None, repr=False)
    coverage: list[Coverage] = field(default_factory=list, repr=False)  # once it has been read
    applied: Applied = field(default_factory=Applied, repr=False)  # once it has been read

    @property
    def people(self) -> dict[int, str]:
        return {face_id: cells["person"] for face_id, cells in self.listed.items()}

    @property
    def unproven(self) -> list[str]:
        """The codes of the AUs that its model was not shown to measure on real faces."""
        return list(map(str, self.record.get("unproven_units", []))) if self.record else []

    def cells(self, face_id: int) -> dict[str, str]:
        """Return the manifest's cells for a face, or none if no line claims it.

        A face that a coder has named gets the cells of that person, if they are listed.
        """
        own = self.listed.get(face_id, {})
        if (name := self.applied.names.get(face_id)) is None:
            return own
        listed = (cells for cells in self.listed.values() if cells["person"] == name)
        return next(listed, own | {"person": name}) if name else {}

    def baseline(self, face_id: int) -> str:
        """Return a face's kind of baseline: a mode, "given" or "person". Without a JSON, ""."""
        if self.record is None:
            return ""
        baselines = list(baselines_by_place(self.record).values())
        own = baselines[face_id] if face_id < len(baselines) else None
        if own is None:  # Anyone else learns their own, unless nobody has one.
            modes = set(baselines)
            return modes.pop() if modes in ({NONE}, {RUNNING}) else AUTO
        if own.startswith(GIVEN_BASELINE):
            return "given"
        return "person" if own.startswith(SHARED_BASELINE) else own

    def siblings(self) -> list["Result"]:
        """Return the study's other reviewed results that show one of its people in one session."""
        if self.study is None or not self.listed:
            return []
        study, sessions = self.study, map(session_of, self.listed.values())
        names = dict.fromkeys(name for key in sessions for name in study.sessions.get(key, []))
        others = [
            _result(study.folder / name, name.removesuffix(".csv"), study.entries[name], study)
            for name in names
            if study.entries[name] is not self.entry and review_path(study.folder / name).exists()
        ]
        return [other for other in others if other.status != FAILED and not _shows_photos(other)]

    def video_paths(self) -> list[Path]:
        """Return where its video may be, the likeliest first. None of them is checked."""
        origin = self.record["input"] if self.record else {}
        beside = os.path.realpath(self.csv.parent)
        places = [
            "path" in origin and os.path.normpath(Path(beside, origin["path"])),
            self.entry.source or origin.get("name"),
        ]
        return [Path(place) for place in dict.fromkeys(places) if place]

    def raw_table(self) -> Table:
        """Read the CSV as it is, and note if it is not all there."""
        table = read_csv(self.csv)
        if self.status == COMPLETE and (lack := shortfall(self.csv, table, self.record or {})):
            self.mark(INCOMPLETE, f"{self.csv}: {lack}")
        return table

    def table(self) -> Table:
        """Read the CSV, and apply a coder's corrections."""
        table, self.applied = corrected(self, self.raw_table())
        if self.status == COMPLETE and (lapsed := self.applied.lapsed):
            causes = "; ".join(f"cannot {change}, since {why}" for change, why in lapsed[:3])
            misfits = f"{counted(len(lapsed), 'change')} left out; settle that in austream review"
            self.mark(INCOMPLETE, f"{review_path(self.csv)}: {causes} ({misfits})")
        return table

    def faces(self, rules: Rules) -> list[FaceSummary]:
        """Return none if the CSV cannot be used, and note why."""
        if self.status == FAILED:
            return []
        try:
            table = self.table()
            faces = faces_of(table, rules, self.unproven)
        except AustreamError as error:
            self.mark(FAILED, str(error))
            return []
        except ValueError as error:
            self.mark(FAILED, f"{self.csv}: cannot be summed up over time: {error}")
            return []
        require(faces[0], rules.required, self.csv)
        self.coverage = [face.coverage() for face in faces]
        cause = (self.record or {}).get("untrusted", {}).get("cause")
        if self.status == COMPLETE and (doubt := distrust(table, rules, cause)):
            self.mark(UNTRUSTED, f"{self.csv}: {doubt}")
        return faces

    def usable_faces(self, rules: Rules) -> list[FaceSummary]:
        """Raise where `faces` returns none."""
        if not (faces := self.faces(rules)):
            raise AustreamError(self.problem)
        return faces

    def mark(self, status: str, problem: str) -> None:
        video = Path(self.record["input"]["name"] if self.record else "")
        depth = min(self.name.count("/"), len(self.csv.absolute().parents) - 1)
        folders = [self.csv.absolute().parents[depth], Path(self.entry.study or ""), video.parent]
        if self.study:
            folders.append(self.study.folder)
        self.status, self.problem = status, without_folders(problem, *folders)


def find_results(inputs: Sequence[Path]) -> list[Result]:
    """Leave out, and name, those of recordings that are no longer in their study."""
    folders = [path if path.is_dir() else path.parent for path in inputs]
    reals = [Path(os.path.realpath(folder)) for folder in folders]
    roots = mirrored_roots(reals)
    study_in = cache(lambda folder: Study(folder, with_withdrawals(read_index(folder))))
    results: dict[Path, Result] = {}
    for given, folder, real in zip(inputs, folders, reals, strict=True):
        root, drive = roots[real]
        for path, entry, study in _listed(given, real, study_in):
            name, csv = drive / path.relative_to(root), folder / path.relative_to(real)
            if not entry.removed:
                results[name] = _result(csv, name.with_suffix("").as_posix(), entry, study)
            elif csv.exists():
                say(f"{csv}: left out, since its recording is no longer in the study")
    found = [results[name] for name in naturally_sorted(results)]
    for photos in (result for result in found if _shows_photos(result)):
        say(f"{photos.csv}: skipped, since photos have no times")
    found = [result for result in found if not _shows_photos(result)]
    if not found:
        raise AustreamError(f"{', '.join(map(str, inputs))}: holds no results of a video")
    check_comparable([result for result in found if result.status != FAILED])
    return found


def _listed(
    given: Path, real: Path, study_in: Callable[[Path], Study]
) -> Iterator[tuple[Path, Entry, Study | None]]:
    """Yield each CSV by its path from `real`, which is the given folder or the given file's."""
    above = [study_in(folder) for folder in (real, *real.parents)]
    if not given.is_dir():
        with open_sheet(given, OF_A_VIDEOS_RESULT):
            path = real / given.name
        for study in above:
            if entry := study.entries.get(path.relative_to(study.folder).as_posix()):
                yield path, entry, study
                return
        yield path, Entry(), None
        return
    files = [real / path.relative_to(given) for path in files_below(given)]
    below = [study_in(path.parent) for path in files if path.name == INDEX_NAME]
    entries = {  # The nearest index has the last word.
        study.folder / name: (entry, study)
        for study in (*reversed(above), *below)
        for name, entry in study.entries.items()
    }
    yield from ((path, *own) for path, own in entries.items() if path.is_relative_to(real))
    for path in files:
        if path.suffix.lower() == ".csv" and path not in entries and _is_result(path):
            yield path, Entry(), None


def _is_result(path: Path) -> bool:
    """A study's folder also holds manifests and earlier summaries."""
    try:
        with open_sheet(path, OF_A_VIDEOS_RESULT):
            return True
    except AustreamError as error:
        if read_sidecar(path) is None and error.__cause__:  # It could not be read at all.
            say(f"skipped {error}")
        return read_sidecar(path) is not None


def _result(csv: Path, name: str, entry: Entry, study: Study | None) -> Result:
    record, places = read_sidecar(csv), list(entry.people)
    listed = dict(enumerate(entry.people.values()))
    result = Result(csv, name, record, listed, entry=entry, study=study)
    if not csv.exists():
        result.mark(FAILED, entry.failure or f"{csv}: has not been made yet")
    elif entry.outdated or (
        record and places not in ([], [ANY_PLACE], list(baselines_by_place(record)))
    ):
        stale = f"{csv}: was made for other lines of the manifest; run the batch again"
        result.mark(FAILED, entry.failure or stale)
    elif record and not record.get("completed"):
        stopped = f"{csv}: its run was stopped early"
        result.mark(INCOMPLETE, "; ".join(record.get("problems", [])) or entry.failure or stopped)
    elif entry.failure:  # The CSV is from before the latest run, which failed.
        result.mark(FAILED, entry.failure)
    if result.status != FAILED and (fault := header_fault(csv)):
        result.mark(FAILED, fault)
    return result


def _shows_photos(result: Result) -> bool:
    return bool(result.record and result.record["input"]["kind"] == "photos")
