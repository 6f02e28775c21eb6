"""Does each conclusion survive the other analyses that are valid for the design?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.covariance import CLASSICAL
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import Inference, is_logistic

from .curves import Curve, along_curve, bend_test
from .effects import Effect, difference, exact, has_only_effect, outcome_of
from .influence import influence
from .interactions import Interaction, SimpleTest, simple_questions, simple_tests
from .means import Comparison, family_of_pairs
from .predictors import USUAL
from .topics import Topic, topic_effect
from .variants import Variant, Variants, variants_of, without_pivotal_rows

Shift: TypeAlias = Literal["lost", "gained", "reversed"]
FollowUp: TypeAlias = Comparison | Curve | Interaction
Part: TypeAlias = Effect | SimpleTest | Curve
"""A pair of levels, a slope at some value or a simple effect; a curve stands for its bend."""
_Results: TypeAlias = Callable[[Inference], dict[Topic, Estimate | JointTest]]

OMISSIONS = ("without", "flagged")
_LEAST_PULL = 0.01
_MOST_CONTROL_COLUMNS = 30
_LARGE_MOVE = 1 / 3
_NOTABLE_COOK = 0.3
_BEYOND_DOUBT = 1e-4
"""A model with a smaller p cannot lose its significance unless one of its findings does."""
_MOST_PIVOTAL_COLUMNS = 12
"""Of more, one is always near its critical value, and the text reports only their joint test."""


@dataclass(frozen=True, kw_only=True)
class Retest:
    topic: Topic
    analysis: Variant
    reported: Estimate | JointTest
    result: Estimate | JointTest
    change: Shift | None
    """What became of its significance."""
    part: Part | None = None
    """What was reported, where a follow-up is retested and not the whole topic."""
    odds_ratio: Size | None = None
    """Of a logistic model's lone slope or pair of groups, without the omitted rows."""

    @property
    def is_turned(self) -> bool:
        """It is significant, and with the other sign than the reported estimate's."""
        return self.change in ("gained", "reversed") and _flips(self.reported, self.result)

    @property
    def large_move(self) -> float:
        """The estimate's move in standard errors, if it is one or more and a third of its size."""
        before, after = self.reported, self.result
        if not (isinstance(before, Estimate) and isinstance(after, Estimate)):
            return 0.0
        move, error = abs(after.estimate - before.estimate), min(before.std_error, after.std_error)
        size = max(abs(before.estimate), abs(after.estimate))
        return move / error if move >= max(error, _LARGE_MOVE * size) and error else 0.0

    def flat(self) -> dict[str, Any]:
        result, name = self.result, self.result.term if self.part else self.topic.name
        return {
            "term": f"{name} | {self.analysis}",
            "finding": self.topic.name,
            "analysis": self.analysis,
            "estimate": getattr(result, "estimate", None),
            "std_error": getattr(result, "std_error", None),
            "test": result.distribution,
            "statistic": result.statistic,
            "df": result.df,
            "df_error": getattr(result, "df_error", None),
            "p_value": result.p_value,
            "change": self.change,
            **({"odds_ratio": self.odds_ratio.value} if self.odds_ratio else {}),
        }


@dataclass(frozen=True, kw_only=True)
class ModelRetest:
    """The overall test, under an analysis that changes its significance."""

    analysis: Variant
    p_value: float | None
    change: Shift


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    analyses: tuple[Variant, ...]
    """The reported one first; those that do not exist for this model are left out."""
    omitted_rows: tuple[int, ...]
    omitted_cluster: int | None
    """Its first row, since its name may be a person's."""
    is_pivotal: bool
    """An omitted row was chosen for its effect on a test, and not by Cook's distance."""
    has_notable_row: bool = False
    """A row's Cook's distance is large enough that whatever its loss changes is worth telling."""
    retests: tuple[Retest, ...]
    pairs: tuple[Retest, ...]
    """Of the pairwise comparisons, under the `alternatives`."""
    probes: tuple[Retest, ...]
    """Of the curves' bends and slopes and the interactions' simple effects, likewise."""
    controls: tuple[Retest, ...] = ()
    """Of the topics that the text only mentions, under the analyses that a paper reports."""
    model_changes: tuple[ModelRetest, ...] = ()
    sole_rows: Mapping[Topic, int]
    """The findings that cannot be estimated without one row, and its number."""
    error_ratios: tuple[float, float] | None
    """The least and greatest ratio of a slope's reported SE to its classical one."""

    @property
    def alternatives(self) -> tuple[Variant, ...]:
        """Classical errors assume more than the reported ones, so they only show the difference."""
        return tuple(each for each in self.analyses[1:] if each != "classical")

    @property
    def changed(self) -> list[Retest]:
        """The findings and pairs whose significance or direction changed."""
        retests = (*self.retests, *self.pairs)
        return [each for each in retests if each.change and each.analysis in self.alternatives]

    def numbers(self) -> dict[str, Any]:
        return {
            "sensitivity": [retest.flat() for retest in self.retests],
            "sensitivity_pairs": [retest.flat() for retest in self.pairs],
            "sensitivity_probes": [retest.flat() for retest in self.probes],
            "sensitivity_controls": [retest.flat() for retest in self.controls],
            "sensitivity_model": [
                {"term": f"the model | {each.analysis}", **vars(each)}
                for each in self.model_changes
            ],
            "sensitivity_error_ratios": self.error_ratios,
            "sensitivity_omitted_rows": list(self.omitted_rows),
            "sensitivity_omitted_cluster": self.omitted_cluster,
        }


NO_NUMBERS = Sensitivity(
    analyses=(),
    omitted_rows=(),
    omitted_cluster=None,
    is_pivotal=False,
    retests=(),
    pairs=(),
    probes=(),
    sole_rows={},
    error_ratios=None,
).numbers()
"""The same keys, for a model that has nothing to retest."""


def sensitivity(
    fit: Inference,
    topics: Sequence[Topic],
    follow_ups: Mapping[Topic, FollowUp] = {},
    *,
    controls: Sequence[Topic] = (),
    flagged: Sequence[int] = (),
    legacy: bool = False,
) -> Sensitivity | None:
    """`flagged` are the positions of the rows that the diagnostics single out.

    `legacy` goes by Cook's distance alone, as analyses stored in format 1 did.
    """
    if fit.is_perfect or not topics:
        return None
    variants = variants_of(fit, () if legacy else flagged, legacy=legacy)
    if legacy or sum(len(topic.columns) for topic in controls) > _MOST_CONTROL_COLUMNS:
        controls = ()
    alpha, results = float(1 - exact(fit.level)), _tester(topics)
    if not (legacy or _leans_on_rows(fit, variants, results, alpha)):
        narrow = (topic for topic in topics if len(topic.columns) <= _MOST_PIVOTAL_COLUMNS)
        columns = [column for topic in narrow for column in topic.columns]
        tried = without_pivotal_rows(fit, variants, columns, flagged)
        variants = next((v for v in tried if _leans_on_rows(fit, v, results, alpha)), variants)
    parts = [
        Retest(
            topic=topic,
            analysis=analysis,
            reported=before,
            result=after,
            change=_change(before, after, alpha),
            part=part,
        )
        for topic, follow_up in follow_ups.items()
        for analysis, other in variants.fits.items()
        if analysis not in (fit.errors.kind, "classical")
        for part, before, after in _parts(other, topic, follow_up)
    ]
    return Sensitivity(
        analyses=tuple(variants.fits),
        omitted_rows=variants.omitted_rows,
        omitted_cluster=variants.omitted_cluster,
        is_pivotal=variants.is_pivotal,
        has_notable_row=bool((influence(fit.rows()).cooks_distance >= _NOTABLE_COOK).any()),
        retests=_retests(fit, variants.fits, results, alpha),
        pairs=tuple(each for each in parts if isinstance(follow_ups[each.topic], Comparison)),
        probes=tuple(each for each in parts if not isinstance(follow_ups[each.topic], Comparison)),
        controls=_controls(variants, fit, controls, alpha),
        model_changes=() if legacy else tuple(_model_changes(variants, fit, alpha)),
        sole_rows=_sole_rows(fit, topics),
        error_ratios=_error_ratios(fit),
    )


def _leans_on_rows(fit: Inference, variants: Variants, results: _Results, alpha: float) -> bool:
    """Say whether a finding falls without the omitted rows or cluster."""
    return any(
        _change(results(fit)[topic], after, alpha) in ("lost", "reversed")
        for analysis, other in variants.fits.items()
        if analysis in OMISSIONS
        for topic, after in results(other).items()
    )


def _retests(
    fit: Inference, others: Mapping[Variant, Inference], results: _Results, alpha: float
) -> tuple[Retest, ...]:
    return tuple(
        Retest(
            topic=topic,
            analysis=analysis,
            reported=before,
            result=results(other)[topic],
            change=_change(before, results(other)[topic], alpha),
            odds_ratio=_odds_ratio(other, topic) if analysis in OMISSIONS else None,
        )
        for topic, before in results(fit).items()
        for analysis, other in others.items()
    )


def _controls(
    variants: Variants, fit: Inference, controls: Sequence[Topic], alpha: float
) -> tuple[Retest, ...]:
    topics = [topic for topic in controls if not topic.remainder]
    wanted = ("flagged", "classical" if fit.errors.kind == "hac" else "hc3")
    others = {key: each for key, each in variants.fits.items() if key in wanted and each is not fit}
    if not (topics and others):
        return ()
    return _retests(fit, others, _tester(topics), alpha)


def _model_changes(variants: Variants, fit: Inference, alpha: float) -> Iterator[ModelRetest]:
    before = fit.summary().overall_test
    if before.df < 2 or (before.p_value or 0) < _BEYOND_DOUBT or fit.model.cluster_terms:
        return
    for analysis, other in variants.fits.items():
        if analysis not in (fit.errors.kind, "classical"):
            after = other.summary().overall_test
            if change := _change(before, after, alpha):
                yield ModelRetest(analysis=analysis, p_value=after.p_value, change=change)


def _odds_ratio(fit: Inference, topic: Topic) -> Size | None:
    """It is for the same increment as the reported one."""
    is_lone = len(topic.parts) == len(topic.predictors) == 1 and not topic.crossed
    if is_logistic(fit) and is_lone and topic.is_separable and has_only_effect(topic.parts[0]):
        with suppress(ModelError):  # Its interval is too wide to write down.
            return topic_effect(fit, outcome_of(fit.model, USUAL), topic).size
    return None


def _tester(topics: Sequence[Topic]) -> _Results:
    """Return what tests the topics under a fit, once for each fit."""
    return cast(_Results, cache(lambda fit: _results(fit, topics)))


def _results(fit: Inference, topics: Sequence[Topic]) -> dict[Topic, Estimate | JointTest]:
    single = [
        topic
        for topic in topics
        if len(topic.hypothesis.tested) == 1 and not topic.hypothesis.given
    ]
    rows = dict(zip(single, fit.estimates([t.hypothesis.tested[0] for t in single]), strict=True))
    return {topic: rows.get(topic) or fit.joint(topic.hypothesis) for topic in topics}


def _parts(
    fit: Inference, topic: Topic, told: FollowUp
) -> Iterator[tuple[Part, Estimate | JointTest, Estimate | JointTest]]:
    """Yield each part of a follow-up, with its test as reported and under this fit."""
    family = None
    match told:
        case Comparison():
            effects = told.contrasts or ()
            asked = [difference(*each.between, each.at) for each in effects if each.between]
            family = family_of_pairs(told.adjustment, len(told.groups.levels))
        case Curve():
            effects, asked = told.effects, along_curve(told.quantity)
            if told.bend and (bend := bend_test(fit, told.quantity, topic.columns)):
                yield told, told.bend, bend
        case Interaction():
            effects = told.effects
            asked = simple_questions(told.focal, told.probes) if effects else []
            for each in told.tests:
                for again in simple_tests(fit, each.groups, [each.at]):
                    yield each, each.test, again.test
    rows = fit.estimates([each.combination for each in asked], family=family)
    by_name = {row.term: row for row in rows if row}
    for effect in effects:
        if effect.row.term in by_name:
            yield effect, effect.row, by_name[effect.row.term]


def _change(
    before: Estimate | JointTest, after: Estimate | JointTest, alpha: float
) -> Shift | None:
    if before.p_value is None or after.p_value is None:
        return None
    was, now = before.p_value < alpha, after.p_value < alpha
    if was != now:
        return "lost" if was else "gained"
    return "reversed" if was and _flips(before, after) else None


def _flips(before: Estimate | JointTest, after: Estimate | JointTest) -> bool:
    return (before.statistic or 0) * (after.statistic or 0) < 0


def _sole_rows(fit: Inference, topics: Sequence[Topic]) -> dict[Topic, int]:
    """A row of leverage 1 alone determines each coefficient that it has any pull on."""
    rows, found = fit.rows(), {}
    exact_rows = np.flatnonzero(1 - rows.leverage <= tolerances.FULL_LEVERAGE)
    for topic in topics:
        if len(exact_rows) and len(topic.columns) == 1:
            direction = rows.to_coefficients[fit.estimable.index(topic.columns[0])]
            pulls = np.abs(rows.basis_at[exact_rows] @ direction) / np.linalg.norm(direction)
            if pulls.max() > _LEAST_PULL:
                found[topic] = int(fit.model.sample.row_numbers[exact_rows[pulls.argmax()]])
    return found


def _error_ratios(fit: Inference) -> tuple[float, float] | None:
    if fit.errors.is_classical:
        return None
    classical = fit.with_errors(CLASSICAL).coefficients()
    ratios = [
        own.std_error / plain.std_error
        for column, own, plain in zip(fit.estimable, fit.coefficients(), classical, strict=True)
        if column.term.variables and column.term not in fit.model.cluster_terms
    ]
    return (min(ratios), max(ratios)) if ratios else None
