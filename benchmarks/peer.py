"""Our whole analysis beside the mediapipe package doing tracking alone."""

import subprocess
import sys
from pathlib import Path

import numpy as np

import austream
from benchmarks.inputs import Inputs
from benchmarks.timing import analysis, print_table, side_by_side, time_process

ROUNDS = 5


def mediapipe_command(inputs: Inputs) -> list[object]:
    """It takes a video, and perhaps a file in which to save the landmarks."""
    environment = inputs.folder / "mediapipe"
    if not environment.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", "3.11", environment], check=True)
        subprocess.run(
            ["uv", "pip", "install", "--quiet", "--python", environment, "mediapipe==0.10.21"],
            check=True,
        )
    python = environment / ("Scripts/python" if sys.platform == "win32" else "bin/python")
    return [python, Path(__file__).with_name("mediapipe_tracking.py")]


def run(inputs: Inputs) -> None:
    tracking = mediapipe_command(inputs)
    saved = inputs.folder / "theirs.npy"
    silent = {"stderr": subprocess.DEVNULL}
    time_process([*tracking, inputs.clip, saved], **silent)
    time_process(analysis(inputs.clip, inputs.output))

    def row(name: str, video: Path) -> tuple[object, ...]:
        theirs, ours = side_by_side(
            [*tracking, video], analysis(video, inputs.output), rounds=ROUNDS, **silent
        )
        frames = f"{len(austream.read_csv(inputs.output)):,}"
        return name, frames, theirs.seconds, ours.seconds, theirs.seconds / ours.seconds

    rows = row("the clip", inputs.clip), row("720p", inputs.sized(720, 1350))
    print_table(("input", "frames", "mediapipe, s", "austream, s", "times as fast"), rows)

    results = austream.iter_results(inputs.clip, austream.Settings(landmarks=True))
    pairs = [
        (r.faces[0].face.landmarks[:, :2], theirs)
        for r, theirs in zip(results, np.load(saved), strict=True)
        if r.faces
    ]
    distances = np.array([np.linalg.norm(ours - theirs, axis=1) for ours, theirs in pairs])
    eye_span = np.mean([np.linalg.norm(ours[33] - ours[263]) for ours, _ in pairs])
    mean, high = np.nanmean(distances), np.nanpercentile(distances, 99)
    print(
        f"Landmarks differ by {mean:.2f} px on average ({mean / eye_span:.2%} of the eyes' span); "
        f"99% by under {high:.2f} px."
    )
