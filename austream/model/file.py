"""The model file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from austream.facs.units import LEARNED_UNITS, SIDED_UNITS, Part
from austream.features.halves import Half
from austream.features.settings import FeatureSettings
from austream.io.archive import Format, expect_shape, read_archive, write_archive
from austream.model import DEFAULT_MODEL
from austream.model.inference import GaussianNodes, uncalibrated
from austream.model.junction_tree import JunctionTree
from austream.model.migration import migrate_from_1
from austream.model.model import AuxiliaryHeads, Linear, Model, Prior, RadialBasis

FORMAT: Final = Format("austream model", 2)
_HEADS: Final = ("absolute", "relative")
_AUXILIARY_OUTPUTS: Final = {
    "occlusion": len(Part),
    "sides": len(SIDED_UNITS),
    "relative_sides": len(SIDED_UNITS),
    "gaze_right": 1,
    "gaze_down": 1,
}


def save_model(model: Model, path: Path) -> None:
    header = {
        "units": model.units,
        "graded": model.graded,
        "features": asdict(model.features),
        "parents": model.prior.parents,
        "tables": [table.tolist() for table in model.prior.tables],
        "provenance": model.provenance,
    }
    linears = dict(zip(_HEADS, model.heads, strict=False)) | model.auxiliary._asdict()
    parts: dict[str, Any] = linears | {
        "nodes": model.nodes,
        "tree": model.tree,
        **{f"basis{n}": basis for n, basis in enumerate(model.bases)},
    }
    arrays = {
        f"{part}/{name}": array
        for part, members in parts.items()
        for name, array in members._asdict().items()
    }
    arrays |= {"calibration": model.calibration, "relative_share": model.relative_share}
    write_archive(path, FORMAT, header, arrays)


def load_model(path: Path | None = None) -> Model:
    with read_archive(path or DEFAULT_MODEL, FORMAT) as (header, arrays):
        units = tuple(header["units"])
        if not units or units != tuple(unit for unit in LEARNED_UNITS if unit in units):
            raise ValueError(f"unknown AUs in {units}")
        if header["format_version"] == 1:
            migrate_from_1(header, arrays)
        # A model that names no grids of gradients was trained without any.
        features = FeatureSettings.from_json({"grids": []} | header["features"])
        bases = tuple(
            _basis(arrays, f"basis{half}", features.size)
            for half in range(len(Half) * ("basis0/centres" in arrays))
        )
        expanded = features.size + sum(len(basis.centres) for basis in bases)
        inputs = dict.fromkeys(_HEADS, expanded) | {"occlusion": expanded + features.size}

        def linear(name: str, outputs: int) -> Linear:
            weights, bias = (arrays[f"{name}/{field}"] for field in Linear._fields)
            expect_shape(name, weights, outputs, inputs.get(name, features.size))
            expect_shape(name, bias, len(weights))
            return Linear(weights.astype(np.float32), bias.astype(np.float32))

        names = _HEADS if "relative/weights" in arrays else _HEADS[:1]
        nodes = GaussianNodes(*(arrays[f"nodes/{f}"].astype(float) for f in GaussianNodes._fields))
        for array in nodes:
            expect_shape("nodes", array, len(names), 2, len(units))
        if min(nodes.intensity_variance.min(), nodes.noise_variance.min()) <= 0:
            raise ValueError("a variance is not positive")
        tree = JunctionTree(*(arrays[f"tree/{field}"] for field in JunctionTree._fields))
        expect_shape("tree", tree.nodes, len(units))
        tree.check()
        expect_shape("calibration", arrays["calibration"], *uncalibrated(len(units)).shape)
        expect_shape("relative_share", arrays["relative_share"], len(units))
        return Model(
            units=units,
            graded=tuple(bool(flag) for flag, _ in zip(header["graded"], units, strict=True)),
            features=features,
            heads=tuple(linear(name, len(units)) for name in names),
            bases=bases,
            relative_share=arrays["relative_share"],
            calibration=arrays["calibration"],
            nodes=nodes,
            prior=Prior(
                tuple(map(tuple, header["parents"])), tuple(map(np.array, header["tables"]))
            ),
            tree=tree,
            auxiliary=AuxiliaryHeads(
                *(linear(name, _AUXILIARY_OUTPUTS[name]) for name in AuxiliaryHeads._fields)
            ),
            provenance=dict(header["provenance"]),
        )


def _basis(arrays: dict[str, NDArray[Any]], name: str, features: int) -> RadialBasis:
    basis = RadialBasis(*(arrays[f"{name}/{field}"] for field in RadialBasis._fields))
    columns, centres = len(basis.columns), len(basis.squared_norms)
    if basis.columns.dtype.kind != "i" or not np.isin(basis.columns, range(features)).all():
        raise ValueError(f"{name} takes features that do not exist")
    expect_shape(name, basis.nuisance, len(basis.nuisance), columns)
    expect_shape(name, basis.centres, centres, basis.centres.shape[-1])
    expect_shape(name, basis.projection, columns, basis.centres.shape[1])
    return basis
