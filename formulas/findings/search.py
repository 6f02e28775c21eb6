"""Gather the findings of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import JointTest, LeastSquaresSummary
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.descriptives import outcome_histogram
from twicefit.formulas.inference.effect_sizes import EffectSize, Step, steps_of
from twicefit.formulas.inference.effects import Effect, Outcome, mean_sizes
from twicefit.formulas.inference.means import Adjustment
from twicefit.formulas.inference.predictors import Predictor
from twicefit.formulas.inference.sensitivity import Sensitivity, sensitivity
from twicefit.formulas.inference.term_tests import TermTest, TestType, term_tests
from twicefit.formulas.inference.topics import Topic, topic_tests, topics_of, without_aliased_terms
from twicefit.formulas.inference.whole_model import (
    AnovaRow,
    anova_rows,
    equation_leeway,
    r_squared_limits,
    residual_quartiles,
)
from twicefit.formulas.model.records import Model

from .choice import focal_topics, leading
from .passages import Passage, passage
from .views import parallel_view, view

_MOST_FIGURES = 3
_ROUNDING_SHARE = 0.05
"""Of the residuals' size: the most that one rounded coefficient may move a fitted value."""
_LISTS = (
    *("associations", "joint_tests", "adjusted_means", "contrasts", "simple_slopes"),
    *("johnson_neyman", "curves", "turning_points"),
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    errors: Covariance
    level: float
    is_perfect: bool
    outcome: Outcome
    steps: tuple[Step, ...]
    test_type: TestType
    terms: tuple[TermTest, ...]
    anova: tuple[AnovaRow, ...]
    r_squared_interval: tuple[float, float] | None
    """Only under classical errors, with an intercept."""
    residual_quartiles: tuple[float, ...]
    """From the minimum to the maximum; with weights, of the weighted residuals, as in R."""
    equation_leeway: tuple[float, ...]
    """How far each coefficient may be rounded while the equation still gives the fitted values."""
    mean: Size | None
    """Of a model with an intercept alone."""
    histogram: tuple[Floats, Floats] | None
    """The outcome's counts and bin edges, for the same model."""
    predictors: tuple[Predictor, ...]
    """In the formula's order."""
    passages: tuple[Passage, ...]
    """The main finding first."""
    others: dict[Topic, JointTest]
    """The topics that the text leaves to the tables."""
    has_focal: bool
    sensitivity: Sensitivity | None

    @property
    def model(self) -> Model:
        return self.steps[-1].model

    @property
    def summary(self) -> LeastSquaresSummary:
        return self.steps[-1].summary

    @property
    def effect_sizes(self) -> tuple[EffectSize, ...]:
        return self.steps[-1].effect_sizes

    @property
    def main_passages(self) -> tuple[Passage, ...]:
        """The first three that the author named; else the first, and the two largest others."""
        first, rest = self.passages[:1], self.passages[1:]
        ranked = rest if self.has_focal else sorted(rest, key=lambda each: -each.test.explained)
        return (*first, *ranked[:2])

    def numbers(self) -> dict[str, Any]:
        """Return all that the text prints beyond the coefficients and the fit, as flat records."""
        lists: dict[str, list[dict[str, Any]]] = {name: [] for name in _LISTS}
        for each in self.passages:
            lists["joint_tests"].append(vars(each.test))
            for name, records in each.numbers().items():
                lists[name] += records
        lists["joint_tests"] += map(vars, self.others.values())
        interval, checks = self.r_squared_interval, self.sensitivity
        quartiles = ("min", "q1", "median", "q3", "max")
        return {
            "terms": self.terms,
            "term_test_type": self.test_type,
            "anova": self.anova,
            "steps": [step.flat(number) for number, step in enumerate(self.steps, 1)],
            "step_coefficients": [
                {**vars(row), "term": f"{row.term} | step {number}", "beta": size.beta}
                for number, step in enumerate(self.steps[:-1], 1)
                for row, size in zip(step.coefficients, step.effect_sizes, strict=True)
            ],
            "effect_sizes": self.effect_sizes,
            "r_squared_interval": interval and {"conf_low": interval[0], "conf_high": interval[1]},
            "residual_quartiles": dict(zip(quartiles, self.residual_quartiles, strict=True)),
            "outcome_mean": self.mean,
            **{
                name: list({record["term"]: dict(record) for record in records}.values())
                for name, records in lists.items()
            },
            "sensitivity": [retest.flat() for retest in checks.retests] if checks else [],
            "sensitivity_error_ratios": checks and checks.error_ratios,
            "sensitivity_omitted_rows": list(checks.omitted_rows) if checks else [],
        }


def find(
    fits: Sequence[LeastSquaresFit],
    *,
    focal: Sequence[str] = (),
    test_type: TestType = 2,
    contrasts: Adjustment = "tukey",
) -> Findings:
    """Work out the findings of the last fit; the others are its earlier hierarchical steps.

    `focal` names the terms or columns that the text and figure concentrate on.
    """
    if contrasts not in ("tukey", "holm"):
        raise ModelError(f"Contrasts cannot be adjusted by {contrasts!r}. Choose tukey or holm.")
    fit = fits[-1]
    model, summary = fit.model, fit.summary()
    outcome, topics = Outcome.of(model.outcome), topics_of(fit)
    entered = {term: i for i, each in reversed(list(enumerate(fits))) for term in each.model.terms}
    # Clustered errors do not hold for the clusters' own coefficients, so those are no findings.
    testable = [each for each in topics if not set(each.terms) & set(model.cluster_terms)] or topics
    wanted, tests = focal_topics(testable, focal, model), topic_tests(fit, testable)
    chosen = wanted or leading(tests, entered)
    lean = without_aliased_terms(fit)
    passages = [
        passage(lean, outcome, topic, tests[topic], wanted=focal, adjustment=contrasts)
        for topic in chosen
    ]
    predictors = {predictor for topic in topics for predictor in topic.predictors}
    places = {variable: place for place, variable in enumerate(model.variables)}
    is_mean = model.has_intercept and not topics
    return Findings(
        errors=fit.errors,
        level=fit.level,
        is_perfect=fit.is_perfect,
        outcome=outcome,
        steps=steps_of(fits, topics),
        test_type=test_type,
        terms=term_tests(fit, test_type),
        anova=anova_rows(summary),
        r_squared_interval=r_squared_limits(fit),
        residual_quartiles=residual_quartiles(fit),
        equation_leeway=equation_leeway(fit, _ROUNDING_SHARE),
        mean=mean_sizes(fit, fit.coefficients(), outcome)[0] if is_mean else None,
        histogram=outcome_histogram(model) if is_mean else None,
        predictors=tuple(sorted(predictors, key=lambda each: places[each.variables[0]])),
        passages=_illustrated(lean, passages, topics, has_focal=bool(focal)),
        others={topic: test for topic, test in tests.items() if topic not in chosen},
        has_focal=bool(focal),
        sensitivity=sensitivity(fit, [topic for topic in chosen if not topic.remainder]),
    )


def _illustrated(
    fit: LeastSquaresFit, passages: Sequence[Passage], topics: Sequence[Topic], *, has_focal: bool
) -> tuple[Passage, ...]:
    """Draw what one coefficient cannot show, and a lone or named main finding."""
    result: list[Passage] = []
    has_others = len(topics) > 1
    for each in passages:
        is_main = not result and (has_focal or not has_others)
        has_room = len([done for done in result if done.view]) < _MOST_FIGURES
        drawn = parallel_view(fit, each.topic, topics) if each.detail else None
        if each.detail and has_room and (is_main or not isinstance(each.detail, Effect)):
            drawn = drawn or view(fit, each.topic, each.focal, has_others=has_others)
        result.append(replace(each, view=drawn))
    return tuple(result)
