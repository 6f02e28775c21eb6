"""The studentized range, for Tukey's comparisons. Its tail comes as (p, log p)."""

import math
from functools import cache, lru_cache

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats

from .tails import t_quantile, t_tail


def range_tail(q: float, means: int, df: float) -> tuple[float, float]:
    """Return P(Q > q) for the studentized range, and its log.

    The tail is the mean, over the sample SD s, of the chance that a range of normals exceeds qs.
    That chance falls like exp(-(qs)²/4), a factor that only rescales the distribution of s; what
    remains is smooth, and Gauss-Legendre rules integrate it over s^(1/3) and the largest normal.
    """
    if q <= 0:
        return 1.0, 0.0
    if not math.isfinite(q):
        return t_tail(q, df)
    size = 64 + 16 * math.ceil(math.log2(means))
    if math.isinf(df):
        rest = _range_tail_less_decay(np.array([q]), means, size)[0]
        log_p = min(0.0, math.log(rest) - q * q / 4)
        return math.exp(log_p), log_p
    log_shrink = float(np.logaddexp(0, 2 * math.log(q) - math.log(2 * df))) / 2
    nodes, weights = _legendre(size if df > 30 else 3 * size // 2)
    low = max(0.0, 1 - 7 / math.sqrt(df)) ** (1 / 3)
    high = (1 + 7.5 / math.sqrt(df)) ** (1 / 3)
    log_s = 3 * np.log(low + (high - low) * nodes)
    weights = weights * np.exp(df * (log_s - np.expm1(2 * log_s) / 2) - log_s / 3)
    ranges = np.exp(math.log(q) - log_shrink + log_s)
    mean = weights @ _range_tail_less_decay(ranges, means, size) / weights.sum()
    log_p = min(0.0, math.log(mean) - df * log_shrink)
    return math.exp(log_p), log_p


@lru_cache(maxsize=1024)
def range_quantile(upper_tail: float, means: int, df: float) -> float:
    """Return the studentized range that has `upper_tail` above it."""
    from scipy.optimize import brentq

    one_pair = math.sqrt(2) * t_quantile(upper_tail / 2, df)
    if means == 2 or not 0 < one_pair < math.inf:
        return one_pair
    bonferroni = math.sqrt(2) * t_quantile(upper_tail / means**2, df)

    def gap(q: float) -> float:
        return range_tail(q, means, df)[1] - math.log(upper_tail)

    return float(brentq(gap, one_pair, bonferroni, xtol=1e-300, rtol=1e-14))


def _range_tail_less_decay(ranges: Floats, means: int, size: int) -> Floats:
    """Return P(R > w) exp(w²/4) for each w, where R is the range of standard normals."""
    nodes, weights = _legendre(size)
    # From here on the sum over pairs is exact, and the integral would soon underflow.
    integrated = ranges < 30
    w = ranges[integrated, None]
    largest = w / 2 - 7.5 + 16 * nodes
    below = special.ndtr(largest)
    one_is_far = special.ndtr(largest - w) / below
    any_is_far = -np.expm1(special.xlog1py(means - 1, -np.minimum(one_is_far, 1)))
    density = np.exp(w**2 / 4 - largest**2 / 2 + (means - 1) * np.log(below))
    tails: Floats = math.comb(means, 2) * special.erfcx(ranges / 2)
    tails[integrated] = (density * any_is_far) @ weights * (16 * means / math.sqrt(2 * math.pi))
    return tails


@cache
def _legendre(size: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes + 1) / 2, weights / 2
