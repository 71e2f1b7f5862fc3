"""The features in each frame of some footage, seen as the runtime sees them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.analysis.analyzer import Analyzer
from austream.analysis.calibration import read_neutral
from austream.analysis.estimator import frame_seconds
from austream.analysis.first_pass import first_pass
from austream.analysis.input import open_input
from austream.analysis.loading import pipeline_for
from austream.analysis.pipeline import Pipeline
from austream.analysis.readings import Readings, by_face, in_whole_frames
from austream.analysis.segments.job import Extras, for_tracking
from austream.analysis.spool import Spooled, open_spool
from austream.arrays import Floats, Picture
from austream.baselines.rest import Rest, RestEstimator
from austream.features.alignment import align
from austream.features.extractor import FeatureExtractor
from austream.features.settings import FeatureSettings
from austream.io.paths import is_photo
from austream.model.file import load_model
from austream.runtime.workers import ProcessCrew
from austream.settings import MAX_FACES, NONE, RELIABLE, Settings
from austream.sources.photo_file import read_photo
from austream.tracking.face import NO_FACE
from austream.tracking.lens import face_at
from offline.data.footage import Footage, check_whole, shared_finder

_FEATURES: Final = Extras(features=True)


class Seen(NamedTuple):
    features: Floats  # (2, features)
    baseline: Floats  # the same at rest
    settled: float


def watch(
    footage: Footage,
    wanted: Collection[int],
    settings: FeatureSettings,
    model: Path | None,
    cores: int,
) -> Iterator[tuple[int, Seen | None]]:
    """Yield the number of each frame that is wanted, or more, and its face if it has one."""
    if footage.moving:
        return _follow(footage, wanted, model, cores)
    return _look(footage, settings, model)


def needs_model(footage: Footage) -> bool:
    """Following a face and learning its baseline depend on a model."""
    return footage.moving or bool(footage.neutral and not is_photo(footage.neutral))


def _follow(
    footage: Footage, wanted: Collection[int], model_file: Path | None, cores: int
) -> Iterator[tuple[int, Seen | None]]:
    """The runtime has a rest for each AU. The heads share their features, so here there is one."""
    faces = MAX_FACES if footage.places else 1
    pipeline = pipeline_for(for_tracking(Settings(model=model_file, faces=faces)))
    model, finder, analyzer = pipeline.model, pipeline.finder, pipeline.analyzer(_FEATURES)
    reader, shape = analyzer.reader, (2, model.features.size)
    rests: dict[int, RestEstimator] = defaultdict(lambda: RestEstimator((*shape, 1)))
    kept: dict[int, tuple[int, Floats] | None] = {}
    latest: dict[int, float] = {}
    with open_spool() as spool:
        readings = Spooled(spool, reader.dtype)
        _read(footage, pipeline, analyzer, readings, cores)
        for block in in_whole_frames(readings):
            for face_id, rows in by_face(block):
                own = block[rows]
                seconds = frame_seconds(own["timestamp"], latest.get(face_id))
                seconds *= own["confidence"] >= RELIABLE
                latest[face_id] = float(own["timestamp"][-1])
                activation = reader.activation(own["outputs"], own["occlusion"])
                rests[face_id].add_whole(seconds, activation, own["features"].astype(np.float32))
            for own in np.split(block, np.flatnonzero(np.diff(block["number"])) + 1):
                if (number := int(own["number"][0])) in wanted:
                    kept[number] = _meant(own, footage.places.get(number))
    baselines = {face_id: estimator.rest() for face_id, estimator in rests.items()}
    if footage.neutral:
        neutral = reader.extractor.extract(read_neutral(footage.neutral, model, finder, "largest"))
        ids = {own[0] for own in kept.values() if own} if footage.places else {0}
        baselines |= dict.fromkeys(ids, Rest(neutral[..., None], np.ones(1), 1.0))
    for number, found in kept.items():
        rest = baselines.get(found[0]) if found and footage.baseline != NONE else None
        if found and rest:
            yield number, Seen(found[1], rest.values[..., 0], float(rest.trust[0]))
        else:
            yield number, found and Seen(found[1], found[1], 0.0)


def _read(
    footage: Footage, pipeline: Pipeline, analyzer: Analyzer, readings: Spooled, cores: int
) -> None:
    if not footage.video:
        for _, block in analyzer.read(footage.frames()):
            readings.add(block)
        readings.ids = analyzer.identities.settled_ids()
        return
    settings = pipeline.settings
    with (
        closing(ProcessCrew(cores, partial(pipeline_for, settings))) as crew,
        open_input([footage.video], settings, crew, _FEATURES) as opened,
    ):
        if failure := first_pass(opened, pipeline, analyzer, readings).failure:
            raise failure
    check_whole(opened.source)


def _meant(frame: Readings, place: tuple[float, ...] | None) -> tuple[int, Floats] | None:
    """Return the id and the features of a frame's face."""
    faces = frame[frame["face_id"] != NO_FACE]
    row = face_at(place, faces["pose"][:, :3]) if place else 0
    if row is None or not len(faces):
        return None
    return int(faces["face_id"][row]), faces["features"][row].copy()


def _look(
    footage: Footage, settings: FeatureSettings, model_file: Path | None
) -> Iterator[tuple[int, Seen | None]]:
    finder, extractor = shared_finder(), FeatureExtractor(settings)

    def features_in(picture: Picture) -> Floats | None:
        fits = finder.find(picture)
        return extractor.extract(align(picture, fits[0].landmarks)) if fits else None

    baseline = None
    if footage.neutral and is_photo(footage.neutral):
        baseline = features_in(read_photo(footage.neutral))
    elif footage.neutral:
        neutral = read_neutral(footage.neutral, load_model(model_file), finder, "largest")
        baseline = extractor.extract(neutral)
    for frame in footage.frames():
        features = features_in(frame.picture)
        if features is None:
            yield frame.number, None
        elif baseline is None:
            yield frame.number, Seen(features, features, 0.0)
        else:
            yield frame.number, Seen(features, baseline, 1.0)
        if footage.first_is_neutral and frame.number == 1:
            baseline = features
