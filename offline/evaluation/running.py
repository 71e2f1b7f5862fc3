"""Runs the experiments that a command asks for."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Final

from austream.errors import AustreamError
from austream.io.text import first_few, say
from austream.model import DEFAULT_MODEL
from austream.model.file import load_model
from austream.model.model import Model
from offline.evaluation import finished_model
from offline.evaluation.cross_validation import cross_validate
from offline.evaluation.experiment import Experiment
from offline.evaluation.other_tools import OtherTool
from offline.evaluation.protocols import Protocol
from offline.learning.parallel import one_blas_thread
from offline.training.corpus import Corpus
from offline.training.dataset import Dataset
from offline.training.plan import Plan

_OTHER_TOOL: Final = "other tool"


def run_experiments(
    corpus: Corpus,
    plan: Plan,
    protocols: Sequence[Protocol],
    model_path: Path | None,
    predictions: Path | None,
    folder: Path,
    jobs: int | None,
    quiet: bool,
) -> Iterator[Experiment]:
    """Cross-validate the method, unless a finished model or another tool is to be scored."""
    tool = OtherTool(predictions) if predictions else None
    model = _model_to_score(corpus, model_path) if model_path or tool else None
    extracted = dict(corpus.extract(jobs, quiet))
    for protocol in protocols:
        databases = [
            (database, extracted[database]) for database in (protocol.database, *corpus.added)
        ]
        with one_blas_thread(), ExitStack() as stack:
            if not (model or tool):
                dataset = Dataset(databases, protocol.units, protocol.graded, protocol.choose)
                folds = protocol.folds
                if corpus.added:
                    folds += ", with the recipe's faces added to each training set"
                experiment = Experiment(protocol, dataset, folds, plan.seed, folder, stack)
                cross_validate(experiment, plan, quiet)
            elif protocol.links_from:
                continue
            else:
                units = [unit for unit in protocol.units if not model or unit in model.units]
                dataset = Dataset(
                    databases[:1], units, protocol.graded, protocol.choose, least_cases=1
                )
                # The paper's figures come from training on the database, so they do not compare.
                protocol = replace(protocol, name=f"{protocol.name} test")
                experiment = Experiment(
                    protocol, dataset, "no training, and no smoothing", plan.seed, folder, stack
                )
                _score(experiment, model, tool)
        yield experiment


def _model_to_score(corpus: Corpus, path: Path | None) -> Model | None:
    """Another tool is set beside the default model, unless one is named."""
    model = load_model(path)
    for database in corpus.real:
        if seen := finished_model.seen_subjects(model, database):
            refusal = (
                f"{path or DEFAULT_MODEL.name}: was trained on {len(seen)} of the subjects in "
                f"{database.title} ({first_few(seen)})"
            )
            if path:
                raise AustreamError(
                    f"{refusal}; leave them out, or rename them if they are other people"
                )
            say(f"{refusal}, so only the other tool is scored.")
            return None
    return model


def _score(experiment: Experiment, model: Model | None, tool: OtherTool | None) -> None:
    dataset, threshold = experiment.dataset, experiment.protocol.threshold
    if not dataset.units:
        raise AustreamError(
            f"{experiment.protocol.database.title}: has no AU to score, with frames for "
            "and against it"
        )
    for member in dataset.members:
        predictions = {}
        if model:
            found = member.extracted.found[member.chosen].astype(float)
            predictions["austream"] = (
                finished_model.predict(model, dataset, member, threshold),
                found,
            )
        if tool:
            predictions[_OTHER_TOOL] = tool.predict(member, dataset.units, threshold)
        experiment.add(member, 0, predictions)
