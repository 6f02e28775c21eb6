"""A logistic model on the scale of probabilities: each is an average over the analysed rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.derivations import Rescaling, Size
from twicefit.formulas.fit.protocols import LogisticFit
from twicefit.formulas.fit.requests import AverageRisks, AverageSlope
from twicefit.formulas.model.records import Model, NewRows
from twicefit.formulas.sample.variables import FactorVariable

from .effects import At, Effect
from .predictors import Groups, Quantity, Setting, settings_of

_MOST_LEVELS = 12
MOST_PLACES = 60
_NUDGE = 1e-5
"""Of an SD, to each side of a value: a curve's slope is then right to about nine digits."""


@dataclass(frozen=True, kw_only=True)
class MarginalEffect(Effect):
    """The average slope of the probability, or the difference between two groups' averages."""

    ratio: Size | None = None
    """Of the two groups' averages."""

    def flat(self) -> dict[str, Any]:
        ratio = self.ratio
        return super().flat() | {
            "risk_ratio": ratio and ratio.value,
            "risk_ratio_low": ratio and ratio.low,
            "risk_ratio_high": ratio and ratio.high,
        }


def average_risks(fit: LogisticFit, places: Sequence[At]) -> Sequence[Estimate | None]:
    """Return the log odds of the mean probability, were every row at each place."""
    names = [", ".join(map(str, at)) or "mean" for at in places]
    found = _risks(fit, places, names, "log odds") if len(places) <= MOST_PLACES else ()
    return found or [None] * len(places)


def marginal_effects(
    fit: LogisticFit, predictors: Sequence[Groups | Quantity]
) -> tuple[MarginalEffect, ...]:
    """Leave out a predictor with many levels, or with a coefficient that cannot be estimated."""
    effects: list[MarginalEffect] = []
    for each in predictors:
        effects += _differences(fit, each) if isinstance(each, Groups) else _slope(fit, each)
    return tuple(effects)


def _differences(fit: LogisticFit, groups: Groups) -> list[MarginalEffect]:
    if len(groups.levels) > _MOST_LEVELS:
        return []
    reference = Setting(groups, groups.reference)
    others = [each for each in settings_of(groups) if each != reference]
    names = [groups.name]
    if isinstance(groups.variable, FactorVariable):
        names = [f"{groups.name}[{each.value}]" for each in others]
    places = [(each,) for each in (reference, *others)]
    rows, logs = _risks(fit, places, names, "difference"), _risks(fit, places, names, "log ratio")
    return [
        MarginalEffect(
            row=row,
            predictor=groups,
            between=(level, reference),
            size=fit.derive(Rescaling(row, "percentage points")),
            ratio=fit.derive(Rescaling(log, "ratio", logarithm="log")),
        )
        for level, row, log in zip(others, rows, logs, strict=False)
    ]


def _slope(fit: LogisticFit, quantity: Quantity) -> list[MarginalEffect]:
    variable, columns = quantity.variables[0], fit.model.sample.columns
    if not (part := _part(fit, [quantity])):
        return []
    sharing = {v for v in part.variables if set(v.sources) & set(variable.sources)}
    if quantity.shape == "linear" or (quantity.has_one_slope and len(sharing) == 1):
        # The design is a straight line in the variable, so any two of its values give the slope.
        own = variable.values[:, 0]
        ends = [int(own.argmin()), int(own.argmax())]
        below, above = ({n: _repeated(columns[n], i) for n in variable.sources} for i in ends)
        widths = np.full(len(own), own[ends[1]] - own[ends[0]])
        name = variable.name
    elif quantity.has_one_slope:
        return []
    else:
        values, (least, most) = quantity.values, quantity.limits
        nudges = _NUDGE * (np.minimum(values, quantity.sd) if least > 0 else quantity.sd)
        low, high = np.maximum(values - nudges, least), np.minimum(values + nudges, most)
        below, above = ({quantity.name: _holding(columns[quantity.name], v)} for v in (low, high))
        name, widths = quantity.name, high - low
    if not widths.all():
        return []
    (row,) = fit.averages(
        AverageSlope(
            name=name, part=part, below=_rows(part, below), above=_rows(part, above), widths=widths
        )
    )
    step = 1.0
    if quantity.has_one_slope:
        quantity = _in_short_steps(quantity, row.estimate, float(fit.model.outcome.values.mean()))
        step = quantity.increment.step
    size = fit.derive(Rescaling(row, "percentage points", step))
    return [MarginalEffect(row=row, predictor=quantity, size=size)]


def _in_short_steps(quantity: Quantity, slope: float, rate: float) -> Quantity:
    """A slope holds only for a step that is short beside the probability's room to move.

    Whole numbers keep a step of at least 1.
    """
    while abs(slope * quantity.increment.step) > (rate if slope < 0 else 1 - rate) / 2:
        shorter = replace(quantity, shortening=10 * quantity.shortening)
        size = shorter.increment.size
        if size == quantity.increment.size or (size < 1 and not (quantity.values % 1).any()):
            break
        quantity = shorter
    return quantity


def _risks(
    fit: LogisticFit,
    places: Sequence[At],
    names: Sequence[str],
    scale: Literal["log odds", "difference", "log ratio"],
) -> tuple[Estimate, ...]:
    if not (part := _part(fit, [each.predictor for each in places[0]])):
        return ()
    changed = tuple(_rows_with(part, at) for at in places)
    return fit.averages(
        AverageRisks(
            names=tuple(names), part=part, observed=_rows(part, {}), changed=changed, scale=scale
        )
    )


def _part(fit: LogisticFit, predictors: Collection[Groups | Quantity]) -> Model | None:
    """Return the terms that depend on the predictors; None unless the data determine them."""
    model, moved = fit.model, {n for p in predictors for v in p.variables for n in v.sources}
    terms = tuple(t for t in model.terms if any(moved & set(v.sources) for v in t.variables))
    terms = terms or model.terms[:1]  # The overall mean moves none, but a model needs one.
    columns = tuple(column for column in model.columns if column.term in terms)
    part = replace(model, terms=terms, columns=columns)
    return part if all(fit.are_determined(columns)) else None


def _rows_with(model: Model, at: Sequence[Setting]) -> NewRows:
    sample, columns, codes = model.sample, {}, {}
    for each in at:
        variable, name = each.predictor.variables[0], each.predictor.name
        if isinstance(variable, FactorVariable):
            codes[name] = np.full(sample.n, variable.levels.index(str(each.value)))
        else:
            columns[name] = _holding(sample.columns[name], np.full(sample.n, float(each.value)))
    rows = _rows(model, columns)
    return replace(rows, codes={**rows.codes, **codes})


def _rows(model: Model, changed: Mapping[str, Column]) -> NewRows:
    codes = {v.name: v.codes for v in model.variables if isinstance(v, FactorVariable)}
    return NewRows(n=model.sample.n, columns={**model.sample.columns, **changed}, codes=codes)


def _repeated(column: Column, row: int) -> Column:
    if isinstance(column, NumericColumn):
        return replace(column, values=np.full_like(column.values, column.values[row]))
    return replace(column, codes=np.full_like(column.codes, column.codes[row]))


def _holding(column: Column, values: Floats) -> Column:
    if isinstance(column, NumericColumn):
        return replace(column, values=values)
    return NumericColumn(name=column.name, values=values)
