"""Counts of a run's frames."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from austream.io.text import counted
from austream.results import FrameResult
from austream.settings import RELIABLE
from austream.tracking.quality import Flaw


@dataclass
class Tally:
    analysed: int = 0
    with_face: int = 0
    with_other_faces: int = 0  # in view, but not analysed
    dropped: int = 0
    _faces: int = 0
    _untrusted: Counter[Flaw] = field(default_factory=Counter)

    def count(self, result: FrameResult) -> None:
        self.analysed += 1
        self.with_face += bool(result.faces)
        self.with_other_faces += bool(result.bystanders)
        self.dropped += result.frame.dropped
        self._faces += len(result.faces)
        for face in result.faces:
            if face.confidence < RELIABLE:
                self._untrusted[face.flaw] += 1

    def summary(self, noun: str = "frame") -> str:
        dropped = f", {self.dropped:,} dropped" if self.dropped else ""
        return f"{counted(self.analysed, noun)}, {self.with_face:,} with a face{dropped}"

    def record(self) -> dict[str, Any]:
        """Return what a result's JSON says of its frames."""
        counts = {name: n for name, n in vars(self).items() if not name.startswith("_")}
        if 2 * self._untrusted.total() <= self._faces:
            return {"frames": counts}
        [(flaw, _)] = self._untrusted.most_common(1)
        share = round(self._untrusted.total() / self._faces, 3)
        return {"frames": counts, "untrusted": {"share": share, "cause": f"the face is {flaw}"}}
