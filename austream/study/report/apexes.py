"""Pictures of each AU's strongest moment. A report holds them only when asked."""

import base64
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Final

import cv2
import numpy as np

from austream.errors import AustreamError
from austream.sources.video import Video
from austream.study.measures import FaceSummary

_HEIGHT: Final = 200


def apex_pictures(video: Path, faces: Sequence[FaceSummary]) -> dict[tuple[int, int], str]:
    """Return a data URL for each face id and AU that has an episode."""
    apexes = {
        (face.timeline.face_id, unit): max(episodes, key=lambda e: np.nan_to_num(e.peak)).apex_frame
        for face in faces
        for unit, episodes in face.episodes.items()
        if episodes
    }
    wanted, urls = set(apexes.values()), {}
    with closing(Video(video)) as frames:
        for frame in frames:
            if frame.number in wanted:
                size = round(_HEIGHT * frame.image.shape[1] / frame.image.shape[0]), _HEIGHT
                small = cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA)
                jpeg = cv2.imencode(".jpg", small[..., ::-1])[1].tobytes()
                urls[frame.number] = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            if len(urls) == len(wanted):
                return {key: urls[number] for key, number in apexes.items()}
    raise AustreamError(
        f"{video}: has no frame {max(wanted)}, so it is not the video of this result"
    )
