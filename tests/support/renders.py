"""The rendered fixtures: six people, each with the same stills, whose truth is known."""

import json
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

FIXTURES = Path(__file__).parents[1] / "fixtures"
TRUTH = json.loads((FIXTURES / "stills.json").read_text())
PEOPLE = ("f_multi", "m_multi", "m_african", "f_easian", "m_white", "f_wasian")
UNSEEN = PEOPLE[:2]  # by the default model


@cache
def _stills(person):
    with av.open(str(FIXTURES / f"{person}.mp4")) as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return dict(zip(TRUTH, pictures, strict=True))


def still(title="rest", person="f_multi"):
    return _stills(person)[title].copy()


def grades(title):
    """Return the whole-number intensity of each AU that is present."""
    return {int(unit): round(v) for unit, v in TRUTH[title]["intensities"].items() if v >= 1}


def script(*steps, person="f_multi"):
    """Return frames from (title, count) pairs."""
    return [still(title, person) for title, count in steps for _ in range(count)]


def noisy(frames, sigma=3):
    random = np.random.default_rng(0)
    return [(f + random.normal(0, sigma, f.shape)).clip(0, 255).astype(np.uint8) for f in frames]


def scene(*placed, size=(800, 400)):
    """Paste (picture, left, top) in order on a plain wall. Pictures may hang over its edges."""
    canvas = np.full((size[1], size[0], 3), 120, np.uint8)
    for picture, left, top in placed:
        shift = np.float32([[1, 0, left], [0, 1, top]])
        cv2.warpAffine(picture, shift, size, canvas, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)
    return canvas


def scaled(picture, factor):
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
