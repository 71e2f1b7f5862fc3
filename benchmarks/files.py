"""Videos of each size, as whole processes, beside their floors."""

from collections.abc import Iterator

from benchmarks.inputs import Inputs
from benchmarks.timing import analysis, floor_of, print_table, side_by_side

_FRAMES = 1350


def run(inputs: Inputs) -> None:
    columns = (
        "video",
        "decoding, ms",
        "network, ms",
        "floor, s",
        "austream, s",
        "times the floor",
        "frames/s",
        "peak MB",
    )
    print_table(columns, _rows(inputs))


def _rows(inputs: Inputs) -> Iterator[tuple[object, ...]]:
    cases = [(f"{height}p", inputs.sized(height, _FRAMES), 1) for height in (480, 720, 1080, 2160)]
    cases += [
        ("480p, no face", inputs.no_face(_FRAMES), 0),
        ("720p, four faces", inputs.four_faces(_FRAMES), 4),
    ]
    for name, video, faces in cases:
        floor = floor_of(video)
        [(seconds, megabytes)] = side_by_side(
            analysis(video, inputs.output, "--faces", max(faces, 1)), rounds=1
        )
        lowest = floor.seconds(faces)
        per_frame = 1000 * floor.decoding, 1000 * floor.network * faces
        yield (
            name,
            *per_frame,
            lowest,
            seconds,
            seconds / lowest,
            round(floor.frames / seconds),
            round(megabytes),
        )
