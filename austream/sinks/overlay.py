"""The video again, with the mesh and the AUs drawn on: one frame for each frame of the CSV."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Final

import av
import cv2
import numpy as np

from austream.arrays import Floats, Image
from austream.errors import AustreamError
from austream.facs.units import UNITS, UNPROVEN_SUFFIX
from austream.results import FaceResult, FrameResult
from austream.sinks.face_lines import FACE_LINES

_TIME_BASE: Final = Fraction(1, 90_000)
_HEIGHTS: Final = (480, 720)  # the least at which the bars are legible, and the most worth encoding
_PANEL_WIDTH: Final = 300
_NAME_WIDTH: Final = 195
_BAR_WIDTH: Final = 95
_CAPTION_WIDTH, _CAPTION_HEIGHT = 260, 22
_FONT: Final = cv2.FONT_HERSHEY_SIMPLEX
_FONT_SCALE: Final = 0.42
_SUBPIXEL_BITS: Final = 4
_PANEL, _TRACK, _DIM, _BRIGHT = (24, 26, 32), (48, 52, 62), (130, 138, 150), (235, 238, 242)
_FACE_COLOURS: Final = ((80, 220, 160), (255, 190, 70), (110, 180, 255), (240, 130, 200))
_MAX_PANELS: Final = len(_FACE_COLOURS)


class Overlay:
    def __init__(self, path: Path, faces: int, unproven: Sequence[int]) -> None:
        self._unproven = unproven
        self._path, self._panels = path, min(faces, _MAX_PANELS)
        self._container: av.container.OutputContainer | None = None
        self._blank: Image | None = None
        self._previous_tick = -1

    def write(self, result: FrameResult, rows: Floats) -> None:
        with self._errors_named():
            if self._container is None:
                self._container = self._open(result.frame.image)
            # The encoder would convert it too, but more slowly.
            planes = cv2.cvtColor(self._draw(result), cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            tick = max(round(result.frame.timestamp / _TIME_BASE), self._previous_tick + 1)
            frame.pts, frame.time_base, self._previous_tick = tick, _TIME_BASE, tick
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._container is not None:
            with self._errors_named(), self._container:
                self._container.mux(self._stream.encode(None))

    def _open(self, image: Image) -> av.container.OutputContainer:
        self._height = min(max(image.shape[0], _HEIGHTS[0]), _HEIGHTS[1]) // 2 * 2
        self._width = round(image.shape[1] * self._height / image.shape[0] / 2) * 2
        # H.264 in 4:2:0, with its index first, is what every browser plays.
        container = av.open(
            str(self._path.absolute()), "w", "mp4", options={"movflags": "faststart"}
        )
        self._stream = container.add_stream("libx264", options={"preset": "ultrafast", "crf": "23"})
        encoder = self._stream.codec_context
        encoder.thread_type = "FRAME"  # so that a frame is encoded while the next is measured
        encoder.width, encoder.height = self._width + self._panels * _PANEL_WIDTH, self._height
        encoder.pix_fmt = "yuv420p"
        self._stream.time_base = encoder.time_base = _TIME_BASE
        return container

    def _draw(self, result: FrameResult) -> Image:
        frame = result.frame
        canvas = np.zeros((self._height, self._stream.codec_context.width, 3), np.uint8)
        # The picture keeps its shape if the video's size changes on the way.
        image = frame.image
        scale = min(self._height / image.shape[0], self._width / image.shape[1])
        width, height = (max(1, round(side * scale)) for side in image.shape[1::-1])
        cv2.resize(image, (width, height), canvas[:height, :width])
        for slot, face in enumerate(result.faces):
            colour = _FACE_COLOURS[face.id % len(_FACE_COLOURS)]
            points = ((face.face.landmarks[:, :2] * scale - 0.5) * 2**_SUBPIXEL_BITS).astype(
                np.int32
            )
            lines = [points[line] for line in FACE_LINES]
            cv2.polylines(canvas, lines, False, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
            if slot < self._panels:
                left = self._width + slot * _PANEL_WIDTH
                canvas[:, left : left + _PANEL_WIDTH] = self._panel(face, colour)
        caption = f"frame {frame.number}   {frame.timestamp:.2f} s" + (
            "" if result.faces else "   no face"
        )
        canvas[:_CAPTION_HEIGHT, :_CAPTION_WIDTH] //= 4  # a dark backing
        cv2.putText(canvas, caption, (6, 15), _FONT, _FONT_SCALE, _BRIGHT, 1, cv2.LINE_AA)
        return canvas

    def _panel(self, face: FaceResult, colour: tuple[int, int, int]) -> Image:
        pitch = self._height // (len(face.units) + 2)
        tops = range(pitch + pitch // 2, self._height, pitch)
        if self._blank is None:
            self._blank = np.full((self._height, _PANEL_WIDTH, 3), _PANEL, np.uint8)
            for unit, top in zip(face.units, tops, strict=False):
                name = f"{unit:2d}  {UNITS[unit].name}" + UNPROVEN_SUFFIX * (unit in self._unproven)
                cv2.putText(
                    self._blank, name, (8, top + 10), _FONT, _FONT_SCALE, _BRIGHT, 1, cv2.LINE_AA
                )
                self._blank[top : top + 11, _NAME_WIDTH : _NAME_WIDTH + _BAR_WIDTH] = _TRACK
        panel = self._blank.copy()
        title = f"face {face.id}   confidence {face.confidence:.2f}"
        cv2.putText(panel, title, (8, 15), _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)
        for level, present, top in zip(face.levels(), face.presences, tops, strict=False):
            if np.isnan(present):
                place = _NAME_WIDTH + 4, top + 10
                cv2.putText(panel, "hidden", place, _FONT, _FONT_SCALE, _DIM, 1, cv2.LINE_AA)
                continue
            end = _NAME_WIDTH + round(level * _BAR_WIDTH)
            cv2.rectangle(
                panel,
                (_NAME_WIDTH, top),
                (end, top + 10),
                colour if present == 1 else _DIM,
                cv2.FILLED,
            )
        return panel

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise AustreamError(f"{self._path}: cannot write: {error.strerror}") from error
