"""A video in segments gives what one pass over it would, whatever the cores."""

import signal
from contextlib import closing
from itertools import groupby
from pathlib import Path

import numpy as np
import psutil
import pytest

import austream
from austream.analysis.analyzer import Analyzer
from austream.analysis.segments import measuring
from austream.io.progress import Progress
from austream.sources import segments
from austream.sources.video import Video
from tests.support.media import CLOSED_GROUPS, OPEN_GROUPS, damage, write_video
from tests.support.processes import start, wait_until
from tests.support.renders import UNSEEN, noisy, scaled, scene, script, still

ONE, OTHER = UNSEEN[0], "m_african"
SMILES = script(("rest", 13), ("smile", 9), ("AU43", 3), ("rest", 5)) * 3
VP8 = {"codec": "libvpx", "options": {"g": "8", "b": "2M", "deadline": "realtime"}}
KEPT = Path(".out.csv.segments")


class Segmented:
    """Analyses in one pass and in short segments, and notes how the segments fared."""

    def __init__(self, monkeypatch):
        self._patch, self.taken_over, self.count = monkeypatch, [], 0
        take_over = Analyzer.take_over

        def noting(analyzer, frame):
            self.taken_over.append(frame)
            take_over(analyzer, frame)

        monkeypatch.setattr(Analyzer, "take_over", noting)

    def __call__(self, path, fewest=16, **settings):
        """Return both tables. Their frames, times and problems must be the same."""
        (whole, problem), (joined, same) = (self._run(path, n, settings) for n in (10**6, fewest))
        assert same == problem
        for name in ("frame", "timestamp"):
            assert joined[name].tolist() == whole[name].tolist()
        with closing(Video(path)) as video:
            self.count, self.problem = len(segments.plan_segments(video)), problem
        return whole, joined

    def _run(self, path, fewest, settings):
        self._patch.setattr(segments, "_FEWEST_FRAMES", fewest)
        try:
            return austream.analyze(path, austream.Settings(landmarks=True, **settings)), None
        except austream.DamagedInputError as error:
            return error.table, str(error)


@pytest.fixture
def segmented(monkeypatch):
    return Segmented(monkeypatch)


def ids(table):
    return np.where(table["success"] == 1, table["face_id"], -1).astype(int).tolist()


def talking(count, person=ONE):
    return [still(("rest", "AU25", "AU26")[n % 3], person) for n in range(count)]


def clip(frames):
    return write_video(Path("clip.mp4"), [np.uint8(f) for f in frames], 10, options={"g": "4"})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"options": CLOSED_GROUPS}),
        ("open.mp4", {"options": OPEN_GROUPS}),
        ("a.mkv", {"options": CLOSED_GROUPS}),
        ("a.ts", {"options": CLOSED_GROUPS}),
        ("open.ts", {"options": OPEN_GROUPS}),
        ("a.avi", {"options": CLOSED_GROUPS}),
        ("mjpeg.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.webm", VP8),
        ("from_a_browser.webm", {**VP8, "live": True}),
        ("hevc.mov", {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=8"}}),
        (
            "uneven.mp4",
            {"options": CLOSED_GROUPS, "times": [n * 33 + n // 7 * 90 for n in range(90)]},
        ),
    ],
)
def test_each_format_is_split_and_joins_without_a_trace(segmented, name, options):
    whole, joined = segmented(write_video(Path(name), SMILES, **options))
    assert (segmented.count > 2, segmented.taken_over, segmented.problem) == (True, [], None)
    assert ids(joined) == [0] * len(SMILES)
    for flags in ("AU12_c", "AU43_c", "AU45_c"):
        assert joined[flags].tolist() == whole[flags].tolist()
    assert np.abs(joined["AU12_r"] - whole["AU12_r"]).max() < 0.2


@pytest.mark.parametrize("start", [0.2, 1, 1.8])
@pytest.mark.parametrize("fails", [False, True])
def test_a_span_keeps_its_numbers(segmented, monkeypatch, start, fails):
    if fails:
        monkeypatch.setattr(measuring, "_measured", None)
    path = write_video(Path("a.mp4"), SMILES, options=CLOSED_GROUPS)
    _, joined = segmented(path, start=start, end=2.5)
    assert joined["frame"].tolist() == list(range(round(30 * start) + 1, 76))
    assert (joined["success"].all(), bool(segmented.taken_over)) == (True, fails)


def test_streams_that_were_joined_lose_no_frame_though_they_look_alike(segmented):
    part = write_video(Path("part.ts"), script(("rest", 60)), options=CLOSED_GROUPS).read_bytes()
    Path("twice.ts").write_bytes(part * 2)
    assert len(segmented(Path("twice.ts"))[1]) == 120


@pytest.mark.parametrize("index", [8, 16, 18, 24, 45, 80])
@pytest.mark.parametrize(("name", "kind"), [("a.mkv", "cut"), ("a.mp4", "hole"), ("a.ts", "hole")])
def test_damage_anywhere_gives_the_same_rows_and_the_same_message(segmented, name, kind, index):
    frames = [scene((scaled(still(), 0.4), n, 0), size=(240, 128)) for n in range(90)]
    damage(write_video(Path(name), noisy(frames), options=CLOSED_GROUPS), index, kind)
    segmented(Path(name))
    assert "damaged or cut off" in segmented.problem


def test_people_who_come_back_segments_later_get_their_ids_back(segmented):
    wall = [scene(size=(320, 320))] * 24
    frames = talking(20) + talking(22, OTHER) + wall + talking(20) + talking(20, OTHER)
    _, joined = segmented(clip(frames))
    assert [face_id for face_id, _ in groupby(ids(joined))] == [0, 1, -1, 0, 1]
    assert (ids(joined)[19:21], ids(joined)[85:87], segmented.taken_over) == ([0, 1], [0, 1], [])


@pytest.mark.parametrize("begins", [6, 14, 22])
def test_a_dissolve_across_a_seam_gives_a_new_id(segmented, begins):
    shares = ((np.arange(70) - begins) / 20).clip(0, 1)
    _, joined = segmented(clip([(1 - s) * still() + s * still("rest", OTHER) for s in shares]))
    assert [face_id for face_id, _ in groupby(ids(joined))] == [0, 1]
    assert ids(joined).count(0) == pytest.approx(begins + 10, abs=5)


@pytest.mark.parametrize("arrives", [0, 1])
def test_the_participant_keeps_the_place_though_later_segments_see_a_larger_face(
    segmented, arrives
):
    patient, visitor = [scaled(f, 0.7) for f in talking(80)], talking(80, OTHER)
    frames = [
        scene(*[(own, 20, 50)] * (n >= arrives), *[(other, 400, 40)] * (10 <= n < 50))
        for n, (own, other) in enumerate(zip(patient, visitor, strict=True))
    ]
    _, joined = segmented(clip(frames))
    assert (ids(joined)[2:], np.nanmax(joined["x_30"]) < 300) == ([0] * 78, True)
    # Only the first frame tells the segments where the participant sits.
    assert bool(segmented.taken_over) == bool(arrives)


def test_a_segment_that_fails_midway_is_done_again(segmented, monkeypatch):
    measured = measuring._measured

    def failing(job, pipeline):
        yield from list(measured(job, pipeline))[:2]
        raise MemoryError

    monkeypatch.setattr(measuring, "_measured", failing)
    _, joined = segmented(write_video(Path("a.mp4"), SMILES, options=CLOSED_GROUPS), fewest=40)
    assert (ids(joined), len(segmented.taken_over)) == ([0] * len(SMILES), 2)


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    # The face is partly out of the frame, which brings NumPy's own types into its events.
    frames = [own[:, 100:] for own in script(("rest", 30), ("smile", 30))] * 7
    return write_video(tmp_path_factory.mktemp("talk") / "talk.mp4", frames, options={"g": "15"})


def test_cores_threads_and_a_batch_give_the_same_bytes(cli, talk):
    alone = cli(talk, "-o", "-", "--jobs", 1).out
    for cores in (2, 3):
        cli(talk, "-o", f"{cores}.csv", "--jobs", cores)
        assert Path(f"{cores}.csv").read_text() == alone
    cli(talk.parent, "-o", "results", "--jobs", 2)
    assert Path("results/talk.mp4.csv").read_text() == alone
    assert austream.analyze(talk).to_pandas().equals(austream.read_csv("2.csv").to_pandas())
    assert not list(Path().rglob(".*"))


def measured_segments(monkeypatch):
    starts, measured = [], measuring._measured
    monkeypatch.setattr(
        measuring, "_measured", lambda job, *rest: starts.append(job) or measured(job, *rest)
    )
    return starts


def interrupt(cli, talk, monkeypatch, frame):
    with monkeypatch.context() as patch:
        patch.setattr(
            Progress, "reach", lambda _, n: n > frame and signal.raise_signal(signal.SIGINT)
        )
        assert cli(talk, "-o", "out.csv", "--jobs", 1, check=False).status == 130


def test_an_interrupted_run_goes_on_from_its_finished_segments(cli, talk, monkeypatch):
    measured = measured_segments(monkeypatch)
    whole, count = cli(talk, "-o", "-", "--jobs", 1).out, len(measured)
    interrupt(cli, talk, monkeypatch, 230)
    sound, torn = sorted(KEPT.iterdir())
    assert b"<f4" not in sound.read_bytes()  # In the clear, each descriptor would begin so.
    torn.write_bytes(torn.read_bytes()[:-1])
    measured.clear()
    cli(talk, "-o", "out.csv", "--jobs", 1)
    assert (Path("out.csv").read_text(), len(measured), KEPT.exists()) == (whole, count - 1, False)


def test_segments_from_other_settings_are_not_used(cli, talk, monkeypatch):
    interrupt(cli, talk, monkeypatch, 130)
    cli(talk, "-o", "out.csv", "--gaze", "--jobs", 1)
    assert Path("out.csv").read_text() == cli(talk, "-o", "-", "--gaze").out


def test_a_killed_run_leaves_no_helper_and_can_go_on(cli, long_clip, monkeypatch):
    process = start(long_clip, "-o", "out.csv", "--jobs", 2)
    wait_until(lambda: len(list(KEPT.glob("[0-9]*"))) >= 4, seconds=240)
    helpers = psutil.Process(process.pid).children()
    process.kill()
    process.communicate(timeout=60)  # The helpers hold its pipes.
    kept, measured = len(list(KEPT.glob("[0-9]*"))), measured_segments(monkeypatch)
    cli(long_clip, "-o", "out.csv", "--jobs", 1)
    with closing(Video(long_clip)) as video:
        assert helpers and len(measured) == len(segments.plan_segments(video)) - kept
    assert len(austream.read_csv("out.csv")) == 1500
