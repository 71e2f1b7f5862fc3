"""Each face at rest, and with each AU at its strongest. A report holds them only when asked."""

import base64
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Final, NamedTuple

import numpy as np

from austream.study.measures import FaceSummary
from austream.study.report.footage import Footage, face_box, face_crop, jpeg
from austream.study.report.view import rest_frame

_SIDE: Final = 240


class Portrait(NamedTuple):
    caption: str
    seconds: float
    frame: int
    url: str


def portraits(video: Path, faces: Sequence[FaceSummary]) -> dict[int, list[Portrait]]:
    wanted = [(face, *moment) for face in faces for moment in _moments(face)]
    made: dict[int, Portrait] = {}
    with closing(Footage(video)) as footage:
        # In the order of time, since some videos can only be read forward.
        for n, (face, caption, position) in sorted(enumerate(wanted), key=lambda own: own[1][2]):
            timeline, image = face.timeline, footage.image(face.timeline, position)
            if box := face_box(timeline, position, image):
                content = base64.b64encode(jpeg(face_crop(image, box, _SIDE))).decode()
                when = float(timeline.times[position]), int(timeline.frames[position])
                made[n] = Portrait(caption, *when, f"data:image/jpeg;base64,{content}")
    return {
        face.timeline.face_id: [made[n] for n in sorted(made) if wanted[n][0] is face]
        for face in faces
    }


def _moments(face: FaceSummary) -> list[tuple[str, int]]:
    moments = [] if (rest := rest_frame(face)) is None else [("At rest", rest)]
    for measure in face.measures.values():
        if measure.episodes:
            strongest = max(measure.episodes, key=lambda episode: np.nan_to_num(episode.peak))
            position = int(face.timeline.frames.searchsorted(strongest.apex_frame))
            moments.append((measure.title, position))
    return moments
