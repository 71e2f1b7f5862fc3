"""What a fitted method says about a recording's cached features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from austream.arrays import Bools, Floats
from austream.model.inference import Posterior
from austream.model.model import RELATIVE_SHARE, Linear, RadialBasis, expand, head_shares
from austream.model.postprocess import INTENSITY, PRESENCE, logistic, postprocess
from offline.data.extraction import HEAD_INPUTS, Extracted


class Prediction(NamedTuple):
    """Both are (rows, units), with NaN where nothing is claimed."""

    flags: Floats
    intensity: Floats


class Measured(NamedTuple):
    measurements: Floats  # (rows, heads, units)
    shares: Floats  # the same

    def blended(self) -> Floats:
        return (self.measurements * self.shares).sum(1)


def measure(
    extracted: Extracted,
    rows: Bools,
    heads: Sequence[Linear],
    bases: Sequence[RadialBasis] = (),
    relative_share: Floats | float = RELATIVE_SHARE,
) -> Measured:
    absolute, relative = (extracted.array(name)[rows].astype(np.float32) for name in HEAD_INPUTS)
    inputs = [expand(bases, absolute), relative]
    if bases and len(heads) > 1:
        inputs[1] = inputs[0] - expand(bases, absolute - relative)
    by_head = [Linear.stacked([head])(x) for head, x in zip(heads, inputs, strict=False)]
    settled = extracted.settled[rows, None] + np.zeros(by_head[0].shape)
    shares = head_shares(settled * relative_share, len(heads))
    return Measured(np.stack(by_head, axis=1).astype(float), shares)


def by_posterior(
    inferred: Posterior, calibration: Floats, graded: Bools, as_reported: bool = True
) -> Prediction:
    """`as_reported` applies the CSV's rules, which hold where L means presence."""
    probability = logistic(inferred.log_odds(calibration))
    intensity = inferred.intensity(probability)
    if not as_reported:
        return Prediction((probability >= 0.5).astype(float), np.where(graded, intensity, np.nan))
    values = postprocess(probability, intensity, graded)
    return Prediction(values[:, PRESENCE], values[:, INTENSITY])
