"""Many MMI clips are stored sideways, and some show a profile in a mirror beside the face."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Final

import numpy as np

from austream.arrays import Image
from austream.sources.frame import Frame
from austream.tracking.finder import Finder
from austream.tracking.pose import euler_angles, fit_rigid
from austream.tracking.quality import assess
from offline.data.footage import Clip, shared_finder

_FRAMES_TRIED: Final = 3
_FRAMES_APART: Final = 5
_ROOM: Final = 0.6  # kept on each side of the face, in crops of the mesh


@dataclass(frozen=True)
class TurnedClip(Clip):
    @property
    def video(self) -> None:
        return None

    def frames(self) -> Generator[Frame]:
        with closing(super().frames()) as opening:
            trials = [
                f.image for f in islice(opening, 0, _FRAMES_TRIED * _FRAMES_APART, _FRAMES_APART)
            ]
        turns, columns = _most_frontal(trials, shared_finder())
        for frame in super().frames():
            yield replace(frame, picture=_turned(frame.image, turns, columns))


def _most_frontal(images: list[Image], finder: Finder) -> tuple[int, slice]:
    """Return the quarter turns that make a face upright, and the columns that hold it alone."""
    best = 0.0, 0, slice(None)
    for turns in range(4):
        for image in images:
            turned = _turned(image, turns, slice(None))
            fits = finder.find(turned, wanted=2)
            for fit in fits:
                rigid = fit_rigid(fit.landmarks)
                _, yaw, roll = euler_angles(rigid.rotation)
                merit = (
                    assess(fit, rigid, *turned.shape[1::-1]).confidence
                    * math.cos(yaw)
                    * math.cos(roll)
                )
                x, reach = fit.next_crop.x, _ROOM * fit.next_crop.step * fit.next_crop.width
                columns = (
                    slice(max(0, int(x - reach)), int(x + reach)) if len(fits) > 1 else slice(None)
                )
                if merit > best[0]:
                    best = merit, turns, columns
    return best[1:]


def _turned(image: Image, turns: int, columns: slice) -> Image:
    return np.ascontiguousarray(np.rot90(image, turns)[:, columns])
