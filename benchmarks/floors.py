"""Decoding and the networks alone: the time that no analyzer built on them can go below."""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av

from austream.io.paths import photos_in
from austream.runtime.cores import core_count
from austream.sources.photo_file import read_photo
from austream.tracking.network import LandmarkNetwork
from benchmarks.inputs import ENCODED_FRAMES

_NETWORK_RUNS = 400


class Floor(NamedTuple):
    """Each is measured on one core."""

    frames: int
    decoding: float  # seconds a frame
    networks: float

    @property
    def seconds(self) -> float:
        """For all frames, shared over two cores."""
        return self.frames * (self.decoding + self.networks) / min(core_count(), 2)


def video_floor(video: Path, faces: int = 1) -> Floor:
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        # The benchmarks' videos repeat one piece, so that piece tells the time of all.
        piece = islice(container.decode(video=0), ENCODED_FRAMES)
        decoded, seconds = _timed(lambda: sum(1 for _ in piece))
        frames = container.streams.video[0].frames
    return Floor(frames, seconds / decoded, faces * _network_seconds("mesh_trunk", "mesh_heads"))


def photos_floor(folder: Path) -> Floor:
    """A photo needs the detector, and a second look by the mesh's trunk."""
    photos, seconds = _timed(lambda: sum(read_photo(p).size > 0 for p in photos_in(folder)))
    networks = _network_seconds("detector", "mesh_trunk", "mesh_trunk", "mesh_heads")
    return Floor(photos, seconds / photos, networks)


def _network_seconds(*names: str) -> float:
    networks = {name: LandmarkNetwork(name) for name in names}
    for tensor in (tensor for network in networks.values() for tensor in network.inputs):
        tensor().fill(0.5)
    runs, seconds = _timed(
        lambda: len([[networks[name].run() for name in names] for _ in range(_NETWORK_RUNS)])
    )
    return seconds / runs


def _timed(count: Callable[[], int]) -> tuple[int, float]:
    start = time.perf_counter()
    return count(), time.perf_counter() - start
