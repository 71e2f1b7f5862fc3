"""A camera or a stream. A thread drains it, so the frame that is analysed is always the newest."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

import cv2

from austream.arrays import Image
from austream.errors import AustreamError
from austream.sources.devices import STALL_SECONDS, CameraMode, is_stream, open_capture, public_name
from austream.sources.frame import Frame, Kind, check_frame_size

_POLL_SECONDS: Final = 0.1
_RETRY_SECONDS: Final = 0.5
_SILENCE_SECONDS: Final = 1.0


class _Capture(NamedTuple):
    bgr: Image
    number: int
    arrival: float


class Camera:
    kind = Kind.CAMERA
    expected_frames: int | None = None

    def __init__(self, address: str, mode: CameraMode) -> None:
        self.name = public_name(address)
        self.problems: list[str] = []
        # Called while no frame comes, with what the user should know and do about it.
        self.on_wait: Callable[[str | None], None] = lambda trouble: None
        self._address, self._mode = address, mode
        self._capture = open_capture(address, mode)
        width, height = (
            int(self._capture.get(p)) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        )
        check_frame_size(self.name, width, height)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        unmet = mode.size not in (None, (width, height)) or abs((mode.rate or rate) - rate) > 1
        self.notice = (
            f"{self.name} gives {width}x{height} at {rate:g} frames/s instead" if unmet else None
        )
        self._newest: _Capture | None = None
        self._arrived, self._closing = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def __iter__(self) -> Iterator[Frame]:
        first: _Capture | None = None
        # One reading of the wall clock, so that its later corrections cannot reorder rows.
        epoch = time.time() - time.perf_counter()
        previous_count, previous_arrival = 0, time.perf_counter()
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: self._newest is not None, _POLL_SECONDS)
                capture, self._newest = self._newest, None
            if capture is None:
                silent = time.perf_counter() - previous_arrival > _SILENCE_SECONDS
                self.on_wait(self._trouble() if silent else None)
                continue
            if first is None:
                first, previous_count = capture, capture.number - 1
            yield Frame(
                cv2.cvtColor(capture.bgr, cv2.COLOR_BGR2RGB),
                number=capture.number - first.number + 1,
                timestamp=capture.arrival - first.arrival,
                arrival=capture.arrival,
                clock_time=epoch + capture.arrival,
                dropped=capture.number - previous_count - 1,
            )
            previous_count, previous_arrival = capture.number, capture.arrival

    def close(self) -> None:
        self._closing.set()
        self._thread.join(STALL_SECONDS + 1)

    def _trouble(self) -> str:
        check = "the sender and the network" if is_stream(self._address) else "its cable"
        return f"No frames from {self.name}: check {check}."

    def _drain(self) -> None:
        count = 0
        while not self._closing.is_set():
            delivered, bgr = self._capture.read()
            if not delivered:
                self._reconnect()
                continue
            count += 1
            with self._arrived:
                # A stream's own times assume a rate, so only our clock can be trusted.
                self._newest = _Capture(bgr, count, time.perf_counter())
                self._arrived.notify()
        self._capture.release()

    def _reconnect(self) -> None:
        self._capture.release()
        while not self._closing.wait(_RETRY_SECONDS):
            try:
                self._capture = open_capture(self._address, self._mode)
            except AustreamError:
                continue
            return
