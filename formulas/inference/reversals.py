"""A coefficient, or an order of groups, that told another story before it was adjusted."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.deviations import deviation_products
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.coding import design_columns
from twicefit.formulas.model.records import INTERCEPT, DesignColumn, Model, Term
from twicefit.formulas.sample.variables import FactorVariable

from .effect_sizes import coefficient_numbers, odds_ratios
from .effects import Effect, Outcome, is_significant
from .means import Comparison
from .topics import Topic, topic_effect

Change: TypeAlias = Literal["reversed", "emerged", "vanished", "flipped", "opposite"]
"""Reversed: it was significant with the other sign. Emerged: only now is it significant.
Vanished: it is significant no longer. Flipped: it had the other sign, and is not significant."""

_CLEAR_T = 1.96
_NEGLIGIBLE = 0.1
_MUCH_SMALLER = 0.5
"""A verdict that changes while the estimate does not is a matter of precision alone."""


@dataclass(frozen=True, kw_only=True)
class Reversal:
    before: Effect
    step: int | None
    """The step that had the other sign; None for the predictor alone."""
    odds_ratio: Size | None
    """For one unit, as the coefficient is."""
    change: Change

    def flat(self) -> dict[str, Any]:
        row = self.before.row
        ratios = {row.term: self.odds_ratio} if self.odds_ratio else {}
        return {**coefficient_numbers([row], ratios)[0], "step": self.step, "change": self.change}


def reversal(
    fits: Sequence[Inference],
    outcome: Outcome,
    topic: Topic,
    now: Estimate,
    wanted: Collection[Change],
) -> Reversal | None:
    """Look for another sign in the earlier steps, the latest first, then at the predictor alone."""
    (*earlier, last), column = fits, topic.columns[0]
    if not wanted or not now.estimate:
        return None
    is_clear = is_significant(now, last.level)

    def changed(fit: Inference, step: int | None, kinds: Collection[Change]) -> Reversal | None:
        before = topic_effect(fit, outcome, topic)
        row = before.row
        change = _change(row.estimate / now.estimate, is_significant(row, fit.level), is_clear)
        if change is None or change not in kinds or row.p_value is None:
            return None
        ratio = odds_ratios(fit).get(row.term)
        return Reversal(before=before, step=step, odds_ratio=ratio, change=change)

    for number, fit in reversed(list(enumerate(earlier, 1))):
        if column in fit.estimable and fit.are_determined([column])[0]:
            with suppress(ModelError):
                if found := changed(fit, number, {"reversed"}):
                    return found
    if not last.model.is_centred:
        return None
    # The correlation spares most predictors a fit of their own.
    t = _plain_t(last.model, column)
    if t * now.estimate >= 0 and (abs(t) > _CLEAR_T) == is_clear:
        return None
    found = None
    with suppress(ModelError):
        found = changed(last.refit(_alone(last.model, column)), None, wanted)
    if found and found.change in ("emerged", "flipped") and abs(t) > _CLEAR_T:
        # "Not significant" would contradict the table of correlations.
        return replace(found, change="opposite") if t * now.estimate < 0 else None
    return found


def is_against_correlation(model: Model, topic: Topic, now: Estimate) -> bool:
    """Say whether a lone column is clearly correlated with the outcome the other way round."""
    term = topic.terms[0]
    if not model.is_centred or len(term.variables) > 1 or any(term.every_level):
        return False
    return _plain_t(model, topic.columns[0]) * math.copysign(1, now.estimate) < -_CLEAR_T


def reordered(fit: Inference, found: Comparison) -> tuple[Effect, ...]:
    """Return the pairs whose observed means lie the other way round, the clearest first.

    Groups that are close both before and after adjustment change places by chance.
    """
    groups, weights = found.groups, fit.model.sample.weights
    each_row = weights.values[:, 0] if weights else np.ones(fit.model.sample.n)
    sums = np.bincount(groups.codes, each_row * fit.model.outcome.values[:, 0])
    means = dict(zip(groups.levels, sums / np.bincount(groups.codes, each_row), strict=True))
    pairs = []
    for each in found.contrasts or ():
        assert each.between
        this, that = (means[str(setting.value)] for setting in each.between)
        # Rounding must not order two equal means.
        is_turned = (this - that) * each.row.estimate < 0 and not math.isclose(this, that)
        is_wide = fit.model.family != "binomial" and abs(this - that) > each.row.std_error
        if is_turned and (is_wide or is_significant(each.row, fit.level)):
            pairs.append(each)
    return tuple(sorted(pairs, key=lambda each: -round(abs(each.row.statistic or 0), 6)))


def _change(ratio: float, was_clear: bool, is_clear: bool) -> Change | None:
    """`ratio` is that of the earlier estimate to the adjusted one."""
    if was_clear and ratio < 0:
        return "reversed"
    if was_clear:
        return "vanished" if not is_clear and ratio > 1 / _MUCH_SMALLER else None
    if is_clear:
        return "emerged" if ratio < _MUCH_SMALLER else None
    return "flipped" if ratio < -_NEGLIGIBLE else None


def _alone(model: Model, column: DesignColumn) -> Model:
    intercept = Term(name=INTERCEPT, variables=(), every_level=())
    columns = (*design_columns([intercept]), column)
    return replace(model, terms=(intercept, column.term), columns=columns, absorbed=None)


def _plain_t(model: Model, column: DesignColumn) -> float:
    """Return the classical t of a column's correlation with the outcome."""
    (variable,), sample = column.term.variables, model.sample
    weights = sample.weights.values[:, 0] if sample.weights else None
    values = variable.codes if isinstance(variable, FactorVariable) else variable.values[:, 0]
    (xx, xy), (_, yy) = deviation_products([values, model.outcome.values[:, 0]], weights)
    r = float(xy) / (math.sqrt(xx) * math.sqrt(yy) or math.inf)
    return r * math.sqrt((sample.n - 2) / (1 - r * r)) if abs(r) < 1 else r * math.inf
