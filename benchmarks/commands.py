"""The other commands on a small study, and adapting. `study` and `hour` take large ones."""

import shutil

import austream
from benchmarks.inputs import Inputs
from benchmarks.timing import AUSTREAM, print_table, time_process

_CODED_FRAMES = (50, 5000)


def run(inputs: Inputs) -> None:
    folder = inputs.folder / "small_study"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    commands = [
        "example study",
        "study -o results --manifest study/people.csv",
        "summarize results --pairs AU12",
        "plot summary.csv --measure AU12 -o figure.svg",
        "plot results/p01.mp4.csv -o p01.svg",
        "report results -o study.html",
    ]
    for count in _CODED_FRAMES:
        # This coder sees a dimpler in every parting of the lips.
        video = inputs.repeated(inputs.clip, count)
        parted = austream.analyze(inputs.clip)["AU25_c"]
        step = max(1, len(parted) // count)
        frames = range(0, count * step, step)
        lines = (f"{video},{n + 1},one,{3 * (parted[n % len(parted)] == 1)}\n" for n in frames)
        (folder / f"{count}.csv").write_text("file,frame,subject,AU14_r\n" + "".join(lines))
        commands.append(
            f"train --labels {count}.csv --adapt default --cache cache -o {count}.model"
        )
    timings = [time_process([*AUSTREAM, *own.split(), "--quiet"], cwd=folder) for own in commands]
    print_table(
        ("command", "seconds", "MB"),
        [(own, t.seconds, round(t.megabytes)) for own, t in zip(commands, timings, strict=True)],
    )
