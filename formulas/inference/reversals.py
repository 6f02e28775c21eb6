"""A coefficient that had the opposite sign, and was significant, before it was adjusted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable

from .effect_sizes import coefficient_numbers, odds_ratios
from .effects import is_significant


@dataclass(frozen=True, kw_only=True)
class Reversal:
    before: Estimate
    step: int | None
    """The step that had the other sign; None for the predictor alone."""
    odds_ratio: Size | None

    def flat(self) -> dict[str, Any]:
        ratios = {self.before.term: self.odds_ratio} if self.odds_ratio else {}
        return {**coefficient_numbers([self.before], ratios)[0], "step": self.step}


def reversal(fits: Sequence[Inference], column: DesignColumn, *, is_focal: bool) -> Reversal | None:
    """Look in the earlier steps, the latest first, and then at the predictor alone.

    Only a focal coefficient need not be significant itself.
    """
    *earlier, last = fits
    now = _row(last, column)
    if not now or not (is_focal or is_significant(now, last.level)):
        return None

    def opposite(fit: Inference, step: int | None) -> Reversal | None:
        row = _row(fit, column)
        if not (row and row.estimate * now.estimate < 0 and is_significant(row, fit.level)):
            return None
        return Reversal(before=row, step=step, odds_ratio=odds_ratios(fit).get(row.term))

    for number, fit in reversed(list(enumerate(earlier, 1))):
        if found := opposite(fit, number):
            return found
    model = last.model
    # The sign of the covariance spares most predictors a fit of their own.
    if model.has_intercept and _covariation(model, column) * now.estimate < 0:
        columns = (model.columns[0], column)
        alone = replace(model, terms=(model.terms[0], column.term), columns=columns)
        with suppress(ModelError):
            return opposite(last.refit(alone), None)
    return None


def _row(fit: Inference, column: DesignColumn) -> Estimate | None:
    if column not in fit.estimable:
        return None
    return fit.coefficients()[fit.estimable.index(column)]


def _covariation(model: Model, column: DesignColumn) -> float:
    (variable,), outcome = column.term.variables, model.outcome.values[:, 0]
    values = variable.codes if isinstance(variable, FactorVariable) else variable.values[:, 0]
    if model.sample.weights is None:
        return float((values - values.mean()) @ (outcome - outcome.mean()))
    weights = model.sample.weights.values[:, 0]
    return float((weights * (values - weights @ values / weights.sum())) @ outcome)
