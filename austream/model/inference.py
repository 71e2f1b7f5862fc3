"""From the MTL's measurements to presence and intensity (the paper's Eq. 8 and 9).

Each AU has a binary node L, an intensity I | L and a measurement M | I, L, the last two Gaussian.
Given L, the intensity drops out in closed form, so one discrete tree serves for everything.
"""

import math
from typing import Final, NamedTuple

import numpy as np

from austream.arrays import Floats
from austream.model.junction_tree import JunctionTree, collect, descend, marginals
from austream.runtime.kernels import kernel

ABSENT: Final = 0
PRESENT: Final = 1
# Past this an AU tells its neighbours no more, and what they tell it would be lost in rounding.
_SURE_LOG_RATIO: Final = 15.0
_ALL_BUT_CERTAIN: Final = 1 - 1e-15


class GaussianNodes(NamedTuple):
    """Each array is (heads, states of L, units). An ungraded AU has slope 0."""

    intensity_mean: Floats
    intensity_variance: Floats
    # M = intercept + slope * I + noise
    intercept: Floats
    slope: Floats
    noise_variance: Floats

    @property
    def centres(self) -> Floats:
        """The mean of M given L."""
        return self.intercept + self.slope * self.intensity_mean


class Posterior(NamedTuple):
    """What is inferred of each frame. All are NaN for an AU that was not measured."""

    # (frames, 4, units): 1, the measurement, its log-likelihood ratio, and the log-odds that the
    # prior and the other AUs give. The last two add up to the posterior's log-odds.
    terms: Floats
    intensities: Floats  # (frames, states of L, units): the mean in each state

    def log_odds(self, calibration: Floats) -> Floats:
        """Weigh the terms. The heads have learned some of the links, which must not count twice."""
        return (self.terms * calibration).sum(1)

    def intensity(self, probability: Floats) -> Floats:
        absent, present = self.intensities.swapaxes(0, 1)
        return absent + probability * (present - absent)


def uncalibrated(units: int) -> Floats:
    """Return the calibration that leaves the network's posterior as it is."""
    return np.outer((0.0, 0.0, 1.0, 1.0), np.ones(units))


def posterior(
    tree: JunctionTree, nodes: GaussianNodes, measurements: Floats, shares: Floats
) -> Posterior:
    """Both arrays are (frames, heads, units). `shares` weighs the heads' log-likelihoods."""
    return Posterior(*_posterior(tree, nodes, *map(np.ascontiguousarray, (measurements, shares))))


@kernel
def _posterior(
    tree: JunctionTree, nodes: GaussianNodes, measurements: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    frames, heads, units = measurements.shape
    terms, intensities = np.zeros((frames, 4, units)), np.empty((frames, 2, units))
    for frame in range(frames):
        log_ratios, means = _evidence(nodes, measurements[frame], shares[frame], False)
        for unit in range(units):
            terms[frame, 0, unit], terms[frame, 2, unit] = 1.0, log_ratios[unit]
            for head in range(heads):
                terms[frame, 1, unit] += shares[frame, head, unit] * measurements[frame, head, unit]
            for state in range(2):
                intensities[frame, state, unit] = means[state, unit]
            own = 0.0 if math.isnan(log_ratios[unit]) else log_ratios[unit]
            log_ratios[unit] = min(max(own, -_SURE_LOG_RATIO), _SURE_LOG_RATIO)
        present = marginals(tree, log_ratios)
        for unit in range(units):
            p = min(present[unit], _ALL_BUT_CERTAIN)
            terms[frame, 3, unit] = math.log(p / (1 - p)) - log_ratios[unit]
    return terms, intensities


@kernel
def most_probable(
    tree: JunctionTree, nodes: GaussianNodes, measurements: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    """Return the most probable joint presence and intensities, each (frames, units)."""
    frames, _, units = measurements.shape
    presence, intensity = np.empty((frames, units)), np.empty((frames, units))
    halves = np.full(units, 0.5)
    for frame in range(frames):
        log_ratios, means = _evidence(nodes, measurements[frame], shares[frame], True)
        states = descend(tree, collect(tree, log_ratios, True), halves)
        for unit in range(units):
            presence[frame, unit] = states[unit]
            intensity[frame, unit] = means[int(states[unit]), unit]
    return presence, intensity


@kernel
def _evidence(
    nodes: GaussianNodes, measurements: Floats, shares: Floats, maximise: bool
) -> tuple[Floats, Floats]:
    """Return each AU's log-likelihood ratio, and its (states, units) intensity given L and M."""
    heads, units = measurements.shape
    log_ratios, means = np.zeros(units), np.zeros((2, units))
    centre, spread = np.empty(2), np.empty(2)  # of M given L
    for head in range(heads):
        for unit in range(units):
            measured = measurements[head, unit]
            for state in range(2):
                at = head, state, unit
                explained = nodes.slope[at] * nodes.intensity_variance[at]
                centre[state] = nodes.intercept[at] + nodes.slope[at] * nodes.intensity_mean[at]
                spread[state] = nodes.slope[at] * explained + nodes.noise_variance[at]
                surprise = (measured - centre[state]) / spread[state]
                means[state, unit] += shares[head, unit] * (
                    nodes.intensity_mean[at] + explained * surprise
                )
                if maximise:
                    # Eq. 9 takes the peak of the intensity's density, not its integral.
                    remaining = (
                        nodes.intensity_variance[at] * nodes.noise_variance[at] / spread[state]
                    )
                    log_ratios[unit] -= shares[head, unit] * (state - 0.5) * math.log(remaining)
            log_ratios[unit] += shares[head, unit] * _log_ratio(measured, centre, spread)
    return log_ratios, means


@kernel
def _log_ratio(measured: float, centre: Floats, spread: Floats) -> float:
    # The wider Gaussian wins in both tails, so a very low measurement would count as presence.
    # Holding the measurement at the turning point keeps the ratio monotonic.
    curvature = 1 / spread[ABSENT] - 1 / spread[PRESENT]
    if curvature != 0:
        turn = (centre[ABSENT] / spread[ABSENT] - centre[PRESENT] / spread[PRESENT]) / curvature
        measured = max(measured, turn) if curvature > 0 else min(measured, turn)
    from_absent = (measured - centre[ABSENT]) ** 2 / spread[ABSENT]
    from_present = (measured - centre[PRESENT]) ** 2 / spread[PRESENT]
    return (from_absent - from_present + math.log(spread[ABSENT] / spread[PRESENT])) / 2
