"""What fixed effects leave to be estimated."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.protocols import Inference, LeastSquaresFit
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable

from .effects import Effect, Outcome, answered, has_only_effect, only_effect
from .panel import panel_of
from .predictors import Groups, Predictor, Quantity, Setting, settings_of


@dataclass(frozen=True, kw_only=True)
class DifferenceInDifferences:
    """One predictor's difference or slope at each level of a factor, less that at its reference."""

    focal: Groups | Quantity
    periods: Groups
    levels: tuple[Setting, ...]
    """Numbers in their own order, wherever the reference stands among them."""
    reference: Setting
    effects: tuple[Effect, ...]


def fixing_factor(model: Model, members: Collection[Predictor]) -> FactorVariable | None:
    """Return the absorbed factor within whose groups none of these predictors varies, if any."""
    panel = panel_of(model)
    within = panel.constant_within if panel else {}
    factors = {within.get(variable) for each in members for variable in each.variables}
    return factors.pop() if len(factors) == 1 else None


def are_numbered(groups: Groups) -> bool:
    """Say whether the levels are whole numbers, as years and waves are."""
    return all(level.removeprefix("-").isdecimal() for level in groups.levels)


def difference_in_differences(
    fit: Inference, outcome: Outcome, parts: Sequence[Groups | Quantity]
) -> DifferenceInDifferences | None:
    """Of two pairs of groups, the one that is fixed for each unit gives the inner difference."""
    assert fit.model.absorbed
    units = fit.model.absorbed.largest
    ordered = sorted(parts, key=lambda each: fixing_factor(fit.model, [each]) is not units)
    for focal, periods in (ordered, ordered[::-1]) if len(parts) == 2 else ():
        if has_only_effect(focal) and isinstance(periods, Groups):
            return _against_reference(fit, outcome, focal, periods)
    return None


def _against_reference(
    fit: Inference, outcome: Outcome, focal: Groups | Quantity, periods: Groups
) -> DifferenceInDifferences | None:
    reference = Setting(periods, getattr(periods.variable, "levels", periods.levels)[0])
    base = only_effect(focal, (reference,)).combination
    subtracted = tuple((point, -weight) for point, weight in base.points)
    levels, questions = settings_of(periods), []
    if are_numbered(periods):
        levels = tuple(sorted(levels, key=lambda each: float(each.value)))
    for level in (each for each in levels if each != reference):
        asked = only_effect(focal, (level,))
        name, points = f"{asked.combination.name} - {reference}", asked.combination.points
        questions.append(
            replace(asked, combination=replace(base, name=name, points=points + subtracted))
        )
    if not (effects := answered(fit, outcome, questions)):
        return None
    return DifferenceInDifferences(
        focal=focal, periods=periods, levels=levels, reference=reference, effects=effects
    )


def added_variable(fit: LeastSquaresFit, column: DesignColumn) -> tuple[Floats, Floats]:
    """Return what the effects and other terms leave of a column, and of the outcome."""
    rows, place = fit.rows(), fit.estimable.index(column)
    direction = rows.to_coefficients[place]
    x = rows.basis @ (direction / (direction @ direction))
    if weights := fit.model.sample.weights:
        x = x / np.sqrt(weights.values[:, 0])
    return x, fit.coefficients()[place].estimate * x + rows.residuals
