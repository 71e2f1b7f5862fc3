"""The other ways in, beside the plain command on the same frames."""

import sys

from benchmarks.inputs import Inputs
from benchmarks.timing import analysis, print_table, side_by_side

_PHOTOS = 1000
_ANALYZE = "import sys, austream; austream.analyze(sys.argv[1])"
_OWN_LOOP = """
import sys, av, austream
analyzer = austream.FrameAnalyzer(channels="rgb")
for frame in av.open(sys.argv[1]).decode(video=0):
    analyzer.process(frame.to_ndarray(format="rgb24"), frame.time)
"""
_PHOTO_FLOOR = """
import pathlib, sys, cv2
from austream.tracking.network import Network
detector, *mesh = map(Network, ("detector", "mesh_trunk", "mesh_heads"))
for path in pathlib.Path(sys.argv[1]).iterdir():
    cv2.imread(str(path))
    for network in (detector, *mesh, *mesh):
        network.run()
"""


def run(inputs: Inputs) -> None:
    clip, output = inputs.clip, inputs.output
    commands = {
        "command line": analysis(clip, output),
        "with --sides --gaze --pain --landmarks": analysis(
            clip, output, "--sides", "--gaze", "--pain", "--landmarks"
        ),
        "with --overlay": analysis(clip, output, "--overlay", output.with_suffix(".mp4")),
        "austream.analyze": [sys.executable, "-c", _ANALYZE, clip],
        "FrameAnalyzer in one loop": [sys.executable, "-c", _OWN_LOOP, clip],
    }
    timings = side_by_side(*commands.values(), rounds=3)
    rows = [
        (name, t.seconds, t.seconds / timings[0].seconds)
        for name, t in zip(commands, timings, strict=True)
    ]
    print_table(("route", "seconds", "times the command line"), rows)

    photos = inputs.photos(_PHOTOS)
    ours, floor = side_by_side(
        analysis(photos, output), [sys.executable, "-c", _PHOTO_FLOOR, photos], rounds=1
    )
    print(
        f"{_PHOTOS:,} photos take {ours.seconds:.2f} s. Decoding, the detector and two passes of "
        f"the mesh take {floor.seconds:.2f} s on one core."
    )
