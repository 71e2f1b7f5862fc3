"""Opening a camera or a stream, and saying what to do when that fails."""

import os
import sys
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import urlsplit

import cv2

from austream.errors import AustreamError, UsageError

STALL_SECONDS: Final = 3.0
_INDICES_TRIED: Final = 8
_LINUX_DEVICES: Final = Path("/sys/class/video4linux")
_SEE_LIST: Final = "`austream cameras` lists those that are connected"


class CameraMode(NamedTuple):
    size: tuple[int, int] | None = None
    rate: float | None = None


def is_stream(address: str) -> bool:
    return "://" in address


def public_name(address: str) -> str:
    """Name a camera without any secret. Keys hide in a URL's path and query, too."""
    if not is_stream(address):
        return f"camera {address}"
    scheme, _, rest = address.partition("://")
    # A password may hold any character, so everything up to the last @ goes.
    before, at, after = rest.rpartition("@")
    if at and ("?" in before or "=" in before):
        return f"{scheme} stream"
    try:
        return f"{scheme}://{urlsplit('//' + after).netloc.partition(';')[0]}"
    except ValueError:
        return f"{scheme} stream"


def open_capture(address: str, mode: CameraMode) -> cv2.VideoCapture:
    if not is_stream(address):
        return _open_device(address, mode)
    if mode != CameraMode():
        raise UsageError("--camera-size and --camera-fps are for devices; a stream sets its own")
    patience = int(1000 * STALL_SECONDS)
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 3 * patience,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: patience,
        cv2.CAP_PROP_N_THREADS: 1,  # Each further thread holds back a frame.
    }
    capture = cv2.VideoCapture(
        address, cv2.CAP_FFMPEG, [n for pair in options.items() for n in pair]
    )
    if not capture.isOpened():
        raise AustreamError(
            f"{public_name(address)}: no video there; check the address and the password, "
            "and that the stream is running"
        )
    return capture


def list_cameras() -> list[tuple[int, str]]:
    """Return the index and a description of each camera."""
    if sys.platform == "linux":
        # A camera's further nodes carry only metadata.
        nodes = [
            n for n in _LINUX_DEVICES.glob("video*") if (n / "index").read_text().strip() == "0"
        ]
        return sorted(
            (int(n.name.removeprefix("video")), (n / "name").read_text().strip()) for n in nodes
        )
    cameras = []
    for index in range(_INDICES_TRIED):
        capture = cv2.VideoCapture(index)
        if capture.isOpened():
            width = capture.get(cv2.CAP_PROP_FRAME_WIDTH)
            height = capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            cameras.append((index, f"{width:.0f}x{height:.0f}"))
        capture.release()
    return cameras


def _open_device(address: str, mode: CameraMode) -> cv2.VideoCapture:
    name, by_index = public_name(address), address.isascii() and address.isdigit()
    if by_index and int(address) >= cv2.CAP_V4L2:  # OpenCV reads the hundreds as a backend.
        raise AustreamError(f"{name}: there is no such camera; {_SEE_LIST}")
    if not by_index or sys.platform == "linux":
        node = Path(f"/dev/video{int(address)}" if by_index else address)
        if node.is_file():
            raise UsageError(
                f"{address}: is a file, not a camera; to watch it, use `austream FILE --live`"
            )
        if not node.exists():
            raise AustreamError(f"{name}: there is no such camera; {_SEE_LIST}")
        if not os.access(node, os.R_OK | os.W_OK):
            raise AustreamError(
                f"{name}: permission denied; join the group `video` and log in again"
            )
    capture = (
        cv2.VideoCapture(int(address)) if by_index else cv2.VideoCapture(address, cv2.CAP_V4L2)
    )
    if mode.size:
        # USB cameras reach their full rate at large sizes only when compressed.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, mode.size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.size[1])
    if mode.rate:
        capture.set(cv2.CAP_PROP_FPS, mode.rate)
    if not (capture.isOpened() and capture.grab()):
        capture.release()
        raise AustreamError(
            f"{name}: gives no picture; close other programs that use it, and allow this "
            f"terminal to use the camera in the system's privacy settings; {_SEE_LIST}"
        )
    return capture
