"""The Johnson-Neyman regions: where along a moderator an effect is significant."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq

from twicefit.formulas.distributions.tails import t_quantile
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination

from .effects import confirm, is_significant, only_effect
from .predictors import Groups, Quantity, Setting

_SEARCH_POINTS = 41


@dataclass(frozen=True, kw_only=True)
class Region:
    """One stretch of the moderator's observed range."""

    term: str
    predictor: str
    moderator: str
    low: float
    high: float
    sign: int
    """Of the effect where it is significant, else 0."""
    share: float
    """Of the cases."""


def johnson_neyman(
    fit: Inference, focal: Groups | Quantity, moderator: Quantity
) -> tuple[Region, ...]:
    """Divide the range of a moderator that enters as a line or as a logarithm."""
    low, high = moderator.limits
    is_log = moderator.shape == "log"
    centre = float(moderator.probes[len(moderator.probes) // 2].value)
    far = high if high - centre > centre - low else low

    def value(u: float) -> float:
        """The effect is a straight line in u, which is 0 at the centre and 1 at the far end."""
        return centre * (far / centre) ** u if is_log else centre + u * (far - centre)

    def place(x: float) -> float:
        return math.log(x / centre, far / centre) if is_log else (x - centre) / (far - centre)

    def effect(x: float) -> Combination:
        return only_effect(focal, (Setting(moderator, x),)).combination

    here, there = effect(centre), effect(far)
    gap = there.points + tuple((point, -weight) for point, weight in here.points)
    a, total, b = fit.estimates([here, there, replace(there, points=gap)])
    if not (a and b and total and a.std_error and b.std_error and a.conf_high is not None):
        return ()
    critical = (a.conf_high - a.estimate) / a.std_error
    ratio = b.std_error / a.std_error
    correlation = ((total.std_error / a.std_error) ** 2 - 1 - ratio**2) / (2 * ratio)
    roots = _roots(a.estimate / a.std_error, b.estimate / b.std_error, correlation, critical)
    first, last = sorted((place(low), place(high)))
    bounds = sorted(value(root / ratio) for root in roots if first < root / ratio < last)
    has_one_df = a.df == b.df == total.df
    if not has_one_df:
        grid = [value(u) for u in np.linspace(first, last, _SEARCH_POINTS)[1:-1].tolist()]
        bounds = _searched(fit, effect, sorted({low, *grid, *bounds, high}))
    edges = [low, *bounds, high]
    middles = [(one + other) / 2 for one, other in pairwise(edges)]
    # At a bound a two-sided limit is 0, which has no digits for the engines to compare.
    asked = [replace(effect(x), alternative="greater") for x in bounds]
    rows = fit.estimates(asked + [effect(x) for x in middles])
    steepness = abs(b.estimate) / a.std_error
    for row, x in zip(rows, bounds, strict=False):
        slip = 1e-10 + 8 * math.ulp(x) / abs(far - centre)
        if row and row.statistic is not None:
            name = f"the Johnson-Neyman bound {x} of {moderator.name}"
            own = critical if has_one_df else _critical(row, fit.level)
            confirm(name, abs(row.statistic), own, 1e-4 * critical + steepness * slip)
    n = len(moderator.values)
    below = [0, *(int(np.count_nonzero(moderator.values < x)) for x in bounds), n]
    return tuple(
        Region(
            term=f"{focal.name} | {moderator.name}, region {i + 1}",
            predictor=focal.name,
            moderator=moderator.name,
            low=edges[i],
            high=edges[i + 1],
            sign=int(np.sign(row.estimate)) if row and is_significant(row, fit.level) else 0,
            share=(below[i + 1] - below[i]) / n,
        )
        for i, row in enumerate(rows[len(bounds) :])
    )


def _critical(row: Estimate, level: float) -> float:
    return t_quantile((1 - level) / 2, row.df)


def _searched(
    fit: Inference, effect: Callable[[float], Combination], grid: Sequence[float]
) -> list[float]:
    """Find where t meets a critical value that moves, as it does with Satterthwaite's df."""

    def excesses(places: Sequence[float]) -> list[float]:
        rows = fit.estimates([replace(effect(x), alternative="greater") for x in places])
        return [abs(r.statistic or 0) - _critical(r, fit.level) if r else -1.0 for r in rows]

    tolerance = 1e-10 * (grid[-1] - grid[0])
    heights = dict(zip(grid, excesses(grid), strict=True))

    def excess(x: float) -> float:
        return heights[x] if x in heights else excesses([x])[0]

    return [
        float(brentq(excess, start, end, xtol=tolerance))
        for start, end in pairwise(grid)
        if (heights[start] > 0) != (heights[end] > 0)
    ]


def _roots(a: float, b: float, correlation: float, critical: float) -> list[float]:
    """Solve (a + b w)² = critical² (1 + 2 correlation w + w²) without cancellation."""
    square = critical**2
    spread = a**2 + b**2 - 2 * a * b * correlation - square * (1 - correlation**2)
    if spread <= 0:
        return []
    half = a * b - square * correlation
    pivot = -(half + math.copysign(critical * math.sqrt(spread), half))
    return [(a**2 - square) / pivot] + ([pivot / (b**2 - square)] if b**2 != square else [])
