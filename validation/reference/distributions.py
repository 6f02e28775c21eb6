"""The t, F and studentized range distributions, from scratch.

Each tail comes as (p, log p), and the log stays finite where p underflows. The t and F tails are
the incomplete beta function in 36-digit decimals, which leaves float64 nothing to cancel. With
infinite error df they are the normal and χ² tails, from the incomplete gamma function.
"""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from functools import lru_cache

import numpy as np

from twicefit.formulas.common.arrays import Floats

_WIDE = Context(prec=36, Emax=MAX_EMAX, Emin=MIN_EMIN)
_ONE = Decimal(1)
_CONVERGED = Decimal("1e-18")
_LOG_ROOT_TWO_PI = Decimal("0.918938533204672741780329736405617640")
_STIRLING_DIVISORS = (12, -360, 1260, -1680, 1188)

_QUANTILE_NODES = 40
_PIECES_PER_UNIT = 2
_CHEBYSHEV_ORDERS = np.arange(16)
_PAIRS_DISJOINT = 26
"""Beyond this range, the chance that two pairs both exceed it is lost in rounding."""


def t_tail(t: float, df: float) -> tuple[float, float]:
    """Return P(T > t) and its log.

    >>> t_tail(1.0, 1)[0]
    0.25
    """
    with localcontext(_WIDE):
        both, log_both = _f_tail(Decimal(float(t)) ** 2, 1.0, float(df))
    if t < 0:
        return 1 - both / 2, math.log1p(-both / 2)
    return both / 2, log_both - math.log(2)


def f_tail(f: float, df1: float, df2: float) -> tuple[float, float]:
    """Return P(F > f) and its log."""
    with localcontext(_WIDE):
        return _f_tail(Decimal(float(f)), float(df1), float(df2))


@lru_cache(maxsize=1024)
def t_quantile(upper_tail: float, df: float) -> float:
    """Return the t that has `upper_tail` above it."""
    both = 2 * min(upper_tail, 1 - upper_tail)
    with localcontext(_WIDE):
        size = float(_f_quantile(float(both), 1.0, float(df)).sqrt())
    return -size if upper_tail > 0.5 else size


def t_quantiles(upper_tail: float, dfs: Floats) -> Floats:
    """Return `t_quantile` for each df of 1 or more, as CR2 gives one to each point of a band.

    The log of the quantile is smooth in 1 / df, so a polynomial through a few of them serves.
    """
    distinct, positions = np.unique(dfs, return_inverse=True)
    if len(distinct) <= _QUANTILE_NODES:
        return np.array([t_quantile(upper_tail, df) for df in distinct.tolist()])[positions]
    angles = np.pi * (np.arange(_QUANTILE_NODES) + 0.5) / _QUANTILE_NODES
    logs = np.log([t_quantile(upper_tail, df) for df in (2 / (1 + np.cos(angles))).tolist()])
    places = np.arccos(np.minimum(2 / distinct - 1, 1))
    series = np.full(len(distinct), logs.mean())
    for order in range(1, _QUANTILE_NODES):
        series += 2 * np.mean(logs * np.cos(order * angles)) * np.cos(order * places)
    return np.asarray(np.exp(series)[positions])


def _f_tail(f: Decimal, df1: float, df2: float) -> tuple[float, float]:
    if f.is_nan():
        return math.nan, math.nan
    if f <= 0:
        return 1.0, 0.0
    if f.is_infinite():
        return 0.0, -math.inf
    log_p = _log_tail_and_density(f, df1, df2)[0]
    return float(log_p.exp()), float(log_p)


def _f_quantile(upper_tail: float, df1: float, df2: float) -> Decimal:
    """Newton's method; log p is concave in log F, so it converges from any start."""
    if not 0 < upper_tail < 1:
        return Decimal("Infinity" if upper_tail == 0 else 0 if upper_tail == 1 else "NaN")
    if upper_tail > 0.5 and math.isfinite(df2):
        return 1 / _f_quantile(1 - upper_tail, df2, df1)
    target, f, step = Decimal(upper_tail).ln(), _ONE, _ONE
    while abs(step) > 1e-15:
        log_p, log_density = _log_tail_and_density(f, df1, df2)
        step = (log_p - target) * (log_p - log_density).exp()
        f *= step.exp()
    return f


def _log_tail_and_density(f: Decimal, df1: float, df2: float) -> tuple[Decimal, Decimal]:
    """Return the logs of P(F > f) and of the density of log F there."""
    if math.isinf(df2):
        return _log_gamma_tail_and_density(Decimal(df1) / 2, f * Decimal(df1) / 2)
    a, b = Decimal(df2) / 2, Decimal(df1) / 2
    x, y = a / (a + b * f), b * f / (a + b * f)
    log_density = a * x.ln() + b * y.ln() - _log_beta(a, b)
    if y * (a + b + 2) > b + 1:
        return log_density + _beta_fraction(a, b, x).ln(), log_density
    # Here the upper tail is large, so its complement is the one that can lose no digits.
    lower = log_density.exp() * _beta_fraction(b, a, y)
    return -lower if lower < _CONVERGED else (1 - lower).ln(), log_density


def _log_gamma_tail_and_density(a: Decimal, x: Decimal) -> tuple[Decimal, Decimal]:
    """The lower tail by the series of DLMF 8.7.1, or the upper one by Legendre's fraction."""
    log_density = a * x.ln() - x - _log_gamma(a)
    if x < a + 1:
        total = term = 1 / a
        while term > _CONVERGED * total / 1000:
            a += 1
            term *= x / a
            total += term
        lower = log_density.exp() * total
        return -lower if lower < _CONVERGED else (1 - lower).ln(), log_density
    denominator = c = x + 1 - a
    d, change, m = Decimal(0), Decimal(0), 0
    while abs(change - 1) > _CONVERGED:
        m += 1
        above, beside = m * (a - m), x + 2 * m + 1 - a
        c, d = beside + above / c, 1 / (beside + above * d)
        change = c * d
        denominator *= change
    return log_density - denominator.ln(), log_density


def _beta_fraction(a: Decimal, b: Decimal, x: Decimal) -> Decimal:
    """Return I_x(a, b) B(a, b) / (x^a (1 - x)^b) by Lentz's method on DLMF 8.17.22."""
    c, d = _ONE, 1 / (1 - (a + b) * x / (a + 1))
    value, change, m = d / a, Decimal(0), 0
    while abs(change - 1) > _CONVERGED:
        m += 1
        middle = a + 2 * m
        even = m * (b - m) * x / ((middle - 1) * middle)
        odd = -(a + m) * (a + b + m) * x / (middle * (middle + 1))
        c, d = 1 + even / c, 1 / (1 + even * d)
        change = c * d
        c, d = 1 + odd / c, 1 / (1 + odd * d)
        change *= c * d
        value *= change
    return value


@lru_cache(maxsize=1024)
def _log_beta(a: Decimal, b: Decimal) -> Decimal:
    return _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)


def _log_gamma(z: Decimal) -> Decimal:
    """Stirling's series, after raising z to where five terms give 24 digits."""
    product = _ONE
    while z < 100:
        product *= z
        z += 1
    series = sum(1 / (divisor * z ** (2 * i + 1)) for i, divisor in enumerate(_STIRLING_DIVISORS))
    return (z - _ONE / 2) * z.ln() - z + _LOG_ROOT_TWO_PI + series - product.ln()


def range_tail(q: float, means: int, df: float) -> tuple[float, float]:
    """Return P(Q > q) for the studentized range, and its log.

    With R the range of normals, h(w) = P(R > w) exp(w²/4), g² = 1 + q²/2df and S² = χ²/df, the
    tail is g^-df E[h(qS/g)]. That mean is of a mild function however far out q lies; the
    trapezoid rule in log S takes it.
    """
    if math.isnan(q):
        return math.nan, math.nan
    if q <= 0 or q == math.inf:
        return (1.0, 0.0) if q <= 0 else (0.0, -math.inf)
    if math.isinf(df):
        log_p = min(0.0, math.log(_scaled_range_tail(np.array([q]), means)[0]) - q * q / 4)
        return math.exp(log_p), log_p
    scaled = q / math.sqrt(2 * df)
    log_g = math.log1p(scaled**2) / 2 if scaled < 1e100 else math.log(scaled)
    spread = 1 / math.sqrt(2 * df)
    log_s = np.arange(-10 * spread - 40 / df, min(11 * spread, 3), min(0.02, spread / 3))
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    h = _scaled_range_tail(q / math.hypot(1, scaled) * np.exp(log_s), means)
    log_p = min(0.0, math.log(weights @ h / weights.sum()) - df * log_g)
    return math.exp(log_p), log_p


@lru_cache(maxsize=1024)
def range_quantile(upper_tail: float, means: int, df: float) -> float:
    """Return the studentized range that has `upper_tail` above it."""
    # One pair of means gives a lower bound, and Bonferroni's inequality an upper one.
    low = math.sqrt(2) * t_quantile(upper_tail / 2, df)
    high = math.sqrt(2) * t_quantile(upper_tail / (means * (means - 1)), df)
    while high - low > 1e-15 * high and low < (middle := (low + high) / 2) < high:
        if range_tail(middle, means, df)[1] > math.log(upper_tail):
            low = middle
        else:
            high = middle
    return low


def _scaled_range_tail(w: Floats, means: int) -> Floats:
    """Return h(w): from a table, and beyond it as the sum over pairs, by Mills's ratio."""
    near = w < _PAIRS_DISJOINT
    h = np.empty_like(w)
    fraction, piece = np.modf(w[near] * _PIECES_PER_UNIT)
    polynomials = np.cos(np.outer(np.arccos(2 * fraction - 1), _CHEBYSHEV_ORDERS))
    h[near] = (_range_table(means)[piece.astype(int)] * polynomials).sum(axis=1)
    far = denominator = w[~near] / math.sqrt(2)
    for depth in range(12, 0, -1):
        denominator = far + depth / denominator
    h[~near] = means * (means - 1) / (math.sqrt(2 * math.pi) * denominator)
    return h


@lru_cache(maxsize=64)
def _range_table(means: int) -> Floats:
    """Return the Chebyshev coefficients of h, one row for each piece of the w axis."""
    order = len(_CHEBYSHEV_ORDERS)
    angles = math.pi * (_CHEBYSHEV_ORDERS + 0.5) / order
    pieces = np.arange(_PAIRS_DISJOINT * _PIECES_PER_UNIT)[:, None]
    w = ((pieces + (1 + np.cos(angles)) / 2) / _PIECES_PER_UNIT)[:, :, None]
    step = 0.4 / math.sqrt(1 + 2 * math.log(means))
    largest = np.arange(-7, 21, step)
    erfc = np.vectorize(math.erfc, otypes=[float])
    below = erfc(-largest / math.sqrt(2)) / 2
    far_below = erfc((w - largest) / math.sqrt(2)) / 2 / below
    any_far_below = -np.expm1((means - 1) * np.log1p(-np.minimum(far_below, 1 - 2**-53)))
    density = means * below ** (means - 1) * np.exp(-(largest**2) / 2) / math.sqrt(2 * math.pi)
    h = any_far_below @ density * (largest[-1] - largest[0]) / (len(largest) - 1)
    h *= np.exp(w[:, :, 0] ** 2 / 4)
    table: Floats = h @ np.cos(np.outer(angles, _CHEBYSHEV_ORDERS)) * (2 / order)
    table[:, 0] /= 2
    return table
