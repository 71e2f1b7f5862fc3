"""Identity and orientation on real faces. The inputs are made here, since none may be committed."""

from contextlib import closing
from itertools import groupby, islice
from pathlib import Path

import cv2
import numpy as np
import pytest

import austream
from austream.analysis.pipeline import Pipeline
from austream.settings import RELIABLE
from austream.sources.photo_file import read_photo
from austream.sources.video import Video
from benchmarks import identity
from tests.support.media import write_photo, write_video
from tests.support.renders import scaled, scene


def frames_of(path, count=None):
    with closing(Video(path)) as video:
        return [frame.image.copy() for frame in islice(video, count)]


def analyze(frames, **options):
    clip = write_video(Path("clip.mp4"), [frame.astype(np.uint8) for frame in frames], rate=25)
    return austream.analyze(clip, austream.Settings(**options))


def ids(table):
    return [face_id for face_id, _ in groupby(table["face_id"][table["success"] == 1])]


def stacked(table, suffix):
    return np.array([table[name] for name in table.columns if name.endswith(suffix)])


def portrait(path, side):
    return cv2.resize(read_photo(path), (side, side), interpolation=cv2.INTER_AREA)


def test_a_warm_lamp_keeps_the_id_and_the_given_baseline(real_data):
    frames = frames_of(real_data / "clips/webcam_480p.mp4", 200)
    rest = write_photo(Path("rest.png"), frames[0])
    lit = analyze(frames[:100] + [frame * (1, 0.85, 0.6) for frame in frames[100:]], baseline=rest)
    assert ids(lit) == [0]
    assert np.abs(stacked(lit, "_r") - stacked(analyze(frames, baseline=rest), "_r")).mean() < 0.05


@pytest.mark.parametrize("name", ["a21", "a24"])
def test_rage_and_quick_turns_keep_the_id(real_data, name):
    assert ids(austream.analyze(real_data / f"natural/{name}.mp4")) == [0]


def test_someone_shown_twice_is_followed_in_one_view(real_data):
    frames = frames_of(real_data / "clips/speech_brbk7n.mpg")
    table = analyze([np.hstack([frame, frame]) for frame in frames], landmarks=True)
    assert (ids(table), np.ptp(table["x_30"]) < 30) == ([0], True)


def test_a_dissolve_gives_two_ids(real_data):
    one, other = (frames_of(real_data / f"clips/speech_{n}.mpg") for n in ("lwbsza", "bbaf2n"))
    blends = [(1 - n / 12) * one[60 + n] + n / 12 * other[n] for n in range(12)]
    table = analyze(one[:60] + blends + other[12:])
    assert ids(table) == [0, 1]
    assert 62 <= (table["face_id"] == 0).sum() <= 70


def test_thirty_people_in_one_studio_get_their_own_ids(real_data):
    photos = sorted((real_data / "faces/london").glob("*_03.jpg"))[:30]
    table = analyze([picture for path in photos for picture in [portrait(path, 480)] * 25])
    assert len(set(ids(table))) >= 28


def test_a_poster_gives_way_to_a_talker(real_data):
    poster = portrait(real_data / "faces/london/026_08.jpg", 200), 390, 20
    talker = frames_of(real_data / "clips/speech_bbaf2n.mpg")[10:]
    frames = [scene(poster, size=(600, 288))] * 10
    table = analyze(frames + [scene(poster, (f, 0, 0), size=(600, 288)) for f in talker])
    assert table["success"].tolist() == [0] * 11 + [1] * 64
    assert (ids(table), (table["pose_Tx"][11:] < 0).all()) == ([0], True)


def test_a_gallery_of_16_is_found_whole(real_data):
    photos = sorted((real_data / "faces/london").glob("*_03.jpg"))[:16]
    tiles = [(portrait(path, 270), n % 4 * 480, n // 4 * 270) for n, path in enumerate(photos)]
    for size in (1, 2 / 3):
        gallery = write_photo(Path("gallery.png"), scaled(scene(*tiles, size=(1920, 1080)), size))
        assert len(austream.analyze(gallery, austream.Settings(faces=16))) == 16


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_clip_gives_the_upright_aus(real_data, quarters):
    frames = frames_of(real_data / "clips/smile.mp4")
    upright, turned = analyze(frames), analyze([np.rot90(frame, quarters) for frame in frames])
    assert turned["confidence"].min() >= RELIABLE
    assert np.abs(stacked(turned, "_r") - stacked(upright, "_r")).mean() < 0.03
    assert (stacked(turned, "_c") == stacked(upright, "_c")).mean() > 0.99


def test_upside_down_portraits_set_no_further_flags(real_data):
    photos = [real_data / "faces/london/070_03.jpg"]
    photos += sorted((real_data / "faces/london").glob("*_03.jpg"))[::4]
    upright, inverted = (
        austream.analyze(
            [write_photo(Path(p.stem + ".png"), np.rot90(portrait(p, 405), n)) for p in photos]
        )
        for n in (0, 2)
    )
    assert np.cos(inverted["pose_Rz"]).max() < -0.99
    assert np.nansum(stacked(inverted, "_c")[:, 0]) == 0
    assert np.nanmean(np.abs(stacked(inverted, "_r") - stacked(upright, "_r"))) < 0.03


def test_a_squeezed_face_is_not_trusted(real_data):
    frames = frames_of(real_data / "clips/smile.mp4")
    table = analyze([cv2.resize(np.hstack([frame, frame]), (640, 360)) for frame in frames])
    assert table["success"].any()
    assert table["confidence"].max() < RELIABLE


def case(real_data, name, *clips):
    """Return the ids in one of the benchmark's cases, and those that are right."""
    pipeline, (make, right) = Pipeline(austream.Settings()), identity.CASES[name]
    cut_out = (identity.cut_out(pipeline, real_data / f"natural/{clip}.mp4") for clip in clips)
    return identity.ids_in(pipeline, identity.timed(make(*cut_out))), right


@pytest.mark.parametrize(
    ("light", "clip"), [("A warm lamp", "a12"), ("A third of the light", "a03")]
)
def test_a_lamp_and_then_a_new_expression_keep_the_id(real_data, light, clip):
    found, right = case(real_data, light, clip, clip)
    assert found == right


@pytest.mark.parametrize("clips", [("a17", "a24"), ("a29", "a06")])
def test_a_dissolve_to_someone_who_moves_quickly_gives_one_new_id(real_data, clips):
    found, right = case(real_data, "A dissolve of one second to someone else", *clips)
    assert found == right
