"""Options that several commands share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from cyclopts import Parameter

from austream.errors import UsageError
from austream.facs.units import UNPROVEN_MEANING
from austream.io.text import say

if TYPE_CHECKING:
    from austream.sources.live.camera import Camera

Output: TypeAlias = Annotated[Path, Parameter(alias="-o")]
OptionalOutput: TypeAlias = Annotated[Path | None, Parameter(alias="-o")]


@Parameter(name="*", group="Camera")
@dataclass(frozen=True, kw_only=True)
class CameraOptions:
    """A live source.

    Attributes
    ----------
    camera
        An index such as 0, a device path, or a stream's URL.
    camera_size
        The size to ask the camera for, such as 1280x720.
    camera_fps
        The frame rate to ask the camera for.
    """

    camera: str | None = None
    camera_size: str | None = None
    camera_fps: float | None = None

    def __post_init__(self) -> None:
        if self.camera is None and (self.camera_size or self.camera_fps):
            raise UsageError("--camera-size and --camera-fps need --camera")
        if self.camera_size and not re.fullmatch(r"\d{2,4}[xX]\d{2,4}", self.camera_size):
            raise UsageError(f"--camera-size takes WIDTHxHEIGHT, not {self.camera_size}")
        if self.camera_fps is not None and not self.camera_fps > 0:
            raise UsageError(f"--camera-fps must be above 0, not {self.camera_fps:g}")

    def open(self) -> "Camera":
        from austream.sources.live.camera import Camera
        from austream.sources.live.feed import CameraMode

        width, _, height = (self.camera_size or "").lower().partition("x")
        size = (int(width), int(height)) if width else None
        return Camera(self.camera or "", CameraMode(size, self.camera_fps))


def prepare_runtime(quiet: bool) -> None:
    from austream.cli.startup.first_run import announce_compiling

    announce_compiling(quiet)


def warn_of_unproven(codes: Iterable[str]) -> None:
    if listed := ", ".join(codes):
        say(f"Do not rely on {listed}: {UNPROVEN_MEANING}.")


def complain(problems: list[str]) -> int:
    """Print each problem, and return the exit status."""
    for problem in problems:
        say(f"austream: {problem}")
    return int(bool(problems))
