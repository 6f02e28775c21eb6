"""The numbers behind a figure: a fitted line with its band, or means with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.special import expit

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.fit.derivations import Rescaling
from twicefit.formulas.fit.protocols import Inference, LogisticFit, is_logistic
from twicefit.formulas.fit.requests import Combination
from twicefit.formulas.sample.variables import FactorVariable

from .effects import At, fitted_mean, named, point, shift_at
from .predictors import Groups, Quantity, Setting, settings_of
from .risks import average_risks

_GRID = 61
_MOST_KNOTS, _FEWEST_KNOTS, _MOST_ROW_PASSES = 31, 4, 1_000_000
_LARGEST_LOG_ODDS = 200
"""Far beyond it, a probability underflows and has no logarithm."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    series: Setting | None
    panel: At
    x: Floats
    """Values of a quantity (of its logarithm, if it enters as one), or positions of levels."""
    fitted: Predictions
    cases: tuple[Floats, Floats] | None
    """The data that belong with this trace."""
    is_averaged: bool = False
    """It is a curve of probabilities that are averaged over the rows."""


def trace(
    fit: Inference,
    along: Groups | Quantity,
    series: Setting | None,
    panel: At,
    *,
    is_adjusted: bool,
    has_cases: bool,
) -> Trace | None:
    """Return the fitted means along a predictor; None where the model has too few of them.

    With `is_adjusted`, the cases are partial residuals: each residual added to the line. That
    is only for a trace of all the cases, or of a group.
    """
    at = (series, *panel) if series else panel
    members: slice | np.ndarray = slice(None)
    for each in at:
        if isinstance(each.predictor, Groups):
            inside = each.members()
            members = inside if isinstance(members, slice) else members & inside
    if isinstance(along, Groups):
        grid, x = settings_of(along), np.arange(len(along.levels), dtype=np.float64)
    elif not len(own := along.values[members]):
        return None
    else:
        values, x = _grid(along, float(own.min()), float(own.max()))
        grid = tuple(Setting(along, value) for value in values.tolist())
    averaged = None
    if is_logistic(fit) and isinstance(along, Quantity):
        averaged = _averaged_curve(fit, along, [(each, *at) for each in grid], own)
    if averaged:
        fitted = averaged
    elif is_logistic(fit) and isinstance(along, Groups):
        fitted = _as_in_tables(fit, [(each, *at) for each in grid])
    elif shift_at((grid[0], *at)):
        fitted = _shifted(fit, [(each, *at) for each in grid])
    else:
        fitted = fit.predict_at([point((each, *at)) for each in grid])
    fewest_means = 1 if at else 2
    needed = len(x) if isinstance(along, Quantity) else fewest_means
    if np.count_nonzero(np.isfinite(fitted.estimate)) < needed:
        return None
    cases = None
    if isinstance(along, Quantity) and has_cases:
        across = along.variables[0].values[members, 0] if along.shape == "log" else own
        heights = fit.model.outcome.values[members, 0]
        if is_adjusted:
            order = np.argsort(x)
            if along.shape in ("linear", "log"):  # A line's ends spare each case a search.
                order = order[[0, -1]]
            heights = np.interp(across, x[order], fitted.estimate[order])
            heights += fit.rows().residuals[members]
        cases = across, heights
    return Trace(
        series=series, panel=panel, x=x, fitted=fitted, cases=cases, is_averaged=bool(averaged)
    )


def cell_traces(fit: Inference, along: Groups, across: Groups) -> tuple[Trace, ...]:
    """Return the means of two crossed factors with the fixed effects at their average.

    The fit has only their differences, so the outcome's mean places them, and none has an interval.
    """
    first, *cells = product(settings_of(across), settings_of(along))
    gaps = fit.estimates(
        [
            Combination(
                name=f"{named('mean', at)} less the first",
                points=((point(at), Fraction(1)), (point(first), Fraction(-1))),
            )
            for at in cells
        ]
    )
    if not all(gaps):
        return ()
    heights = np.reshape([0, *(gap.estimate for gap in gaps if gap)], (len(across.levels), -1))
    heights += np.mean(fit.model.outcome.values[:, 0] - heights[across.codes, along.codes])
    x = np.arange(len(along.levels), dtype=np.float64)
    unknown = {each.name: np.full(len(x), np.nan) for each in fields(Predictions)}
    return tuple(
        Trace(
            series=each,
            panel=(),
            x=x,
            fitted=Predictions(**unknown | {"estimate": row}),
            cases=None,
        )
        for each, row in zip(settings_of(across), heights, strict=True)
    )


def _shifted(fit: Inference, places: Sequence[At]) -> Predictions:
    """A mean over groups as observed is of no one case, so it has no prediction interval."""
    table = np.full((6, len(places)), np.nan)
    for place, row in enumerate(fit.estimates(list(map(fitted_mean, places)))):
        if row:
            table[:4, place] = row.estimate, row.std_error, row.conf_low, row.conf_high
    return Predictions(**dict(zip((f.name for f in fields(Predictions)), table, strict=True)))


def _as_in_tables(fit: LogisticFit, places: Sequence[At]) -> Predictions:
    """Draw groups' probabilities as the text gives them: averaged over the rows."""
    table = np.full((6, len(places)), np.nan)
    for place, row in enumerate(average_risks(fit, places)):
        if row:
            size = fit.derive(Rescaling(row, "probability"))
            table[:4, place] = size.value, size.std_error, size.low, size.high
    return Predictions(**dict(zip((f.name for f in fields(Predictions)), table / 100, strict=True)))


def _averaged_curve(
    fit: LogisticFit, along: Quantity, places: Sequence[At], own: Floats
) -> Predictions | None:
    """Average a curve over the rows, as its marginal effect is; None if that is idle or impossible.

    Each place costs a pass over the rows, so the log odds are interpolated between some of them.
    """
    from scipy.interpolate import CubicSpline, PchipInterpolator

    model, shown = fit.model, [each.predictor for each in places[0]]
    can_be_set = all(
        each.name in model.sample.columns or isinstance(each.variables[0], FactorVariable)
        for each in shown
    )
    if not can_be_set or {v for each in shown for v in each.variables} >= set(model.variables):
        return None
    knots = _knots(along, np.array([at[0].value for at in places]), own, model.sample.n)
    typical = fit.estimates([fitted_mean(places[i]) for i in knots])
    knots = [
        i
        for i, row in zip(knots, typical, strict=True)
        if not row or abs(row.estimate) < _LARGEST_LOG_ODDS
    ]
    rows = average_risks(fit, [places[i] for i in knots]) if knots[1:] else ()
    known = np.array([(r.estimate, r.std_error, r.conf_high) for r in rows if r], dtype=np.float64)
    if not (len(known) and np.isfinite(known).all()):
        return None
    known[:, 2] -= known[:, 0]
    steps = np.arange(len(places)).clip(knots[0], knots[-1])
    log_odds = CubicSpline(knots, known[:, 0])(steps)
    error, reach = PchipInterpolator(knots, known[:, 1:])(steps).T  # These must stay positive.
    risk, unknown = expit(log_odds), np.full(len(places), np.nan)
    return Predictions(
        estimate=risk,
        std_error=error * risk * (1 - risk),
        conf_low=expit(log_odds - reach),
        conf_high=expit(log_odds + reach),
        pred_low=unknown,
        pred_high=unknown,
    )


def _knots(along: Quantity, grid: Floats, own: Floats, n: int) -> list[int]:
    """Spread positions evenly over the grid, and add some where the cases are."""
    fewest = _FEWEST_KNOTS if along.is_straight else 3 * _FEWEST_KNOTS
    count = min(max(_MOST_ROW_PASSES // n, fewest), _MOST_KNOTS)
    even = np.linspace(0, len(grid) - 1, count).round()
    crowded = np.searchsorted(grid, np.quantile(own, [0.1, 0.5, 0.9])).clip(max=len(grid) - 1)
    return sorted({int(each) for each in (*even, *crowded)})


def _grid(along: Quantity, low: float, high: float) -> tuple[Floats, Floats]:
    if along.shape != "log":
        values = np.linspace(low, high, _GRID if along.shape == "linear" else 3 * _GRID)
        return values, values
    (x0, v0), (x1, v1) = along.ends
    values = np.geomspace(low, high, _GRID)
    return values, v0 + (v1 - v0) * np.log(values / x0) / np.log(x1 / x0)
