"""A video file's frames, and where it is damaged."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, Final, NamedTuple, TypeVar

import av
from av.video.frame import PictureType

from austream.errors import AustreamError, naming
from austream.sources.frame import LARGE_FRAME_PIXELS, MAX_VIDEO_PIXELS, check_frame_size

Value = TypeVar("Value")

_TEXT_FORMATS: Final = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg plays text files as video
# A playlist in a file must not make FFmpeg open the network.
_OPEN_OPTIONS: Final = {"protocol_whitelist": "file", "max_pixels": str(MAX_VIDEO_PIXELS)}
_THREADS_FOR_ALL_CORES: Final = 0
_UNHEARD: Final = logging.NullHandler()


class Track(NamedTuple):
    container: av.container.InputContainer
    stream: av.VideoStream


class _Retreat(NamedTuple):
    """How to take up decoding again."""

    key_frame: int  # the index of a packet that needs none before it, and of its frame
    delivered: int


def open_track(path: Path) -> Track:
    """Return a file's video. Its `container` is the caller's to close."""
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)  # or a second file with the same damage would pass
    logging.getLogger("libav").addHandler(_UNHEARD)
    with naming(path, "read"), path.open("rb") as file:
        if not file.read(1):
            raise AustreamError(f"{path}: the file is empty")
    try:
        # A relative name such as take:1.mp4 would be read as a protocol.
        container = av.open(str(path.absolute()), options=_OPEN_OPTIONS, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise AustreamError(
            f"{path}: not a video, or too damaged to open ({error.strerror})"
        ) from error
    try:
        return Track(container, _pick_stream(container, path))
    except AustreamError:
        container.close()
        raise


def decoded(path: Path, track: Track, threads: bool) -> Generator[av.VideoFrame | None]:
    """Yield the frames of `open_track(path)`, and None wherever there is damage.

    Past damage, a decoder with threads loses frames and patches others differently. So it stops at
    the first sign, and one without threads takes over.
    """
    if not threads or track.stream.width * track.stream.height < LARGE_FRAME_PIXELS:
        yield from _decoded_alone(track)
    elif retreat := (yield from _decoded_while_sound(track)):
        again = open_track(path)
        with closing(again.container):
            repeated = retreat.delivered - retreat.key_frame
            for frame in _decoded_alone(again, retreat.key_frame):
                if frame and repeated:
                    repeated -= 1
                else:
                    yield frame


def _pick_stream(container: av.container.InputContainer, path: Path) -> av.VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    streams = [s for s in container.streams.video if not s.disposition & cover_art]
    if not streams or container.format.name in _TEXT_FORMATS:
        raise AustreamError(f"{path}: holds no video")
    if streams[0].codec_context is None:
        raise AustreamError(f"{path}: its video codec is not supported")
    check_frame_size(path, streams[0].codec_context.width, streams[0].codec_context.height)
    return streams[0]


def _decoded_while_sound(track: Track) -> Generator[av.VideoFrame, None, _Retreat | None]:
    container, stream = track
    stream.thread_type, stream.thread_count = "AUTO", _THREADS_FOR_ALL_CORES
    # This counts the whole process's errors. Another file's only make this one slower.
    errors, _ = av.logging.get_last_error()
    key_times: dict[int, int | None] = {}
    key_frame = delivered = 0
    try:
        for index, packet in enumerate(container.demux(stream)):
            if packet.is_keyframe:
                key_times[index] = packet.pts
            frames = stream.decode(packet)
            corrupt = packet.is_corrupt or any(frame.is_corrupt for frame in frames)
            if corrupt or av.logging.get_last_error()[0] != errors:
                return _Retreat(key_frame, delivered)
            for frame in frames:
                in_step = key_times.pop(delivered, None) == frame.pts is not None
                if in_step and frame.pict_type == PictureType.I:
                    key_frame = delivered
                delivered += 1
                yield frame
    except av.FFmpegError:
        return _Retreat(key_frame, delivered)
    return None


def _decoded_alone(track: Track, start: int = 0) -> Iterator[av.VideoFrame | None]:
    container, stream = track
    stream.thread_count = 1
    packets = islice(container.demux(stream), start, None)
    while True:
        try:
            packet, logged = _watch(next, packets, None)
        except av.FFmpegError:
            yield None
            yield from _frames_of(stream, None)
            return
        if logged or (packet and packet.is_corrupt):
            yield None
        if packet is None:
            return
        yield from _frames_of(stream, packet)


def _frames_of(
    stream: av.VideoStream, packet: "av.Packet[Any] | None"
) -> list[av.VideoFrame | None]:
    try:
        frames, logged = _watch(stream.decode, packet)
    except av.FFmpegError:
        return [None]
    return [None, *frames] if logged or any(frame.is_corrupt for frame in frames) else [*frames]


def _watch(call: Callable[..., Value], *arguments: object) -> tuple[Value, bool]:
    """Return a call's value, and whether it logged an error: all that a cut-off MKV does."""
    with av.logging.Capture() as logs:
        value = call(*arguments)
    return value, any(level <= av.logging.ERROR for level, _, _ in logs)
