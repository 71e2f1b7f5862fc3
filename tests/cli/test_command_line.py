import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from austream import __version__
from austream.io.files import sha256
from austream.io.progress import Progress
from austream.model import DEFAULT_MODEL
from tests.support.media import column, read_rows, write_photo, write_video
from tests.support.processes import row_count, start
from tests.support.renders import TRUTH, scene, script, still

UNITS = [
    f"AU{n:02d}"
    for n in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 27, 28, 43, 45)
]
POSE = [f"pose_{axis}" for axis in ("Tx", "Ty", "Tz", "Rx", "Ry", "Rz")]
MEASURES = [f"{unit}_{suffix}" for suffix in "rcp" for unit in UNITS]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_a_video_becomes_a_csv_and_its_json_with_no_noise(smile_clip):
    process = start(smile_clip, "--quiet")
    assert (*process.communicate(), process.returncode) == ("", "", 0)
    rows = read_rows(Path("smile.mp4.csv"))
    assert list(rows[0]) == [
        "frame",
        "face_id",
        "timestamp",
        "confidence",
        "success",
        *POSE,
        *MEASURES,
        "baseline",
    ]
    assert column(rows, "AU12_c").tolist() == [0] * 15 + [1] * 15 + [0] * 15
    record = json.loads(Path("smile.mp4.json").read_text())
    assert (record["completed"], record["version"]) == (True, __version__)
    assert (record["frames"]["analysed"], record["frames"]["with_face"]) == (45, 45)
    assert record["model"]["sha256"] == sha256(DEFAULT_MODEL)
    assert record["settings"]["baseline"] == "auto"
    assert sorted(os.listdir()) == ["smile.mp4.csv", "smile.mp4.json"]


def test_intensity_presence_and_probability_agree(cli):
    cli(write_video(Path("all.mp4"), script(*((title, 2) for title in TRUTH))), "-o", "all.csv")
    rows = [row for row in read_rows(Path("all.csv")) if row["success"] == "1"]
    r, c, p = (np.array([column(rows, f"{unit}_{suffix}") for unit in UNITS]) for suffix in "rcp")
    assert ((c == 1) == (p >= 0.5)).all()
    assert 1 <= r[c == 1].min() < r[c == 1].max() <= 5
    assert 0 <= r[c == 0].min() < r[c == 0].max() < 2


def test_a_frame_with_no_face_has_empty_cells(cli):
    cli(write_video(Path("wall.mp4"), [scene()] * 3))
    rows = read_rows(Path("wall.mp4.csv"))
    assert [(row["frame"], row["success"]) for row in rows] == [("1", "0"), ("2", "0"), ("3", "0")]
    assert {row[name] for row in rows for name in POSE + MEASURES} == {""}


def test_a_running_baselines_row_depends_only_on_earlier_frames(cli, smile_clip):
    command = smile_clip, "--baseline", "running", "-o", "-"
    whole, early = cli(*command).out, cli(*command, "--end", 0.7).out
    assert early.count("\n") == 22
    assert whole.startswith(early)
    assert not os.listdir()


def test_files_are_replaced_only_when_asked(cli, smile_clip):
    Path("mine.csv").write_text("precious")
    Path("notes.json").write_text("precious")
    cli(smile_clip, "-o", "mine.csv", check=False).failed_with("mine.csv", "--overwrite")
    cli(smile_clip, "-o", "notes.csv", check=False).failed_with("notes.json", "--overwrite")
    cli("gone.mp4", "-o", "mine.csv", "--overwrite", check=False).failed_with("gone.mp4")
    assert Path("mine.csv").read_text() == Path("notes.json").read_text() == "precious"
    cli(smile_clip, "-o", smile_clip, "--overwrite", check=False).failed_with("also an input")
    cli(smile_clip, "-o", "mine.csv", "--overwrite")
    cli(smile_clip, "-o", "mine.csv", check=False).failed_with("already exists")
    cli(smile_clip, "-o", "no/folder.csv", check=False).failed_with("no/folder.csv", "no folder")


def test_the_baseline_is_not_replaced_by_the_result(cli, smile_clip):
    neutral = write_photo(Path("neutral.png"), still())
    cli(smile_clip, "--baseline", neutral, "-o", neutral, "--overwrite", check=False).failed_with(
        "also an input"
    )


def assert_stopped_cleanly(cli, output, clip, other_clip):
    rows = read_rows(output)
    assert 10 <= len(rows) < 1500
    assert column(rows, "frame").tolist() == list(range(1, len(rows) + 1))
    assert output.read_text().endswith("\n")
    assert rows[-1]["baseline"]
    assert json.loads(output.with_suffix(".json").read_text())["completed"] is False
    cli(other_clip, "-o", output, check=False).failed_with("already exists")
    cli(clip, "-o", output, "--end", 1)


@posix
@pytest.mark.parametrize(("how", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_stopped_run_leaves_whole_rows_and_can_be_redone(
    cli, stall, long_clip, smile_clip, how, status
):
    process = start(long_clip, "-o", "out.csv", "--baseline", "running", env=stall.at("out.csv"))
    stall.process("out.csv").send_signal(getattr(signal, how))
    stall.release()
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert_stopped_cleanly(cli, Path("out.csv"), long_clip, smile_clip)


def test_frames_read_before_ctrl_c_get_their_rows(cli, long_clip, smile_clip, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            Progress,
            "reach",
            lambda _, frames: frames >= 40 and signal.raise_signal(signal.SIGINT),
        )
        ran = cli(long_clip, "-o", "out.csv", "--jobs", 1, check=False)
    ran.failed_with("interrupted", status=130)
    assert row_count(Path("out.csv")) >= 40
    assert_stopped_cleanly(cli, Path("out.csv"), long_clip, smile_clip)


@posix
def test_a_full_disk_leaves_whole_rows(cli, smile_clip):
    import resource

    cli(smile_clip, "-o", "whole.csv")  # which also compiles the kernels, whose cache is a file
    process = start(
        smile_clip,
        "-o",
        "out.csv",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert process.communicate()[1].startswith("austream: out.csv: cannot write")
    assert process.returncode == 1
    lines = Path("out.csv").read_text().splitlines(keepends=True)
    assert len(lines) > 5
    assert lines == Path("whole.csv").read_text().splitlines(keepends=True)[: len(lines)]
    assert json.loads(Path("out.json").read_text())["completed"] is False


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "options", [["-o", "-"], ["--jsonl"], ["--jsonl", "--live", "-o", "a.csv"], ["--version"]]
)
def test_a_full_disk_behind_standard_output_is_an_error(smile_clip, options):
    with Path("/dev/full").open("w") as full:
        process = start(smile_clip, "--quiet", *options, stdout=full)
    complaint = "austream: standard output: cannot write: No space left on device\n"
    assert (process.communicate()[1], process.returncode) == (complaint, 1)


@pytest.mark.parametrize("option", [["-o", "-"], ["--jsonl"]])
def test_a_reader_that_leaves_ends_the_run_quietly(long_clip, option):
    process = start(long_clip, "--quiet", *option)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--fast"],
        ["a.mp4", "--faces", "0"],
        ["a.mp4", "--camera", "0"],
        ["a.mp4", "--start", "2", "--end", "1"],
        ["a.mp4", "--face", "mine"],
        ["--live"],
        ["train"],
        ["calibrate", "a.mp4"],
    ],
)
def test_wrong_usage_gets_one_line_and_status_2(cli, arguments):
    ran = cli(*arguments, check=False)
    ran.failed_with(status=2)
    assert ran.err.count("\n") == 1


def test_a_path_can_share_a_commands_name(cli, smile_clip):
    Path("train").write_bytes(smile_clip.read_bytes())
    cli("./train")
    assert row_count(Path("train.csv")) == 45


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import austream", {"numpy", "cyclopts"}),
        ("from austream.cli.main import run; run(['--help']); run(['train', '--help'])", {"numpy"}),
        ("from austream.cli.main import run; run([sys.argv[1]])", {"offline", "pandas", "pgmpy"}),
    ],
)
def test_only_what_is_needed_loads(smile_clip, program, unwanted):
    script = f"import sys; {program}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, smile_clip], capture_output=True, text=True, check=True
    )
    assert "austream" in loaded.stdout.split()
    assert not unwanted & set(loaded.stdout.splitlines()[-1].split())


def test_a_reader_written_for_openface_reads_our_csv(cli, smile_clip):
    import exploface

    cli(smile_clip, "--landmarks", "-o", "smile.csv")
    rows = read_rows(Path("smile.csv"))
    assert [name for name in rows[0] if name[1] == "_"] == [
        f"{axis}_{n}" for axis in "xy" for n in range(68)
    ]
    x, y = (np.array([float(rows[0][f"{axis}_{n}"]) for n in range(68)]) for axis in "xy")
    assert x[0] < x[36] < x[39] < x[30] < x[42] < x[45] < x[16]
    assert y[19] < y[37] < y[41] < y[30] < y[33] < y[51] < y[57] < y[8]
    features = exploface.get_feature_time_series("smile.csv")
    detections = exploface.get_detections(features, skip_seconds_at_end=0)
    [(begins, ends)] = detections[detections["feature"] == "AU12"][["start", "end"]].to_numpy()
    assert (begins, ends) == pytest.approx((0.5, 1.0), abs=0.04)
