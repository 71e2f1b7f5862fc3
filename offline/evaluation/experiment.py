"""Collects one experiment's predictions: scores them, and writes them out as they come."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from austream.arrays import Floats
from austream.facs.units import code
from austream.io.row_format import RowFormat
from austream.io.text import path_cell, text_cell
from austream.model.postprocess import DECIMALS
from offline.data.samples import UNCODED
from offline.evaluation.protocols import Protocol
from offline.training.dataset import Dataset, Member
from offline.training.metrics import Scoreboard
from offline.training.prediction import Prediction


class Experiment:
    def __init__(
        self,
        protocol: Protocol,
        dataset: Dataset,
        folds: str,
        seed: int,
        folder: Path,
        stack: ExitStack,
    ) -> None:
        self.protocol, self.dataset, self.folds, self.seed = protocol, dataset, folds, seed
        self.boards: dict[str, Scoreboard] = {}
        self.untracked: dict[str, int] = {}
        self.frames, self.subjects = 0, set[str]()
        self._folder, self._stack = folder, stack
        self._files: dict[str, TextIO] = {}
        self._format = RowFormat(
            {"subject": None, "file": None, "frame": 0, "fold": 0, "success": 0}
            | {f"{code(unit)}_c": 0 for unit in dataset.units}
            | {f"{code(unit)}_r": DECIMALS for unit in dataset.units}
        )

    def add(
        self, member: Member, fold: int, predictions: Mapping[str, tuple[Prediction, Floats]]
    ) -> None:
        """Take each method's prediction for a recording's chosen frames, with where it saw a face.

        A frame with no face counts as one with no AU, so that losing hard frames gains nothing.
        """
        dataset, recording = self.dataset, member.extracted.recording
        labels = dataset.labels(member, member.chosen)
        states = dataset.states(labels, np.full(len(dataset.units), self.protocol.threshold))
        intensity = np.where(dataset.graded, labels.intensity, np.nan)
        self.frames += len(states)
        self.subjects.add(member.subject)
        frames = recording.frames[member.chosen]
        subject = text_cell(member.subject)
        texts = [(subject, path_cell(recording.footage.file_of(n))) for n in frames.tolist()]
        places = np.column_stack([frames, np.full(len(frames), fold)])
        truth = Prediction(np.where(states == UNCODED, np.nan, states), intensity)
        self._write("labels", texts, [places, np.ones(len(states)), *truth])
        for method, (prediction, tracked) in predictions.items():
            # Zero times NaN is NaN, so what a method never claims stays unclaimed.
            flags, estimate = (values * tracked[:, None] for values in prediction)
            self.boards.setdefault(method, Scoreboard(len(dataset.units))).add(
                member.subject, states, flags, intensity, estimate
            )
            self.untracked[method] = self.untracked.get(method, 0) + int((tracked == 0).sum())
            self._write(method, texts, [places, tracked, flags, estimate])

    def _write(self, method: str, texts: list[tuple[str, str]], columns: list[Any]) -> None:
        if method not in self._files:
            name = "_".join(re.findall(r"\w+", f"{self.protocol.name} {method}".lower()))
            file = self._stack.enter_context(
                (self._folder / f"{name}.csv").open("w", encoding="utf-8", newline="")
            )
            file.write(self._format.header)
            self._files[method] = file
        rows = (np.column_stack(columns) + 0.0).tolist()  # Adding zero turns -0 into 0.
        self._files[method].writelines(map(partial(self._format.lines, 1), rows, texts))
