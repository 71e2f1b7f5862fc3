"""A video file's frames, and where it is damaged."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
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
# PyAV 18, the last for Python 3.11, raises on tags that are not UTF-8. Later ones lack the option.
_ANY_TAGS: Final[dict[str, Any]] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)
_THREADS_FOR_ALL_CORES: Final = 0
_UNHEARD: Final = logging.NullHandler()


class Track(NamedTuple):
    container: av.container.InputContainer
    stream: av.VideoStream


class _Place(NamedTuple):
    """Where to take up decoding."""

    key_frame: int  # the index of a packet that needs none before it, and of its frame
    delivered: int  # frames that must not be yielded again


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
        container = av.open(str(path.absolute()), options=_OPEN_OPTIONS, **_ANY_TAGS)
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

    Past damage, a decoder with threads loses frames, and any decoder patches them with what its
    memory holds. So for large frames, threads stop at the first sign of it; one thread finds the
    key frame before it; and a fresh decoder goes on from there, the same on any machine.
    """
    place = _Place(0, 0)
    decoder = track.stream.codec_context
    large = decoder.width * decoder.height >= LARGE_FRAME_PIXELS
    thread_counts = [_THREADS_FOR_ALL_CORES, 1] if threads else [1]
    with ExitStack() as stack:
        for count in thread_counts if large else []:
            if (stop := (yield from _decoded_while_sound(track, place, count))) is None:
                return
            place, track = stop, open_track(path)
            stack.callback(track.container.close)
        yield from _decoded_through_damage(track, place)


def _pick_stream(container: av.container.InputContainer, path: Path) -> av.VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    streams = [s for s in container.streams.video if not s.disposition & cover_art]
    if not streams or container.format.name in _TEXT_FORMATS:
        raise AustreamError(f"{path}: holds no video")
    if streams[0].codec_context is None:
        raise AustreamError(f"{path}: its video codec is not supported")
    check_frame_size(path, streams[0].codec_context.width, streams[0].codec_context.height)
    return streams[0]


def _decoded_while_sound(
    track: Track, start: _Place, thread_count: int
) -> Generator[av.VideoFrame, None, _Place | None]:
    """Return where to go on, unless the end was reached."""
    container, stream = track
    stream.codec_context.thread_type = "AUTO"
    stream.codec_context.thread_count = thread_count
    # This counts the whole process's errors. Another file's only make this one slower.
    errors, _ = av.logging.get_last_error()
    key_times: dict[int, int | None] = {}
    key_frame = count = start.key_frame
    with suppress(av.FFmpegError):
        for index, packet in islice(enumerate(container.demux(stream)), start.key_frame, None):
            if packet.is_keyframe:
                key_times[index] = packet.pts
            frames = stream.decode(packet)
            corrupt = packet.is_corrupt or any(frame.is_corrupt for frame in frames)
            if corrupt or av.logging.get_last_error()[0] != errors:
                break
            for frame in frames:
                # Out of step, the frame is shown after some that come later in the file.
                in_step = frame.pts is not None and key_times.pop(count, None) == frame.pts
                if in_step and frame.pict_type == PictureType.I:
                    key_frame = count
                count += 1
                if count > start.delivered:
                    yield frame
        else:
            return None
    return _Place(key_frame, max(count, start.delivered))


def _decoded_through_damage(track: Track, start: _Place) -> Iterator[av.VideoFrame | None]:
    count = start.key_frame
    for frame in _frames_and_damage(track, start.key_frame):
        count += frame is not None
        if frame is None or count > start.delivered:
            yield frame


def _frames_and_damage(track: Track, first_packet: int) -> Iterator[av.VideoFrame | None]:
    container, stream = track
    stream.codec_context.thread_count = 1
    packets = islice(container.demux(stream), first_packet, None)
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
