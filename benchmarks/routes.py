"""The other ways in, beside the plain command on the same frames."""

import sys

from benchmarks.inputs import Inputs
from benchmarks.timing import analysis, print_table, side_by_side

_ANALYZE = "import sys, austream; austream.analyze(sys.argv[1])"
_OWN_LOOP = """
import sys, av, austream
analyzer = austream.FrameAnalyzer(channels="rgb")
for frame in av.open(sys.argv[1]).decode(video=0):
    analyzer.process(frame.to_ndarray(format="rgb24"), frame.time)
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
        "with --baseline running": analysis(clip, output, "--baseline", "running"),
        "FrameAnalyzer in one loop": [sys.executable, "-c", _OWN_LOOP, clip],
    }
    timings = side_by_side(*commands.values(), rounds=3)
    rows = [
        (name, t.seconds, t.seconds / timings[0].seconds)
        for name, t in zip(commands, timings, strict=True)
    ]
    print_table(("route", "seconds", "times the command line"), rows)
