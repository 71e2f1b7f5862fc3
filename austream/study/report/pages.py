"""What goes on a recording's page and on a study's index."""

import base64
import gzip
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Final
from urllib.parse import quote

from austream.errors import AustreamError, naming
from austream.facs.units import UNPROVEN_MARK
from austream.io.files import check_output, replace_file
from austream.io.progress import Progress
from austream.io.text import printable
from austream.study.corrections.account import notices
from austream.study.measures import FaceSummary
from austream.study.report.methods import methods_paragraph
from austream.study.report.templates import render
from austream.study.report.view import face_place, face_title, length, recording_view
from austream.study.results import Result
from austream.study.rules import Rules
from austream.study.trials.event_table import Event
from austream.study.videos import find_video
from austream.tables.names import PAIN

_MOST_FACES: Final = 16  # that get figures and pictures; the timelines have all


class Report:
    def __init__(
        self, rules: Rules, events: Mapping[Result, Sequence[Event]], videos: Path | None
    ) -> None:
        """With `videos`, which is one of them or their folder, the pages show faces."""
        self._rules, self._events, self._videos = rules, events, videos
        self.problems: list[str] = []

    def of_recording(self, result: Result, output: Path) -> None:
        faces = result.usable_faces(self._rules)
        replace_file(output, self._page(result, faces, self._pictures(result, faces)))

    def of_study(
        self, results: Sequence[Result], output: Path, overwrite: bool, quiet: bool
    ) -> None:
        """Write an index, and beside it a folder with a page for each recording."""
        folder = output.with_name(f"{output.stem}.pages")
        _clear(folder, overwrite)
        rows: list[dict[str, Any]] = []
        measures: dict[str, tuple[str, str, str]] = {}
        with Progress("Reporting", len(results), "recordings", quiet) as progress:
            for number, result in enumerate(results, 1):
                page = folder / f"{number}.html"
                if faces := result.faces(self._rules):
                    try:
                        pictures = self._pictures(result, faces)
                    except AustreamError as error:  # One video must not cost the others' pages.
                        pictures = {}
                        self.problems.append(str(error))
                    replace_file(page, self._page(result, faces, pictures, index=output.name))
                    measures |= _headings(faces[0])
                rows += _index_rows(result, faces, quote(f"{folder.name}/{page.name}"))
                progress.advance(1)
        listed = dict.fromkeys(name for row in rows for name in row["cells"])
        study = {
            "rows": rows,
            "listed": [name for name in listed if name != "face"],
            "measures": list(measures.values()),
            "pain": self._rules.pain,
        }
        index = render(
            "study",
            title=f"{len(results)} recordings",
            study=study,
            unproven=any(result.unproven for result in results),
            notices=notices(results),
            methods=methods_paragraph(results, self._rules),
        )
        replace_file(output, index)

    def _pictures(self, result: Result, faces: list[FaceSummary]) -> Mapping[int, Sequence[Any]]:
        if not self._videos:
            return {}
        from austream.study.report.portraits import portraits

        return portraits(find_video(result, self._videos), _longest(faces))

    def _page(
        self, result: Result, faces: list[FaceSummary], pictures: object, index: str = ""
    ) -> bytes:
        view = json.dumps(recording_view(result, faces, self._events.get(result, ())))
        timeline = faces[0].timeline
        sections = [
            {
                "id": face.timeline.face_id,
                "title": face_title(result, face.timeline, len(faces) > 1),
                "cells": result.cells(face.timeline.face_id),
                "measures": {name: own.title for name, own in face.measures.items()},
                "figures": _figures(face),
            }
            for face in _longest(faces)
            if (face.timeline.rows >= 0).any()
        ]
        return render(
            "recording",
            title=result.name,
            index=index,
            problem=result.problem,
            notices=notices([result]),
            length=length(timeline),
            hole=length(timeline) - timeline.durations.sum(),
            faces=sections,
            face_count=len(faces),
            pictures=pictures,
            view=base64.b64encode(gzip.compress(view.encode(), 4, mtime=0)).decode(),
            methods=methods_paragraph([result], self._rules),
        )


def _clear(folder: Path, overwrite: bool) -> None:
    """No page may stay of a recording that has left the study."""
    with naming(folder, "write"):
        folder.mkdir(exist_ok=True)
        pages = [path for path in folder.glob("*.html") if path.stem.isdecimal()]
        for page in pages:
            check_output(page, overwrite)
        for page in pages:
            page.unlink()


def _longest(faces: Sequence[FaceSummary]) -> list[FaceSummary]:
    longest = sorted(faces, key=lambda face: -face.timeline.tracked_seconds)[:_MOST_FACES]
    return [face for face in faces if face in longest]


def _figures(face: FaceSummary) -> dict[str, float | None]:
    seconds = length(face.timeline)
    figures = face.figures() | {
        "length": seconds,
        "tracked": face.timeline.tracked_seconds / seconds,
    }
    return {
        name: None if math.isnan(value) else round(value, 6)
        for name, value in figures.items()
        if face.rules.pain or not name.startswith(PAIN)
    }


def _headings(face: FaceSummary) -> dict[str, tuple[str, str, str]]:
    return {
        name: (name, f"{own.unit or name}{UNPROVEN_MARK * own.unproven}", own.title)
        for name, own in face.measures.items()
        if own.read_presence
    }


def _index_rows(result: Result, faces: Sequence[FaceSummary], link: str) -> list[dict[str, Any]]:
    note = printable(f"{result.status.capitalize()}. {result.problem}") if result.problem else ""
    row = {"name": printable(result.name), "note": note}
    if not faces:
        return [row | {"face": "", "cells": result.cells(0), "figures": {}}]
    return [
        row
        | {
            "link": link,
            "face": f"{face.timeline.face_id} {face_place(face.timeline) * (len(faces) > 1)}",
            "cells": result.cells(face.timeline.face_id),
            "figures": _figures(face),
        }
        for face in faces
    ]
