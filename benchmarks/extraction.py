"""Extracting videos' features for training, beside analysing the same videos."""

import gc
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from austream.cli.options import prepare_runtime
from austream.runtime.startup import prepare_process

if TYPE_CHECKING:
    from benchmarks.inputs import Inputs

_COPIES = 4


def run(inputs: "Inputs") -> None:
    # The process that is timed runs this module too, and must not load these.
    from benchmarks.timing import analysis, print_table, side_by_side

    study = inputs.folder / "copies"
    study.mkdir(exist_ok=True)
    copies = [shutil.copy(inputs.clip, study / f"{n}{inputs.clip.suffix}") for n in range(_COPIES)]
    cases = [
        ([inputs.clip], analysis(inputs.clip, inputs.output), 5),
        (copies, analysis(study, inputs.folder / "copies_results"), 3),
    ]
    rows = []
    for videos, command, rounds in cases:
        extract = [sys.executable, "-m", __name__, *videos]
        extracting, analysing = (t.seconds for t in side_by_side(extract, command, rounds=rounds))
        rows.append((len(videos), extracting, analysing, extracting / analysing))
    print_table(("videos", "extracting, s", "analysing, s", "ratio"), rows)


def _extract(videos: list[Path]) -> None:
    """Do what `austream train` does with every frame of these videos, up to the fitting."""
    prepare_process()
    prepare_runtime(quiet=True)
    import numpy as np

    from offline.data.extraction import FeatureCache
    from offline.data.footage import Clip, count_frames
    from offline.data.samples import Labels, Recording

    recordings = []
    for video in videos:
        frames = np.arange(1, count_frames(video) + 1)
        recordings.append(Recording("", "", Clip(video), frames, Labels.uncoded(len(frames)), ""))
    with tempfile.TemporaryDirectory() as folder:
        FeatureCache(Path(folder)).extract(recordings, jobs=None, quiet=True)
    gc.freeze()


if __name__ == "__main__":
    _extract(list(map(Path, sys.argv[1:])))
