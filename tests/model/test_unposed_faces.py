"""The scores on unposed video and everyday photos. CONTRIBUTING.md says where they lie."""

import subprocess
import sys
from functools import cache

import numpy as np

from tests.support.processes import COMMAND


@cache
def score_unposed(real_data, mode):
    command = [sys.executable, "-B", real_data / "score_natural.py", mode, "--command"]
    done = subprocess.run([*command, " ".join(COMMAND)], capture_output=True, text=True, check=True)
    lines = (line.split(":") for line in done.stdout.splitlines())
    return {name.strip(): list(map(float, numbers.split())) for name, numbers in lines}


def test_unposed_video(real_data):
    figures = score_unposed(real_data, "video")
    *scores, false_alarms = figures["mean"]
    assert (np.array(scores) >= (0.965, 0.76, 0.79)).all(), scores
    assert min(figures[unit][1] for unit in ("AU09", "AU18", "AU20", "AU27")) >= 0.5
    assert false_alarms <= 0.03
    assert figures["flicker"][0] <= 0.03


def test_everyday_photos(real_data):
    figures = score_unposed(real_data, "photos")
    *scores, false_alarms = figures["mean"]
    assert (np.array(scores) >= (0.965, 0.70, 0.75)).all(), scores
    assert false_alarms <= 0.04
    assert max(own[0] for name, own in figures.items() if name.startswith("alarms")) <= 0.05
    assert figures["AU24"][1] >= 0.5
    assert figures["missed"][0] <= 0.01
    assert figures["worst gap of _p"][0] <= 0.10
    for tag in ("eyes_hidden", "mouth_hidden"):
        assert figures[tag][0] <= 0.25 < 0.93 <= figures[tag][1]


def test_another_mouth_leaves_the_brows_and_lids(real_data):
    mean, worst = score_unposed(real_data, "splice")["mean, worst"]
    assert (mean <= 0.2, worst <= 0.8) == (True, True), (mean, worst)
