"""Whether the shortcuts of the first pass move onsets and blinks to other frames.

uv run python -m benchmarks.onsets FOLDER_OR_CLIP...

The reference takes no shortcut: one pass over whole RGB frames, with the networks on each. An onset
that barely crosses its threshold moves with any change at all. So the controls are the reference
once more, on pictures that are changed too little to see.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import austream
from austream.analysis.input import open_input
from austream.analysis.pipeline import Pipeline
from austream.analysis.stream import analyze
from austream.arrays import Floats, Image, Ints, Picture
from austream.runtime.cores import core_count
from austream.runtime.workers import process_pool
from austream.sources.frame import Frame, Kind, Source
from austream.tracking.mesh import Mesh, MeshFit
from benchmarks.inputs import clips_in
from benchmarks.timing import print_table

_SETTINGS = austream.Settings(end=45)  # so that no long clip outweighs the others
_SHARP_RISE, _SHARP_FRAMES = 1.0, 3
_OUTCOMES = {0: "same frame", -1: "one earlier", 1: "one later", None: "further, or gone"}
_CONTROLS = {
    "control, moved by a pixel": lambda image: image[1:, 1:].copy(),
    "control, a grey level brighter": lambda image: np.minimum(image, 254) + 1,
}


class _WholeMesh(Mesh):
    def follow(self, picture: Picture, before: MeshFit, now: float) -> MeshFit | None:
        return self.fit(picture, before.next_crop)


class _InRgb:
    kind = Kind.VIDEO

    def __init__(self, video: Source, change: Callable[[Image], Image]) -> None:
        self._video, self._change = video, change

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._video:
            yield replace(frame, picture=self._change(frame.image))


def _reference(clip: Path, change: Callable[[Image], Image] = np.asarray) -> dict[str, Floats]:
    pipeline = Pipeline(_SETTINGS)
    pipeline.finder.mesh, columns = _WholeMesh(), pipeline.columns(Kind.VIDEO)
    with open_input([clip], _SETTINGS) as opened:
        blocks = analyze(opened._replace(source=_InRgb(opened.source, change), jobs=[]), pipeline)
        rows = np.concatenate([columns.rows(*block) for block in blocks])
    return dict(zip(columns.names, rows.T, strict=True))


def _onsets(flags: Floats) -> Ints:
    return np.flatnonzero(np.diff(flags) == 1) + 1


def _shifts(clip: Path) -> Counter[tuple[str, str, int | None]]:
    reference, shifts = _reference(clip), Counter()
    runs = {name: _reference(clip, change) for name, change in _CONTROLS.items()}
    runs["austream"] = austream.analyze(clip, _SETTINGS)
    for flags in (name for name in reference if name.endswith("_c")):
        event = "blinks" if flags == "AU45_c" else "sharp onsets"
        intensity = np.pad(reference[flags.replace("_c", "_r")], (_SHARP_FRAMES - 1, 1), "edge")
        rise = intensity[_SHARP_FRAMES:] - intensity[:-_SHARP_FRAMES]
        for onset in _onsets(reference[flags]):
            if event == "blinks" or rise[onset] >= _SHARP_RISE:
                for run, table in runs.items():
                    near = set(_onsets(table[flags]) - onset)
                    shifts[event, run, next((s for s in _OUTCOMES if s in near), None)] += 1
    return shifts


if __name__ == "__main__":
    with process_pool(core_count()) as pool:
        total = sum(pool.map(_shifts, clips_in(map(Path, sys.argv[1:]))), Counter())
    rows = sorted({key[:2] for key in total})
    print_table(
        ("events", "run", *_OUTCOMES.values()),
        [(*row, *(total[*row, shift] for shift in _OUTCOMES)) for row in rows],
    )
