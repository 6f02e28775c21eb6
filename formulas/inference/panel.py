"""The groups whose fixed effects a model absorbs, and what those leave to be estimated."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .predictors import Predictor, two_values


@dataclass(frozen=True, kw_only=True, eq=False)
class AbsorbedGroups:
    factors: tuple[FactorVariable, ...]
    units: FactorVariable
    sizes: tuple[int, int]
    """The rows in the smallest unit and in the largest."""
    is_balanced: bool | None
    """Whether every unit occurs once at each level of a second factor, if there are just two."""
    constant_within: Mapping[Variable, FactorVariable]
    """The predictors that never vary within the groups of one factor."""

    def numbers(self) -> list[dict[str, Any]]:
        return [{"term": each.name, "n_levels": len(each.levels)} for each in self.factors]


def panel_of(model: Model) -> AbsorbedGroups | None:
    if not model.absorbed:
        return None
    factors, units = model.absorbed.factors, model.absorbed.units
    sizes, is_balanced = np.bincount(units.codes), None
    if len(factors) == 2:
        (periods,) = model.absorbed.apart_from(units)
        cells = units.codes.astype(np.int64) * len(periods.levels) + periods.codes
        is_full = len(cells) == len(units.levels) * len(periods.levels)
        is_balanced = is_full and bool(np.bincount(cells).max() == 1)
    return AbsorbedGroups(
        factors=factors,
        units=units,
        sizes=(int(sizes.min()), int(sizes.max())),
        is_balanced=is_balanced,
        constant_within={
            variable: groups
            for variable in model.variables
            for groups in reversed(factors)
            if _is_constant(variable, groups)
        },
    )


def fixing_factor(model: Model, members: Collection[Predictor]) -> FactorVariable | None:
    """Return the absorbed factor within whose groups none of these predictors varies, if any."""
    panel = panel_of(model)
    within = panel.constant_within if panel else {}
    factors = {within.get(variable) for each in members for variable in each.variables}
    return factors.pop() if len(factors) == 1 else None


def added_variable(fit: LeastSquaresFit, column: DesignColumn) -> tuple[Floats, Floats]:
    """Return what the effects and other terms leave of a column, and of the outcome."""
    rows, place = fit.rows(), fit.estimable.index(column)
    direction = rows.to_coefficients[place]
    x = rows.basis @ (direction / (direction @ direction))
    if weights := fit.model.sample.weights:
        x = x / np.sqrt(weights.values[:, 0])
    return x, fit.coefficients()[place].estimate * x + rows.residuals


def is_crossed(variable: Variable, units: FactorVariable) -> bool:
    """Say whether a variable forms groups, and most units were seen in every one of them."""
    if isinstance(variable, FactorVariable):
        codes, count = variable.codes, len(variable.levels)
    elif pair := two_values(variable.values[:, 0]):
        codes, count = (variable.values[:, 0] == pair[1]).astype(np.int64), 2
    else:
        return False
    cells = np.unique(units.codes.astype(np.int64) * count + codes)
    return bool((np.bincount(cells // count) == count).mean() > 0.5)


def _is_constant(variable: Variable, groups: FactorVariable) -> bool:
    values: Any = variable.codes if isinstance(variable, FactorVariable) else variable.values[:, 0]
    of_group = np.zeros(len(groups.levels), dtype=values.dtype)
    of_group[groups.codes] = values
    return bool((of_group[groups.codes] == values).all())
