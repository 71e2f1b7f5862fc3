"""Finds the face at rest in a photo or in recordings, as one averaged picture."""

import heapq
import itertools
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.analysis.analyzer import Analyzer
from austream.baselines.file import SUFFIX, load_baseline
from austream.baselines.rest import CLEARLY_ACTIVE, activity
from austream.errors import AustreamError
from austream.features.alignment import AlignedFace, align
from austream.io.paths import is_photo
from austream.model.model import Model
from austream.settings import RELIABLE, FacePosition, Settings
from austream.sources.frame import Frame
from austream.sources.opening import open_source
from austream.tracking.face import Face
from austream.tracking.finder import Finder

_CALMEST_KEPT: Final = 60  # frames
_AS_CALM: Final = 0.15  # more expressiveness than the calmest frame's
_ALIKE_PIXELS: Final = 1.0  # frames whose landmarks differ by more would blur the average


class NoRestError(AustreamError):
    """The recordings hold nothing to make a baseline from."""


class _Candidate(NamedTuple):
    calm: float
    order: int
    strongest: float  # activation
    face: AlignedFace
    seen: tuple[int, float] | None  # the tracklet and the time, in a video


class Calibrator:
    def __init__(self, model: Model, finder: Finder) -> None:
        self._model, self._finder = model, finder
        self._calmest: list[_Candidate] = []
        self._order = itertools.count()

    def watch(self, frames: Iterable[Frame], position: FacePosition) -> None:
        """Take in one recording. Only the person it starts on counts."""
        analyzer = Analyzer(self._model, Settings(face=position), finder=self._finder)
        reader = analyzer.reader
        # Who is who is settled at the end. Until then the faces taken for others are kept apart.
        calmest: dict[bool, list[_Candidate]] = {True: [], False: []}
        for tracked_frame in map(analyzer.track, frames):
            frame = tracked_frame.frame
            for tracklet, fit in tracked_frame.fits.items():
                face = Face.of(tracklet, fit, frame.picture.shape)
                if not (frame.is_still or face.quality.confidence >= RELIABLE):
                    continue
                aligned = align(frame.picture, face.landmarks)
                activation = reader.activation(*reader.read_out(reader.extractor.extract(aligned)))
                visible = ~np.isnan(activation)
                # What is hidden may be active, so the frames that show the most come first.
                calm = -float(activity(activation).sum() + (~visible).sum())
                strongest = float(activation.max(initial=0, where=visible))
                seen = None if frame.is_still else (face.id, frame.timestamp)
                candidate = _Candidate(calm, next(self._order), strongest, aligned, seen)
                _keep(calmest[tracked_frame.ids.get(face.id) == 0], candidate)
        ids = analyzer.identities.settled_ids()
        for candidate in calmest[True] + calmest[False]:
            if candidate.seen is None or ids.of(*candidate.seen) == 0:
                _keep(self._calmest, candidate)

    def watch_files(self, paths: list[Path], settings: Settings) -> None:
        with closing(open_source(paths, settings)) as source:
            self.watch(source, settings.face)
        if source.problems and not self._calmest:
            raise AustreamError(source.problems[0])

    def neutral(self, name: object, vouched: bool) -> AlignedFace:
        """`vouched` means that the user says the face is at rest, whatever it looks like."""
        if not self._calmest:
            raise NoRestError(f"{name}: no clear face found to make a baseline from")
        best, _, strongest, *_ = max(self._calmest)
        if strongest >= CLEARLY_ACTIVE and not vouched:
            raise NoRestError(
                f"{name}: the face is never at rest; use a neutral photo as the baseline"
            )
        faces = [candidate.face for candidate in self._calmest if candidate.calm >= best - _AS_CALM]
        shapes = np.array([face.landmarks for face in faces])
        apart = np.array([np.linalg.norm(shapes - shape, axis=-1).mean(-1) for shape in shapes])
        alike = np.flatnonzero(apart[apart.sum(1).argmin()] <= _ALIKE_PIXELS)
        image = np.mean([faces[i].image for i in alike], axis=0).round().astype(np.uint8)
        return AlignedFace(image, shapes[alike].mean(0))


def _keep(calmest: list[_Candidate], candidate: _Candidate) -> None:
    heapq.heappush(calmest, candidate)
    if len(calmest) > _CALMEST_KEPT:
        heapq.heappop(calmest)


def read_neutral(path: Path, model: Model, finder: Finder, position: FacePosition) -> AlignedFace:
    """Return the face at rest that a saved baseline, a photo or a clip gives."""
    if path.suffix.lower() == SUFFIX:
        return load_baseline(path)
    calibrator = Calibrator(model, finder)
    calibrator.watch_files([path], Settings(face=position))
    return calibrator.neutral(path, vouched=is_photo(path))
