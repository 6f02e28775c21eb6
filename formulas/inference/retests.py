"""A fit's tests repeated under other fits of the same model, and what became of each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.fit.protocols import Inference, is_logistic

from .curves import Curve, along_curve, bend_test
from .effect_sizes import step_change
from .effects import Effect, difference, has_only_effect, is_significant, outcome_of
from .interactions import Interaction, SimpleTest, simple_questions, simple_tests
from .means import Comparison, family_of_pairs
from .predictors import USUAL
from .topics import Topic, topic_effect
from .variants import Variant, Variants

Shift: TypeAlias = Literal["lost", "gained", "reversed"]
FollowUp: TypeAlias = Comparison | Curve | Interaction
Part: TypeAlias = Effect | SimpleTest | Curve
"""A pair of levels, a slope at some value or a simple effect; a curve stands for its bend."""
_Test: TypeAlias = Estimate | JointTest

OMISSIONS = ("without", "flagged")
_OF_STEPS = ("flagged", "hc3", "classical")
_LARGE_MOVE = 0.15
_BEYOND_DOUBT = 1e-4
"""A model with a smaller p cannot lose its significance unless one of its findings does."""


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
    reported_odds_ratio: Size | None = None

    @property
    def has_fallen(self) -> bool:
        """What was significant no longer is, or is so in the other direction."""
        return self.change in ("lost", "reversed")

    @property
    def is_turned(self) -> bool:
        """It is significant, and with the other sign than the reported estimate's."""
        return self.change in ("gained", "reversed") and _flips(self.reported, self.result)

    @property
    def large_move(self) -> float:
        """The estimate's move in standard errors, if it is one or more and 15% of its size."""
        before, after = self.reported, self.result
        if not (isinstance(before, Estimate) and isinstance(after, Estimate)):
            return 0.0
        move, error = abs(after.estimate - before.estimate), min(before.std_error, after.std_error)
        size = max(abs(before.estimate), abs(after.estimate))
        return move / error if move >= max(error, _LARGE_MOVE * size) and error else 0.0

    def flat(self) -> dict[str, Any]:
        result, name = self.result, self.result.term if self.part else self.topic.name
        ratios = {"odds_ratio": self.odds_ratio, "reported_odds_ratio": self.reported_odds_ratio}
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
            **{key: ratio.value for key, ratio in ratios.items() if ratio},
        }


@dataclass(frozen=True, kw_only=True)
class ModelRetest:
    """The overall test or a step's, under an analysis that changes its significance."""

    analysis: Variant
    p_value: float | None
    change: Shift
    step: int | None = None

    def flat(self) -> dict[str, Any]:
        name = f"step {self.step}" if self.step else "the model"
        return {"term": f"{name} | {self.analysis}", **vars(self)}


class Retester:
    """Tests some topics of the reported `fit` under other fits, once for each."""

    def __init__(self, fit: Inference, topics: Sequence[Topic]) -> None:
        self.fit, self.topics = fit, topics
        self._known: dict[Inference, dict[Topic, _Test]] = {}

    def under(self, others: Mapping[Variant, Inference]) -> tuple[Retest, ...]:
        return tuple(
            Retest(
                topic=topic,
                analysis=analysis,
                reported=before,
                result=(after := self._results(other)[topic]),
                change=self._change(before, after),
                odds_ratio=(ratio := _odds_ratio(other, topic) if analysis in OMISSIONS else None),
                reported_odds_ratio=ratio and _odds_ratio(self.fit, topic),
            )
            for topic, before in self._results(self.fit).items()
            for analysis, other in others.items()
        )

    def follow_ups(
        self, told: Mapping[Topic, FollowUp], others: Mapping[Variant, Inference]
    ) -> list[Retest]:
        return [
            Retest(
                topic=topic,
                analysis=analysis,
                reported=before,
                result=after,
                change=self._change(before, after),
                part=part,
            )
            for topic, follow_up in told.items()
            for analysis, other in others.items()
            for part, before, after in _parts(other, topic, follow_up)
        ]

    def model_changes(self, others: Mapping[Variant, Inference]) -> Iterator[ModelRetest]:
        before = self.fit.summary().overall_test
        if before.df < 2 or (before.p_value or 0) < _BEYOND_DOUBT or self.fit.model.cluster_terms:
            return
        for analysis, other in others.items():
            after = other.summary().overall_test
            if change := self._change(before, after):
                yield ModelRetest(analysis=analysis, p_value=after.p_value, change=change)

    def step_changes(
        self, earlier: Sequence[Inference], variants: Variants
    ) -> Iterator[ModelRetest]:
        """Repeat the test of what each step adds. `earlier` are those before the reported fit."""
        if self.fit.model.cluster_terms:
            return
        for analysis, last in variants.fits.items():
            if analysis not in _OF_STEPS or last is self.fit:
                continue
            for number, (previous, step) in enumerate(pairwise([*earlier, self.fit]), 2):
                other = last if step is self.fit else variants.applied(analysis, step)
                before, after = (step_change(f, previous.model, number) for f in (step, other))
                if change := self._change(before, after):
                    yield ModelRetest(
                        analysis=analysis, p_value=after.p_value, change=change, step=number
                    )

    def _results(self, fit: Inference) -> dict[Topic, _Test]:
        if fit not in self._known:
            topics = self.topics
            single = [t for t in topics if len(t.hypothesis.tested) == 1 and not t.hypothesis.given]
            estimates = fit.estimates([topic.hypothesis.tested[0] for topic in single])
            rows = dict(zip(single, estimates, strict=True))
            self._known[fit] = {t: rows.get(t) or fit.joint(t.hypothesis) for t in topics}
        return self._known[fit]

    def _change(self, before: _Test, after: _Test) -> Shift | None:
        if before.p_value is None or after.p_value is None:
            return None
        was, now = (is_significant(test, self.fit.level) for test in (before, after))
        if was != now:
            return "lost" if was else "gained"
        return "reversed" if was and _flips(before, after) else None


def _odds_ratio(fit: Inference, topic: Topic) -> Size | None:
    """It is for the same increment as the reported one."""
    is_lone = len(topic.parts) == len(topic.predictors) == 1 and not topic.crossed
    if is_logistic(fit) and is_lone and topic.is_separable and has_only_effect(topic.parts[0]):
        with suppress(ModelError):  # Its interval is too wide to write down.
            return topic_effect(fit, outcome_of(fit.model, USUAL), topic).size
    return None


def _parts(fit: Inference, topic: Topic, told: FollowUp) -> Iterator[tuple[Part, _Test, _Test]]:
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


def _flips(before: _Test, after: _Test) -> bool:
    return (before.statistic or 0) * (after.statistic or 0) < 0
