"""A lab's own codes: one row for each photo or video frame, and one column for each AU."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.errors import AustreamError
from austream.facs.units import LEARNED_UNITS, MAX_INTENSITY, code
from austream.io.paths import is_photo
from austream.io.spreadsheets import Row, Sheet, column_key, number, open_sheet
from austream.settings import AUTO, baseline_mode
from austream.tables.names import POSITION
from offline.data.footage import Clip, Footage, Stills, count_frames
from offline.data.samples import PHOTOS_PER_RECORDING, UNGRADED, Database, Labels, Recording

_WORDS: Final = {
    **{letter: float(grade) for grade, letter in enumerate("abcde", 1)},
    **dict.fromkeys(("yes", "true", "present", "p"), UNGRADED),
    **dict.fromkeys(("no", "false", "absent"), 0.0),
}
_OTHER_COLUMNS: Final = ("file", "subject", "frame", "neutral", *POSITION)


class _Case(NamedTuple):
    where: str  # file and line
    file: Path
    frame: int | None
    subject: str
    neutral: Path | str | None  # a file, or a mode
    grades: dict[int, float]
    lettered: set[int]  # AUs written as A, which unlike 1 is surely a grade
    place: tuple[float, ...]  # of the face, if a video shows several


def read(paths: Sequence[Path]) -> Database:
    notes: list[str] = []
    cases: dict[tuple[Path, int | None, str], _Case] = {}
    owners: dict[tuple[Path, str], _Case] = {}
    for path in paths:
        for case in _read_cases(path, notes):
            real, who = case.file.resolve(), case.subject if case.place else ""
            if (first := cases.setdefault((real, case.frame, who), case)) is not case:
                raise AustreamError(f"{case.where}: labels the same picture as {first.where}")
            first = owners.setdefault((real, who), case)
            if (first.subject, first.neutral) != (case.subject, case.neutral):
                raise AustreamError(
                    f"{case.where}: expected the same subject and neutral as in {first.where}"
                )

    grouped: dict[tuple[str, Path | str | None, Path | None], list[_Case]] = defaultdict(list)
    for (real, frame, _), case in cases.items():
        grouped[case.subject, case.neutral, None if frame is None else real].append(case)
    recordings = []
    for (_, neutral, video), own in grouped.items():
        if video:
            recordings.append(_video_recording(own))
            continue
        for start in range(0, len(own), PHOTOS_PER_RECORDING):
            photos = own[start : start + PHOTOS_PER_RECORDING]
            footage = Stills(tuple(case.file for case in photos), baseline=neutral)
            recordings.append(_recording(photos, footage, list(range(1, len(photos) + 1))))
    return Database("labels", ", ".join(path.name for path in paths), recordings, notes)


def _video_recording(cases: list[_Case]) -> Recording:
    cases = sorted(cases, key=lambda case: case.frame or 0)
    last, frames = cases[-1], [case.frame or 0 for case in cases]
    if frames[-1] > (stored := count_frames(last.file)):
        raise AustreamError(
            f"{last.where}: labels frame {last.frame}, but {last.file} has {stored}"
        )
    places = {frame: case.place for frame, case in zip(frames, cases, strict=True) if case.place}
    if 0 < len(places) < len(cases):
        raise AustreamError(f"{last.where}: expected a position on all rows of this video, or none")
    return _recording(cases, Clip(last.file, baseline=last.neutral, places=places), frames)


def _recording(cases: list[_Case], footage: Footage, frames: list[int]) -> Recording:
    labels = Labels.of([case.grades for case in cases])
    return Recording(
        cases[0].subject, cases[0].file.name, footage, np.array(frames), labels, cases[-1].where
    )


def _read_cases(path: Path, notes: list[str]) -> list[_Case]:
    with open_sheet(path, ("file", "subject")) as sheet:
        columns = _unit_columns(sheet, notes)
        cases = [_case(sheet, row, columns) for row in sheet.rows]
    if not cases:
        raise AustreamError(f"{path}: has no rows below its header")
    binary = []
    for unit, (position, suffix) in columns.items():
        grades = {grade for case in cases if (grade := case.grades.get(unit, 0)) > 0}
        if suffix == "c" and grades - {1}:
            raise AustreamError(
                f"{path}: expected only 0 and 1 in the column {sheet.columns[position]}"
            )
        # Whether 1 means grade A or just present, the AU is present. No intensity is invented.
        if suffix != "r" and grades == {1} and not any(unit in case.lettered for case in cases):
            binary.append(code(unit))
            for case in cases:
                if case.grades.get(unit) == 1:
                    case.grades[unit] = UNGRADED
    if binary:
        notes.append(f"taken as presence only, having no grade above 1: {', '.join(binary)}")
    return cases


def _unit_columns(sheet: Sheet, notes: list[str]) -> dict[int, tuple[int, str]]:
    """Return each AU's column, and its suffix: r for intensity, c for presence, or none."""
    columns: dict[int, tuple[int, str]] = {}
    ignored = []
    for position, name in enumerate(sheet.columns):
        match = re.fullmatch(r"au(\d+)([rc]?)", column_key(name))
        # AU12R could be the right side, so a suffix needs its separator.
        if match and int(match[1]) in LEARNED_UNITS and not re.search(r"\d[rcRC]$", name):
            if int(match[1]) in columns:
                raise AustreamError(
                    f"{sheet.path}: has two columns for {code(int(match[1]))}; keep one"
                )
            columns[int(match[1])] = position, match[2]
        elif name and column_key(name) not in map(column_key, _OTHER_COLUMNS):
            ignored.append(name)
    if not columns:
        raise AustreamError(f"{sheet.path}: expected columns of AUs, such as AU01 and AU12")
    if ignored:
        notes.append(f"ignored the columns {', '.join(ignored)}")
    return columns


def _case(sheet: Sheet, row: Row, columns: dict[int, tuple[int, str]]) -> _Case:
    file = sheet.file(row, "file")
    neutral = baseline_mode(sheet.cell(row, "neutral")) or sheet.file(row, "neutral")
    subject = sheet.cell(row, "subject")
    if file is None or not subject:
        raise sheet.error(row, "expected a file and a subject")
    for path in (file, neutral):
        if isinstance(path, Path) and not path.is_file():
            raise sheet.error(row, f"there is no file {path}")
    if neutral == AUTO and is_photo(file):
        raise sheet.error(row, f"the neutral {AUTO} needs a video, and {file.name} is a photo")
    frame = None
    if not is_photo(file):
        text = sheet.cell(row, "frame")
        if not (whole := re.fullmatch(r"0*([1-9]\d*)([.,]0)?", text)):
            raise sheet.error(
                row, f"expected a frame, counted from 1, for the video {file.name}; found {text!r}"
            )
        frame = int(whole[1])
    grades = {unit: _grade(sheet, row, position) for unit, (position, _) in columns.items()}
    coded = {unit: grade for unit, grade in grades.items() if grade is not None}
    lettered = {
        unit for unit, (position, _) in columns.items() if row.cells[position].casefold() == "a"
    }
    # S01 and s01 are one person, and must not land in different folds.
    where, place = f"{sheet.path}, line {row.line}", _place(sheet, row) if frame else ()
    return _Case(where, file, frame, subject.casefold(), neutral, coded, lettered, place)


def _place(sheet: Sheet, row: Row) -> tuple[float, ...]:
    cells = [sheet.cell(row, name) for name in POSITION]
    if not any(cells):
        return ()
    with suppress(ValueError):
        place = tuple(map(number, cells))
        if math.isfinite(sum(place)) and place[2] > 0:
            return place
    raise sheet.error(row, f"expected {', '.join(POSITION)} as the result's CSV has them, or none")


def _grade(sheet: Sheet, row: Row, position: int) -> float | None:
    cell = row.cells[position]
    if cell.casefold() in _WORDS:
        return _WORDS[cell.casefold()]
    try:
        grade = number(cell)
    except ValueError:
        grade = math.inf
    if math.isnan(grade):
        return None
    if not 0 <= grade <= MAX_INTENSITY:
        raise sheet.error(
            row, f"expected 0 to 5, A to E or nothing for {sheet.columns[position]}; found {cell!r}"
        )
    return grade
