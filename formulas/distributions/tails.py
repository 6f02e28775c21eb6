"""Tails and quantiles of t, F and the studentized range, on SciPy's special functions.

Each tail comes as (p, log p), and the log stays finite where p underflows. With infinite error
df, t is the normal distribution and F is χ² over its df.
"""

import math
from functools import cache, lru_cache

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats

_FAR_TAIL = 1e-30
"""Below this a short quadrature is exact, while SciPy's beta function starts to lose digits."""
_LARGEST_LOG = 600.0


def t_tail(t: float, df: float) -> tuple[float, float]:
    """Return P(T > t) and its log.

    >>> p, log_p = t_tail(60, 5000)
    >>> p, round(log_p)
    (0.0, -1361)
    """
    both, log_both = _tail(2 * math.log(abs(t)), 1, df) if t else (1.0, 0.0)
    if t < 0:
        return 1 - both / 2, math.log1p(-both / 2)
    return both / 2, log_both - math.log(2)


def f_tail(f: float, df1: float, df2: float) -> tuple[float, float]:
    """Return P(F > f) and its log."""
    return (1.0, 0.0) if f <= 0 else _tail(math.log(f), df1, df2)


@lru_cache(maxsize=1024)
def t_quantile(upper_tail: float, df: float) -> float:
    """Return the t that has `upper_tail` above it."""
    if math.isinf(df):
        return -float(special.ndtri(upper_tail))
    size = _exp(_log_quantile(2 * min(upper_tail, 1 - upper_tail), 1, df) / 2)
    return -size if upper_tail > 0.5 else size


@lru_cache(maxsize=1024)
def f_quantile(upper_tail: float, df1: float, df2: float) -> float:
    """Return the F that has `upper_tail` above it."""
    return _exp(_log_quantile(upper_tail, df1, df2))


def log_density_of_log_f(log_f: Floats, df1: float, df2: float) -> Floats:
    """Measured from the mode, since `betaln` loses up to nine digits when a df is large."""
    if df1 > df2:
        return log_density_of_log_f(-log_f, df2, df1)
    a, b = df1 / 2, df2 / 2
    if math.isinf(b):
        at_mode = math.log(a / (2 * math.pi)) / 2 - _stirling_error(a)
        return at_mode + a * (log_f - np.expm1(log_f))
    share = a / (a + b)
    at_mode = math.log(share * b / (2 * math.pi)) / 2
    at_mode += _stirling_error(a + b) - _stirling_error(a) - _stirling_error(b)
    capped = np.minimum(log_f, _LARGEST_LOG)
    return at_mode + a * log_f - (a + b) * (np.log1p(share * np.expm1(capped)) + (log_f - capped))


def _stirling_error(z: float) -> float:
    if z < 20:
        return math.lgamma(z) - (z - 0.5) * math.log(z) + z - math.log(2 * math.pi) / 2
    return (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * z * z)) / (z * z)) / (z * z)) / z


def _tail(log_f: float, df1: float, df2: float) -> tuple[float, float]:
    if log_f == math.inf:
        return 0.0, -math.inf
    if abs(log_f) > _LARGEST_LOG:
        upper, lower = (0.0, 1.0) if log_f > 0 else (1.0, 0.0)
    elif math.isinf(df2):
        chi_square = df1, math.exp(log_f) * df1
        upper, lower = float(special.chdtrc(*chi_square)), float(special.chdtr(*chi_square))
    else:
        # The beta function gets whichever of x and 1 - x is small, and so has all its digits.
        odds = math.exp(log_f) * df1 / df2
        if odds < 1:
            at = df1 / 2, df2 / 2, odds / (1 + odds)
            upper, lower = float(special.betaincc(*at)), float(special.betainc(*at))
        else:
            at = df2 / 2, df1 / 2, 1 / (1 + odds)
            upper, lower = float(special.betainc(*at)), float(special.betaincc(*at))
    if upper < _FAR_TAIL:
        log_p = _far_log_tail(log_f, df1, df2)
        return math.exp(log_p), log_p
    return upper, math.log(upper) if upper < 0.5 else math.log1p(-lower)


def _far_log_tail(log_f: float, df1: float, df2: float) -> float:
    """Far out, the density of log F falls almost exponentially, which suits Gauss-Laguerre."""
    nodes, weights = _laguerre()
    decay = -df1 * math.expm1(-log_f) / (2 * (df1 / df2 + math.exp(-log_f)))
    logs = log_density_of_log_f(log_f + nodes / decay, df1, df2) + nodes
    return float(logs[0] + math.log(weights @ np.exp(logs - logs[0]) / decay))


def _log_quantile(upper_tail: float, df1: float, df2: float) -> float:
    """Newton's method on a concave curve; SciPy's inverses fail in the far tail."""
    if not 0 < upper_tail < 1:
        return math.inf if upper_tail == 0 else -math.inf if upper_tail == 1 else math.nan
    if upper_tail > 0.5:
        return -_log_quantile(1 - upper_tail, df2, df1)
    log_f, gap = 0.0, 1.0
    while abs(gap) > 1e-8:
        log_p = _tail(log_f, df1, df2)[1]
        gap = log_p - math.log(upper_tail)
        log_f += gap * math.exp(log_p - log_density_of_log_f(np.array([log_f]), df1, df2)[0])
    return log_f


def _exp(power: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(power))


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


@cache
def _laguerre() -> tuple[Floats, Floats]:
    return np.polynomial.laguerre.laggauss(16)
