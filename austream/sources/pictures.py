"""Decoded video frames as upright pictures with square pixels."""

import threading
from functools import cached_property
from typing import Any, Final, NamedTuple, SupportsFloat

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from austream.arrays import Image, Picture
from austream.imaging.crops import Crop, PlanarPicture
from austream.sources.hdr import as_sdr, is_hdr

_PLANAR_FORMATS: Final = frozenset(f"yuv{j}{n}p" for j in ("", "j") for n in (420, 422, 444))
# FFmpeg's numbers for BT.601, and for none. HD's luma has darker lips than the grey of a photo.
_GREY_LUMA: Final = (5, 6, 2)
_STUDIO_BLACK, _STUDIO_WHITE, _NO_COLOUR = 16, 235, 128
_STUDIO_GAIN: Final = 255 / (_STUDIO_WHITE - _STUDIO_BLACK)


class _Turn(NamedTuple):
    """From the stored picture to the upright one: first transposed, then reversed."""

    transposed: bool = False
    rows_reversed: bool = False
    columns_reversed: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "_Turn":
        """PyAV applies no orientation, and its `rotation` misses mirroring."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, b < 0, c < 0) if abs(b) > abs(a) else cls(False, d < 0, a < 0)

    def upright(self, image: Image) -> Image:
        if self.transposed:
            image = cv2.transpose(image)
        if self.rows_reversed:
            return cv2.flip(image, -1 if self.columns_reversed else 0)
        return cv2.flip(image, 1) if self.columns_reversed else image

    def stored(self, crop: Crop, shape: tuple[int, ...]) -> Crop:
        """Return the crop of the stored picture that `upright` turns into this one."""
        x, y, step, angle, width, height = crop
        if self.columns_reversed:
            x, angle = shape[1] - x, -angle
        if self.rows_reversed:
            y, angle = shape[0] - y, -angle
        if self.transposed:
            return Crop(y, x, step, -angle, height, width)
        return Crop(x, y, step, angle, width, height)


class _Rgb(threading.local):
    """A reformatter keeps tables between calls, so each thread has its own."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, width: int | None = None) -> Image:
        image = self._reformatter.reformat(frame, width, format="rgb24", threads=1).to_ndarray()
        return as_sdr(image, frame.color_trc)


_rgb: Final = _Rgb()


class Converter:
    def __init__(self, sample_aspect: SupportsFloat | None) -> None:
        self._aspect = float(sample_aspect or 1)
        self._turn: _Turn | None = None
        self._to_8_bits = VideoReformatter()

    def picture(self, frame: av.VideoFrame, may_keep: bool) -> Picture:
        """Unless it `may_keep` the frame, the picture is converted whole and at once."""
        if self._turn is None:
            self._turn = _Turn.of(frame)
        if frame.format.name == "yuv420p10le" and not frame.interlaced_frame:
            # As phones record HDR.
            frame = self._to_8_bits.reformat(frame, format="yuv420p", threads=1)
        picture = _DecodedPicture(frame, round(frame.width * self._aspect), self._turn)
        planar = frame.format.name in _PLANAR_FORMATS
        top_down = frame.planes[0].line_size > 0
        return picture if may_keep and planar and top_down else picture[:, :]


class _DecodedPicture(PlanarPicture):
    """Crops come straight from the decoder's planes. Only slicing it makes an RGB frame."""

    def __init__(self, frame: av.VideoFrame, width: int, turn: _Turn) -> None:
        self._frame, self._turn, self._stored_shape = frame, turn, (frame.height, width)
        self.shape = (width, frame.height, 3) if turn.transposed else (frame.height, width, 3)

    def __getitem__(self, rectangle: tuple[slice, slice], /) -> Image:
        return self._whole[rectangle]

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self._whole,)

    def cut(self, crop: Crop, grey: bool, padded: bool) -> Image:
        """Unless it is grey, the crop's sides must be even."""
        frame, shape = self._frame, self._stored_shape
        full_range = frame.color_range == ColorRange.JPEG or "j" in frame.format.name
        black = 0 if full_range else _STUDIO_BLACK
        crop, (luma, *chroma) = self._turn.stored(crop, self.shape), self._planes
        image = crop.resample(luma, shape, black if padded else None)
        if grey and frame.colorspace in _GREY_LUMA and not is_hdr(frame.color_trc):
            if not full_range:
                image = cv2.addWeighted(image, _STUDIO_GAIN, image, 0, -black * _STUDIO_GAIN)
            return self._turn.upright(image)
        half = Crop(crop.x, crop.y, 2 * crop.step, crop.angle, crop.width // 2, crop.height // 2)
        colours = (half.resample(plane, shape, _NO_COLOUR if padded else None) for plane in chroma)
        small = av.VideoFrame.from_dlpack((image, *colours), "yuv420p")
        small.colorspace, small.color_trc = frame.colorspace, frame.color_trc
        small.color_range = ColorRange.JPEG if full_range else ColorRange.MPEG
        image = self._turn.upright(_rgb(small))
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if grey else image

    @cached_property
    def _planes(self) -> list[Image]:
        return [
            np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[  # type: ignore[call-overload]
                :: self._fields, : plane.width
            ]
            for plane in self._frame.planes
        ]

    @cached_property
    def _whole(self) -> Image:
        height, width = self._stored_shape
        image = _rgb(self._frame, width)
        if self._fields > 1:
            image = cv2.resize(image[:: self._fields], (width, height))
        return self._turn.upright(image)

    @property
    def _fields(self) -> int:
        """Two fields are moments apart, so a moving face is combed. One field is whole."""
        return 2 if self._frame.interlaced_frame else 1
