"""Fits one head's weights on sets of blocks. Moments are summed once for each block."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Final

import numpy as np

from austream.arrays import Floats
from austream.errors import naming
from austream.facs.units import UNITS
from austream.features.halves import HALVES, Half
from austream.model.model import Linear
from offline.learning.censoring import Rows
from offline.learning.moments import Moments
from offline.learning.parallel import in_parallel, streamed
from offline.learning.regression import HeadFit, Method, Part, fit_head
from offline.training.bases import GroupInputs
from offline.training.dataset import Block, Chunk, Dataset
from offline.training.plan import Plan

_IN_MEMORY_BYTES: Final = 2**28


def fit_heads(
    dataset: Dataset,
    blocks: Sequence[Block],
    parts_of: Sequence[dict[int, int]],
    head: int,
    plan: Plan,
    step: Callable[[], None],
) -> list[dict[Method, HeadFit]]:
    """Each of `parts_of` maps the blocks of one training set to their inner folds."""
    groups, by_halves = plan.grouped(dataset.units), defaultdict(list)
    for group in groups:
        halves = {half for task in group for half in HALVES[UNITS[dataset.units[task]].region]}
        by_halves[tuple(sorted(halves)) if plan.bases else ()].append(group)
    fitted: list[list[dict[Method, HeadFit]]] = [[] for _ in parts_of]
    for count, (own_halves, own_groups) in enumerate(by_halves.items(), 1):
        problem = _Problem(dataset, blocks, head, plan, own_halves, own_groups)
        for fits, part_of in zip(fitted, parts_of, strict=True):
            fits.append(problem.fit(part_of))
            if count == len(by_halves):
                step()
    fitted_groups = [group for own in by_halves.values() for group in own]
    tasks = np.argsort(np.concatenate(fitted_groups))

    def joined(fits: list[HeadFit]) -> HeadFit:
        linears = [
            Linear(*(np.concatenate(field)[tasks] for field in zip(*own, strict=True)))
            for own in zip(*([fit.head, *fit.without_part] for fit in fits), strict=True)
        ]
        gammas = [gamma for fit in fits for gamma in fit.gammas]
        return HeadFit(linears[0], linears[1:], [gammas[fitted_groups.index(g)] for g in groups])

    return [{m: joined([fit[m] for fit in fits]) for m in plan.methods} for fits in fitted]


class _Problem:
    """The groups that take the same inputs."""

    def __init__(
        self,
        dataset: Dataset,
        blocks: Sequence[Block],
        head: int,
        plan: Plan,
        halves: Sequence[Half],
        groups: list[list[int]],
    ) -> None:
        self._dataset, self._blocks, self._head, self._plan = dataset, blocks, head, plan
        # A change from the baseline is not a face, so it is near to no centre.
        self._inputs = GroupInputs(plan.bases, halves, dataset.feature_count, radial=not head)
        self._tasks = [task for group in groups for task in group]
        self._groups = [list(map(self._tasks.index, group)) for group in groups]
        self._patterns = np.unique(dataset.patterns()[self._tasks], return_inverse=True)[1]
        self._all_rows, self._validation = zip(*in_parallel(self._summed, blocks), strict=True)

    def fit(self, part_of: dict[int, int]) -> dict[Method, HeadFit]:
        plan, parts = self._plan, []
        for part in sorted(set(part_of.values())):
            own = [block for block in part_of if part_of[block] == part]
            moments = Moments.total([self._all_rows[block] for block in own])
            same = all(self._validation[block] is self._all_rows[block] for block in own)
            validation = moments if same else Moments.total([self._validation[b] for b in own])
            parts.append(Part(moments, validation))
        with closing(_RowSpool(self._rows(part_of) if plan.bases else ())) as spool:
            fits = fit_head(
                parts,
                self._groups,
                plan.methods,
                plan.gammas,
                plan.fallback_gamma,
                spool.read if plan.bases else None,
            )
        expanded = self._inputs.expanded
        return {
            method: HeadFit(expanded(fit.head), list(map(expanded, fit.without_part)), fit.gammas)
            for method, fit in fits.items()
        }

    def _summed(self, block: Block) -> tuple[Moments, Moments]:
        """Return the moments of all rows, and of those that choose gamma: real ones, if any."""
        any_real = not all(database.rendered for database in self._dataset.databases)
        real = [member for member in block if not (any_real and member.database.rendered)]
        validation = self._moments(real, block)
        if rendered := [member for member in block if member not in real]:
            return Moments.total([validation, self._moments(rendered, block)]), validation
        return validation, validation

    def _moments(self, members: Block, block: Block) -> Moments:
        dataset = self._dataset
        width = self._inputs(np.zeros((1, dataset.feature_count))).shape[1]
        moments = Moments.zero(width, self._patterns)
        # Dropping the ungraded positives would bias intensities down. Their stand-in comes from
        # the same block, so that no label crosses a fold.
        typical = dataset.mean_intensities(block, of_positives=True)
        for features, labels, weights, _ in dataset.chunks(members, self._head):
            values = dataset.values(labels)
            targets = np.where(np.isnan(values) & (labels.presence == 1), typical, values)
            moments.add_rows(self._inputs(features), targets[:, self._tasks], weights)
        return moments

    def _rows(self, part_of: dict[int, int]) -> Iterator[Rows]:
        def rows_of(placed: tuple[Chunk, int]) -> Rows:
            chunk, part = placed
            absent = self._dataset.values(chunk.labels)[:, self._tasks] == 0
            weights: Floats = (absent * chunk.weights[:, None]).astype(np.float32)
            return Rows(self._inputs(chunk.features), weights, part)

        chunks = (
            (chunk, part)
            for block, part in part_of.items()
            for chunk in self._dataset.chunks(self._blocks[block], self._head)
        )
        return streamed(rows_of, chunks)


class _RowSpool:
    """Rows to read many times, kept on disk if they are many."""

    def __init__(self, rows: Iterable[Rows]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._shapes = []
        with naming(tempfile.gettempdir(), "keep the rows to train on"):
            for features, weights, part in rows:
                self._shapes.append((features.shape, weights.shape, part))
                self._file.write(np.ascontiguousarray(features).data)
                self._file.write(weights.tobytes())

    def read(self) -> Iterator[Rows]:
        self._file.seek(0)
        for features, weights, part in self._shapes:
            yield Rows(self._array(features), self._array(weights), part)

    def close(self) -> None:
        self._file.close()

    def _array(self, shape: tuple[int, ...]) -> Floats:
        array = np.empty(shape, np.float32)
        self._file.readinto(array.reshape(-1).data)
        return array
