"""Effect sizes of coefficients, and what each hierarchical step adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.fit.answers import (
    Estimate,
    JointTest,
    LeastSquaresSummary,
    LogisticSummary,
    SquaresTest,
    Summary,
)
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.fit.derivations import (
    Rescaling,
    SharesOfCoefficient,
    SharesOfTest,
    Size,
    Standardising,
)
from twicefit.formulas.fit.protocols import Inference, is_least_squares, is_logistic
from twicefit.formulas.model.records import DesignColumn, Model, Term
from twicefit.formulas.sample.variables import Variable

from .effects import LARGEST_LOG_ODDS, Effect, reach
from .predictors import Quantity
from .term_tests import joint_test, untested
from .topics import Topic, topics_of

_LOGISTIC_FIT = ("deviance", "aic", "bic", "auc", "nagelkerke_r_squared", "mcfadden_r_squared")


@dataclass(frozen=True, kw_only=True)
class EffectSize:
    """None where a coefficient's size would depend on where zero lies."""

    term: str
    beta: float | None = None
    beta_low: float | None = None
    beta_high: float | None = None
    sr_squared: float | None = None
    f_squared: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    model: Model
    added: tuple[Term, ...]
    summary: Summary
    columns: tuple[DesignColumn, ...]
    coefficients: tuple[Estimate, ...]
    effect_sizes: tuple[EffectSize, ...]
    odds_ratios: dict[str, Size]
    """By coefficient, for a logistic model."""
    scaled_ratios: dict[str, Effect]
    """The same for a number's increment, where one unit is far too little or too much of it."""
    change: JointTest
    """Of the added terms, on this step's own error; for the first step, the overall test."""
    delta_r_squared: float
    f_squared: float | None

    @property
    def squares(self) -> LeastSquaresSummary:
        """For what is said only of a linear model."""
        assert isinstance(self.summary, LeastSquaresSummary)
        return self.summary

    @property
    def r_squared(self) -> float:
        """Nagelkerke's, for a logistic model, as is its change."""
        return _r_squared(self.summary)

    def coefficient_numbers(self) -> list[dict[str, Any]]:
        return coefficient_numbers(self.coefficients, self.odds_ratios)

    def flat(self, number: int) -> dict[str, Any]:
        summary, change = self.summary, self.change
        fit: dict[str, float | None]
        if isinstance(summary, LogisticSummary):
            fit = {name: vars(summary)[name] for name in _LOGISTIC_FIT}
            fit["delta_nagelkerke_r_squared"] = self.delta_r_squared
        else:
            fit = {"r_squared": summary.r_squared, "adj_r_squared": summary.adj_r_squared}
            fit |= {"delta_r_squared": self.delta_r_squared, "f_squared": self.f_squared}
        return {
            "step": number,
            "formula": self.model.formula,
            "n": summary.n,
            **fit,
            **{name: value for name, value in vars(change).items() if name != "term"},
            "model_statistic": summary.overall_test.statistic,
            "model_df": summary.df_model,
            "model_df_error": summary.df_error,
            "model_p_value": summary.p_value,
        }


def steps_of(fits: Sequence[Inference], last_topics: Sequence[Topic]) -> tuple[Step, ...]:
    steps: list[Step] = []
    for number, fit in enumerate(fits, 1):
        summary, earlier = fit.summary(), set(steps[-1].model.terms if steps else ())
        change = step_change(fit, steps[-1].model if steps else None, number)
        gain, f_squared = max(_r_squared(summary) - (steps[-1].r_squared if steps else 0), 0), None
        if isinstance(change, SquaresTest) and isinstance(summary, LeastSquaresSummary):
            shares = fit.derive(SharesOfTest(change, summary))
            gain, f_squared = shares.sr_squared, shares.f_squared
        topics = last_topics if fit is fits[-1] else topics_of(fit)
        steps.append(
            Step(
                model=fit.model,
                added=tuple(t for t in fit.model.terms if t.variables and t not in earlier),
                summary=summary,
                columns=fit.estimable,
                coefficients=fit.coefficients(),
                effect_sizes=_effect_sizes(fit, topics),
                odds_ratios=odds_ratios(fit),
                scaled_ratios=_scaled_ratios(fit, [*topics, *last_topics])
                if is_logistic(fit)
                else {},
                change=change,
                delta_r_squared=gain if steps else _r_squared(summary),
                f_squared=f_squared,
            )
        )
    return tuple(steps)


def step_change(fit: Inference, previous: Model | None, number: int) -> JointTest:
    """Test the terms that the `previous` step's model lacks."""
    overall = fit.summary().overall_test
    if not previous:
        return overall
    earlier = set(previous.terms)
    new = [column for column in fit.estimable if column.term not in earlier]
    return joint_test(fit, f"step {number}", new) if new else untested(fit, overall.term)


def odds_ratios(fit: Inference) -> dict[str, Size]:
    """Return those that a float can hold, which the odds in the year 0 may not be."""
    return {
        row.term: fit.derive(Rescaling(row, "ratio", logarithm="log"))
        for row in (fit.coefficients() if is_logistic(fit) else ())
        if reach(row) < LARGEST_LOG_ODDS
    }


def _scaled_ratios(fit: Inference, topics: Sequence[Topic]) -> dict[str, Effect]:
    quantities: dict[tuple[Variable, ...], Quantity] = {
        each.variables: each
        for topic in topics
        for each in topic.predictors
        if isinstance(each, Quantity) and each.shape == "linear"
        if not (each.is_date or each.is_time)
    }
    found = {}
    for column, row in zip(fit.estimable, fit.coefficients(), strict=True):
        quantity = quantities.get(column.term.variables)
        step = quantity.increment.step if quantity else 1
        if quantity and step != 1 and reach(row) * step < LARGEST_LOG_ODDS:
            size = fit.derive(Rescaling(row, "ratio", step, "log"))
            found[row.term] = Effect(row=row, predictor=quantity, size=size)
    return found


def coefficient_numbers(
    rows: Sequence[Estimate], ratios: Mapping[str, Size]
) -> list[dict[str, Any]]:
    numbers = []
    for row in rows:
        own = dict(vars(row))
        if ratios:
            ratio = ratios.get(row.term)
            own["odds_ratio"] = ratio and ratio.value
            own["odds_ratio_low"] = ratio and ratio.low
            own["odds_ratio_high"] = ratio and ratio.high
        numbers.append(own)
    return numbers


def _r_squared(summary: Summary) -> float:
    return (
        summary.r_squared
        if isinstance(summary, LeastSquaresSummary)
        else summary.nagelkerke_r_squared
    )


def _effect_sizes(fit: Inference, topics: Sequence[Topic]) -> tuple[EffectSize, ...]:
    if not is_least_squares(fit):
        return tuple(EffectSize(term=column.name) for column in fit.estimable)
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
