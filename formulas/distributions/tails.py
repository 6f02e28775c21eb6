"""Tails and quantiles of t and F, on SciPy's special functions.

Each tail comes as (p, log p), and the log stays finite where p underflows. With infinite error
df, t is the normal distribution and F is χ² over its df.
"""

import math
from functools import cache, lru_cache
from typing import Any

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


def beta_tails(odds: float, a: float | Floats, b: float) -> tuple[Any, Any]:
    """Return the beta distribution's lower and upper tail at the x whose x / (1 - x) is `odds`."""
    # SciPy gets whichever of x and 1 - x is small, and so has all its digits.
    if odds < 1:
        x = odds / (1 + odds)
        return special.betainc(a, b, x), special.betaincc(a, b, x)
    rest = 1 / (1 + odds)
    return special.betaincc(b, a, rest), special.betainc(b, a, rest)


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
        lower, upper = map(float, beta_tails(math.exp(log_f) * df1 / df2, df1 / 2, df2 / 2))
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


@cache
def _laguerre() -> tuple[Floats, Floats]:
    return np.polynomial.laguerre.laggauss(16)
