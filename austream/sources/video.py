"""Video files, through PyAV, which gives true times and tells damage from a normal end."""

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, Final, NamedTuple

import av

from austream.errors import Argument, AustreamError
from austream.io.text import counted
from austream.sources.decoding import Decoder, has_true_times, open_video
from austream.sources.frame import WHOLE, Frame, Kind, Span, check_frame_size
from austream.sources.pictures import Converter

_DEFAULT_RATE: Final = Fraction(25)
TICK: Final = Fraction(1, 10**6)  # seconds; a CSV's times are rounded to it
_DISCONTINUOUS_TIME: Final = 0x0200  # FFmpeg's AVFMT_TS_DISCONT
_DAMAGE_LISTED: Final = 5


def stored_time(timed: "av.VideoFrame | av.Packet[Any]", stream: av.VideoStream) -> Fraction | None:
    """In seconds."""
    ticks = timed.pts if has_true_times(stream) else timed.dts
    return None if ticks is None or stream.time_base is None else ticks * stream.time_base


def frame_rate(stream: av.VideoStream) -> Fraction:
    rate = stream.guessed_rate or _DEFAULT_RATE
    return Fraction(rate.numerator, rate.denominator)


def clock_may_restart(stream: av.VideoStream) -> bool:
    """It does in transport streams that were joined."""
    return bool(stream.container.format.flags & _DISCONTINUOUS_TIME)


class Entry(NamedTuple):
    """A key frame at which decoding can begin. Frames are then numbered from there."""

    ticks: int  # what to seek to
    origin: Fraction  # the stored time of the file's first frame


class Position(NamedTuple):
    """Of a frame."""

    number: int = 0
    timestamp: float = 0.0


class Video:
    kind = Kind.VIDEO

    def __init__(self, path: Path, span: Span = WHOLE, entry: Entry | None = None) -> None:
        self.path, self.name, self.span = path, str(path), span
        self.problems: list[str] = []
        self.picture_start = 0.0  # seconds from the file's start, such as its sound's
        self.position = Position()  # of the latest frame that was decoded
        self.damaged_after: list[Position] = []
        self.latest: Frame | None = None  # that was yielded
        self._container, self._stream = video = open_video(path)
        self.decoder = Decoder(path, video, entry.ticks if entry else None)
        self.origin = entry.origin if entry else None
        self._frames, self._next = self._in_span(), list[Frame]()
        self.rate = frame_rate(self._stream)
        self.end = min((self._container.duration or 0) / av.time_base, span.end)  # a hint
        self.expected_frames = max(0, round((self.end - span.start) * self.rate)) or None

    def __iter__(self) -> Iterator[Frame]:
        yield from self.until(math.inf)
        self.report(self.position, self.damaged_after)

    def until(self, seconds: float) -> Iterator[Frame]:
        """Yield the next frames, as far as they come before a time."""
        while True:
            self._next = self._next or list(islice(self._frames, 1))
            if not self._next or self._next[0].timestamp >= seconds:
                return
            self.latest = self._next.pop()
            yield self.latest

    def skip(self, seconds: float) -> None:
        deque(self.until(seconds), maxlen=0)

    def read_origin(self) -> Fraction | None:
        """Decode the first frame, which sets `picture_start` too. No frames can be read after."""
        next(self._timed(), None)
        return self.origin

    def report(self, last: Position, damaged_after: Sequence[Position]) -> None:
        """Raise if there was no frame to analyse, and note any damage among the `problems`."""
        if not last.number:
            raise AustreamError(f"{self.name}: no frame could be decoded")
        if last.timestamp < self.span.start:
            raise AustreamError(
                f"{self.name}: ends at {last.timestamp:.2f} s, before ", Argument("start")
            )
        if damage := damaged_after:
            places = ", ".join(f"{n + 1} ({time:.2f} s)" for n, time in damage[:_DAMAGE_LISTED])
            unlisted = len(damage) - _DAMAGE_LISTED
            more = f" and in {counted(unlisted, 'more place')}" if unlisted > 0 else ""
            self.problems.append(
                f"{self.name}: damaged or cut off near frame {places}{more}; "
                f"{last.number} frames were recovered"
            )

    def count_frames(self) -> int:
        """Return how many frames the file stores, without decoding any."""
        return sum(packet.size > 0 for packet in self._container.demux(self._stream))

    def close(self) -> None:
        self._frames.close()
        self._container.close()

    def _in_span(self) -> Generator[Frame]:
        converter = Converter(self._stream.sample_aspect_ratio)
        for number, (timestamp, frame) in enumerate(self._timed(), 1):
            self.position = Position(number, timestamp)
            if timestamp >= self.span.end:
                return
            if timestamp >= self.span.start:
                # How damage is patched depends on which of its frames the decoder has got back.
                picture = converter.picture(frame, may_keep=not self.damaged_after)
                yield Frame(picture, number, timestamp)

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield each frame with its seconds since the first, which always increase."""
        period, may_restart = 1 / self.rate, clock_may_restart(self._stream)
        origin = self.origin
        elapsed = -period
        for frame in self._decoded():
            if (time := stored_time(frame, self._stream)) is None:
                elapsed += period
            else:
                if origin is None:
                    self.origin = time - elapsed - period
                    self._note_start(
                        (frame.pts if has_true_times(self._stream) else self._stream.start_time)
                        or 0
                    )
                if origin is None or (may_restart and time - origin <= elapsed):
                    origin = time - elapsed - period
                # Elsewhere a time that runs backwards is one frame's fault, and shifts no other.
                elapsed = max(time - origin, elapsed + TICK)
            yield float(elapsed), frame

    def _note_start(self, ticks: int) -> None:
        start = float(ticks * self._stream.time_base) if self._stream.time_base else 0.0
        file_start = (self._container.start_time or 0) / av.time_base
        self.picture_start = max(0.0, round(start - file_start, 6))

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for frame in self.decoder.frames():
            if frame is not None:
                check_frame_size(self.name, frame.width, frame.height)
                yield frame
            elif self.position not in self.damaged_after[-1:]:
                self.damaged_after.append(self.position)
