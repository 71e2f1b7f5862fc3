"""Maximum-likelihood parameters of the Gaussian intensity and measurement nodes."""

from typing import Final

import numpy as np

from austream.arrays import Bools, Floats, Ints
from austream.model.inference import ABSENT, PRESENT, GaussianNodes

# An absent AU's intensity is constant, so every variance needs a floor.
_LEAST_INTENSITY_VARIANCE: Final = 0.01
_LEAST_NOISE_VARIANCE: Final = 0.002
# A state's own noise and slope are pulled toward the AU's overall ones, as by this many cases.
_PRIOR_CASES: Final = 5.0


class NodeSums:
    """Sums over out-of-fold measurements. In-sample ones would make the network overconfident."""

    def __init__(self, heads: int, units: int) -> None:
        # Cases; then weight, I, M, I^2, IM, M^2.
        self._sums = np.zeros((7, heads, 2, units))

    def add(
        self, head: int, states: Ints, intensity: Floats, measured: Floats, weights: Floats
    ) -> None:
        """All but `weights` are (rows, units). A NaN intensity leaves that cell out."""
        known = ~np.isnan(intensity)
        i, m = np.where(known, intensity, 0.0), measured
        terms = i, m, i * i, i * m, m * m
        for state in (ABSENT, PRESENT):
            inside = known & (states == state)
            weighted = inside * weights[:, None]
            sums = [np.einsum("ru,ru->u", weighted, term) for term in terms]
            self._sums[:, head, state] += [inside.sum(0), weighted.sum(0), *sums]

    def nodes(self, graded: Bools) -> GaussianNodes:
        cases, overall = self._sums[0], self._sums.sum(axis=2, keepdims=True)
        # A state that was never seen borrows the other's numbers, and so gets no evidence.
        mean_i, mean_m, var_i, covariance, var_m = _centred(
            np.where(cases > 0, self._sums, overall)
        )
        _, _, overall_var_i, overall_covariance, _ = _centred(overall)
        overall_slope = overall_covariance / np.maximum(overall_var_i, _LEAST_INTENSITY_VARIANCE)
        # Where the intensity does not vary, only the overall slope can be known.
        slope = (
            graded
            * (cases * covariance + _PRIOR_CASES * overall_slope)
            / (cases * var_i + _PRIOR_CASES)
        )
        slope = np.maximum(slope, 0)
        noise = var_m - 2 * slope * covariance + slope**2 * var_i
        pooled = (cases * noise).sum(1, keepdims=True) / np.maximum(cases.sum(1, keepdims=True), 1)
        noise = (cases * noise + _PRIOR_CASES * pooled) / (cases + _PRIOR_CASES)
        return GaussianNodes(
            intensity_mean=mean_i,
            intensity_variance=np.where(graded, np.maximum(var_i, _LEAST_INTENSITY_VARIANCE), 1),
            intercept=mean_m - slope * mean_i,
            slope=slope,
            noise_variance=np.maximum(noise, _LEAST_NOISE_VARIANCE),
        )


def _centred(sums: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    i, m, ii, im, mm = sums[2:] / np.where(sums[1] > 0, sums[1], 1)
    return i, m, ii - i * i, im - i * m, mm - m * m
