"""Inputs of every size, made from one clip of a face."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from austream.arrays import Image
from austream.io.paths import is_video

# Bit rates by the frame's height: a webcam's, then what phones record. They set decoding's cost.
MEGABITS = {480: 1.5, 720: 8, 1080: 16, 2160: 45}
SHORT_FRAMES = 90
ENCODED_FRAMES = 450  # longer clips repeat these


class Inputs:
    def __init__(self, clip: Path, empty: Path | None, folder: Path) -> None:
        self.clip, self._empty, self.folder = clip.absolute(), empty, folder.absolute()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.output = self.folder / "out.csv"

    def pictures(self, count: int, path: Path | None = None) -> Iterator[Image]:
        def once() -> Iterator[Image]:
            with av.open(str(path or self.clip)) as container:
                yield from (frame.to_ndarray(format="rgb24") for frame in container.decode(video=0))

        return itertools.islice(
            itertools.chain.from_iterable(once() for _ in itertools.count()), count
        )

    def sized(self, height: int, frames: int) -> Path:
        """Return the clip at 16:9, or at 4:3 for 480p, at a camera's bit rate."""
        width, megabits = 640 if height == 480 else height * 16 // 9, MEGABITS[height]
        name = f"{height}p_{megabits}"
        return self.repeated(
            self.encoded(name, lambda p: fitted(p, width, height), megabits=megabits), frames
        )

    def short(self) -> Path:
        return self.encoded("short", lambda picture: picture, SHORT_FRAMES)

    def photos(self, count: int, height: int) -> Path:
        folder = self.folder / f"photos_{count}_{height}"
        if not folder.exists():
            folder.mkdir()
            for number, picture in enumerate(self.pictures(count)):
                photo = fitted(picture, height * 4 // 3, height)
                cv2.imwrite(str(folder / f"{number}.jpg"), photo[..., ::-1])
        return folder

    def four_faces(self, frames: int) -> Path:
        def tiled(picture: Image) -> Image:
            return np.tile(fitted(picture, 640, 360), (2, 2, 1))

        return self.repeated(self.encoded("four", tiled, megabits=MEGABITS[720]), frames)

    def no_face(self, frames: int) -> Path:
        def faceless(picture: Image) -> Image:
            picture = fitted(picture, 640, 480)
            return picture if self._empty else np.sort(picture, axis=1)

        return self.repeated(self.encoded("empty", faceless, source=self._empty), frames)

    def encoded(
        self,
        name: str,
        change: Callable[[Image], Image],
        frames: int = ENCODED_FRAMES,
        source: Path | None = None,
        megabits: float = MEGABITS[480],
        key_frames: int = 250,
    ) -> Path:
        path = self.folder / f"{name}.mp4"
        if not path.exists():
            with av.open(str(path), "w") as container:
                stream = container.add_stream(
                    "libx264", 30, {"preset": "veryfast", "g": str(key_frames)}
                )
                stream.codec_context.bit_rate = round(megabits * 1e6)
                stream.codec_context.thread_type = (
                    "FRAME"  # as FFmpeg's own command encodes: one slice a frame
                )
                for picture in map(change, self.pictures(frames, source)):
                    if not stream.codec_context.is_open:
                        stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
                container.mux(stream.encode(None))
        return path

    def repeated(self, piece: Path, frames: int) -> Path:
        """Join copies of a clip, without encoding again, to reach at least so many frames."""
        path = self.folder / f"{piece.stem}x{frames}.mp4"
        if not path.exists():
            with av.open(str(piece)) as source, av.open(str(path), "w") as container:
                original = source.streams.video[0]
                stream = container.add_stream_from_template(original)
                for copy in range(-(-frames // original.frames)):
                    source.seek(0)
                    for packet in source.demux(original):
                        if packet.size:
                            packet.pts += copy * original.duration
                            packet.dts += copy * original.duration
                            packet.stream = stream
                            container.mux(packet)
        return path


def fitted(picture: Image, width: int, height: int) -> Image:
    """Scale to the height, and fill the sides or cut them off."""
    scale = height / picture.shape[0]
    placing = np.array([[scale, 0, (width - scale * picture.shape[1]) / 2], [0, scale, 0]])
    return cv2.warpAffine(picture, placing, (width, height), borderMode=cv2.BORDER_REPLICATE)


def clips_in(paths: Iterable[Path]) -> list[Path]:
    """Return the videos among some files, and in some folders."""
    listed = (sorted(path.iterdir()) if path.is_dir() else [path] for path in paths)
    return list(filter(is_video, itertools.chain.from_iterable(listed)))
