"""Labelled frames, in the one form that every database and the renderer yield."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple, Self

import numpy as np

from austream.arrays import Bools, Floats, Ints
from austream.facs.units import LEARNED_UNITS, SIDED_UNITS, TRACE_INTENSITY
from offline.data.footage import Footage

SIDED_COLUMNS: Final = [LEARNED_UNITS.index(unit) for unit in SIDED_UNITS]
PHOTOS_PER_RECORDING: Final = 50  # the unit of work, and of caching
UNCODED: Final = -1
UNGRADED: Final = float("nan")  # the grade of an AU that is present, with no intensity recorded


class Labels(NamedTuple):
    """Both are (frames, units), in the order of LEARNED_UNITS."""

    presence: Ints  # 1, 0 or UNCODED
    intensity: Floats  # NaN where there is none

    @classmethod
    def uncoded(cls, frames: int) -> Self:
        shape = frames, len(LEARNED_UNITS)
        return cls(np.full(shape, UNCODED, np.int8), np.full(shape, np.nan, np.float16))

    @classmethod
    def of(cls, frames: Sequence[Mapping[int, float]]) -> Self:
        """Each frame maps its coded AUs to their grade: 0, an intensity, or UNGRADED."""
        labels = cls.uncoded(len(frames))
        for row, grades in enumerate(frames):
            for unit, grade in grades.items():
                labels.set(row, unit, grade)
        return labels

    def set(self, rows: int | slice | Bools, unit: int, grades: float | Floats) -> None:
        column = LEARNED_UNITS.index(unit)
        self.presence[rows, column] = np.logical_not(grades < TRACE_INTENSITY)
        self.intensity[rows, column] = grades

    def rows(self, chosen: Bools | slice) -> "Labels":
        return Labels(self.presence[chosen], self.intensity[chosen])


class RenderTruth(NamedTuple):
    """What only a render can tell, for each frame."""

    asymmetry: Floats  # half of left minus right, for each of SIDED_UNITS
    gaze: Floats  # right and down


@dataclass(frozen=True, eq=False)
class Recording:
    subject: str
    name: str
    footage: Footage
    frames: Ints  # the labelled ones, from 1, ascending
    labels: Labels
    label_source: str  # for messages
    # The frames that the paper would count as samples, where it does not count all.
    key_frames: Bools | None = None
    weight: float = 1.0
    truth: RenderTruth | None = None
    hidden: Bools | None = None  # (frames, parts), where that is labelled


class Relations(NamedTuple):
    """Cases to learn the network from."""

    presence: Ints  # (cases, units)
    counts: Floats


@dataclass(frozen=True, eq=False)
class Database:
    key: str  # ckplus, mmi, mcmaster, disfa or labels; or a recipe's renders or photos
    title: str
    recordings: list[Recording]
    notes: list[str] = field(default_factory=list)  # all that the reader had to decide or skip
    relations: Relations | None = None  # in place of the recordings' own labels
    weight: float = 1.0  # of all its frames together, against another database's
    # Where a recording holds photos of many people, and its subject stands for them all.
    people: Sequence[str] = ()

    @property
    def subjects(self) -> list[str]:
        return sorted(self.people or {recording.subject for recording in self.recordings})

    @property
    def from_recipe(self) -> bool:
        return self.key in ("renders", "photos")

    @property
    def rendered(self) -> bool:
        return self.key == "renders"


def titles_of(databases: Sequence[Database]) -> str:
    return " and ".join(database.title for database in databases)
