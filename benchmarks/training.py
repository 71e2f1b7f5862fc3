"""Training at DISFA's size, on cached features. They are made up, since only time is measured."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from austream.features.settings import FeatureSettings
from austream.model.file import load_model
from benchmarks.inputs import Inputs
from benchmarks.timing import print_table, time_process
from offline.data.databases.disfa import CODED
from offline.data.extraction import Extracted
from offline.data.footage import Clip
from offline.data.samples import Database, Labels, Recording
from offline.evaluation.cross_validation import cross_validate
from offline.evaluation.experiment import Experiment
from offline.evaluation.protocols import Protocol, protocols
from offline.learning.parallel import one_blas_thread
from offline.reports.scores import ScoreSheet
from offline.training.dataset import Dataset
from offline.training.plan import Plan
from offline.training.trainer import train

_SUBJECTS, _FRAMES = 27, 4845


def run(inputs: Inputs) -> None:
    folder = inputs.folder / "features"
    if not folder.exists():
        _invent_features(folder)
    timings = {
        job: time_process([sys.executable, "-m", __name__, folder, job])
        for job in ("train", "leave one subject out")
    }
    frames = f"{_SUBJECTS * _FRAMES:,}"
    rows = [(job, frames, round(t.seconds), round(t.megabytes)) for job, t in timings.items()]
    print_table(("job", "frames", "seconds", "peak MB"), rows)


def _invent_features(folder: Path) -> None:
    folder.mkdir()
    random, size = np.random.default_rng(0), FeatureSettings().size
    effects = random.normal(0, 0.1, (len(CODED), size))
    nuisances = random.normal(0, 0.05, (200, size))
    mixing = random.normal(0, 0.4, (4, len(CODED)))
    for subject in range(_SUBJECTS):
        drive = random.normal(size=(_FRAMES // 5, 4)) @ mixing + random.normal(
            size=(_FRAMES // 5, len(CODED))
        )
        grades = np.repeat((2 * drive - 2).round().clip(0, 5), 5, axis=0)
        relative = (grades + random.normal(0, 0.7, grades.shape)) @ effects + random.normal(
            0, 0.3, (_FRAMES, size)
        )
        relative += random.normal(size=(_FRAMES, len(nuisances))) @ nuisances
        features = {"absolute": relative + random.normal(0, 0.5, size), "relative": relative}
        arrays = {name: array.astype(np.float16) for name, array in features.items()}
        np.savez(
            folder / f"{subject}.npz",
            found=np.ones(_FRAMES),
            settled=np.ones(_FRAMES),
            grades=grades,
            **arrays,
        )


def _work(folder: Path, job: str) -> None:
    entries = []
    for path in sorted(folder.glob("*.npz")):
        labels = Labels.uncoded(_FRAMES)
        for unit, grades in zip(CODED, np.load(path)["grades"].T, strict=True):
            labels.set(slice(None), unit, grades)
        entries.append(
            Extracted(
                Recording(path.stem, path.stem, Clip(path), np.arange(1, _FRAMES + 1), labels, ""),
                path,
            )
        )
    database = Database("disfa", "DISFA", [entry.recording for entry in entries])
    dataset = Dataset([(database, entries)])
    if job == "train":
        default = load_model()
        train(dataset, Plan(bases=default.bases), FeatureSettings(), default.auxiliary, quiet=True)
        return
    # The paper's protocol, but on all frames: it takes only a seventh of them.
    protocol = replace(protocols([database], "paper")[0], choose=Protocol.choose)
    with ExitStack() as stack:
        experiment = Experiment(protocol, dataset, protocol.folds, 0, folder, stack)
        cross_validate(experiment, Plan(), quiet=True)
    ScoreSheet(experiment).print()


if __name__ == "__main__":
    with one_blas_thread():
        _work(Path(sys.argv[1]), sys.argv[2])
