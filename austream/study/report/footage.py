"""A result's pictures, and where its faces are in them. Nothing here is written to disk."""

import threading
from pathlib import Path
from typing import Final, NamedTuple

import cv2
import numpy as np

from austream.arrays import Image
from austream.io.paths import photos_in
from austream.sources.photo_file import read_photo
from austream.sources.seeking import FrameSeeker
from austream.study.timeline import Timeline
from austream.tables.names import POSE
from austream.tracking.lens import focal_length

# In mm: a box that holds a head, and its centre from the point between the eyes.
_BOX_SIDE, _BOX_DOWN, _BOX_BACK = 210.0, 18.0, 30.0
_JPEG_QUALITY: Final = 92


class Box(NamedTuple):
    """The centre and the side are shares of the picture's width."""

    face: int
    x: float
    y: float
    side: float
    roll: float  # radians, clockwise


class Footage:
    """Only `prepare` may be called from other threads."""

    def __init__(self, path: Path) -> None:
        """`path` is a video, or a folder of photos that was read as one."""
        self._path, self._photos = path, photos_in(path) if path.is_dir() else []
        self._seekers = [] if self._photos else [FrameSeeker(path)]
        self._preparing, self._prepared = threading.Lock(), -1

    def image(self, timeline: Timeline, position: int) -> Image:
        if self._photos:
            return read_photo(self._photos[timeline.frames[position] - 1])
        if position == self._prepared:
            with self._preparing:
                self._seekers.reverse()
                self._prepared = -1
        return self._seekers[0].image(*_stamp(timeline, position))

    def prepare(self, timeline: Timeline, position: int) -> None:
        """Let a second decoder go to where the next jump is likely to lead."""
        self._prepared = position
        with self._preparing:
            if position == self._prepared and self._seekers and self._seekers[0].seeks:
                if len(self._seekers) == 1:
                    self._seekers.append(FrameSeeker(self._path))
                self._seekers[1].image(*_stamp(timeline, position))

    def quick_times(self) -> list[float]:
        """Return moments whose frames take the least decoding."""
        return self._seekers[0].key_times() if self._seekers else []

    def close(self) -> None:
        with self._preparing:
            while self._seekers:
                self._seekers.pop().close()


def _stamp(timeline: Timeline, position: int) -> tuple[int, float]:
    return int(timeline.frames[position]), float(timeline.times[position])


def face_box(timeline: Timeline, position: int, image: Image) -> Box | None:
    row, (height, width) = timeline.rows[position], image.shape[:2]
    if row < 0 or not all(name in timeline.table for name in POSE):
        return None
    x, y, z, pitch, yaw, roll = (float(timeline.table[name][row]) for name in POSE)
    if not (z > 0 and np.isfinite([x, y, pitch, yaw, roll]).all()):
        return None
    scale = focal_length(width, height) / z / width
    # The picture shows the head as it is turned from the line of sight.
    x += _BOX_BACK * np.sin(yaw - np.arctan2(x, z)) - _BOX_DOWN * np.sin(roll)
    y += _BOX_DOWN * np.cos(roll) - _BOX_BACK * np.sin(pitch + np.arctan2(y, z))
    return Box(
        timeline.face_id, 0.5 + scale * x, height / width / 2 + scale * y, scale * _BOX_SIDE, roll
    )


def face_crop(image: Image, box: Box, side: int) -> Image:
    pixels = max(1, round(box.side * image.shape[1]))
    centre = box.x * image.shape[1], box.y * image.shape[1]
    crop = cv2.getRectSubPix(np.ascontiguousarray(image), (pixels, pixels), centre)
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


def jpeg(image: Image, longest: int | None = None) -> bytes:
    if longest and (scale := longest / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale)
    stored = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return bytes(cv2.imencode(".jpg", stored, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1])
