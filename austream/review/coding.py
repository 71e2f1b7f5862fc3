"""Which frames a coder should grade, and the grades as a file to train on."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

import numpy as np

from austream.arrays import Bools
from austream.facs.units import BLINK, LEARNED_UNITS, code
from austream.io.text import path_cell, text_cell
from austream.review.recording import Recording
from austream.settings import NONE
from austream.study.corrections.applied import APART_SECONDS
from austream.study.corrections.changes import CODES, Action
from austream.study.corrections.recalibration import most_instructive
from austream.study.corrections.values import unit_values
from austream.study.measures import FaceSummary
from austream.tables.names import POSITION

_PROPOSED: Final = 6
_CANDIDATES: Final = 150  # evenly spread, and as many again where the face is active
LABEL_COLUMNS: Final = (
    *("file", "frame", "subject", "neutral", *POSITION),
    *(f"{code(unit)}_r" for unit in LEARNED_UNITS),
)


def proposals(recording: Recording, face: FaceSummary) -> list[int]:
    """Return the positions of the frames whose grades would teach the most."""
    timeline = face.timeline
    free = np.flatnonzero(_uncoded(recording, face) & (timeline.presence(BLINK) != 1))
    if not len(free):
        return []
    measured = unit_values(recording.raw_table(), timeline.rows[free])
    shares = (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES
    activity = np.cumsum(np.nansum(measured**2, axis=1))
    even, active = (shares * len(free)).astype(int), activity.searchsorted(shares * activity[-1])
    candidates = np.union1d(even, active)
    lessons = recording.result.applied.lessons.get(timeline.face_id, [])
    return free[candidates[most_instructive(measured[candidates], lessons, _PROPOSED)]].tolist()


def sample_generator(names: Sequence[str], drawn: int) -> np.random.Generator:
    """The next draw stays the same until it is graded, so that reloading cannot choose frames."""
    study = hashlib.sha256(ascii(sorted(names)).encode()).digest()
    return np.random.default_rng([drawn, *study])


def draw_frame(recording: Recording, random: np.random.Generator) -> tuple[int, int] | None:
    """Return a face's id and a frame's position. Every usable moment is as likely."""
    faces = recording.state().faces
    seconds = np.array([face.timeline.durations * _uncoded(recording, face) for face in faces])
    if not seconds.any():
        return None
    drawn = random.choice(seconds.size, p=seconds.ravel() / seconds.sum())
    face, position = divmod(int(drawn), seconds.shape[1])
    return faces[face].timeline.face_id, position


def label_rows(recording: Recording, video: Path) -> Iterator[list[object]]:
    """The random sample is left out, since a model that learned from it could not be tested."""
    result, table, followed = recording.result, recording.raw_table(), recording.state().followed
    for row, change in sorted(followed.codes(Action.TEACH).items()):
        face = int(followed.tracks.ids[row])
        if change.grades:
            yield [
                path_cell(video.as_posix()),
                int(table["frame"][row]),
                text_cell(result.cells(face).get("person") or f"{result.name} face {face}"),
                NONE if result.baseline(int(table["face_id"][row])) == NONE else "",
                *(float(table[name][row]) for name in POSITION),
                *(change.grades.get(unit, "") for unit in LEARNED_UNITS),
            ]


def _uncoded(recording: Recording, face: FaceSummary) -> Bools:
    """Return the usable frames that are not all but the same as one that was coded."""
    timeline, followed = face.timeline, recording.state().followed
    free = timeline.tracked.copy()
    for row in (row for action in CODES for row in followed.codes(action)):
        if followed.tracks.ids[row] == timeline.face_id:
            free &= abs(timeline.times - timeline.table["timestamp"][row]) >= APART_SECONDS
    return free
