"""The numbers behind a figure: a fitted line with its band, or means with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from itertools import product

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.fit.derivations import Rescaling
from twicefit.formulas.fit.protocols import Inference, LogisticFit, is_logistic
from twicefit.formulas.fit.requests import Combination

from .effects import At, fitted_mean, named, point, shift_at
from .predictors import Groups, Quantity, Setting, settings_of
from .risks import average_risks

_GRID = 61


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    series: Setting | None
    panel: At
    x: Floats
    """Values of a quantity (of its logarithm, if it enters as one), or positions of levels."""
    fitted: Predictions
    cases: tuple[Floats, Floats] | None
    """The data that belong with this trace."""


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
    if is_logistic(fit) and isinstance(along, Groups):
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
    return Trace(series=series, panel=panel, x=x, fitted=fitted, cases=cases)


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


def _grid(along: Quantity, low: float, high: float) -> tuple[Floats, Floats]:
    if along.shape != "log":
        values = np.linspace(low, high, _GRID if along.shape == "linear" else 3 * _GRID)
        return values, values
    (x0, v0), (x1, v1) = along.ends
    values = np.geomspace(low, high, _GRID)
    return values, v0 + (v1 - v0) * np.log(values / x0) / np.log(x1 / x0)
