"""Bootstrap standard errors and limits, each with the Monte Carlo error of one run."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from twicefit.formulas.common.arrays import Floats

from .batches import TIE

_NORMAL = NormalDist()


class Simulated(NamedTuple):
    value: float
    mc_error: float


def standard_error(draws: Floats) -> Simulated:
    spread = float(draws.std(ddof=1))
    squares = ((draws - draws.mean()) / (spread or 1)) ** 2
    return Simulated(spread, spread * float(squares.std()) / (2 * math.sqrt(len(draws))))


def percentile(ordered: Floats, share: float, variance: float | None = None) -> Simulated:
    """Return R's default quantile. Its error is the share's, times the slope of the quantiles.

    `variance` is what one draw contributes to that of the share; binomial unless given.

    >>> percentile(np.arange(101.0), 0.25).value
    25.0
    """
    step = math.sqrt((share * (1 - share) if variance is None else variance) / len(ordered))
    shares = np.clip([share - 2 * step, share, share + 2 * step], 0, 1)
    below, value, above = np.interp(shares * (len(ordered) - 1), np.arange(len(ordered)), ordered)
    return Simulated(float(value), float((above - below) / (shares[2] - shares[0]) * step))


def bca(ordered: Floats, acceleration: float, share: float) -> Simulated | None:
    """Return the BCa limit of the draws less the estimate, unless it lies beyond them."""
    count, tie = len(ordered), TIE * (ordered[-1] - ordered[0])
    below = float(np.searchsorted(ordered, [-tie, tie]).mean()) / count
    if not tie or not 0 < below < 1 or math.isnan(acceleration):
        return None
    bias = _NORMAL.inv_cdf(below)
    z = bias + _NORMAL.inv_cdf(share)
    stretch = 1 - acceleration * z
    adjusted = _NORMAL.cdf(bias + z / stretch) if stretch > 0 else 0.0
    if min(adjusted, 1 - adjusted) * (count + 1) < 1:
        return None
    # The bias correction comes from the same draws, and adds an error of its own.
    gain = _NORMAL.pdf(bias + z / stretch) * (1 + stretch**-2) / _NORMAL.pdf(bias)
    shared = min(below, adjusted) - below * adjusted
    variance = adjusted * (1 - adjusted) + gain**2 * below * (1 - below) - 2 * gain * shared
    return percentile(ordered, adjusted, variance)


def accelerations(jackknife: Iterable[Floats], scales: Floats) -> Floats:
    """Return a sixth of the skewness of each estimate's influence values, or NaN if it has none.

    `scales` are of the size of the standard errors, and keep the cubes within a float's range.
    """
    sums = np.zeros((4, len(scales)))
    for block in jackknife:
        first = block / scales[:, None]
        second = first * first
        sums[0] += block.shape[1]
        sums[1:] += first.sum(axis=1), second.sum(axis=1), (second * first).sum(axis=1)
    cases, total, squares, cubes = sums
    mean = total / cases
    spread = squares - mean * total
    skew = cubes - 3 * mean * squares + 2 * mean**2 * total
    return np.asarray(-skew / (6 * np.where(spread > 0, spread, np.nan) ** 1.5))
