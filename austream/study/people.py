"""Who is in a result: its faces, gathered under their names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from austream.errors import AustreamError
from austream.io.spelling import spelling_key, tidied
from austream.io.spreadsheets import column_key, open_sheet
from austream.study.manifest import REQUIRED_COLUMNS
from austream.study.measures import LEAST_RATE_SECONDS, FaceSummary
from austream.study.results import Result, find_results
from austream.study.trials.matching import Matcher


class Person(NamedTuple):
    name: str  # empty for a bystander, whom no line of the manifest claims
    face_id: int | None
    cells: Mapping[str, str]  # of the manifest
    face: FaceSummary | None  # None if the person was never seen


def people_in(result: Result, faces: Sequence[FaceSummary]) -> list[Person]:
    """Where nobody is named, a face goes by its recording's name."""
    by_id = {face.timeline.face_id: face for face in faces}
    ids: dict[str, list[int]] = {}
    for face_id in sorted({*by_id, *result.people}):
        ids.setdefault(result.cells(face_id).get("person", ""), []).append(face_id)
    unnamed = [by_id[face_id] for face_id in ids.pop("", []) if face_id in by_id]
    people = []
    for name, own in ids.items():
        face = _joined([by_id[face_id] for face_id in own if face_id in by_id], result)
        face_id = face.timeline.face_id if face else own[0]
        people.append(Person(name, face_id, result.cells(face_id), face))
    # A face that flickered up for a moment took part in nothing.
    longest = max((face.timeline.tracked_seconds for face in faces), default=0)
    least = min(LEAST_RATE_SECONDS, longest / 2)
    staying = [face for face in unnamed if face.timeline.tracked_seconds >= least]
    for face in staying:
        face_id = face.timeline.face_id
        name = result.name if len(staying) == 1 else f"{result.name} face {face_id}"
        people.append(Person("" if ids else name, face_id, {}, face))
    return people or [Person(result.name, None, {}, None)]


def _joined(faces: list[FaceSummary], result: Result) -> FaceSummary | None:
    """One person with several ids is one person, under the id that was seen longest."""
    if len(faces) < 2:
        return next(iter(faces), None)
    main, *others = sorted(faces, key=lambda face: -face.timeline.tracked_seconds)
    rows = main.timeline.rows
    for other in others:
        rows = np.where(rows >= 0, rows, other.timeline.rows)
    timeline = replace(main.timeline, rows=rows, left_out=None)
    return FaceSummary(timeline, result.unproven, main.rules)


def named_results(inputs: Sequence[Path], manifest: Path | None) -> list[Result]:
    """A manifest names the faces of results that were made without one, as OpenFace's are."""
    results = find_results(inputs)
    if manifest:
        _name_people(results, manifest)
    return results


def _name_people(results: Sequence[Result], manifest: Path) -> None:
    matcher = Matcher(results)
    listed: dict[Result, dict[int, dict[str, str]]] = {}
    spellings: dict[str, str] = {}
    with open_sheet(manifest, REQUIRED_COLUMNS) as sheet:
        own = set(map(column_key, ("", *REQUIRED_COLUMNS, "face_id")))
        for row in sheet.rows:
            file, person = sheet.cell(row, "file"), sheet.cell(row, "person")
            if not (file and person):
                raise sheet.error(row, "expected a file and a person")
            try:
                if (result := matcher.find(file)) is None:
                    continue
                face_id = _face_id(result, person, sheet.cell(row, "face_id"))
            except ValueError as error:
                raise sheet.error(row, str(error)) from None
            if face_id in listed.setdefault(result, {}):
                raise sheet.error(
                    row, f"face {face_id} of {file} is named twice; give each person's face_id"
                )
            cells = zip(sheet.columns, row.cells, strict=True)
            listed[result][face_id] = {
                "person": spellings.setdefault(spelling_key(person), tidied(person)),
                **{name: cell for name, cell in cells if column_key(name) not in own},
            }
    if not listed:
        raise AustreamError(f"{manifest}: names none of these results")
    for result, people in listed.items():
        result.listed = people


def _face_id(result: Result, person: str, cell: str) -> int:
    if not cell:
        known = (
            n for n, name in result.people.items() if spelling_key(name) == spelling_key(person)
        )
        return next(known, 0)
    if not cell.isdecimal():
        raise ValueError(f"expected a whole number for face_id, found {cell!r}")
    return int(cell)
