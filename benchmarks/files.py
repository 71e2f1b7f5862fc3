"""Videos and photos of each size, as whole processes, beside their floors."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.floors import Floor, photos_floor, video_floor
from benchmarks.inputs import MEGABITS, Inputs
from benchmarks.timing import analysis, print_table, time_process

_FRAMES, _ROUNDS = 1350, 5
_COLUMNS = (
    *("input", "frames", "decoding, ms", "networks, ms", "floor, s", "austream, s"),
    *("times the floor", "the same, past start-up", "peak MB"),
)


def run(inputs: Inputs) -> None:
    videos = [(f"{h}p, {rate} Mbit/s", inputs.sized(h, _FRAMES), 1) for h, rate in MEGABITS.items()]
    videos += [
        ("480p, three seconds", inputs.short(), 1),
        ("480p, no face", inputs.no_face(_FRAMES), 0),
        ("720p, four faces", inputs.four_faces(_FRAMES), 4),
    ]
    cases = [(name, path, n, partial(video_floor, path, n)) for name, path, n in videos]
    for name, count, height in (("photos, 640x480", 1000, 480), ("photos, 12 MP", 100, 3000)):
        folder = inputs.photos(count, height)
        cases.append((name, folder, 1, partial(photos_floor, folder)))
    print_table(_COLUMNS, (_row(inputs, *case) for case in cases))


def _row(
    inputs: Inputs, name: str, source: Path, faces: int, floor_of: Callable[[], Floor]
) -> tuple[object, ...]:
    rounds = []
    for _ in range(_ROUNDS):
        floor = floor_of()
        whole = time_process(analysis(source, inputs.output, "--faces", max(faces, 1)))
        one_frame = time_process(analysis(inputs.short(), inputs.output, "--end", 0.01))
        ratios = whole.seconds / floor.seconds, (whole.seconds - one_frame.seconds) / floor.seconds
        per_frame = 1000 * floor.decoding, 1000 * floor.networks
        rounds.append((*per_frame, floor.seconds, whole.seconds, *ratios, whole.megabytes))
    *medians, megabytes = map(statistics.median, zip(*rounds, strict=True))
    return name, f"{floor.frames:,}", *medians, round(megabytes)
