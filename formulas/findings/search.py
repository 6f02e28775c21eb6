"""Gather the findings of a fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import JointTest, LeastSquaresSummary, SquaresTest, Summary
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.derivations import Shares, SharesOfTest, Size
from twicefit.formulas.fit.protocols import Inference, is_least_squares, is_logistic
from twicefit.formulas.inference.curves import Curve, curve
from twicefit.formulas.inference.descriptives import outcome_histogram
from twicefit.formulas.inference.effect_sizes import EffectSize, Step, steps_of
from twicefit.formulas.inference.effects import (
    Effect,
    Outcome,
    is_significant,
    mean_sizes,
    outcome_of,
)
from twicefit.formulas.inference.hypothesis_tests import HypothesisTest, one_sided
from twicefit.formulas.inference.means import Adjustment, is_balanced
from twicefit.formulas.inference.predictors import USUAL, Conventions, Predictor, Quantity, Tangle
from twicefit.formulas.inference.retests import FollowUp
from twicefit.formulas.inference.reversals import is_against_correlation
from twicefit.formulas.inference.risks import MarginalEffect, marginal_effects
from twicefit.formulas.inference.sensitivity import NO_NUMBERS, Sensitivity, sensitivity
from twicefit.formulas.inference.term_tests import TestType, term_tests
from twicefit.formulas.inference.topics import Topic, topic_tests, topics_of, without_aliased_terms
from twicefit.formulas.inference.weighting import observed_shifts
from twicefit.formulas.inference.whole_model import (
    AnovaRow,
    anova_rows,
    equation_leeway,
    r_squared_limits,
    residual_quartiles,
)
from twicefit.formulas.model.focal import as_in_model
from twicefit.formulas.model.records import DesignColumn, Model
from twicefit.formulas.sample.variables import NumericVariable, Variable

from .choice import focal_topics, leading
from .context import in_context
from .emphasis import headlines, illustrated, with_net_cases, with_roles
from .masking import Masking, masking
from .passages import Passage, Records, passage
from .top_down import averaged_effect, with_lower_terms
from .withheld import Withholding, withheld

_ROUNDING_SHARE = 0.05
"""Of the residuals' size: the most that one rounded coefficient may move a fitted value."""
_LISTS = (
    *("associations", "joint_tests", "adjusted_means", "contrasts", "simple_slopes"),
    *("johnson_neyman", "curves", "turning_points"),
    *("cohens_d", "equal_slopes", "separate_slopes", "reversals"),
    "differences_in_differences",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    errors: Covariance
    level: float
    is_perfect: bool
    outcome: Outcome
    steps: tuple[Step, ...]
    test_type: TestType
    terms: tuple[JointTest, ...]
    anova: tuple[AnovaRow, ...]
    """Empty for a logistic model, as are the residuals' quartiles."""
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
    other_curves: dict[Topic, Curve]
    """Of those that are significant polynomials, whose coefficients show no direction."""
    turned: tuple[Topic, ...]
    """Those of the others that are significant, with the opposite sign to their correlation."""
    masking: Masking | None
    headlines: tuple[Passage, ...]
    """All that are told in full, lower terms too, in the Summary's order."""
    shares: dict[Topic, Shares]
    """Of the variance, for each told topic of a least-squares fit."""
    marginal_effects: tuple[MarginalEffect, ...]
    """Of a logistic model."""
    withheld: tuple[dict[DesignColumn, Withholding], ...]
    """For each step."""
    tests: tuple[HypothesisTest, ...]
    """The author's own."""
    has_focal: bool
    is_balanced: bool
    """Its predictors are groups, and so evenly crossed that adjusting changes no mean."""
    bent: tuple[str, ...]
    """The data columns along which the model's form clearly fails."""
    curved: frozenset[str]
    """Those, and the others whose squares it lacks: a null slope is then no null association."""
    sensitivity: Sensitivity | None

    @property
    def model(self) -> Model:
        return self.steps[-1].model

    @property
    def summary(self) -> Summary:
        return self.steps[-1].summary

    @property
    def squares(self) -> LeastSquaresSummary:
        return self.steps[-1].squares

    @property
    def effect_sizes(self) -> tuple[EffectSize, ...]:
        return self.steps[-1].effect_sizes

    @property
    def valid_terms(self) -> tuple[JointTest, ...]:
        """The tests of all terms but the clusters' own, for which clustered errors do not hold."""
        own = {term.name for term in self.model.cluster_terms}
        return tuple(test for test in self.terms if test.term not in own)

    def numbers(self) -> dict[str, Any]:
        """Return all that the text prints beyond the coefficients and the fit, as flat records."""
        lists: Records = {name: [] for name in _LISTS}
        for each in (*self.passages, *(low for top in self.passages for low in top.lower)):
            shares = vars(self.shares[each.topic]) if each.topic in self.shares else {}
            lists["joint_tests"].append({**vars(each.test), **shares})
            for name, records in each.numbers().items():
                lists[name] += records
        lists["joint_tests"] += map(vars, self.others.values())
        for shape in self.other_curves.values():
            lists["turning_points"] += map(vars, shape.turning_points)
        lists["joint_tests"] += [vars(self.masking.test)] if self.masking else []
        interval, checks = self.r_squared_interval, self.sensitivity
        quartiles = ("min", "q1", "median", "q3", "max")
        return {
            "terms": self.terms,
            "term_test_type": self.test_type,
            "anova": self.anova,
            "steps": [step.flat(number) for number, step in enumerate(self.steps, 1)],
            "step_coefficients": [
                {**row, "term": f"{row['term']} | step {number}", "beta": size.beta}
                for number, step in enumerate(self.steps[:-1], 1)
                for row, size in zip(step.coefficient_numbers(), step.effect_sizes, strict=True)
            ],
            "effect_sizes": self.effect_sizes if self.anova else (),
            "marginal_effects": [each.flat() for each in self.marginal_effects],
            "scaled_odds_ratios": [
                each.flat() | {"term": f"{term} | step {number}"}
                for number, step in enumerate(self.steps, 1)
                for term, each in step.scaled_ratios.items()
            ],
            "r_squared_interval": interval and {"conf_low": interval[0], "conf_high": interval[1]},
            "residual_quartiles": dict(zip(quartiles, self.residual_quartiles, strict=False)),
            "outcome_mean": self.mean,
            **{
                name: list({record["term"]: dict(record) for record in records}.values())
                for name, records in lists.items()
            },
            **(checks.numbers() if checks else NO_NUMBERS),
        }


def find(
    fits: Sequence[Inference],
    *,
    focal: Sequence[str] = (),
    test_type: TestType = 2,
    contrasts: Adjustment = "tukey",
    tests: Sequence[HypothesisTest] = (),
    conventions: Conventions = USUAL,
    flagged: Sequence[int] = (),
    bent: Sequence[str] = (),
    wants_squares: Sequence[Variable] = (),
) -> Findings:
    """Work out the findings of the last fit; the others are its earlier hierarchical steps.

    `focal` names the terms or columns that the text and figure concentrate on. The findings are
    retested without the rows at the `flagged` positions, and with the squares that are wanted.
    """
    if contrasts not in ("tukey", "holm"):
        raise ModelError(f"Contrasts cannot be adjusted by {contrasts!r}. Choose tukey or holm.")
    fit = fits[-1]
    model, linear = fit.model, fit if is_least_squares(fit) else None
    outcome, topics = outcome_of(model, conventions), topics_of(fit, conventions)
    focal = [as_in_model(name, model) for name in focal]
    if linear and not conventions.legacy and (shifts := observed_shifts(fit, topics, focal)):
        topics = topics_of(fit, replace(conventions, shifts=shifts))
    entered = {term: i for i, each in reversed(list(enumerate(fits))) for term in each.model.terms}
    # Clustered errors do not hold for the clusters' own coefficients, so those are no findings.
    testable = [each for each in topics if not set(each.terms) & set(model.cluster_terms)] or topics
    wanted, terms = focal_topics(testable, focal, model), term_tests(fit, test_type)
    tested = topic_tests(fit, testable)
    chosen = wanted or leading(tested, entered)
    lean = without_aliased_terms(fit)
    told: Sequence[Passage] = [
        passage(lean, outcome, topic, tested[topic], wanted=focal, adjustment=contrasts)
        for topic in chosen
    ]
    every_test = tested | _lower_tests(fit, chosen, terms, test_type)
    told = with_lower_terms(lean, outcome, told, every_test, wanted=focal, adjustment=contrasts)
    last_step = [t for t in chosen if max(map(entered.__getitem__, t.terms)) == len(fits) - 1]
    if not wanted:
        told = with_roles(told, fit.level, last_step=last_step)
    steps = [*fits[:-1], lean]
    told = [in_context(steps, outcome, each, topics, has_focal=bool(focal)) for each in told]
    told = illustrated(lean, told, topics, has_focal=bool(focal))
    if model.absorbed and is_least_squares(lean):
        told = with_net_cases(lean, told, is_main=bool(focal) or len(topics) == 1)
    is_lone_addition = len(fits) > 1 and len(last_step) == 1
    places = {variable: place for place, variable in enumerate(model.variables)}
    predictors = sorted(
        {p for t in topics for p in t.predictors}, key=lambda p: places[p.variables[0]]
    )
    apart = {
        part
        for each in topics
        if each not in testable or not each.is_separable
        for part in each.parts
    }
    movable = [p for p in predictors if not isinstance(p, Tangle) and p not in apart]
    others = {topic: test for topic, test in tested.items() if topic not in chosen}
    is_mean = model.has_intercept and not topics
    # A retest of a term beneath an interaction is of Type II, so it cannot speak for another type.
    retested = [
        each if test_type == 2 or conventions.legacy else replace(each, lower=()) for each in told
    ]
    return Findings(
        errors=fit.errors,
        level=fit.level,
        is_perfect=fit.is_perfect,
        outcome=outcome,
        steps=steps_of(fits, topics),
        test_type=test_type,
        terms=terms,
        anova=anova_rows(linear.summary()) if linear else (),
        r_squared_interval=r_squared_limits(linear) if linear else None,
        residual_quartiles=residual_quartiles(linear) if linear else (),
        equation_leeway=equation_leeway(fit, _ROUNDING_SHARE),
        mean=mean_sizes(fit, fit.coefficients(), outcome)[0] if is_mean else None,
        histogram=outcome_histogram(model) if is_mean else None,
        predictors=tuple(predictors),
        passages=told,
        others=others,
        other_curves={} if conventions.legacy else _curves(lean, outcome, others),
        turned=_turned(fit, list(others)),
        masking=None if conventions.legacy else masking(fit, tested, wanted),
        headlines=headlines(
            told, fit.level, first=wanted or (last_step if is_lone_addition else ())
        ),
        shares={
            each.topic: fit.derive(SharesOfTest(each.test, linear.summary()))
            for top in told
            for each in (top, *top.lower)
            if linear and isinstance(each.test, SquaresTest) and each.test.p_value is not None
        },
        marginal_effects=marginal_effects(lean, movable) if is_logistic(lean) else (),
        withheld=tuple(map(withheld, fits)),
        tests=tuple(tests),
        has_focal=bool(focal),
        is_balanced=bool(linear) and is_balanced(model, predictors),
        bent=tuple(bent),
        curved=frozenset(bent).union(*(each.sources for each in wants_squares)),
        sensitivity=sensitivity(
            fit,
            *_retested(retested, fit.level, () if conventions.legacy else tests),
            earlier_steps=fits[:-1],
            controls=[*others, *_only_tested(retested)],
            flagged=flagged,
            wants_squares=wants_squares,
            legacy=conventions.legacy,
        ),
    )


def _curves(
    fit: Inference, outcome: Outcome, controls: dict[Topic, JointTest]
) -> dict[Topic, Curve]:
    return {
        topic: curve(fit, outcome, first, topic.columns)
        for topic, test in controls.items()
        if topic.is_separable and len(topic.predictors) == 1 and not topic.crossed
        if isinstance(first := topic.predictors[0], Quantity) and first.shape == "polynomial"
        if is_significant(test, fit.level)
    }


def _turned(fit: Inference, controls: Sequence[Topic]) -> tuple[Topic, ...]:
    rows = dict(zip(fit.estimable, fit.coefficients(), strict=True))
    return tuple(
        topic
        for topic in controls
        if len(topic.columns) == 1 and topic.is_separable
        if is_significant(row := rows[topic.columns[0]], fit.level)
        and is_against_correlation(fit.model, topic, row)
    )


def _retested(
    passages: Sequence[Passage], level: float, tests: Sequence[HypothesisTest]
) -> tuple[list[Topic], dict[Topic, FollowUp]]:
    """List what the text concludes: the topics, and what follows up a significant test."""
    told = [p for top in passages for p in (top, *(low for low in top.lower if low.detail))]
    follow_ups = {
        each.topic: each.detail
        for each in told
        if isinstance(each.detail, FollowUp) and is_significant(each.test, level)
    }
    return [_as_told(each, tests) for each in told if not each.topic.remainder], follow_ups


def _only_tested(passages: Sequence[Passage]) -> list[Topic]:
    """List the terms of a factorial design of which the text gives only the test."""
    lower = (each for top in passages for each in top.lower if not each.detail)
    return list(dict.fromkeys(each.topic for each in lower if each.topic.is_factorial))


def _as_told(passage: Passage, tests: Sequence[HypothesisTest]) -> Topic:
    """Retest the estimate that the text judges by: an averaged one, or the author's one-sided."""
    topic, asked = passage.topic, None
    if topic.crossed and isinstance(passage.detail, Effect) and not topic.is_factorial:
        asked = averaged_effect(topic.parts[0]).combination
    elif not topic.crossed and len(topic.columns) == 1:
        name = topic.columns[0].name
        asked = (own := one_sided(tests, name)) and replace(own, name=name)
    if not asked:
        return topic
    return replace(topic, hypothesis=replace(topic.hypothesis, tested=(asked,), given=()))


def _lower_tests(
    fit: Inference, topics: Sequence[Topic], terms: Sequence[JointTest], kind: TestType
) -> dict[Topic, JointTest]:
    """Take each from the table of terms, unless it would then depend on where a zero lies."""
    rows = {row.term: row for row in terms}
    tests: dict[Topic, JointTest] = {}
    for topic in dict.fromkeys(low for each in topics for low in each.beneath):
        if any(term.name not in rows for term in topic.terms):
            continue
        has_dummy = any(isinstance(v, NumericVariable) for p in topic.crossed for v in p.variables)
        is_tabled = len(topic.terms) == 1 and (kind == 2 or not has_dummy)
        tests[topic] = rows[topic.name] if is_tabled else fit.joint(topic.hypothesis)
    return tests
