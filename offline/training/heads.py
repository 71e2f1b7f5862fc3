"""Fits one head's weights on sets of blocks. Moments are summed once for each block."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from austream.facs.units import UNITS
from austream.features.halves import HALVES
from austream.model.model import Linear
from offline.learning.censoring import Rows
from offline.learning.moments import Moments
from offline.learning.parallel import in_parallel
from offline.learning.regression import HeadFit, Method, Part, fit_head
from offline.training.dataset import Block, Dataset
from offline.training.inputs import Components, Halves, PapersInputs
from offline.training.plan import Plan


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
    rows = dataset, blocks, head
    inputs = Components(*rows, plan.bases) if plan.bases else PapersInputs(*rows)
    with closing(inputs):
        for count, (own_halves, own_groups) in enumerate(by_halves.items(), 1):
            problem = _Problem(dataset, blocks, plan, inputs, own_halves, own_groups)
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
        plan: Plan,
        inputs: Components | PapersInputs,
        halves: Halves,
        groups: list[list[int]],
    ) -> None:
        self._dataset, self._blocks, self._plan = dataset, blocks, plan
        self._inputs, self._halves = inputs, halves
        self._tasks = [task for group in groups for task in group]
        self._groups = [list(map(self._tasks.index, group)) for group in groups]
        self._patterns = np.unique(dataset.patterns()[self._tasks], return_inverse=True)[1]
        sums = in_parallel(self._summed, range(len(blocks)))
        self._all_rows, self._validation = zip(*sums, strict=True)

    def fit(self, part_of: dict[int, int]) -> dict[Method, HeadFit]:
        plan, parts = self._plan, []
        for part in sorted(set(part_of.values())):
            own = [block for block in part_of if part_of[block] == part]
            moments = Moments.total([self._all_rows[block] for block in own])
            same = all(self._validation[block] is self._all_rows[block] for block in own)
            validation = moments if same else Moments.total([self._validation[b] for b in own])
            parts.append(Part(moments, validation))
        rows = partial(self._rows, part_of) if plan.bases else None
        fits = fit_head(parts, self._groups, plan.methods, plan.gammas, plan.fallback_gamma, rows)
        expanded = partial(self._inputs.expanded, self._halves)
        return {
            method: HeadFit(expanded(fit.head), list(map(expanded, fit.without_part)), fit.gammas)
            for method, fit in fits.items()
        }

    def _summed(self, block: int) -> tuple[Moments, Moments]:
        """Return the moments of all rows, and of those that choose gamma: real ones, if any."""
        dataset, width = self._dataset, self._inputs.width(self._halves)
        by_kind = defaultdict[bool, Moments](lambda: Moments.zero(width, self._patterns))
        any_real = not all(database.rendered for database in dataset.databases)
        # Dropping the ungraded positives would bias intensities down. Their stand-in comes from
        # the same block, so that no label crosses a fold.
        typical = dataset.mean_intensities(self._blocks[block], of_positives=True)
        for features, labels, weights, rendered in self._inputs.chunks(self._halves, block):
            values = dataset.values(labels)
            targets = np.where(np.isnan(values) & (labels.presence == 1), typical, values)
            validating = ~(rendered & any_real)
            for kind in set(validating.tolist()):
                own = validating == kind
                by_kind[kind].add_rows(features[own], targets[own][:, self._tasks], weights[own])
        validation = by_kind[True]
        return Moments.total([*by_kind.values()]) if False in by_kind else validation, validation

    def _rows(self, part_of: dict[int, int]) -> Iterator[Rows]:
        for block, part in part_of.items():
            for features, labels, weights, _ in self._inputs.chunks(self._halves, block):
                absent = self._dataset.values(labels)[:, self._tasks] == 0
                yield Rows(features, (absent * weights[:, None]).astype(np.float32), part)
