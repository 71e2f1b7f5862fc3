"""One frame in, its readings or its results out. Every route goes through here."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from austream.analysis.estimator import AUEstimator
from austream.analysis.participant import Participant
from austream.analysis.readings import FaceReader, Readings
from austream.analysis.segments.job import NO_EXTRAS, Extras
from austream.baselines.rest import Rest
from austream.errors import AustreamError, UsageError
from austream.features.alignment import AlignedFace
from austream.model.au_set import AUSet
from austream.model.model import Model
from austream.results import FrameResult
from austream.runtime.threads import ahead
from austream.settings import NONE, Settings
from austream.sources.frame import Frame
from austream.tracking.face import TrackedFrame
from austream.tracking.finder import Finder
from austream.tracking.identity.events import FrameEvents
from austream.tracking.identity.identities import Identities
from austream.tracking.identity.reidentification import MAX_TRACKS
from austream.tracking.stills import StillsTracker
from austream.tracking.tracker import Tracker

_BLOCK_FRAMES, _BLOCK_PIXELS = 32, 8_000_000


class Analyzer:
    """Analyses one recording."""

    def __init__(
        self,
        model: Model,
        settings: Settings,
        neutral: AlignedFace | None = None,
        finder: Finder | None = None,
        extras: Extras = NO_EXTRAS,
    ) -> None:
        """`neutral` is the first face's baseline. A `finder` can be reused between recordings."""
        AUSet.of(model).check(settings)
        if neutral and not model.uses_baseline:
            raise UsageError(
                f"{settings.model}: was trained without baselines, so it cannot use one"
            )
        self.model, self.settings = model, settings
        self.reader = reader = FaceReader(model, settings, extras)
        units = len(model.units)
        self._no_rest = Rest(np.zeros(reader.outputs_shape), np.zeros(units), 0.0)
        self._given_rest = None
        if neutral:
            outputs, occlusion = reader.read_out(reader.extractor.extract(neutral))
            self._given_rest = Rest(outputs, 1.0 - reader.hidden_units(occlusion > 0), 1.0)
        finder = finder or Finder()
        self.identities = Identities(settings.faces)
        self._new_tracker = partial(
            Tracker,
            finder,
            hidden_parts=reader.hidden_parts,
            identities=self.identities,
            position=settings.face,
        )
        self.tracker = self._new_tracker()
        self._stills = StillsTracker(finder, settings.faces, settings.face)
        self._followed: dict[int, Participant] = {}

    def process(self, frame: Frame) -> FrameResult:
        return self.measure(self.track(frame.in_rgb()))

    def track(self, frame: Frame) -> TrackedFrame:
        return (self._stills if frame.is_still else self.tracker).track(frame)

    def take_over(self, frame: Frame | None) -> None:
        """Track on from a frame, up to which the identities were told by others."""
        self.tracker = self._new_tracker()
        if frame:
            self.tracker.take_over(frame)

    def read(
        self, frames: Iterable[Frame], photo_threads: int = 0
    ) -> Generator[tuple[list[FrameEvents], Readings]]:
        """Yield blocks. `face_id` is a tracklet's number, until the identities are settled."""
        blocks = ahead(lambda block: list(map(self.track, block)), _blocks(frames), photo_threads)
        with closing(blocks):
            for tracked in blocks:
                events = [own.events for own in tracked if own.events]
                yield events, self.reader.read([(own, own.fits) for own in tracked])

    def measure(self, tracked: TrackedFrame) -> FrameResult:
        """Return a frame's result at once, from it and the frames before it."""
        frame, fits, results = tracked.frame, tracked.analysed(), []
        readings = self.reader.read([(tracked, fits)])
        for n, (face_id, fit) in enumerate(fits.items()):
            result = self.followed(face_id, frame.is_still).follow(readings[n : n + 1])
            landmarks = fit.landmarks.copy()  # The tracker may carry its own into later frames.
            results.append(replace(result, face=replace(result.face, landmarks=landmarks)))
        return FrameResult(frame, results, tracked.bystanders)

    def followed(self, face_id: int, stills: bool = False) -> Participant:
        participant = self._followed.pop(face_id, None) or self.participant(face_id, stills)
        self._followed[face_id] = participant  # now the most recent
        if len(self._followed) > MAX_TRACKS:
            del self._followed[next(iter(self._followed))]
        return participant

    def participant(self, face_id: int, stills: bool, pooled: bool = False) -> Participant:
        """`pooled` means that face 0 is one person in all of some recordings, or photos."""
        learns = self.settings.baseline != NONE and self.model.uses_baseline
        learns &= not stills or (pooled and face_id == 0)
        # A given baseline is one person's. Anyone else in a video gets their own.
        given = self._given_rest if face_id == 0 else None
        estimator = AUEstimator(self.model, self.settings, self.reader, stills)
        return Participant(self.reader, estimator, given or (None if learns else self._no_rest))


def _blocks(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Doing each step for many frames in turn keeps its code and weights in the processor's caches.

    That saves a tenth of the time.
    """
    block, pixels, failure = list[Frame](), 0, None
    try:
        for frame in frames:
            block.append(frame)
            pixels += frame.picture.shape[0] * frame.picture.shape[1]
            if len(block) == _BLOCK_FRAMES or pixels >= _BLOCK_PIXELS:
                yield block
                block, pixels = [], 0
    except AustreamError as error:
        failure = error  # The frames before it still get their rows.
    if block:
        yield block
    if failure:
        raise failure
