"""A video file's frames, and where it is damaged."""

import math
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, Final, NamedTuple

import av
from av.video.frame import PictureType

from austream.errors import AustreamError, naming
from austream.runtime import OWN_PROCESS
from austream.sources.containers import sound_offsets
from austream.sources.frame import MAX_VIDEO_PIXELS, check_frame_size

_TEXT_FORMATS: Final = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg plays text files as video
# A playlist in a file must not make FFmpeg open the network.
_OPEN_OPTIONS: Final = {"protocol_whitelist": "file", "max_pixels": str(MAX_VIDEO_PIXELS)}
# PyAV 18, the last for Python 3.11, raises on tags that are not UTF-8. Later ones lack the option.
_ANY_TAGS: Final[dict[str, Any]] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)
# Without this a decoder patches some damage and only logs it, and the log is the host's to set.
_STRICT: Final = {"err_detect": "explode"}


class OpenVideo(NamedTuple):
    container: av.container.InputContainer
    stream: av.VideoStream


class _Place(NamedTuple):
    """Where to take up decoding."""

    key_frame: int  # the index of a packet that needs none before it, and of its frame
    delivered: int  # frames that must not be yielded again


def open_video(path: Path) -> OpenVideo:
    """Return a file's video. Its `container` is the caller's to close."""
    with naming(path, "read"), path.open("rb") as file:
        if not file.read(1):
            raise AustreamError(f"{path}: the file is empty")
    try:
        # A relative name such as take:1.mp4 would be read as a protocol.
        container = av.open(str(path.absolute()), options=_OPEN_OPTIONS, **_ANY_TAGS)
    except av.FFmpegError as error:
        raise AustreamError(
            f"{path}: not a video, or too damaged to open ({error.strerror})"
        ) from error
    try:
        return OpenVideo(container, _pick_stream(container, path))
    except AustreamError:
        container.close()
        raise


def _pick_stream(container: av.container.InputContainer, path: Path) -> av.VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    streams = [s for s in container.streams.video if not s.disposition & cover_art]
    if not streams or container.format.name in _TEXT_FORMATS:
        raise AustreamError(f"{path}: holds no video")
    if streams[0].codec_context is None:
        raise AustreamError(f"{path}: its video codec is not supported")
    check_frame_size(path, streams[0].codec_context.width, streams[0].codec_context.height)
    return streams[0]


def packets_from(video: OpenVideo, ticks: int) -> Iterator["av.Packet[Any]"]:
    """Yield those from the first key frame after a time of the stream's own."""
    container, stream = video
    container.seek(ticks, stream=stream, backward=False)
    packets = dropwhile(
        lambda packet: packet.size and not packet.is_keyframe, container.demux(stream)
    )
    if (key := next(packets, None)) is None:
        return
    yield key

    def leads(packet: "av.Packet[Any]") -> bool:
        """Such a frame is shown before the key frame, and leans on earlier ones."""
        return packet.pts is not None and key.pts is not None and packet.pts < key.pts

    yield from dropwhile(leads, packets) if has_true_times(stream) else packets


def has_true_times(stream: av.VideoStream) -> bool:
    """B-frames scramble an AVI's times of presentation, so its times of decoding stand in."""
    return bool(stream.container.format.name != "avi")


class Decoder:
    """Runs on the caller's thread alone, since FFmpeg's threads lose frames around damage."""

    def __init__(self, path: Path, video: OpenVideo, ticks: int | None = None) -> None:
        """`video` is `open_video(path)`. With `ticks`, it begins as `packets_from` does."""
        self._path, self._video, self._ticks = path, video, ticks
        self.key_offset: int | None = None  # in the file, of the latest key frame that was read

    def frames(self) -> Generator[av.VideoFrame | None]:
        """Yield the frames, and None wherever there is damage.

        A strict decoder stops at the first sign of damage. A tolerant one then goes on from the
        key frame before it. That one is fresh, since it patches frames with what its memory holds.
        """
        if (place := (yield from self._while_sound())) is None:
            return
        yield None
        count, video = place.key_frame, open_video(self._path)
        with closing(video.container):
            for frame in self._through_damage(video, place.key_frame):
                count += frame is not None
                if frame is None or count > place.delivered:
                    yield frame

    def _while_sound(self) -> Generator[av.VideoFrame, None, _Place | None]:
        """Return where to go on, unless the end was reached."""
        stream = self._video.stream
        stream.codec_context.options = {**_STRICT}
        key_times: dict[int, int | None] = {}
        key_frame = count = 0
        with suppress(av.FFmpegError):
            for index, (packet, sound) in enumerate(self._packets(self._video)):
                if packet.is_keyframe:
                    key_times[index] = packet.pts
                frames, sound = _decode(stream, packet) if sound else ([], False)
                if not sound:
                    break
                for frame in frames:
                    # Out of step, the frame is shown after some that come later in the file.
                    in_step = frame.pts is not None and key_times.pop(count, None) == frame.pts
                    if in_step and frame.pict_type == PictureType.I:
                        key_frame = count
                    count += 1
                    yield frame
            else:
                return None
        return _Place(key_frame, count)

    def _through_damage(
        self, video: OpenVideo, first_packet: int
    ) -> Iterator[av.VideoFrame | None]:
        try:
            for packet, whole in islice(self._packets(video), first_packet, None):
                frames, sound = _decode(video.stream, packet)
                yield from frames if whole and sound else [None, *frames]
        except av.FFmpegError:
            yield None
            yield from _decode(video.stream, None)[0]

    def _packets(self, video: OpenVideo) -> Iterator[tuple["av.Packet[Any]", bool]]:
        """Yield each packet, and whether the container is sound there. The last one is empty."""
        container, stream = video
        stream.codec_context.thread_count = 1
        seeks = self._ticks is not None
        ends, checked, errors = None, -1.0, _logged_errors()
        for packet in packets_from(video, self._ticks or 0) if seeks else container.demux(stream):
            offset = (packet.pos or 0) if packet.size else sys.float_info.max
            sound = not packet.is_corrupt and errors == _logged_errors()
            if checked <= offset:
                ends = ends or sound_offsets(container, seeks * (packet.pos or 0))
                reached = next((end for end in ends if end > offset), None)
                sound, checked = sound and reached is not None, reached or math.inf
            if packet.is_keyframe:
                self.key_offset = packet.pos
            yield packet, sound
            if packet.size == 0 and packet.pos is None:
                return  # Past its flush, PyAV fails on any stream that damage has made appear.
            errors = _logged_errors()


def _decode(
    stream: av.VideoStream, packet: "av.Packet[Any] | None"
) -> tuple[list[av.VideoFrame], bool]:
    """Return the frames that are ready, and whether all was well."""
    errors = _logged_errors()
    try:
        frames = stream.decode(packet)
    except av.FFmpegError:
        return [], False
    return frames, errors == _logged_errors() and not any(frame.is_corrupt for frame in frames)


def _logged_errors() -> int:
    """A hole in Ogg, FLV, WMV or GIF may show only in FFmpeg's log, which is the process's own."""
    if not OWN_PROCESS.is_set():
        return 0
    av.logging.set_level(av.logging.PANIC)  # Errors are then counted, and not printed.
    return av.logging.get_last_error()[0]
