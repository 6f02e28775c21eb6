"""Noncentral t and F as Poisson mixtures of central F, which stay finite at any noncentrality.

SciPy's own return NaN or a negative probability for ordinary arguments.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special
from scipy.optimize import brentq

from twicefit.formulas.common.arrays import Floats

from .tails import beta_tails, log_density_of_log_f


def f_tails(f: float, df1: float, df2: float, noncentrality: float) -> tuple[float, float]:
    """Return P(F ≤ f) and P(F > f), each summed on its own.

    >>> round(f_tails(3, 2, 13, 0)[1], 8)
    0.08486593
    """
    lower, upper = _mixed_tails(f, df1, df2, noncentrality, first=0)
    return min(lower, 1.0), min(upper, 1.0)


def t_tails(t: float, df: float, noncentrality: float) -> tuple[float, float]:
    """Return P(T ≤ t) and P(T > t), by Lenth's (1989) series."""
    if t < 0:
        return t_tails(-t, df, -noncentrality)[::-1]
    whole = _mixed_tails(t * t, 1, df, noncentrality**2, first=0)
    half = _mixed_tails(t * t, 1, df, noncentrality**2, first=0.5)
    lower, upper = (
        (even + math.copysign(odd, noncentrality)) / 2
        for even, odd in zip(whole, half, strict=True)
    )
    lower += float(special.ndtr(-noncentrality))
    return min(max(lower, 0.0), 1.0), min(max(upper, 0.0), 1.0)


def f_density(values: Floats, df1: float, df2: float, noncentrality: float) -> Floats:
    size = np.maximum(values, 1e-100)
    return _mixed_density(np.log(size), df1, df2, noncentrality, first=0) / size


def t_density(values: Floats, df: float, noncentrality: float) -> Floats:
    size = np.maximum(np.abs(values), 1e-100)
    whole, half = (_mixed_density(2 * np.log(size), 1, df, noncentrality**2, j) for j in (0, 0.5))
    density: Floats = np.maximum(whole + np.sign(values * noncentrality) * half, 0) / size
    return density


def r_squared_interval(
    f_statistic: float, df_model: int, df_residual: int, level: float
) -> tuple[float, float]:
    """Return the two-sided interval for R² that inverts the noncentral F (Smithson, 2001).

    The predictors count as fixed. Both limits are 0 for an F that is improbably small even then.

    >>> [round(limit, 3) for limit in r_squared_interval(6.56, 3, 116, 0.95)]
    [0.034, 0.247]
    """
    n = df_model + df_residual + 1
    typical = f_statistic * df_model
    if typical > 1e18 * n:
        return 1.0, 1.0
    tail = (1 - level) / 2

    def tails_at(noncentrality: float) -> tuple[float, float]:
        return f_tails(f_statistic, df_model, df_residual, noncentrality)

    low = crossing(lambda at: tails_at(at)[1] - tail, typical + 1)
    high = crossing(lambda at: tail - tails_at(at)[0], typical + 1)
    return low / (low + n), high / (high + n)


def crossing(rising: Callable[[float], float], guess: float) -> float:
    """Return the least value from 0 up at which a rising function is no longer negative."""
    if rising(0) >= 0:
        return 0.0
    low, high = 0.0, guess
    while rising(high) < 0:
        low, high = high, 4 * high
    return float(brentq(rising, low, high, xtol=1e-15 * guess, rtol=1e-14, maxiter=500))


def _poisson(mean: float, first: float) -> tuple[Floats, Floats]:
    """Return the counts first, first + 1, ... that matter, and their Poisson weights."""
    spread = math.sqrt(mean)
    if mean < 400:
        counts = np.arange(first, mean + 12 * spread + 40)
        return counts, np.exp(special.xlogy(counts, mean) - mean - special.gammaln(counts + 1))
    # Every term is smooth on the scale of the spread, so a coarse grid gives the same sum.
    excess = np.arange(-12, 12.1, 0.4) / spread
    counts = mean * (1 + excess)
    if mean < 1e8:
        deviance = (1 + excess) * np.log1p(excess) - excess
    else:
        deviance = excess**2 * (1 / 2 - excess * (1 / 6 - excess * (1 / 12 - excess / 20)))
    stirling_error = (1 - 1 / (30 * counts**2)) / (12 * counts)
    weights = np.exp(-mean * deviance - stirling_error) / np.sqrt(counts)
    return counts, weights / weights.sum()


def _mixed_tails(
    f: float, df1: float, df2: float, noncentrality: float, first: float
) -> tuple[float, float]:
    counts, weights = _poisson(noncentrality / 2, first)
    lower, upper = beta_tails(f * df1 / df2, df1 / 2 + counts, df2 / 2)
    return float(weights @ lower), float(weights @ upper)


def _mixed_density(
    log_f: Floats, df1: float, df2: float, noncentrality: float, first: float
) -> Floats:
    """Return the density of log F."""
    counts, weights = _poisson(noncentrality / 2, first)
    logs = [log_density_of_log_f(log_f + math.log(df1 / df), df, df2) for df in df1 + 2 * counts]
    return weights @ np.exp(logs)
