"""Effect sizes of coefficients, and what each hierarchical step adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary, SquaresTest
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.fit.derivations import SharesOfCoefficient, SharesOfTest, Standardising
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.model.records import DesignColumn, Model, Term

from .predictors import Quantity
from .term_tests import joint_test
from .topics import Topic, topics_of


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
        shares = fit.derive(SharesOfTest(change, summary))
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
                delta_r_squared=shares.sr_squared if steps else summary.r_squared,
                f_squared=shares.f_squared,
            )
        )
    return tuple(steps)


def _effect_sizes(fit: LeastSquaresFit, topics: Sequence[Topic]) -> tuple[EffectSize, ...]:
    summary = fit.summary()
    unique: set[DesignColumn] = set()
    standardizable: set[DesignColumn] = set()
    for topic in topics:
        is_curve = any(isinstance(p, Quantity) and not p.has_one_slope for p in topic.predictors)
        if topic.is_separable and not is_curve and not any(topic.terms[0].every_level):
            unique.update(topic.columns)
            standardizable.update(topic.columns if len(topic.predictors) == 1 else ())
    classical = fit.with_errors(CLASSICAL).coefficients()
    sizes = []
    for column, row, plain in zip(fit.estimable, fit.coefficients(), classical, strict=True):
        beta = fit.derive(Standardising(column, row)) if column in standardizable else None
        shares = None
        if column in unique and plain.statistic is not None:
            shares = fit.derive(SharesOfCoefficient(plain.statistic, summary, column.name))
        sizes.append(
            EffectSize(
                term=column.name,
                beta=beta.value if beta else None,
                beta_low=beta.low if beta else None,
                beta_high=beta.high if beta else None,
                sr_squared=shares.sr_squared if shares else None,
                f_squared=shares.f_squared if shares else None,
            )
        )
    return tuple(sizes)
