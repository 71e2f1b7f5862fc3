"""Crops come straight from the decoder's planes, and must match those of FFmpeg's RGB."""

import pickle
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from austream.imaging.crops import Crop
from austream.sources.video import Video
from tests.support.media import write_video

SIZE = (502, 300)  # neither side is a multiple of a codec's block


def setting(**values):
    return lambda stream: [setattr(stream.codec_context, *pair) for pair in values.items()]


def colourful():
    cells = np.random.default_rng(0).integers(30, 226, (6, 9, 3), np.uint8)
    return cv2.resize(cells, SIZE, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hd.mp4", {"prepare": setting(colorspace=1)}),
        ("full_range.mp4", {"prepare": setting(color_range=2)}),
        ("full_range.avi", {"codec": "mjpeg", "pixels": "yuvj422p"}),
        ("full_colour.mkv", {"pixels": "yuv444p"}),
        ("wide.mp4", {"prepare": setting(sample_aspect_ratio=Fraction(4, 3))}),
        ("interlaced.ts", {"options": {"x264-params": "tff=1"}}),
        *(
            ("phone.mp4", {"prepare": lambda s, n=n, m=m: s.set_display_rotation(90 * n, hflip=m)})
            for n in range(4)
            for m in (False, True)
        ),
    ],
)
def test_any_crop_of_the_planes_is_that_crop_of_the_whole(name, options):
    random = np.random.default_rng(1)
    with closing(Video(write_video(Path(name), [colourful()] * 2, **options))) as video:
        frame = next(iter(video))
    assert not isinstance(frame.picture, np.ndarray)
    for padded in (False, True) * 4:
        x, y = random.uniform(0, frame.picture.shape[1::-1])
        crop = Crop(x, y, random.uniform(0.5, 3.5), random.uniform(-3, 3), 96, 64)
        for grey in (False, True):
            own, whole = (
                crop.cut(p, grey=grey, padded=padded) for p in (frame.picture, frame.image)
            )
            assert np.abs(own - whole.astype(int)).mean() < 3.5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_the_whole_is_ffmpegs_picture_made_upright(turns, mirrored):
    path = write_video(
        Path("phone.mp4"),
        [colourful()] * 2,
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    with av.open(path) as container, closing(Video(path)) as video:
        for reference, frame in zip(container.decode(video=0), video, strict=True):
            whole = np.rot90(reference.to_ndarray(format="rgb24"), turns)
            whole = whole[:, ::-1] if mirrored else whole
            assert frame.picture.shape == whole.shape
            assert np.array_equal(pickle.loads(pickle.dumps(frame)).image, whole)
