"""The model card's figures: python -m benchmarks.accuracy REAL_DATA.

It prints the tables, and rewrites calibration/standing.csv.
"""

import importlib
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from austream.arrays import Floats, Ints
from austream.facs.units import LEARNED_UNITS, Part, code
from austream.io.spreadsheets import write_sheet
from benchmarks.timing import AUSTREAM, print_table
from offline.data.published import CALIBRATION

_RESAMPLES = 300
_LEAST_POSITIVES = 10
_WORKING_F1, _LEAST_SURE_F1 = 0.5, 0.1  # itself, and the lower end of its interval
_FIGURES = ("AUC", "F1", "r", "false alarms")
_CODES = list(map(code, LEARNED_UNITS))
_WITNESSES = {Part.BROWS: "AU01", Part.EYES: "AU43", Part.MOUTH: "AU25"}

Rows = list[dict[str, str]]


class Scored(NamedTuple):
    """Labelled frames and their results. Arrays are (frames, AUs), with NaN for an empty cell."""

    rows: Rows
    labels: Floats
    intensities: Floats
    flags: Floats
    probabilities: Floats

    @classmethod
    def of(cls, labels: Rows, results: Rows) -> "Scored":
        def cells(rows: Rows, suffix: str) -> Floats:
            return np.array([[float(row[c + suffix] or "nan") for c in _CODES] for row in rows])

        return cls(labels, cells(labels, ""), *(cells(results, end) for end in ("_r", "_c", "_p")))

    def where(self, test: Callable[[dict[str, str]], bool] = bool) -> Ints:
        return np.flatnonzero(list(map(test, self.rows)))


def main(real_data: Path) -> None:
    sys.path.insert(0, str(real_data))
    sys.dont_write_bytecode = True
    scorer, command = importlib.import_module("score_natural"), " ".join(AUSTREAM)

    labels, results = [], []
    for name, own in scorer.grouped(scorer.read(real_data / "natural/labels.csv"), "file").items():
        rows = {row["frame"]: row for row in scorer.run(command, real_data / "natural" / name)}
        labels += own
        results += [rows[row["frame"]] for row in own]
    video = Scored.of(labels, results)
    labels = scorer.read(real_data / "wild/validation.csv")
    photos = Scored.of(
        labels, scorer.run(command, *(real_data / "wild" / r["file"] for r in labels))
    )

    def cells(scored: Scored, rows: Ints, units: Sequence[str] = scorer.UNITS) -> list[str]:
        return _with_intervals(scorer.scores, scored, rows, list(map(_CODES.index, units)))

    groups = {"Unposed video": (video, video.where()), "Everyday photos": (photos, photos.where())}
    for low, high in (("20", "30"), ("30", "50"), ("50", "70"), ("70", "99")):
        name = f"Aged {low} to {int(high) - 1}" if high != "99" else f"Aged {low} or more"
        groups[name] = photos, photos.where(lambda row, a=low, b=high: a <= row["age"] < b)
    for column in ("race", "gender"):
        for value in sorted({row[column] for row in labels}):
            groups[value.title()] = photos, photos.where(lambda r, c=column, v=value: r[c] == v)
    print_table(
        ("", "Faces", *_FIGURES), [(n, len(own[1]), *cells(*own)) for n, own in groups.items()]
    )

    standing = []
    for position, name in enumerate(_CODES):
        row, proven = [name], False
        for scored in (video, photos):
            positives = int((scored.labels[:, position] >= scorer.PRESENT).sum())
            _, f1, r, _ = cells(scored, scored.where(), [name]) if positives else [""] * 4
            if positives >= _LEAST_POSITIVES:
                value, lowest, _ = map(float, re.findall(r"[\d.]+", f1))
                proven |= value >= _WORKING_F1 and lowest >= _LEAST_SURE_F1
            row += [positives, f1, r]
        standing.append([name, "" if proven else "unproven", *row[1:]])
    columns = ["AU", "standing"]
    columns += [f"{kind} {what}" for kind in ("video", "photo") for what in ("cases", "F1", "r")]
    write_sheet(CALIBRATION / "standing.csv", columns, standing)
    print_table(columns, standing)
    _print_calibration(photos, list(map(_CODES.index, scorer.UNITS)))
    _print_hidden_parts(photos)


def _with_intervals(score: Callable, scored: Scored, rows: Ints, units: list[int]) -> list[str]:
    """Return the mean of each figure over some AUs, with a 95% interval over subjects."""

    def figures(chosen: Ints) -> Floats:
        by_unit = []
        for unit in units:
            coded = chosen[~np.isnan(scored.labels[chosen, unit])]
            label, intensity, flag = (np.nan_to_num(own[coded, unit]) for own in scored[1:4])
            scorable = (label >= 2).any() and (label == 0).any()
            own = score(label, intensity, flag) if scorable else [np.nan] * 3
            by_unit.append((*own, flag[label == 0].mean()))  # False alarms need no positives.
        return np.ma.masked_invalid(by_unit).mean(0).filled(np.nan)

    subjects = np.array([scored.rows[row]["subject"] for row in rows])
    members = [rows[subjects == subject] for subject in np.unique(subjects)]
    draws = np.random.default_rng(0).integers(len(members), size=(_RESAMPLES, len(members)))
    resampled = [figures(np.concatenate([members[n] for n in draw])) for draw in draws]
    bounds = np.nanpercentile(resampled, (2.5, 97.5), axis=0)
    forms = ".3f", ".2f", "z.2f", ".1%"
    return [
        f"{value:{form}} ({low:{form}}-{high:{form}})"
        for value, low, high, form in zip(figures(rows), *bounds, forms, strict=True)
    ]


def _print_calibration(scored: Scored, units: list[int]) -> None:
    labels, probabilities = scored.labels[:, units], scored.probabilities[:, units]
    known, edges, rows = ~np.isnan(labels + probabilities), (0.05, 0.2, 0.5, 0.8, 0.95), []
    for number, (low, high) in enumerate(zip((0, *edges), (*edges, 1), strict=True)):
        inside = known & (np.digitize(probabilities, edges) == number)
        shares = float(probabilities[inside].mean()), float((labels[inside] >= 1).mean())
        rows.append((f"{low}-{high}", int(inside.sum()), *shares))
    print_table(("_p", "cases", "mean _p", "share labelled 1 or more"), rows)


def _print_hidden_parts(scored: Scored) -> None:
    rows = []
    for part, witness in _WITNESSES.items():
        hidden = np.array([row[f"{part}_hidden"] == "1" for row in scored.rows])
        empty = np.isnan(scored.flags[:, _CODES.index(witness)])
        rows.append(
            (part, hidden.sum(), f"{empty[hidden].mean():.0%}", f"{empty[~hidden].mean():.1%}")
        )
    print_table(("part", "photos that hide it", "left empty", "left empty though visible"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
