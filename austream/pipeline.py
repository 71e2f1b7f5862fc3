"""What is loaded once, and then serves any number of recordings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from austream.analyzer import Analyzer
from austream.baselines.calibration import read_neutral
from austream.columns import Columns
from austream.demo import SAMPLE_FACE
from austream.features.alignment import AlignedFace
from austream.files import sha256
from austream.measurer import Repertoire
from austream.model.file import DEFAULT_MODEL, load_model
from austream.settings import AUTO, NONE, Settings
from austream.sources.frame import Frame, Kind
from austream.sources.photos import read_photo
from austream.tracking.finder import Finder


class Pipeline:
    def __init__(self, settings: Settings, finder: Finder | None = None) -> None:
        self.settings, self.model = settings, load_model(settings.model)
        self.repertoire = Repertoire.of(self.model)
        self.repertoire.check(settings)
        self.finder = finder or Finder()
        self.neutral: AlignedFace | None = None
        if path := settings.baseline_file:
            self.neutral = read_neutral(path, self.model, self.finder, settings.face)

    def analyzer(self) -> Analyzer:
        return Analyzer(self.model, self.settings, self.neutral, self.finder)

    def warm_up(self) -> None:
        """Load every kernel now, so that a camera's first frames are not lost to it."""
        self.analyzer().process(Frame(read_photo(SAMPLE_FACE), 1, 0.0))

    def columns(self, kind: Kind, live: bool = False) -> Columns:
        return Columns(self.repertoire, self.settings, kind is Kind.PHOTOS, live)


def describe(settings: Settings, kind: Kind) -> dict[str, Any]:
    """Return all that decides a result besides its input. Files count by content, not by name."""
    described = asdict(settings)
    model: Path = described.pop("model") or DEFAULT_MODEL
    if path := settings.baseline_file:
        described["baseline"] = f"sha256:{sha256(path)}"
    described["baseline"] = described["baseline"] or (NONE if kind is Kind.PHOTOS else AUTO)
    return {"model": {"name": model.name, "sha256": sha256(model)}, "settings": described}
