"""The columns of a result. The CSV, the streams and the Python API all take them from here."""

import math
from itertools import chain
from operator import attrgetter
from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.facs.units import code
from austream.io.text import path_cell
from austream.model.au_set import AUSet
from austream.model.postprocess import DECIMALS, INTENSITY, PRESENCE, PROBABILITY
from austream.results import FaceResult, FrameResult
from austream.settings import Settings
from austream.tables.names import FILE, GAZE, PAIN, POSITION, ROTATION
from austream.tracking.openface import OPENFACE_POINTS

_START_COLUMNS: Final = 5  # which a frame without a face has too
_TIME_DECIMALS: Final = 6
_POSITION_DECIMALS: Final = 1  # mm, and pixels


class Columns:
    """`names` lists the numeric columns. `layout` has all, with their decimals or None for text."""

    def __init__(self, au_set: AUSet, settings: Settings, photos: bool, live: bool) -> None:
        self.photos, self.live, self.unproven = photos, live, au_set.unproven
        self._graded = np.isin(au_set.units, au_set.graded)
        self.faces, self._latest_id = settings.faces, 0
        layout: dict[str, int | None] = {
            "frame": 0,
            "face_id": 0,
            "timestamp": _TIME_DECIMALS,
            "confidence": DECIMALS,
            "success": 0,
        }
        layout |= dict.fromkeys(POSITION, _POSITION_DECIMALS)
        layout |= dict.fromkeys(ROTATION, DECIMALS)
        layout |= {f"{code(unit)}_r": DECIMALS for unit in au_set.graded}
        layout |= {f"{code(unit)}_c": 0 for unit in au_set.units}
        layout |= {f"{code(unit)}_p": DECIMALS for unit in au_set.units}
        if photos:
            layout[FILE] = None
        layout["baseline"] = DECIMALS
        if settings.sides:
            layout |= {
                f"{code(u)}_{side}": DECIMALS for u in au_set.sided for side in ("left", "right")
            }
        if settings.gaze:
            layout |= dict.fromkeys(GAZE, DECIMALS)
        if settings.pain:
            layout[PAIN] = DECIMALS
        if settings.landmarks:
            layout |= {
                f"{axis}_{n}": _POSITION_DECIMALS for axis in "xy" for n in range(OPENFACE_POINTS)
            }
        self._face_columns = len(layout) - photos
        if live:
            layout |= {"clock_time": _TIME_DECIMALS, "dropped": 0, "marker": 0, "marker_label": 0}
        self.layout = layout
        decimals = {name: places for name, places in layout.items() if places is not None}
        self.names, self.decimals = tuple(decimals), tuple(decimals.values())
        self._scales = 10.0 ** np.array(self.decimals)

    def rows(self, *results: FrameResult) -> Floats:
        """Return a rounded row for each face, or one for a frame of none. NaN is an empty cell."""
        starts, live, faces, found = list[tuple[float, ...]](), [], list[FaceResult](), []
        for result in results:
            frame = result.frame
            for face in result.faces:
                self._latest_id = face.id
                found.append(len(starts))
                starts.append((frame.number, face.id, frame.timestamp, face.confidence, 1))
            if not result.faces:
                starts.append(
                    (frame.number, 0 if self.photos else self._latest_id, frame.timestamp, 0, 0)
                )
            faces += result.faces
            if self.live:
                cells = frame.clock_time, frame.dropped, frame.marker, frame.marker_label
                live += [cells] * (len(result.faces) or 1)
        rows = np.full((len(starts), len(self.names)), math.nan)
        rows[:, :_START_COLUMNS] = starts
        if faces:
            rows[found, _START_COLUMNS : self._face_columns] = np.hstack(self._measures(faces))
        if self.live:
            rows[:, self._face_columns :] = live
        return np.rint(rows * self._scales) / self._scales + 0.0  # Adding zero turns -0 into 0.

    def texts(self, *results: FrameResult) -> list[str]:
        """Return each row's cell of text, which only photos have."""
        if not self.photos:
            return []
        return [path_cell(own.frame.file) for own in results for _ in range(len(own.faces) or 1)]

    def _measures(self, faces: list[FaceResult]) -> list[Floats]:
        def each(name: str) -> Floats:
            return np.array(list(map(attrgetter(name), faces)))

        first, values = faces[0], each("values")
        parts = [
            np.fromiter(chain.from_iterable(face.pose for face in faces), float),
            values[:, INTENSITY, self._graded],
            values[:, PRESENCE],
            values[:, PROBABILITY],
            each("baseline"),
            *(each(name) for name in ("sides", "gaze", "pain") if getattr(first, name) is not None),
        ]
        if first.points is not None:
            parts.append(each("points").swapaxes(1, 2))
        return [part.reshape(len(faces), -1) for part in parts]
