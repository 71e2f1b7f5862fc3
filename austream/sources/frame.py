"""What every source yields."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Final, NamedTuple, Protocol, Self

from austream.arrays import Image, Picture
from austream.errors import AustreamError

MAX_VIDEO_PIXELS: Final = 8192 * 4352


@dataclass(frozen=True, slots=True)
class Frame:
    picture: Picture  # (height, width, 3) RGB, upright
    number: int  # from 1
    timestamp: float  # seconds since the first frame
    file: str | None = None  # of a still
    # The rest is for live frames.
    arrival: float = math.nan  # on `time.perf_counter`
    clock_time: float = math.nan  # the same moment, in seconds since 1970
    dropped: int = 0  # frames skipped just before this one
    marker: int = 0  # the number of an event that the user marked here
    marker_label: int = 0  # the digit that it was marked with, if any

    @property
    def is_still(self) -> bool:
        """Whether it is a photo by itself, which has nothing to do with the frame before it."""
        return self.file is not None

    @property
    def image(self) -> Image:
        """The whole picture, which an analysis seldom needs."""
        return self.picture[:, :]

    def in_rgb(self) -> Self:
        """Return it as a camera or a caller would hand it over, which gives their very values."""
        return replace(self, picture=self.image)


class Span(NamedTuple):
    """Seconds from a recording's first frame. The end is left out."""

    start: float = 0.0
    end: float = math.inf


WHOLE: Final = Span()


class Kind(StrEnum):
    VIDEO = "video"
    PHOTOS = "photos"
    CAMERA = "camera"


class Source(Protocol):
    kind: Kind
    name: str  # safe to show and to store
    expected_frames: int | None  # a hint for progress; headers lie
    problems: list[str]  # damage that was read past, complete once the frames run out

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...


def check_frame_size(name: object, width: int, height: int) -> None:
    if width * height > MAX_VIDEO_PIXELS:
        raise AustreamError(
            f"{name}: frames are {width}x{height}, and the limit is "
            f"{MAX_VIDEO_PIXELS / 1e6:.0f} million pixels (8K); scale the video down"
        )
