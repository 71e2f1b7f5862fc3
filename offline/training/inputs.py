"""What a head is regressed on, block by block, and the way back to the runtime's features."""

import math
import tempfile
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final, TypeAlias

import numpy as np

from austream.arrays import Floats
from austream.errors import naming
from austream.features.halves import Half
from austream.features.settings import FeatureSettings
from austream.model.model import Linear, RadialBasis, expand
from offline.learning.mtl import Spectrum
from offline.learning.parallel import in_parallel, streamed
from offline.training.bases import GroupInputs
from offline.training.dataset import Block, Chunk, Dataset

Halves: TypeAlias = tuple[Half, ...]

_AXES: Final = 1000  # for a group of AUs; one that takes both halves gets half of them from each
_SAMPLE_ROWS: Final = 15_000
_IN_MEMORY_BYTES: Final = 2**28


class PapersInputs:
    """Geometry and the Gabor bank as they are, whatever the half of the face."""

    def __init__(self, dataset: Dataset, blocks: Sequence[Block], head: int) -> None:
        self._dataset, self._blocks, self._head = dataset, blocks, head
        self._width = min(dataset.feature_count, FeatureSettings(grids=()).size)

    def width(self, _: Halves) -> int:
        return self._width

    def chunks(self, _: Halves, block: int) -> Iterator[Chunk]:
        for chunk in self._dataset.chunks(self._blocks[block], self._head):
            yield chunk._replace(features=chunk.features[:, : self._width])

    def expanded(self, _: Halves, linear: Linear) -> Linear:
        unused = self._dataset.feature_count - self._width
        return linear._replace(weights=np.pad(linear.weights, ((0, 0), (0, unused))))

    def close(self) -> None:
        pass


class Components:
    """Each half's inputs along their principal axes. The penalty gives the rest little weight.

    They are computed once and read many times, from the disk if they are many.
    """

    def __init__(
        self, dataset: Dataset, blocks: Sequence[Block], head: int, bases: Sequence[RadialBasis]
    ) -> None:
        # A change from the baseline is not a face, so it is near to no centre.
        self._bases = () if head else bases
        inputs = [GroupInputs(bases, [half], dataset.feature_count, not head) for half in Half]
        self._axes = in_parallel(partial(_principal_axes, *_sample(dataset, head)), inputs)
        self._columns = [np.flatnonzero(axes.any(0)) for axes in self._axes]
        self._narrow = [a[:, own] for a, own in zip(self._axes, self._columns, strict=True)]
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._reading = threading.Lock()
        # For each block: its chunks without their features, and where each half's begin.
        self._chunks: list[list[tuple[Chunk, list[int]]]] = [[] for _ in blocks]
        chunks = ((n, c) for n, block in enumerate(blocks) for c in dataset.chunks(block, head))
        with naming(tempfile.gettempdir(), "keep the rows to train on"):
            for block, chunk, by_half in streamed(self._projected, chunks):
                self._chunks[block].append((chunk, list(map(self._write, by_half))))

    def width(self, halves: Halves) -> int:
        return sum(map(len, self._axes_of(halves)))

    def chunks(self, halves: Halves, block: int) -> Iterator[Chunk]:
        counts = list(map(len, self._axes_of(halves)))
        for chunk, starts in self._chunks[block]:
            by_axis = np.empty((sum(counts), len(chunk.weights)), np.float32)
            with self._reading:
                for half, own in zip(halves, np.split(by_axis, np.cumsum(counts)), strict=False):
                    self._file.seek(starts[half])
                    self._file.readinto(own.reshape(-1).data)
            yield chunk._replace(features=by_axis.T)

    def expanded(self, halves: Halves, linear: Linear) -> Linear:
        """Return the same map as one of the expanded features, which the runtime has."""
        return linear._replace(weights=linear.weights @ np.concatenate(self._axes_of(halves)))

    def close(self) -> None:
        self._file.close()

    def _axes_of(self, halves: Halves) -> list[Floats]:
        return [self._axes[half][: _AXES // len(halves)] for half in halves]

    def _projected(self, placed: tuple[int, Chunk]) -> tuple[int, Chunk, list[Floats]]:
        block, chunk = placed
        expanded = expand(self._bases, chunk.features)
        by_half: list[Floats] = [
            axes @ expanded.take(columns, 1).T
            for axes, columns in zip(self._narrow, self._columns, strict=True)
        ]
        return block, chunk._replace(features=np.zeros(0)), by_half

    def _write(self, array: Floats) -> int:
        start = self._file.tell()
        self._file.write(array.data)
        return start


def _sample(dataset: Dataset, head: int) -> tuple[Floats, Floats]:
    """Return the features and the weights of rows that are spread over all the data."""
    rows = sum(int(member.usable(head).sum()) for member in dataset.members)
    step = math.ceil(rows / _SAMPLE_ROWS)
    chunks = dataset.chunks(dataset.members, head)
    taken = [(chunk.features[::step].copy(), chunk.weights[::step]) for chunk in chunks]
    features, weights = map(np.concatenate, zip(*taken, strict=True))
    return features, weights / weights.sum()


def _principal_axes(features: Floats, weights: Floats, inputs: GroupInputs) -> Floats:
    """Return them as (axes, expanded features), the widest first. No label is used."""
    rows = inputs(features) * np.sqrt(weights)[:, None]
    values, vectors = Spectrum.of(rows.T @ rows)
    axes = vectors.T[np.argsort(-values)[:_AXES]]
    return inputs.expanded(Linear(axes, np.zeros(len(axes)))).weights.astype(np.float32)
