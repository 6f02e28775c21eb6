"""A significant coefficient that had the opposite sign before it was adjusted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import FactorVariable

from .effects import is_significant


@dataclass(frozen=True, kw_only=True)
class Reversal:
    before: Estimate
    step: int | None
    """The step that had the other sign; None for the predictor alone."""


def reversal(fits: Sequence[Inference], column: DesignColumn) -> Reversal | None:
    """Look in the earlier steps, the latest first, and then at the predictor alone."""
    *earlier, last = fits
    now = _row(last, column)
    if not now or not is_significant(now, last.level):
        return None

    def opposite(fit: Inference) -> Estimate | None:
        row = _row(fit, column)
        is_opposite = row and row.estimate * now.estimate < 0 and is_significant(row, fit.level)
        return row if is_opposite else None

    for number, fit in reversed(list(enumerate(earlier, 1))):
        if before := opposite(fit):
            return Reversal(before=before, step=number)
    model = last.model
    # The sign of the covariance spares most predictors a fit of their own.
    if model.has_intercept and _covariation(model, column) * now.estimate < 0:
        columns = (model.columns[0], column)
        alone = replace(model, terms=(model.terms[0], column.term), columns=columns)
        with suppress(ModelError):
            if before := opposite(last.refit(alone)):
                return Reversal(before=before, step=None)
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
