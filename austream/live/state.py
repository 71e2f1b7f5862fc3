"""What a live session has to show."""

import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.results import FaceResult, FrameResult
from austream.sinks.tally import Tally
from austream.tracking.quality import Flaw

HISTORY_STEP_SECONDS: Final = 0.25
_HISTORY_STEPS: Final = 240
_TIMING_FRAMES: Final = 30
_NOTE_SECONDS: Final = 3.0
_HINT_BELOW: Final = 0.8  # confidence
_HINTS: Final = {
    Flaw.UNSURE: "Face unclear",
    Flaw.CUT_OFF: "Move into the frame",
    Flaw.FAR: "Too far: move closer",
    Flaw.DARK: "Too dark: add light",
    Flaw.TURNED: "Turned: face camera",
    Flaw.OCCLUDED: "Face is covered",
    Flaw.DISTORTED: "Picture is distorted",
}


@dataclass
class LiveState:
    source_name: str
    units: tuple[int, ...]
    unproven: tuple[int, ...]
    latest: FrameResult | None = None
    watched_id: int | None = None  # the face on show, of several
    recording: Path | None = None
    recording_since: float = 0.0
    calibrating: bool = False
    frozen: bool = False
    trouble: str | None = None
    tally: Tally = field(default_factory=Tally)
    # The peak level of each AU in each step of time, so that a blink leaves a trace.
    history: deque[Floats] = field(default_factory=lambda: deque(maxlen=_HISTORY_STEPS))
    _step: int | None = None
    _timings: deque[tuple[float, float]] = field(
        default_factory=lambda: deque(maxlen=_TIMING_FRAMES)
    )
    _note: tuple[str, float] = ("", 0.0)

    def write(self, result: FrameResult, rows: Floats) -> None:
        frame = result.frame
        self.latest, self.trouble = result, None
        self.tally.count(result)
        self._timings.append((frame.arrival, time.perf_counter() - frame.arrival))
        face = self.face
        if face and face.id != self.watched_id:
            self.watch(face.id)
        step = int(frame.timestamp / HISTORY_STEP_SECONDS)
        elapsed = 1 if self._step is None else min(step - self._step, _HISTORY_STEPS)
        self.history.extend(np.full(len(self.units), np.nan) for _ in range(elapsed))
        self._step = step
        if face:
            levels = face.levels() + 0 * face.probabilities  # NaN where hidden
            np.fmax(self.history[-1], levels, out=self.history[-1])

    def watch(self, face_id: int) -> None:
        self.watched_id, self._step = face_id, None
        self.history.clear()

    def tell(self, note: str) -> None:
        self._note = note, time.monotonic() + _NOTE_SECONDS

    @property
    def note(self) -> str:
        note, until = self._note
        return self.trouble or (note if time.monotonic() < until else "")

    @property
    def face(self) -> FaceResult | None:
        faces = self.latest.faces if self.latest and not self.trouble else []
        return next((face for face in faces if face.id == self.watched_id), next(iter(faces), None))

    @property
    def rate(self) -> float:
        """Frames a second."""
        if len(self._timings) < 2 or self.trouble:
            return 0.0
        return (len(self._timings) - 1) / (self._timings[-1][0] - self._timings[0][0])

    @property
    def latency(self) -> float:
        """Seconds from a frame's arrival to its row, as the median of the latest."""
        latencies = sorted(latency for _, latency in self._timings)
        return latencies[len(latencies) // 2] if latencies else 0.0

    @property
    def hint(self) -> str:
        face = self.face
        if face and face.confidence < _HINT_BELOW:
            return _HINTS[face.flaw]
        if face and face.hidden:
            return f"{' and '.join(face.hidden).capitalize()} hidden"
        others = self.latest.bystanders if self.latest else 0
        return f"{others} more not analysed" if others else ""
