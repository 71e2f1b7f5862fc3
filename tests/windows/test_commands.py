import json
import os
import re
import shutil
from pathlib import Path

import pillow_heif
import pytest

from tests.support.media import column, read_rows, write_photo, write_text
from tests.support.processes import row_count, wait_until
from tests.support.renders import still

SMILING = [0] * 15 + [1] * 15 + [0] * 15


def test_a_video_gives_the_values_that_it_gives_on_linux(windows, cli, smile_clip):
    video = shutil.copy(smile_clip, "Zoë 笑 [1].mp4")
    assert "45 frames, 45 with a face" in windows(video, "--overlay", "overlay.mp4").err
    cli(video, "-o", "linux.csv")
    ours, linux = read_rows(Path(f"{video}.csv")), read_rows(Path("linux.csv"))
    assert list(ours[0]) == list(linux[0])
    for name in linux[0]:
        rounding = 0.11 if name.startswith("pose_T") else 0.011
        assert column(ours, name) == pytest.approx(column(linux, name), abs=rounding), name
    assert json.loads(Path(f"{video}.json").read_bytes())["completed"] is True
    assert not [name for name in os.listdir() if name.startswith(".")]


def test_wildcards_are_expanded_and_a_phones_photo_is_read(windows):
    smile = still("smile")
    pillow_heif.from_bytes("RGB", smile.shape[1::-1], smile.tobytes()).save("IMG_1.HEIC")
    for name, title in (("p10.jpg", "rest"), ("p2.JPG", "smile"), ("other.png", "rest")):
        write_photo(Path("café", name), still(title))
    windows("café\\*.jpg", "*.heic")
    rows = read_rows(Path("faces.csv"))
    assert [(row["file"], row["AU12_c"]) for row in rows] == [
        ("café\\p2.JPG", "1"),
        ("café\\p10.jpg", "0"),
        ("IMG_1.HEIC", "1"),
    ]
    windows("*.mp4", check=False).failed_with("*.mp4", "no file matches")


@pytest.mark.parametrize("option", [["-o", "-"], ["--jsonl"]])
def test_a_reader_that_leaves_ends_the_run_quietly(windows, long_clip, option):
    process = windows.start(long_clip, "--quiet", "--baseline", "running", *option)
    assert "frame" in process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait(60)) == ("", 0)


def test_a_study_on_two_drives_is_analysed_summarised_and_reported(windows, smile_clip, tmp_path):
    elsewhere = windows.drive_c / tmp_path.name
    for folder in (elsewhere, Path("study")):
        folder.mkdir()
        shutil.copy(smile_clip, folder / "cam.mp4")
    manifest = f"file,person\nstudy\\cam.mp4,Zoë\nC:\\{elsewhere.name}\\cam.mp4,李\n"
    windows("--manifest", write_text(Path("people.csv"), manifest), "-o", "results", "--jobs", 2)
    results = list(Path("results").rglob("cam.mp4.csv"))
    assert [column(read_rows(path), "AU12_c").tolist() for path in results] == [SMILING] * 2

    windows("summarize", "results")
    assert sorted(row["person"] for row in read_rows(Path("summary.csv"))) == ["Zoë", "李"]
    windows("report", "results")
    index = Path("results.html").read_text(encoding="utf-8")
    links = re.findall(r'"link": "([^"]+)"', index)
    assert len(set(links)) == 2
    assert all(Path(link).is_file() for link in links)
    assert json.dumps("李") in index


def test_a_trained_model_analyses_a_video(windows, database, smile_clip):
    labels = "--labels", database("labels")
    windows("train", *labels, "--cache", "cache", "--gamma", 0.1, "-o", "own.model")
    windows(smile_clip, "--model", "own.model", "-o", "out.csv")
    assert column(read_rows(Path("out.csv")), "AU12_c").tolist() == SMILING
    assert "AU12" in windows("info", "own.model").out


def test_help_survives_a_pipes_code_page(windows):
    assert "--camera" in windows("--help").out


def test_a_second_run_on_one_output_is_refused(windows, stream, smile_clip):
    first = windows.start("--camera", stream.url, "-o", "out.csv", "--quiet")
    try:
        wait_until(lambda: row_count(Path("out.csv")), seconds=240)
        second = windows(smile_clip, "-o", "OUT.csv", "--overwrite", check=False)
        second.failed_with("another run")
    finally:
        first.kill()
    first.wait()
    wait_until(lambda: not windows(smile_clip, "-o", "out.csv", "--overwrite", check=False).status)
    assert row_count(Path("out.csv")) == 45


def test_a_csv_that_excel_holds_open_is_left_as_it_was(windows, cli, smile_clip):
    cli(smile_clip, "-o", "out.csv")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    # Open for reading and writing, and let others only read.
    hold = "import _winapi as w; w.CreateFile('out.csv', 0xC0000000, 1, 0, 3, 0, 0); input('held')"
    excel = windows.start("-c", hold, program=windows.python)
    try:
        assert excel.stdout.read(4) == "held"
        windows(smile_clip, "-o", "out.csv", "--overwrite", check=False).failed_with("out.csv")
    finally:
        excel.communicate("\n")
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


def test_helpers_give_the_same_rows_and_leave_nothing_behind(windows, long_clip):
    for cores in (1, 2):
        process = windows.start(long_clip, "--end", 12, "-o", f"{cores}.csv", "--jobs", cores)
        complaints = process.communicate()[1]
        assert process.returncode == 0, complaints
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    assert not list(Path().glob(".*.segments"))
