from contextlib import closing
from pathlib import Path

import pytest

from austream.sources.video import Video
from tests.support.media import CLOSED_GROUPS, OPEN_GROUPS, damage, recoverable_frames, write_video
from tests.support.renders import scene, still


def read_whole(path):
    with closing(Video(path)) as video:
        return [(f.number, f.timestamp, hash(f.image.tobytes())) for f in video], video.problems


@pytest.mark.parametrize("index", [17, 20])
@pytest.mark.parametrize(
    ("name", "options", "kind"),
    [
        ("a.mkv", CLOSED_GROUPS, "cut"),
        ("a.avi", CLOSED_GROUPS, "cut"),
        ("a.avi", CLOSED_GROUPS, "hole"),
        ("a.ts", CLOSED_GROUPS, "hole"),
        ("a.mp4", CLOSED_GROUPS, "hole"),
        ("a.mkv", OPEN_GROUPS, "cut"),
        ("a.mp4", OPEN_GROUPS, "hole"),
    ],
)
def test_damage_is_found_and_costs_no_frame_that_ffmpeg_recovers(name, options, kind, index):
    moving = [scene((still(), 100 + 4 * n, 40)) for n in range(30)]
    path = write_video(Path(name), moving, options=options)
    whole, _ = read_whole(path)
    damage(path, index, kind)
    frames, problems = read_whole(path)
    assert len(frames) == recoverable_frames(path) >= index
    assert [number for number, _, _ in frames] == list(range(1, len(frames) + 1))
    assert problems
    assert frames[: index - 3] == whole[: index - 3]
    assert read_whole(path) == (frames, problems)
