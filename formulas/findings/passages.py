"""Everything that is said about one topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.curves import Curve, curve
from twicefit.formulas.inference.effects import Effect, Outcome, flat_settings, has_only_effect
from twicefit.formulas.inference.interactions import Interaction, SimpleTest
from twicefit.formulas.inference.means import Adjustment, Comparison, compare
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.topics import Topic, topic_effect, topic_estimate

from .probes import interaction
from .views import View


@dataclass(frozen=True, kw_only=True, eq=False)
class Passage:
    topic: Topic
    test: JointTest
    estimate: Estimate | None
    """What is tested, where that is one number."""
    detail: Effect | Comparison | Curve | Interaction | None
    """None where the predictors cannot be varied one at a time."""
    view: View | None = None

    @property
    def focal(self) -> Groups | Quantity:
        return self.detail.focal if isinstance(self.detail, Interaction) else self.topic.parts[0]

    def numbers(self) -> dict[str, list[dict[str, Any]]]:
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
            case Curve():
                return {
                    "curves": [each.flat() for each in detail.effects],
                    "turning_points": list(map(vars, detail.turning_points)),
                    "joint_tests": [vars(detail.bend)]
                    if isinstance(detail.bend, JointTest)
                    else [],
                }
            case Interaction():
                probed = (*detail.effects, *detail.tests, detail.reverse)
                return {
                    "associations": [vars(self.estimate)] if self.estimate else [],
                    "simple_slopes": [each.flat() for each in probed if isinstance(each, Effect)],
                    "joint_tests": [
                        {**vars(each.test), **flat_settings(each.at)}
                        for each in probed
                        if isinstance(each, SimpleTest)
                    ],
                    "adjusted_means": [mean.flat() for mean in detail.means],
                    "johnson_neyman": list(map(vars, detail.regions)),
                }
        return {}


def passage(
    fit: LeastSquaresFit,
    outcome: Outcome,
    topic: Topic,
    test: JointTest,
    *,
    wanted: Sequence[str],
    adjustment: Adjustment,
) -> Passage:
    detail: Effect | Comparison | Curve | Interaction | None = None
    if topic.is_separable:
        first = topic.parts[0]
        if len(topic.parts) > 1:
            detail = interaction(fit, outcome, topic, wanted)
        elif has_only_effect(first):
            detail = topic_effect(fit, outcome, topic)
        elif isinstance(first, Groups):
            is_main = bool(wanted) or len(fit.model.variables) == 1
            detail = compare(fit, outcome, first, adjustment, is_main=is_main)
        else:
            detail = curve(fit, outcome, first, topic.columns)
    return Passage(topic=topic, test=test, estimate=topic_estimate(fit, topic), detail=detail)
