"""Everything that decides what a result holds. Light to import, so that --help is quick."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal, TypeAlias, get_args

from austream.errors import Argument, UsageError

FacePosition: TypeAlias = Literal[
    "largest",
    "left",
    "right",
    "top",
    "bottom",
    "centre",
    "top-left",
    "top-right",
    "bottom-left",
    "bottom-right",
]
FACE_POSITIONS: Final = get_args(FacePosition)
# In the picture, for the positions that are one: across and down.
DIRECTIONS: Final = {
    **{"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)},
    **{"top-left": (-1, -1), "top-right": (1, -1), "bottom-left": (-1, 1), "bottom-right": (1, 1)},
}
MAX_FACES: Final = 16
RELIABLE: Final = 0.5  # the confidence from which baselines and summaries use a frame
SETTLED: Final = 0.5  # the `baseline` from which training and summaries count it as one
AUTO: Final = "auto"
RUNNING: Final = "running"
NONE: Final = "none"
BASELINE_MODES: Final = (AUTO, RUNNING, NONE)


def baseline_mode(text: str) -> str | None:
    """Return the mode that a table's cell names, in any letter case, or None if it names a file."""
    return text.casefold() if text.casefold() in BASELINE_MODES else None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How recordings are analysed.

    Attributes
    ----------
    model
        A model made by `austream train`, in place of the default one.
    baseline
        The face at rest: `auto` finds it in the whole recording, `running` learns it as frames
        arrive, as a camera must, and `none` does without. A file gives a neutral photo, a clip or
        a saved baseline. The default is auto for video, and none for photos.
    faces
        How many faces to analyse at once.
    face
        Which face to start on, when there are more than that.
    smoothing
        Steady the AUs over time. Large changes still pass at once.
    sides
        Add left and right intensities, by the person's own sides.
    gaze
        Add the direction of gaze.
    pain
        Add the pain score PSPI.
    landmarks
        Add OpenFace's 68 landmarks.
    fps
        Read photos, or a folder of them, as a sequence at this many frames a second.
    start
        Skip what comes before this many seconds.
    end
        Stop at this many seconds.
    """

    model: Path | str | None = None
    baseline: Path | str | None = None
    faces: int = 1
    face: FacePosition = "largest"
    smoothing: bool = True
    sides: bool = False
    gaze: bool = False
    pain: bool = False
    landmarks: bool = False
    fps: float | None = None
    start: float = 0.0
    end: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.faces <= MAX_FACES:
            raise UsageError(Argument("faces"), f" must be from 1 to {MAX_FACES}, not {self.faces}")
        if self.face not in FACE_POSITIONS:
            raise UsageError(
                Argument("face"), f" must be one of {', '.join(FACE_POSITIONS)}, not {self.face}"
            )
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise UsageError(Argument("fps"), f" must be above 0, not {self.fps:g}")
        if not self.start >= 0:
            raise UsageError(Argument("start"), f" must be 0 or more, not {self.start:g}")
        if self.end is not None and not self.end > self.start:
            raise UsageError(
                Argument("end"),
                " must be after ",
                Argument("start"),
                f" ({self.start:g}), not {self.end:g}",
            )

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.model_file, self.baseline_file) if path]

    @property
    def model_file(self) -> Path | None:
        return Path(self.model) if self.model else None

    @property
    def baseline_file(self) -> Path | None:
        return (
            None
            if self.baseline is None or self.baseline in BASELINE_MODES
            else Path(self.baseline)
        )
