"""Effect sizes of coefficients, and what each hierarchical step adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.findings.topics import Topic, topics_of
from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary, SquaresTest
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.model.records import DesignColumn, Model, Term
from twicefit.formulas.sample.variables import FactorVariable

from .predictors import Quantity, standard_deviation
from .term_tests import joint_test, single_tests


@dataclass(frozen=True, kw_only=True)
class EffectSize:
    """None where a coefficient's size would depend on where zero lies."""

    term: str
    beta: float | None
    beta_low: float | None
    beta_high: float | None
    sr_squared: float | None
    f_squared: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    model: Model
    added: tuple[Term, ...]
    summary: LeastSquaresSummary
    columns: tuple[DesignColumn, ...]
    coefficients: tuple[Estimate, ...]
    effect_sizes: tuple[EffectSize, ...]
    change: SquaresTest
    """Of the added terms, on this step's own error; for the first step, the overall test."""
    delta_r_squared: float
    f_squared: float | None

    def flat(self, number: int) -> dict[str, Any]:
        summary, change = self.summary, self.change
        return {
            "step": number,
            "formula": self.model.formula,
            "n": summary.n,
            "r_squared": summary.r_squared,
            "adj_r_squared": summary.adj_r_squared,
            "delta_r_squared": self.delta_r_squared,
            "f_squared": self.f_squared,
            **{name: value for name, value in vars(change).items() if name != "term"},
            "model_statistic": summary.f_statistic,
            "model_df": summary.df_model,
            "model_p_value": summary.p_value,
        }


def steps_of(fits: Sequence[LeastSquaresFit], last_topics: Sequence[Topic]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for number, fit in enumerate(fits, 1):
        summary, earlier = fit.summary(), set(steps[-1].model.terms if steps else ())
        change = summary.overall_test
        if steps:
            new = [column for column in fit.estimable if column.term not in earlier]
            change = replace(change, sum_sq=0.0, df=0, statistic=None, p_value=None, log_p=None)
            if new:
                change = joint_test(fit, f"step {number}", new)
        topics = last_topics if fit is fits[-1] else topics_of(fit)
        steps.append(
            Step(
                model=fit.model,
                added=tuple(t for t in fit.model.terms if t.variables and t not in earlier),
                summary=summary,
                columns=fit.estimable,
                coefficients=fit.coefficients(),
                effect_sizes=_effect_sizes(fit, topics),
                change=change,
                delta_r_squared=min(change.sum_sq / summary.ss_total, 1.0)
                if steps
                else summary.r_squared,
                f_squared=change.sum_sq / summary.ss_error if summary.ss_error else None,
            )
        )
    return tuple(steps)


def _effect_sizes(fit: LeastSquaresFit, topics: Sequence[Topic]) -> tuple[EffectSize, ...]:
    model, summary, tests = fit.model, fit.summary(), single_tests(fit)
    weights = model.sample.weights.values[:, 0] if model.sample.weights else None
    unique: set[DesignColumn] = set()
    standardizable: set[DesignColumn] = set()
    for topic in topics:
        is_curve = any(isinstance(p, Quantity) and not p.has_one_slope for p in topic.predictors)
        if topic.is_separable and not is_curve and not any(topic.terms[0].every_level):
            unique.update(topic.columns)
            standardizable.update(topic.columns if len(topic.predictors) == 1 else ())
    spreads = _spreads(standardizable, weights)
    outcome = standard_deviation(model.outcome.values[:, 0], weights) if spreads else 1.0
    sizes = []
    for column, row in zip(fit.estimable, fit.coefficients(), strict=True):
        beta, low, high = (
            value * spreads[column] / outcome if column in spreads and value is not None else None
            for value in (row.estimate, row.conf_low, row.conf_high)
        )
        own = tests[column].sum_sq if column in unique and column in tests else None
        sizes.append(
            EffectSize(
                term=column.name,
                beta=beta,
                beta_low=low,
                beta_high=high,
                sr_squared=None if own is None else min(own / summary.ss_total, 1.0),
                f_squared=None if own is None else own / summary.ss_error,
            )
        )
    return tuple(sizes)


def _spreads(columns: set[DesignColumn], weights: Floats | None) -> dict[DesignColumn, float]:
    """Return the SD of each column of a main effect."""
    spreads = {}
    dummies: dict[FactorVariable, Floats] = {}
    for column in columns:
        (variable,), (part,) = column.term.variables, column.parts
        if not isinstance(variable, FactorVariable):
            spreads[column] = standard_deviation(variable.values[:, part], weights)
            continue
        if variable not in dummies:
            totals, n = np.bincount(variable.codes, weights), len(variable.codes)
            shares = totals / totals.sum()
            dummies[variable] = np.sqrt(shares * (1 - shares) * n / (n - 1))
        spreads[column] = float(dummies[variable][part])
    return spreads
