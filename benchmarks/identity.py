"""False splits and merges on people outside training: python -m benchmarks.identity REAL_DATA.

Each case is made from the first four seconds of an unposed clip, at 12.5 frames a second, played
forward and backward. The face is cut out, so that a second person appears in the same place and at
the same size.
"""

import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from austream.analysis.pipeline import Pipeline
from austream.arrays import Floats, Image
from austream.settings import Settings
from austream.sources.frame import Frame
from austream.sources.photo_file import read_photo
from austream.sources.video import Video
from austream.tracking.face import NO_FACE
from benchmarks.timing import print_table

_RATE, _FRAMES, _SIDE = 12.5, 50, 256
_MARGIN = 1.5  # around the mesh's own crop
_SIDE_LIGHT = np.exp(1.1 * np.linspace(-1, 1, _SIDE))[:, None]
_SKIN = (190, 140, 115)

Clip = list[Image]


def _relit(light: Callable[[Image], Floats]) -> Callable[[Clip, Clip], list]:
    return lambda clip, _: clip[:20] + list(map(light, clip[20:]))


def _hand(clip: Clip, _: Clip) -> list:
    def covered(n: int, picture: Image) -> Image:
        centre = _SIDE // 2, 330 - 32 * min(n, 5)
        return cv2.ellipse(picture.copy(), centre, (55, 45), 20, 0, 360, _SKIN, cv2.FILLED)

    return clip[:12] + [covered(*own) for own in enumerate(clip[12:40])] + clip[40:]


def _dissolve(clip: Clip, other: Clip) -> list:
    shares = ((np.arange(_FRAMES) - 15) / _RATE).clip(0, 1)
    return [(1 - share) * a + share * b for a, b, share in zip(clip, other, shares, strict=False)]


# How to make a case from two people's clips, and the ids that it should show in turn.
CASES: dict[str, tuple[Callable[[Clip, Clip], list], list[int]]] = {
    "A warm lamp": (_relit(lambda picture: picture * (1, 0.8, 0.5)), [0]),
    "A third of the light": (_relit(lambda picture: 89 * (picture / 255) ** 1.3), [0]),
    "Light from one side": (_relit(lambda picture: picture * _SIDE_LIGHT), [0]),
    "Four seconds of darkness": (lambda a, _: a[:15] + [a[15] * 0.01] * 50 + a[30:], [0]),
    "Five seconds away": (lambda a, _: a[:15] + [a[0] * 0 + 120] * 60 + a[30:], [0]),
    "A jump cut": (lambda a, _: a[:15] + a[35:], [0]),
    "A drawn hand over the mouth": (_hand, [0]),
    "A cut to someone else, and back": (lambda a, b: a[:15] + b[:15] + a[25:40], [0, 1, 0]),
    "A dissolve of one second to someone else": (_dissolve, [0, 1]),
}


def main(real_data: Path) -> None:
    pipeline = Pipeline(Settings())
    paths = sorted((real_data / "natural").glob("*.mp4"))
    clips = [cut_out(pipeline, path) for path in paths]
    rows = []

    def add(name: str, outcomes: list[list[int]], right: list[int]) -> None:
        splits = sum(len(ids) > len(right) or max(ids) > max(right) for ids in outcomes)
        wrong = sum(ids != right for ids in outcomes)
        rows.append((name, len(outcomes), splits, wrong - splits))

    add("Each whole clip", [ids_in(pipeline, Video(path)) for path in paths], [0])
    backward = [clip[::-1] for clip in clips]
    # Clips that follow each other can show one person.
    partners = clips[7:] + clips[:7] + backward[13:] + backward[:13]
    for name, (make, right) in CASES.items():
        made = map(make, clips + backward, partners)
        add(name, [ids_in(pipeline, timed(pictures)) for pictures in made], right)

    neutrals = (real_data / "faces/neutrals.csv").read_text().splitlines()
    sitters = [real_data / "faces" / row.split(",")[0] for row in neutrals if ",front," in row]
    ids = ids_in(pipeline, timed([own for path in sitters for own in [read_photo(path)] * 12]))
    splits, merges = max(0, len(ids) - len(sitters)), max(0, len(sitters) - len(set(ids)))
    rows.append(("Portraits from one studio, a second each", len(sitters), splits, merges))
    print_table(("Case", "Tried", "False splits", "False merges"), rows)


def cut_out(pipeline: Pipeline, path: Path) -> Clip:
    pictures, crop = list[Image](), None
    with closing(Video(path)) as video:
        for frame in video:
            if crop is None and (fits := pipeline.finder.find(frame.picture)):
                own = fits[0].next_crop
                step = _MARGIN * own.step * own.width / _SIDE
                crop = own._replace(step=step, angle=0, width=_SIDE, height=_SIDE)
            if crop and frame.timestamp + 1e-3 >= len(pictures) / _RATE:
                pictures.append(crop.cut(frame.picture))
            if len(pictures) == _FRAMES:
                break
    return pictures


def timed(pictures: Iterable[Floats]) -> Iterable[Frame]:
    for n, picture in enumerate(pictures):
        yield Frame(picture.clip(0, 255).astype(np.uint8), n + 1, n / _RATE)


def ids_in(pipeline: Pipeline, frames: Iterable[Frame]) -> list[int]:
    analyzer = pipeline.analyzer()
    seen = [(n, frame.timestamp) for frame in frames for n in analyzer.track(frame).fits]
    ids = filter(
        NO_FACE.__ne__, map(analyzer.identities.settled_ids().of, *zip(*seen, strict=True))
    )
    return [face_id for face_id, _ in groupby(ids)]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
