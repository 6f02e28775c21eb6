"""Everything that is said about one topic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Estimate, JointTest, LikelihoodTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.cohens_d import CohensD
from twicefit.formulas.inference.curves import Curve, curve
from twicefit.formulas.inference.differences_in_differences import (
    DifferenceInDifferences,
    are_numbered,
    difference_in_differences,
)
from twicefit.formulas.inference.effects import (
    Effect,
    Mean,
    Outcome,
    flat_settings,
    has_only_effect,
)
from twicefit.formulas.inference.equal_slopes import EqualSlopes
from twicefit.formulas.inference.interactions import Interaction, SimpleTest
from twicefit.formulas.inference.means import Adjustment, Comparison, compare
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.formulas.inference.reversals import Reversal
from twicefit.formulas.inference.topics import Topic, topic_effect, topic_estimate

from .probes import interaction
from .views import View

Detail: TypeAlias = Effect | Comparison | Curve | Interaction | DifferenceInDifferences
Records: TypeAlias = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Passage:
    topic: Topic
    test: JointTest
    estimate: Estimate | None = None
    """What is tested, where that is one number."""
    detail: Detail | None
    """None where the predictors cannot be varied one at a time, or only the test is told."""
    view: View | None = None
    is_central: bool = True
    """The study is about it, so its tables belong in the paper. A control variable's do not."""
    lower: tuple[Passage, ...] = ()
    """The terms beneath an interaction, from the top down."""
    is_qualified: bool = False
    """It lies beneath a significant interaction."""
    ranking: tuple[Setting, ...] = ()
    """Of a main effect that is significant and qualified: its levels, from the lowest up."""
    is_asked: bool = False
    """The author named this very interaction, and not just one of its predictors."""
    means: tuple[Mean, ...] = ()
    """Of two groups."""
    cohens_d: CohensD | None = None
    equal_slopes: EqualSlopes | None = None
    reversal: Reversal | None = None
    reordered: tuple[Effect, ...] = ()
    """The contrasts whose sign the groups' observed means contradict."""
    net_cases: tuple[Floats, Floats] | None = None
    """For a figure: its column and the outcome, net of the fixed effects and all other terms."""

    @property
    def focal(self) -> Groups | Quantity:
        return self.detail.focal if isinstance(self.detail, Interaction) else self.topic.parts[0]

    @property
    def verdict(self) -> Estimate | JointTest:
        """The test by which the text judges it: in a factorial design, always the term's."""
        if isinstance(self.detail, Effect) and not self.topic.is_factorial:
            return self.detail.row
        # A likelihood ratio and the z that is printed beside an estimate can disagree.
        if isinstance(self.test, LikelihoodTest) and self.estimate and not self.topic.is_factorial:
            return self.estimate
        return self.test

    def numbers(self) -> Records:
        records = self._detail_numbers()
        if self.means:
            records["adjusted_means"] = [mean.flat() for mean in self.means]
        if self.cohens_d:
            records["cohens_d"] = [vars(self.cohens_d)]
        if self.reversal:
            records["reversals"] = [self.reversal.flat()]
        if check := self.equal_slopes:
            singly = [each.test for each in check.separate if each.test is not check.test]
            records["equal_slopes"] = [vars(test) for test in (check.test, *singly)]
            records["separate_slopes"] = [s.flat() for each in check.separate for s in each.slopes]
        return records

    def _detail_numbers(self) -> Records:
        match detail := self.detail:
            case Effect():
                return {"associations": [detail.flat()]}
            case Comparison():
                return {
                    "adjusted_means": [mean.flat() for mean in detail.means],
                    "contrasts": [
                        {**each.flat(), "adjustment": detail.adjustment}
                        for each in detail.contrasts or ()
                    ],
                }
            case DifferenceInDifferences():
                return {"differences_in_differences": [each.flat() for each in detail.effects]}
            case Curve():
                return {
                    "curves": [each.flat() for each in detail.effects],
                    "turning_points": list(map(vars, detail.turning_points)),
                    "joint_tests": [vars(detail.bend)]
                    if isinstance(detail.bend, JointTest)
                    else [],
                }
            case Interaction():
                probed = (*detail.effects, *detail.tests, detail.reverse, *detail.reverse_probes)
                return {
                    "associations": [vars(self.estimate)] if self.estimate else [],
                    "simple_slopes": [each.flat() for each in probed if isinstance(each, Effect)],
                    "joint_tests": [
                        {**vars(each.test), **flat_settings(each.at)}
                        for each in (*probed, *detail.simple_interactions)
                        if isinstance(each, SimpleTest)
                    ],
                    "adjusted_means": [mean.flat() for mean in detail.means],
                    "johnson_neyman": list(map(vars, detail.regions)),
                }
        return {}


def _tells_only_changes(topic: Topic) -> bool:
    """Either no predictor keeps a part of its own, or the one that does is a series of periods."""
    match [each for each in topic.parts if each not in topic.absorbed]:
        case []:
            return True
        case [Groups() as periods] if len(topic.absorbed) == 1 and len(periods.levels) > 2:
            others = (each for each in topic.parts if each is not periods)
            return are_numbered(periods) and all(map(has_only_effect, others))
    return False


def passage(
    fit: Inference,
    outcome: Outcome,
    topic: Topic,
    test: JointTest,
    *,
    wanted: Sequence[str],
    adjustment: Adjustment,
) -> Passage:
    detail: Detail | None = None
    if topic.is_separable:
        first = topic.parts[0]
        if _tells_only_changes(topic):
            detail = difference_in_differences(fit, outcome, topic.parts)
        elif len(topic.parts) > 1:
            detail = interaction(fit, outcome, topic, wanted)
        elif has_only_effect(first):
            detail = topic_effect(fit, outcome, topic)
        elif isinstance(first, Groups):
            is_main = bool(wanted) or len(fit.model.variables) == 1
            detail = compare(fit, outcome, first, adjustment, is_main=is_main)
        else:
            detail = curve(fit, outcome, first, topic.columns)
    return Passage(
        topic=topic,
        test=test,
        estimate=topic_estimate(fit, topic),
        detail=detail,
        is_asked=len(topic.parts) > 1 and any(":" in name for name in wanted),
    )
