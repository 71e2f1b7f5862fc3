"""The read-outs that AU labels cannot teach: see `austream.model.model.AuxiliaryHeads`."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from scipy.linalg import solve
from scipy.special import logit

from austream.arrays import Floats
from austream.facs.units import LEARNED_UNITS, SLIGHT_INTENSITY, TRACE_INTENSITY, UNITS, Part
from austream.features.halves import Half
from austream.features.settings import FeatureSettings
from austream.model.model import AuxiliaryHeads, Linear, RadialBasis
from offline.data.extraction import Extracted
from offline.data.samples import SIDED_COLUMNS
from offline.learning.logistic import fit_logistic
from offline.learning.parallel import in_parallel
from offline.training.bases import GroupInputs

_SIDES_RIDGE: Final = 0.01
_GAZE_RIDGE: Final = 0.004
_OCCLUSION_RIDGE: Final = 130.0
_ACTING_WEIGHT: Final = 3.0  # of a part in action: to call that hidden loses the most
_CLEAR_RENDER_WEIGHT: Final = 0.3  # against a photo, or a render with something hidden
# A wrong value does more harm than an empty cell, so parts count as hidden from low probabilities.
_HIDDEN_FROM: Final = {Part.BROWS: 0.4, Part.EYES: 0.3, Part.MOUTH: 0.26}


def learn_auxiliary_heads(
    entries: Sequence[Extracted], bases: Sequence[RadialBasis], settings: FeatureSettings
) -> AuxiliaryHeads:
    rendered = [(entry, entry.recording.truth) for entry in entries if entry.recording.truth]
    found = np.concatenate([entry.found for entry, _ in rendered])
    asymmetry, gaze = (
        np.concatenate(f)[found] for f in zip(*(t for _, t in rendered), strict=True)
    )
    clear = ~np.concatenate([e.recording.hidden for e, _ in rendered])[found].any(1)

    def gathered(name: str) -> Floats:
        return np.concatenate([entry.array(name) for entry, _ in rendered])[found]

    symmetric, asymmetric = gathered("absolute"), gathered("absolute_asymmetric")
    with_baseline = clear & (gathered("settled") > 0)
    intensity = np.concatenate([entry.recording.labels.intensity for entry, _ in rendered])[found]
    # An absent AU has no sides. Counting it as even would shrink the real asymmetries.
    asymmetry[~(intensity[:, SIDED_COLUMNS] >= TRACE_INTENSITY / 2)] = np.nan
    return AuxiliaryHeads(
        occlusion=_occlusion(entries, bases, settings),
        gaze_right=_odd(_ridge(asymmetric[clear], gaze[clear, :1], _GAZE_RIDGE)),
        gaze_down=_ridge(symmetric[clear], gaze[clear, 1:], _GAZE_RIDGE),
        sides=_odd(_ridge(asymmetric[clear], asymmetry[clear], _SIDES_RIDGE)),
        relative_sides=_odd(
            _ridge(
                gathered("relative_asymmetric")[with_baseline],
                asymmetry[with_baseline],
                _SIDES_RIDGE,
            )
        ),
    )


def _ridge(features: Floats, targets: Floats, ridge: float) -> Linear:
    """Each target is fitted on the rows where it is not NaN."""

    def fit(target: Floats) -> Linear:
        known = ~np.isnan(target)
        if not known.any():
            return Linear(np.zeros((1, features.shape[1])), np.zeros(1))
        rows, values = features[known].astype(float), target[known]
        mean = rows.mean(0)
        rows -= mean
        gram = rows.T @ rows + ridge * len(rows) * np.eye(len(mean))
        weights = solve(gram, values @ rows, assume_a="pos")[None]
        return Linear(weights, values.mean() - weights @ mean)

    return Linear.stacked(in_parallel(fit, list(targets.T)))


def _occlusion(
    entries: Sequence[Extracted], bases: Sequence[RadialBasis], settings: FeatureSettings
) -> Linear:
    """Whatever hides a face is seldom symmetric, so the asymmetric features' sizes count too."""
    gathered = []
    units_of = np.array([[UNITS[u].part is part for u in LEARNED_UNITS] for part in Part])
    for entry in entries:
        if (hidden := entry.recording.hidden) is not None:
            acting = (entry.recording.labels.intensity >= SLIGHT_INTENSITY) @ units_of.T
            weights = np.where(acting, _ACTING_WEIGHT, 1.0)
            if entry.recording.truth:
                weights[~hidden.any(1)] *= _CLEAR_RENDER_WEIGHT
            arrays = entry.array("absolute"), entry.array("absolute_asymmetric"), hidden, weights
            gathered.append([array[entry.found] for array in arrays])
    symmetric, asymmetric, hidden, weights = map(np.concatenate, zip(*gathered, strict=True))

    def fit(part: Part) -> Linear:
        half = Half.LOWER if part is Part.MOUTH else Half.UPPER
        inputs = GroupInputs(bases, [half], settings.size, radial=True)
        columns, design = bases[half].columns, inputs(symmetric.astype(np.float32))
        design = np.hstack([design, np.abs(asymmetric[:, columns])])
        n = list(Part).index(part)
        found = fit_logistic(design, hidden[:, n], weights[:, n], _OCCLUSION_RIDGE)
        own, on_sizes = found.weights[:, : -len(columns)], np.zeros((1, settings.size))
        on_sizes[:, columns] = found.weights[:, -len(columns) :]
        expanded = inputs.expanded(Linear(own, found.bias)).weights
        return Linear(np.hstack([expanded, on_sizes]), found.bias - logit(_HIDDEN_FROM[part]))

    return Linear.stacked(in_parallel(fit, list(Part)))


def _odd(linear: Linear) -> Linear:
    """What changes sign in a mirror can have no bias."""
    return linear._replace(bias=np.zeros_like(linear.bias))
