"""Any frame of a video that has been analysed, by the number and the time in its result."""

import math
import zlib
from collections import OrderedDict
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, Final, TypeAlias

import av

from austream.arrays import Image
from austream.sources.decoding import has_true_times, open_video
from austream.sources.pictures import Converter
from austream.sources.replay import Replay
from austream.sources.video import TICK, Video, clock_may_restart, frame_rate, stored_time

_NEAR_SECONDS: Final = 1.0  # up to which decoding on is quicker than seeking
_BEFORE_JUMP_SECONDS: Final = 0.15  # in which every frame is decoded and kept, to step back
_THREADS: Final = 8  # even on two cores, since a frame that is skipped takes up a thread too
_KEPT_PIXELS: Final = 32 * 1920 * 1080
_RETREATS: Final = (0, 1, 4, 16, 64)  # seconds; some containers seek to after what was asked

_Stamp: TypeAlias = tuple[int | None, int | None, int]


class FrameSeeker:
    """Seeks by time, and takes a frame only if its time is the result's to the microsecond.

    Where times cannot tell frames apart, it counts them from the start, which is slow but exact.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._replay = path, Replay(lambda: Video(path))
        self._container, self._stream = open_video(path)
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = _THREADS
        self._converter = Converter(self._stream.sample_aspect_ratio)
        self._kept: OrderedDict[int, av.VideoFrame] = OrderedDict()  # by microsecond
        self._frames: Generator[tuple[int, av.VideoFrame]] | None = None
        self._position, self._wanted, self._kept_from = -1, 0, 0.0  # microseconds
        self._key_frames: set[_Stamp] | None = None  # of a stream, which has no index
        self._origin = self._first_time()

    def image(self, number: int, timestamp: float) -> Image:
        wanted = round(timestamp / TICK)
        if self.seeks and wanted not in self._kept:
            with suppress(av.FFmpegError):
                self._find(wanted)
        if wanted not in self._kept:
            return self._replay.frame(number).image
        return self._converter.picture(self._kept[wanted], may_keep=False)[:, :]

    @property
    def seeks(self) -> bool:
        return self._origin is not None

    def key_times(self) -> list[float]:
        """Return the seconds of key frames, at most one a second, as far as the index has them."""
        index, time_base = self._stream.index_entries, self._stream.time_base
        if not (self.seeks and time_base and len(index)):
            return []
        times, first = [], index[0].timestamp
        wanted = first
        while (found := index.search_timestamp(wanted, backward=False)) >= 0:
            times.append(float((index[found].timestamp - first) * time_base))
            wanted = index[found].timestamp + math.ceil(1 / time_base)
        return times

    def close(self) -> None:
        self._frames = None
        self._container.close()

    def _first_time(self) -> Fraction | None:
        """Return None if the clock is missing, or starts again within the file."""
        try:
            first = next(self._container.decode(self._stream))
        except (av.FFmpegError, StopIteration):
            return None
        self._converter.picture(first, may_keep=True)  # Only the first may say how it is turned.
        if clock_may_restart(self._stream):
            self._key_frames = _key_frames(self._path)
        return None if self._key_frames == set() else stored_time(first, self._stream)

    def _find(self, wanted: int) -> None:
        stepping_back = 0 < self._wanted - wanted <= 2 * _NEAR_SECONDS / TICK
        self._wanted = wanted
        self._kept_from = wanted - (_NEAR_SECONDS if stepping_back else _BEFORE_JUMP_SECONDS) / TICK
        if self._frames and 0 < wanted - self._position <= _NEAR_SECONDS / TICK:
            self._decode_on(self._frames)
        for retreat in _RETREATS:
            if wanted in self._kept:
                return
            self._frames = self._decoded_from(wanted * TICK - retreat)
            if self._decode_on(self._frames):
                return

    def _decode_on(self, frames: Iterator[tuple[int, av.VideoFrame]]) -> bool:
        """Return whether any frame came before the wanted one."""
        earlier = False
        for self._position, frame in frames:
            if self._position >= self._kept_from:
                self._kept[self._position] = frame
                self._kept.move_to_end(self._position)
                if len(self._kept) > max(2, _KEPT_PIXELS / (frame.width * frame.height)):
                    self._kept.popitem(last=False)
            if self._position >= self._wanted:
                break
            earlier = True
        return earlier

    def _decoded_from(self, seconds: Fraction) -> Generator[tuple[int, av.VideoFrame]]:
        stream, origin, decoder = self._stream, self._origin or 0, self._stream.codec_context
        period = 1 / frame_rate(stream)
        self._container.seek(
            math.floor((origin + seconds + TICK) / (stream.time_base or 1)), stream=stream
        )
        begun, cut, known = False, False, self._key_frames
        elapsed: Fraction | None = None
        for packet in self._container.demux(stream):
            time = stored_time(packet, self._stream)
            # Just after a seek, FFmpeg may give a stream's frame the time of its neighbour.
            begun = begun or (packet.is_keyframe and (known is None or _stamp(packet) in known))
            if not begun and time is not None and time - origin > self._wanted * TICK:
                return
            if not begun:
                continue
            # A copy that was cut between key frames hides the one that it starts from.
            cut = cut or (packet.is_keyframe and packet.is_discard)
            # Frames that no other needs are skipped. Without true times there is no telling which.
            early = time is not None and time - origin < self._kept_from * TICK
            decoder.skip_frame = "NONREF" if early and has_true_times(self._stream) else "DEFAULT"
            for frame in packet.decode():
                time = stored_time(frame, self._stream)
                if time is None and elapsed is not None:
                    elapsed += period
                elif time is None or (elapsed is None and not (frame.key_frame or cut)):
                    continue  # It leans on frames before the key frame.
                else:
                    elapsed = max(time - origin, -TICK if elapsed is None else elapsed + TICK)
                yield round(float(elapsed) / TICK), frame


def _key_frames(path: Path) -> set[_Stamp]:
    """Read a stream from its start, without decoding. Return none if its clock starts again."""
    container, stream = open_video(path)
    stamps, latest = set(), -math.inf
    with closing(container):
        try:
            for packet in container.demux(stream):
                if packet.dts is not None and latest > (latest := packet.dts):
                    return set()
                if packet.is_keyframe:
                    stamps.add(_stamp(packet))
        except (av.FFmpegError, IndexError):  # PyAV fails on a stream that damage has made appear.
            return set()
    return stamps


def _stamp(packet: "av.Packet[Any]") -> _Stamp:
    return packet.pts, packet.dts, zlib.crc32(bytes(packet))
