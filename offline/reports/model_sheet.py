"""What `austream info` prints."""

from pathlib import Path
from typing import Any

from austream.facs.units import BLINK, UNITS, UNPROVEN_SUFFIX, code
from austream.io.files import sha256
from austream.model import DEFAULT_MODEL
from austream.model.au_set import AUSet
from austream.model.model import Model
from offline.data.published import read_table
from offline.reports.network import links
from offline.reports.tables import print_table, print_text


def print_model(model: Model, path: Path) -> None:
    about, digest = model.provenance, sha256(path)
    print_text(path.name, "bold")
    print_text(f"SHA-256 {digest}")
    baselines = "with or without a baseline" if model.uses_baseline else "without a baseline"
    print_text(
        f"Trained by austream {about.get('version')} with seed {about.get('seed')}. Works "
        f"{baselines}."
    )
    if origin := about.get("adapted"):
        print_text(
            f"Adapted from {origin['name']} (SHA-256 {origin['sha256'][:12]}) to the last of the "
            f"data below, with a ridge of {origin['ridge']:g}. Its scores are on those data."
        )
    for n, group in enumerate(about.get("groups", [])):
        gammas = " and ".join(f"{head[n]:g}" for head in about["gammas"])
        print_text(f"Learned together, with gamma {gammas}: AU {', '.join(map(str, group))}")

    print_text("")
    print_text("Training data", "bold")
    data = about.get("data", [])
    print_table(
        ("source", "subjects", "frames", "without a face"),
        [
            (d["title"], len(d["subjects"]), f"{d['frames']:,}", f"{d['frames_without_face']:,}")
            for d in data
        ],
    )
    for credit in (credit for source in data for credit in source["credits"]):
        print_text(f"Faces: {credit}")

    print_text("")
    _print_units(model, about.get("held_out", {}))
    if digest == sha256(DEFAULT_MODEL):
        _print_standing()
    print_text("Links, and how likely each child is with its parent and without", "bold")
    print_table(
        ("parent", "child", "with", "without"),
        [
            (
                code(link.parent),
                code(link.child),
                f"{link.with_parent:.2f}",
                f"{link.without_parent:.2f}",
            )
            for link in links(model)
        ],
        left=2,
    )


def _print_units(model: Model, held_out: dict[str, dict[str, dict[str, Any]]]) -> None:
    print_text("AUs, scored on subjects that the weights had not seen", "bold")
    print_text(
        "The network and gamma were fitted on these same folds. `austream evaluate` is stricter."
    )
    if "renders" in held_out:
        print_text("Scores on renders say nothing of accuracy on real faces.")
    au_set, figures = AUSet.of(model), ("positives", "F1", "r")
    rows = []
    for unit in au_set.units:
        kind = (
            "from AU43" if unit == BLINK else "intensity" if unit in au_set.graded else "presence"
        )
        scores = [
            by_unit.get(code(unit), {}).get(name, "")
            for by_unit in held_out.values()
            for name in figures
        ]
        rows.append(
            [
                code(unit),
                UNITS[unit].name + UNPROVEN_SUFFIX * (unit in au_set.unproven),
                kind,
                *(f"{s:.2f}" if isinstance(s, float) else s for s in scores),
            ]
        )
    headings = [
        f"{source}\n{name}" if name == figures[0] else name
        for source in held_out
        for name in figures
    ]
    print_table(["AU", "name", "gives", *headings], rows, left=3)


def _print_standing() -> None:
    print_text("Standing on real faces", "bold")
    print_text(
        "Unposed video and everyday photos under default settings, with 95% intervals. They are "
        "model-labelled, by the model that labelled the training photos, and they guided the "
        "design. Nothing is validated against certified coders, or on patients in pain."
    )
    rows = read_table("standing.csv")
    print_table(list(rows[0]), [list(row.values()) for row in rows], left=2)
