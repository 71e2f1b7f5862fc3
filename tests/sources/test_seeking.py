from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from austream.sources.seeking import FrameSeeker
from austream.sources.video import Video
from tests.support.media import write_video

COUNT = 150
B_FRAMES = {"preset": "medium", "g": "40", "bf": "3", "sc_threshold": "0"}
UNEVEN = np.cumsum(np.random.default_rng(0).choice([8, 33, 34, 70, 900], COUNT)).tolist()


def numbered(start=0):
    """Frames that spell their number in bits."""
    bits = (np.arange(start, start + COUNT)[:, None] >> np.arange(10)) & 1
    return [
        np.tile(np.repeat(40 + 170 * row, 16)[:, None], (96, 1, 3)).astype("u1") for row in bits
    ]


def joined(path):
    parts = [write_video(Path(f"{n}.ts"), numbered(n * COUNT), options=B_FRAMES) for n in (0, 1)]
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def turned(stream):
    stream.set_display_rotation(90)


@pytest.mark.parametrize(
    ("name", "options", "seeks"),
    [
        ("b.mp4", {"options": B_FRAMES}, True),
        ("open.mp4", {"options": B_FRAMES | {"x264-params": "open-gop=1"}}, True),
        ("uneven.mp4", {"options": B_FRAMES, "times": UNEVEN, "prepare": turned}, True),
        ("uneven.mkv", {"options": B_FRAMES, "times": UNEVEN}, True),
        ("b.avi", {"options": B_FRAMES}, True),
        ("b.ts", {"options": B_FRAMES}, True),
        ("b.mpg", {"codec": "mpeg2video", "rate": 25, "options": {"bf": "2"}}, True),
        ("a.webm", {"codec": "libvpx", "options": {"g": "40"}}, True),
        ("a.wmv", {"codec": "wmv2"}, True),
        ("a.flv", {"options": B_FRAMES}, True),
        ("a.gif", {"codec": "gif", "pixels": "rgb8", "rate": 25}, True),
        ("joined.ts", None, False),
    ],
)
def test_any_frame_is_the_one_that_was_analysed(name, options, seeks, monkeypatch):
    path = write_video(Path(name), numbered(), **options) if options else joined(Path(name))
    with closing(Video(path)) as video:
        frames = [(frame.number, round(frame.timestamp, 6), frame.image) for frame in video]
    if seeks:  # Counting from the start would be right too, but far too slow.
        monkeypatch.setattr("austream.sources.seeking.Video", None)
    jumps = np.random.default_rng(1).permutation(len(frames))[:30].tolist()
    with closing(FrameSeeker(path)) as seeker:
        for index in [len(frames) - 1, 0, *jumps, *range(85, 60, -1), *range(35, 50)]:
            number, timestamp, image = frames[index]
            assert np.array_equal(seeker.image(number, timestamp), image), number


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
def test_key_times_are_those_of_the_key_frames(name):
    with closing(FrameSeeker(write_video(Path(name), numbered(), options=B_FRAMES))) as seeker:
        assert seeker.key_times() == pytest.approx(np.arange(0, COUNT, 40) / 30, abs=1e-3)
