"""Many short clips beside the same frames in one file."""

import shutil

from benchmarks.inputs import SHORT_FRAMES, Inputs
from benchmarks.timing import analysis, print_table, side_by_side

_CLIPS = 200


def run(inputs: Inputs) -> None:
    short = inputs.short()
    study = inputs.folder / "study"
    study.mkdir(exist_ok=True)
    for number in range(_CLIPS):
        shutil.copy(short, study / f"{number}.mp4")
    joined = inputs.repeated(short, _CLIPS * SHORT_FRAMES)
    one, many = side_by_side(
        analysis(joined, inputs.output), analysis(study, inputs.folder / "results"), rounds=1
    )
    print_table(
        (f"{_CLIPS} three-second clips, s", "one file, s", "ratio"),
        [(many.seconds, one.seconds, many.seconds / one.seconds)],
    )
