"""What is loaded once, and then serves any number of recordings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from austream.analysis.analyzer import Analyzer
from austream.analysis.calibration import read_neutral
from austream.analysis.segments.job import NO_EXTRAS, Extras
from austream.demo import SAMPLE_FACE
from austream.features.alignment import AlignedFace
from austream.imaging.downsampling import block_means
from austream.model import DEFAULT_MODEL
from austream.model.au_set import AUSet
from austream.model.file import load_model
from austream.model.model import Model
from austream.settings import Settings
from austream.sources.frame import Frame, Kind
from austream.sources.opening import open_source
from austream.sources.photos import Photos
from austream.sources.replay import Replay
from austream.tables.columns import Columns
from austream.tables.sidecar import describe, fingerprint
from austream.tracking.finder import Finder


class Pipeline:
    def __init__(self, settings: Settings, earlier: "Pipeline | None" = None) -> None:
        """What an `earlier` pipeline has loaded is used again, if its files are unchanged."""
        self.settings = settings
        self._model_stamp: object = (
            settings.model_file,
            fingerprint([settings.model_file or DEFAULT_MODEL]),
        )
        same = earlier and earlier._model_stamp == self._model_stamp
        self.model: Model = earlier.model if earlier and same else load_model(settings.model_file)
        self.au_set = AUSet.of(self.model)
        self.au_set.check(settings)
        self.finder: Finder = earlier.finder if earlier else Finder()
        self.neutral: AlignedFace | None = None
        if path := settings.baseline_file:
            self.neutral = read_neutral(path, self.model, self.finder, settings.face)

    def analyzer(self, extras: Extras = NO_EXTRAS) -> Analyzer:
        return Analyzer(self.model, self.settings, self.neutral, self.finder, extras)

    def replay(self, inputs: Sequence[Path]) -> Replay:
        paths = [path.absolute() for path in inputs]  # The caller may change folder meanwhile.
        return Replay(partial(open_source, paths, self.settings))

    def method(self, kind: Kind, live: bool = False) -> dict[str, Any]:
        return describe(self.settings, kind is Kind.PHOTOS, live)

    def warm_up(self) -> None:
        """Load every kernel now, so that a camera's first frames are not lost to it."""
        [face] = (frame.image for frame in Photos([SAMPLE_FACE]))
        analyzer = self.analyzer()
        for number in (1, 2):  # A face is found in the first frame, and followed in the second.
            analyzer.process(Frame(face, number, number / 30))
        for side in (3, len(face)):  # Larger frames are shrunk, with narrow sums or with wide.
            block_means(face, side)

    def columns(self, kind: Kind, live: bool = False) -> Columns:
        return Columns(self.au_set, self.settings, kind is Kind.PHOTOS, live)
