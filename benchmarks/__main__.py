"""uv run python -m benchmarks [NAME ...] --clip VIDEO, on an otherwise idle machine."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from austream.demo import DEMO_CLIP
from benchmarks.inputs import Inputs

NAMES = (
    "peer",
    "cores",
    "start",
    "files",
    "routes",
    "live",
    "batch",
    "hour",
    "commands",
    "study",
    "review",
    "extraction",
    "training",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; the default is all")
parser.add_argument("--clip", type=Path, default=DEMO_CLIP, help="a video of one face")
parser.add_argument("--empty", type=Path, help="a video with no face")
parser.add_argument("--keep", type=Path, help="a folder in which to keep the generated inputs")
options = parser.parse_args()
if unknown := set(options.names) - set(NAMES):
    parser.error(f"no benchmark named {unknown.pop()}")

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed copy has its bytecode.
with tempfile.TemporaryDirectory() as scratch:
    inputs = Inputs(options.clip, options.empty, options.keep or Path(scratch))
    for name in options.names or NAMES:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"benchmarks.{name}").run(inputs)
