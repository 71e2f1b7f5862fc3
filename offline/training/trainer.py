"""From extracted recordings to a model."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Final

import numpy as np

from austream import __version__
from austream.arrays import Bools, Floats
from austream.errors import AustreamError
from austream.facs.units import code
from austream.features.settings import FeatureSettings
from austream.io.progress import Progress
from austream.model.inference import ABSENT, GaussianNodes, Posterior, posterior, uncalibrated
from austream.model.model import RELATIVE_SHARE, AuxiliaryHeads, Linear, Model
from offline.data.samples import titles_of
from offline.learning.regression import Method
from offline.synthetic.recipe import Recipe
from offline.training.calibration import calibrate
from offline.training.dataset import LEAST_CASES, Dataset, Member
from offline.training.fitting import blocks_of, fit_sets, split_subjects
from offline.training.metrics import Scoreboard
from offline.training.plan import Plan
from offline.training.prediction import by_posterior, measure

_CALIBRATION_ROWS: Final = 60_000  # more would only cost memory
# Where only renders have baselines, the second head is drawn toward the first, which has seen real
# faces, and it has less say.
_BORROWED_WEIGHTS: Final = 0.6
_BORROWED_SHARE: Final = 0.5


def train(
    dataset: Dataset,
    plan: Plan,
    features: FeatureSettings,
    auxiliary: AuxiliaryHeads,
    quiet: bool,
) -> Model:
    # Real subjects are split by themselves, so that every inner fold has some to validate on.
    folds: list[list[str]] = [[] for _ in range(plan.inner_folds)]
    real = {member.subject for member in dataset.members if not member.database.rendered}
    for subjects in (real, {member.subject for member in dataset.members} - real):
        for fold, share in zip(
            folds, split_subjects(list(subjects), plan.inner_folds, plan.seed), strict=False
        ):
            fold += share
    blocks = blocks_of(dataset, [fold for fold in folds if fold])
    with Progress("Training", dataset.heads + 1, "stages", quiet) as progress:
        [fit] = fit_sets(
            dataset, blocks, [range(len(blocks))], plan, step=lambda: progress.advance(1)
        )
    [network] = fit.networks.values()
    heads, nodes = fit.heads[Method.MTL], network.nodes[Method.MTL]
    borrowed = dataset.real_evidence[0] & ~dataset.real_evidence[1]
    borrowed &= any(database.rendered for database in dataset.databases)
    # The heads of each inner fold, and then those of all.
    by_fold = [
        _borrowing(own, borrowed, nodes.centres[0, ABSENT])
        for own in zip(*([*head.without_part, head.head] for head in heads), strict=True)
    ]
    model = Model(
        units=dataset.units,
        graded=tuple(dataset.graded.tolist()),
        features=features,
        bases=plan.bases,
        heads=by_fold[-1],
        relative_share=np.where(borrowed, _BORROWED_SHARE, RELATIVE_SHARE),
        nodes=GaussianNodes(*(np.where(borrowed, field[:1], field) for field in nodes)),
        prior=network.prior,
        tree=network.tree,
        calibration=uncalibrated(len(dataset.units)),
        auxiliary=auxiliary,
    )

    def out_of_fold(stride: int = 1) -> Iterator[tuple[Member, Bools, Posterior]]:
        for block, members in enumerate(blocks):
            for member in members:
                rows = member.usable() & (np.arange(len(member.chosen)) % stride == 0)
                own = by_fold[fit.part_of[block]]
                measured = measure(member.extracted, rows, own, model.bases, model.relative_share)
                yield member, rows, posterior(model.tree, model.nodes, *measured)

    row_count = sum(int(member.usable().sum()) for member in dataset.members)
    calibration = calibrate(model, dataset, out_of_fold(math.ceil(row_count / _CALIBRATION_ROWS)))
    groups = [[dataset.units[task] for task in group] for group in plan.grouped(dataset.units)]
    provenance = {
        "version": __version__,
        "seed": plan.seed,
        "data": describe_data(dataset),
        "groups": groups,
        "gammas": [head.gammas for head in heads],
        "held_out": held_out_scores(dataset, out_of_fold(), calibration, plan.seed),
    }
    return replace(model, calibration=calibration, provenance=provenance)


def amended(model: Model, recipe: Recipe, coded: Collection[int]) -> Model:
    """Add what a recipe says of its AUs, except of those that the user's own labels code."""
    own = [unit for unit in model.units if unit not in coded]
    calibration = model.calibration.copy()
    calibration[0] += np.log([recipe.odds.get(code(u), 1) if u in own else 1 for u in model.units])
    unproven = {"unproven": [unit for unit in own if unit in recipe.unproven]}
    return replace(model, calibration=calibration, provenance=model.provenance | unproven)


def _borrowing(heads: Sequence[Linear], borrowed: Bools, at_rest: Floats) -> tuple[Linear, ...]:
    """`at_rest` is what the first head typically gives for an AU that is absent."""
    first, *others = heads
    share = _BORROWED_WEIGHTS * borrowed
    mixed = [
        Linear(
            own.weights + share[:, None] * (first.weights - own.weights),
            own.bias + share * (at_rest - own.bias),
        )
        for own in others
    ]
    return tuple(Linear.stacked([head]) for head in (first, *mixed))


def check_learnable(dataset: Dataset, least_subjects: int) -> None:
    titles = titles_of(dataset.databases)
    subjects = {member.subject for member in dataset.members if member.usable().any()}
    if len(subjects) < least_subjects:
        raise AustreamError(
            f"{titles}: faces of {len(subjects)} subjects were found, and splitting by subject "
            f"takes at least {least_subjects}"
        )
    if not dataset.units:
        raise AustreamError(
            f"{titles}: no AU has {LEAST_CASES} frames with it and {LEAST_CASES} without"
        )


def describe_data(dataset: Dataset) -> list[dict[str, Any]]:
    described = []
    for database in dataset.databases:
        members = [member for member in dataset.members if member.database is database]
        described.append(
            {
                "title": database.title,
                "rendered": database.rendered,
                "subjects": database.subjects,
                "frames": sum(int(member.usable().sum()) for member in members),
                "frames_without_face": sum(int((~m.extracted.found).sum()) for m in members),
                "credits": database.notes if database.from_recipe else [],
            }
        )
    return described


def held_out_scores(
    dataset: Dataset,
    inferred: Iterable[tuple[Member, Bools, Posterior]],
    calibration: Floats,
    seed: int,
) -> dict[str, Any]:
    """Score real faces and renders apart."""
    boards: dict[str, Scoreboard] = {}
    for member, rows, own in inferred:
        flags, estimate = by_posterior(own, calibration, dataset.graded)
        presence, intensity = dataset.labels(member, rows)
        kind = "renders" if member.database.rendered else "real faces"
        board = boards.setdefault(kind, Scoreboard(len(dataset.units)))
        board.add(member.subject, presence, flags, intensity, estimate)
    held_out = {}
    for kind, board in boards.items():
        scores = board.scores(seed)
        held_out[kind] = {
            code(unit): {"positives": int(board.positives()[n])}
            | {
                name: round(v, 3)
                for name in ("F1", "r")
                if not math.isnan(v := float(scores[name].value[n]))
            }
            for n, unit in enumerate(dataset.units)
        }
    return held_out
