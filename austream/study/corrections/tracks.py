"""Which rows of a result belong to which face, as merges, splits and names leave them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from austream.arrays import Ints
from austream.study.corrections.changes import Action, Change, Place, Span
from austream.tables.names import POSITION
from austream.tables.table import Table
from austream.tracking.lens import face_at


class MisfitError(Exception):
    """A change does not fit the result. The message says why."""


class Tracks:
    def __init__(self, table: Table, names: Mapping[int, str]) -> None:
        self.ids: Ints = table["face_id"].copy()
        self.names = dict(names)
        self._table, found = table, np.flatnonzero(table["success"] == 1)
        self._rows = found[np.argsort(table["frame"][found], kind="stable")]
        self._frames = table["frame"][self._rows]
        self._posed = all(name in table for name in POSITION)

    def placed(self, change: Change) -> Change:
        """Return a new change, with the places by which its faces can be found again."""
        places = self.places(change.face, _reach(change))
        into_places = () if change.into is None else self.places(change.into, change.frames)
        return replace(change, places=places, into_places=into_places)

    def places(self, face: int, span: Span = Change.frames) -> tuple[Place, ...]:
        rows = self.rows(face, span)
        if not len(rows):
            raise MisfitError(f"face {face} is not in those frames")
        # At a track's very ends, a new analysis may find no face.
        sampled = np.unique(rows[np.array([1, 3, 5]) * len(rows) // 6])
        columns = [self._table[name][sampled] for name in ("frame", *POSITION * self._posed)]
        return tuple(
            tuple(map(round, place if np.isfinite(place).all() and place[-1] >= 1 else place[:1]))
            for place in np.transpose(columns)
        )

    def follow(self, change: Change) -> Ints:
        """Carry out what a change does to ids and names, and return the rows that it concerns."""
        face = self.find(change.face, change.places)
        rows = self.rows(face, _reach(change))
        if not len(rows):
            raise MisfitError(f"face {face} is not in those frames")
        if change.unit is not None and change.unit not in self._table.units:
            raise MisfitError("the result does not have that AU")
        if change.action is Action.NAME:
            self.names[face] = change.name or ""
        elif change.action is Action.SPLIT and len(rows) < len(self.rows(face)):
            self.ids[rows] = self.ids.max() + 1
        elif change.action is Action.MERGE and change.into is not None:
            self._merge(face, rows, self.find(change.into, change.into_places))
        return rows

    def find(self, face: int, places: Sequence[Place]) -> int:
        """Return the id that a face has now."""
        ids = set() if places else {face}
        for frame, *position in places:
            rows = self._within((frame, frame))
            if position and self._posed:
                positions = np.transpose([self._table[name][rows] for name in POSITION])
                if (own := face_at(position, positions)) is not None:
                    ids.add(int(self.ids[rows[own]]))
            else:
                ids.update({face}.intersection(self.ids[rows].tolist()))
        if not ids:
            raise MisfitError("the result now has no face where that one was")
        if len(ids) > 1:
            raise MisfitError(f"that face now has the ids {' and '.join(map(str, sorted(ids)))}")
        return ids.pop()

    def rows(self, face: int, span: Span = Change.frames) -> Ints:
        rows = self._within(span)
        return rows[self.ids[rows] == face]

    def _within(self, span: Span) -> Ints:
        return self._rows[slice(*self._frames.searchsorted((span[0], span[1] + 1)))]

    def _merge(self, face: int, rows: Ints, into: int) -> None:
        if face == into:  # A new analysis has joined them by itself.
            return
        frames = self._table["frame"]
        if len(both := np.intersect1d(frames[rows], frames[self.rows(into)])):
            raise MisfitError(f"faces {face} and {into} are both in frame {both[0]}")
        # The people of a manifest have the lowest ids, and must keep them.
        kept, gone = sorted((face, into))
        name = self.names.get(into) or self.names.get(face)
        self.ids[self.rows(gone)] = kept
        self.names.pop(gone, None)
        if name:
            self.names[kept] = name


def _reach(change: Change) -> Span:
    ends = (*change.frames, *(change.to or ()))
    return min(ends), max(ends)
