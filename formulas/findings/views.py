"""The numbers behind a figure: fitted lines with their bands, or means with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Predictions
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.effects import At, point
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting, settings_of
from twicefit.formulas.model.new_rows import rows_at

from .topics import Topic

_GRID = 61
_MOST_SERIES = 6
_MOST_PANELS = 4
_MOST_CATEGORIES = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class Trace:
    series: Setting | None
    panel: At
    x: Floats
    """Values of a quantity (of its logarithm, if it enters as one), or positions of levels."""
    fitted: Predictions
    cases: tuple[Floats, Floats] | None
    """The data that belong with this trace."""


@dataclass(frozen=True, kw_only=True, eq=False)
class View:
    along: Groups | Quantity
    traces: tuple[Trace, ...]
    has_others: bool
    """The model has predictors that the figure does not show."""
    cases_are_adjusted: bool
    """The cases are partial residuals: each residual added to the line."""


def view(
    fit: LeastSquaresFit, topic: Topic, focal: Groups | Quantity, *, has_others: bool
) -> View | None:
    """Return None where a figure would be too crowded, or the model has no means to draw."""
    if not topic.is_separable or (isinstance(focal, Quantity) and not focal.is_column):
        return None
    # A quantity belongs on the axis; among factors, the one with most levels does.
    along, *others = sorted(
        topic.parts,
        key=lambda p: (
            (1, -len(p.levels), p is focal) if isinstance(p, Groups) else (0, p is not focal)
        ),
    )
    series: Sequence[Setting | None] = settings_of(others[0]) if others else [None]
    choices = [settings_of(other) for other in others[1:]]
    if len(series) > _MOST_SERIES or prod(map(len, choices)) > _MOST_PANELS:
        return None
    if others and isinstance(along, Groups) and len(along.levels) > _MOST_CATEGORIES:
        return None
    is_adjusted = has_others and not others
    traces = [
        _trace(fit, along, each, panel, is_adjusted=is_adjusted, has_cases=not choices)
        for panel in product(*choices)
        for each in series
    ]
    if not (drawn := tuple(filter(None, traces))):
        return None
    return View(along=along, traces=drawn, has_others=has_others, cases_are_adjusted=is_adjusted)


def parallel_view(fit: LeastSquaresFit, topic: Topic, topics: Sequence[Topic]) -> View | None:
    """Draw a line for each group, if the model holds just this quantity and one factor."""
    others = [p for each in topics if each is not topic and each.is_separable for p in each.parts]
    match len(topics), topic.predictors, others:
        case 2, [Quantity() as along], [Groups() as groups]:
            return view(fit, replace(topic, predictors=(along, groups)), along, has_others=False)
    return None


def _trace(
    fit: LeastSquaresFit,
    along: Groups | Quantity,
    series: Setting | None,
    panel: At,
    *,
    is_adjusted: bool,
    has_cases: bool,
) -> Trace | None:
    at = (series, *panel) if series else panel
    members: slice | np.ndarray = slice(None)
    for each in at:
        if isinstance(each.predictor, Groups):
            inside = each.predictor.codes == each.predictor.levels.index(str(each.value))
            members = inside if isinstance(members, slice) else members & inside
    if isinstance(along, Groups):
        grid, x = settings_of(along), np.arange(len(along.levels), dtype=np.float64)
    elif not len(own := along.values[members]):
        return None
    else:
        values, x = _grid(along, float(own.min()), float(own.max()))
        grid = tuple(Setting(along, value) for value in values.tolist())
    fitted = fit.predict(rows_at(fit.model, [point((each, *at)) for each in grid]))
    if np.isfinite(fitted.estimate).sum() < (
        len(x) if isinstance(along, Quantity) else 1 if at else 2
    ):
        return None
    cases = None
    is_first = (
        not series or isinstance(series.predictor, Groups) or series == series.predictor.probes[0]
    )
    if isinstance(along, Quantity) and has_cases and is_first:
        across = along.variables[0].values[members, 0] if along.shape == "log" else own
        heights = fit.model.outcome.values[members, 0]
        if is_adjusted:
            order = np.argsort(x)[:: len(x) - 1 if along.shape in ("linear", "log") else 1]
            heights = np.interp(across, x[order], fitted.estimate[order]) + fit.rows().residuals
        cases = across, heights
    return Trace(series=series, panel=panel, x=x, fitted=fitted, cases=cases)


def _grid(along: Quantity, low: float, high: float) -> tuple[Floats, Floats]:
    if along.shape != "log":
        values = np.linspace(low, high, _GRID if along.shape == "linear" else 3 * _GRID)
        return values, values
    (x0, v0), (x1, v1) = along.ends
    values = np.geomspace(low, high, _GRID)
    return values, v0 + (v1 - v0) * np.log(values / x0) / np.log(x1 / x0)
