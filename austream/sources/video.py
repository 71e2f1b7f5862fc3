"""Video files, through PyAV, which gives true times and tells damage from a normal end."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Final, TypeVar

import av

from austream.errors import AustreamError, naming
from austream.sources.frame import MAX_VIDEO_PIXELS, WHOLE, Frame, Kind, Span, check_frame_size
from austream.sources.pictures import Converter

Value = TypeVar("Value")

_DEFAULT_RATE: Final = Fraction(25)
_LEAST_STEP: Final = Fraction(1, 10**6)
_DISCONTINUOUS_TIME: Final = 0x0200  # FFmpeg's AVFMT_TS_DISCONT
_DAMAGE_LISTED: Final = 5
_TEXT_FORMATS: Final = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg plays text files as video
# A playlist in a file must not make FFmpeg open the network.
_OPEN_OPTIONS: Final = {"protocol_whitelist": "file", "max_pixels": str(MAX_VIDEO_PIXELS)}


class Video:
    kind = Kind.VIDEO

    def __init__(self, path: Path, span: Span = WHOLE) -> None:
        self.name, self._span = str(path), span
        self.problems: list[str] = []
        self._damaged_after: list[tuple[int, float]] = []
        self._position = 0, 0.0  # number and time of the latest frame
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)  # or a second file with the same damage would pass
        with naming(path, "read"), path.open("rb") as file:
            if not file.read(1):
                raise AustreamError(f"{path}: the file is empty")
        try:
            # A relative name such as take:1.mp4 would be read as a protocol.
            self._container = av.open(
                str(path.absolute()), options=_OPEN_OPTIONS, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            raise AustreamError(
                f"{path}: not a video, or too damaged to open ({error.strerror})"
            ) from error
        try:
            self._stream = self._pick_stream()
        except AustreamError:
            self.close()
            raise
        self.rate = self._stream.guessed_rate or _DEFAULT_RATE
        seconds = min((self._container.duration or 0) / av.time_base, span.end) - span.start
        self.expected_frames = round(seconds * self.rate) if seconds > 0 else None

    def __iter__(self) -> Iterator[Frame]:
        converter = Converter(self._stream.sample_aspect_ratio)
        for number, (timestamp, frame) in enumerate(self._timed(), 1):
            self._position = number, timestamp
            if timestamp >= self._span.end:
                break
            if timestamp >= self._span.start:
                yield Frame(converter.convert(frame), number, timestamp)
        self._report()

    def count_frames(self) -> int:
        """Return how many frames the file stores, without decoding any."""
        return sum(packet.size > 0 for packet in self._container.demux(self._stream))

    def close(self) -> None:
        self._container.close()

    def _pick_stream(self) -> av.VideoStream:
        cover_art = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover_art]
        if not streams or self._container.format.name in _TEXT_FORMATS:
            raise AustreamError(f"{self.name}: holds no video")
        if streams[0].codec_context is None:
            raise AustreamError(f"{self.name}: its video codec is not supported")
        check_frame_size(self.name, streams[0].codec_context.width, streams[0].codec_context.height)
        return streams[0]

    def _timed(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield each frame with its seconds since the first, which always increase."""
        # B-frames scramble an AVI's pts.
        by_dts, period = self._container.format.name == "avi", 1 / self.rate
        # Transport streams that were joined restart their clock.
        may_restart = self._container.format.flags & _DISCONTINUOUS_TIME
        origin: Fraction | None = None
        elapsed = -period
        for frame in self._decoded():
            ticks = frame.dts if by_dts else frame.pts
            if ticks is None or self._stream.time_base is None:
                elapsed += period
            else:
                time = ticks * self._stream.time_base
                if origin is None or (may_restart and time - origin <= elapsed):
                    origin = time - elapsed - period
                # Elsewhere a time that runs backwards is one frame's fault, and shifts no other.
                elapsed = max(time - origin, elapsed + _LEAST_STEP)
            yield float(elapsed), frame

    def _decoded(self) -> Iterator[av.VideoFrame]:
        packets = self._container.demux(self._stream)
        while True:
            try:
                packet, logged = self._watch(next, packets, None)
            except av.FFmpegError:
                self._note_damage()
                yield from self._decode(None)
                return
            if logged or (packet and packet.is_corrupt):
                self._note_damage()
            if packet is None:
                return
            yield from self._decode(packet)

    def _decode(self, packet: "av.Packet[Any] | None") -> Iterator[av.VideoFrame]:
        try:
            frames, logged = self._watch(self._stream.decode, packet)
        except av.FFmpegError:
            frames, logged = [], True
        if logged or any(frame.is_corrupt for frame in frames):
            self._note_damage()
        for frame in frames:
            check_frame_size(self.name, frame.width, frame.height)
            yield frame

    @staticmethod
    def _watch(call: Callable[..., Value], *arguments: object) -> tuple[Value, bool]:
        """Return a call's value, and whether it logged an error: all that a cut-off MKV does."""
        with av.logging.Capture() as logs:
            value = call(*arguments)
        return value, any(level <= av.logging.ERROR for level, _, _ in logs)

    def _note_damage(self) -> None:
        if self._position not in self._damaged_after[-1:]:
            self._damaged_after.append(self._position)

    def _report(self) -> None:
        frames, seconds = self._position
        if not frames:
            raise AustreamError(f"{self.name}: no frame could be decoded")
        if seconds < self._span.start:
            raise AustreamError(f"{self.name}: ends at {seconds:.2f} s, before --start")
        if damage := self._damaged_after:
            places = ", ".join(f"{n + 1} ({time:.2f} s)" for n, time in damage[:_DAMAGE_LISTED])
            more = f" and in {len(damage) - _DAMAGE_LISTED} more places" * (
                len(damage) > _DAMAGE_LISTED
            )
            self.problems.append(
                f"{self.name}: damaged or cut off near frame {places}{more}; "
                f"{frames} frames were recovered"
            )
