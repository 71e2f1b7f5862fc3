"""A file is analysed in two passes, and decoded once.

The first keeps each frame's readings, and learns each person's rest from all of them. The second
turns the readings into results, and can look ahead.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import IO

import numpy as np

from austream.analysis.estimator import CONTEXT_SECONDS
from austream.analysis.first_pass import OnProgress, first_pass, read_on
from austream.analysis.input import Input
from austream.analysis.participant import Participant
from austream.analysis.pipeline import Pipeline
from austream.analysis.readings import Readings, by_face, joined
from austream.analysis.seating import Seating
from austream.analysis.spool import Spooled
from austream.results import FaceResult, FrameResult
from austream.sources.frame import Frame


class Recording:
    def __init__(
        self,
        opened: Input,
        pipeline: Pipeline,
        spool: IO[bytes],
        listed: Sequence[Participant] = (),
        seating: Seating | None = None,
        on_progress: OnProgress = read_on,
    ) -> None:
        """Make the first pass. The `listed` people are faces 0, 1 and so on, as `seating` finds."""
        analyzer = pipeline.analyzer(opened.extras)
        self._replay, self._seating = pipeline.replay(opened.paths), seating
        self._readings = readings = Spooled(spool, analyzer.reader.dtype)
        self._files, self.failure = first_pass(opened, pipeline, analyzer, readings, on_progress)
        if seating and readings.ids:
            seating.settle(readings, readings.ids.pictures)
        self._participants = dict(enumerate(listed))
        for block in self._seated_blocks():
            for face_id, rows in by_face(block):
                if face_id not in self._participants:
                    self._participants[face_id] = analyzer.participant(face_id, bool(self._files))
                self._participants[face_id].learn_rest(block[rows])

    def results(self) -> Iterator[list[FrameResult]]:
        window: Readings = np.zeros(0, self._readings.dtype)
        done = 0  # readings at the window's start, which are only context now
        for block in self._seated_blocks():
            window = joined(window, block)
            times, numbers = window["timestamp"], window["number"]
            # The block may have ended among one frame's faces.
            ready = numbers.searchsorted(numbers[-1])
            if not self._files:
                ready = min(ready, times.searchsorted(times[-1] - CONTEXT_SECONDS))
            if ready > done:
                yield list(self._results(window, done, int(ready)))
                kept = ready if self._files else times.searchsorted(times[ready] - CONTEXT_SECONDS)
                window, done = window[kept:], int(ready - kept)
        if len(window):
            yield list(self._results(window, done, len(window)))

    def _seated_blocks(self) -> Iterable[Readings]:
        return self._seating.renumbered(self._readings) if self._seating else self._readings

    def _results(self, window: Readings, start: int, stop: int) -> Iterator[FrameResult]:
        faces: dict[int, FaceResult] = {}
        for face_id, rows in by_face(window):
            first, last = rows.searchsorted((start, stop)).tolist()
            if first < last:
                participant = self._participants[face_id]
                own = participant.estimator.estimate(window[rows], first, last, participant.rest())
                faces.update(zip(rows[first:last].tolist(), own, strict=True))
        fields = (window[name].tolist() for name in ("number", "timestamp", "bystanders"))
        frames, shapes = list(zip(*fields, strict=True)), window["frame_shape"].tolist()
        for (number, timestamp, bystanders), group in groupby(
            range(start, stop), frames.__getitem__
        ):
            own_rows = list(group)
            picture = self._replay.picture(number, tuple(shapes[own_rows[0]]))
            frame = Frame(picture, number, timestamp, self._files.get(number))
            own = sorted((faces[row] for row in own_rows if row in faces), key=attrgetter("id"))
            yield FrameResult(frame, own, bystanders)
