"""Writes the files that tests feed to the product."""

import csv
import itertools
from fractions import Fraction

import av
import cv2
import numpy as np

CLOSED_GROUPS = {"g": "8", "bf": "2"}
OPEN_GROUPS = {"g": "8", "bf": "3", "x264-params": "open-gop=1:b-adapt=0"}


def write_video(
    path,
    frames,
    rate=30,
    times=None,
    codec="libx264",
    pixels="yuv420p",
    options=None,
    prepare=None,
    live=False,
):
    """`times` gives each frame's milliseconds, and `prepare` may adjust the stream.

    A `live` WebM has no length and no index, as when a browser records it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(
        str(path.absolute()), "w", container_options={"live": "1"} if live else {}
    ) as container:
        quality = {"crf": "14", "preset": "ultrafast"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, quality | (options or {}))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        if codec.startswith(("mpeg", "mjpeg")):
            stream.codec_context.bit_rate = 8_000_000
        if times:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = times[number] if times else number
            frame.time_base = Fraction(1, 1000 if times else rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def damage(path, index, kind):
    """Make a "cut" or a "hole" in the middle of a video's packet."""
    with av.open(str(path)) as container:
        packet = [packet for packet in container.demux(video=0) if packet.size][index]
    content, at = bytearray(path.read_bytes()), packet.pos + packet.size // 2
    content[at:] = (
        b"" if kind == "cut" else bytes(packet.size // 4) + content[at + packet.size // 4 :]
    )
    path.write_bytes(content)


def recoverable_frames(path):
    with av.open(str(path)) as container:
        count = 0
        for packet in container.demux(video=0):
            try:
                count += len(packet.decode())
            except av.FFmpegError:
                continue
        return count


def write_photo(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imencode(path.suffix.lower(), picture[..., ::-1])[1].tofile(path)
    return path


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def runs(flags):
    return [flag for flag, _ in itertools.groupby(flags.tolist())]
