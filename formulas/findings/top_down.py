"""The terms beneath an interaction. Each is told in full unless a significant one contains it."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.curves import Curve, along_curve
from twicefit.formulas.inference.effects import (
    Asked,
    Outcome,
    answered,
    has_only_effect,
    is_significant,
    only_effect,
)
from twicefit.formulas.inference.means import Adjustment, compare, ranked_levels
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.formulas.inference.topics import Topic

from .passages import Detail, Passage
from .probes import interaction

_MOST_LOWER_TERMS = 30


def with_lower_terms(
    fit: Inference,
    outcome: Outcome,
    passages: Sequence[Passage],
    tests: dict[Topic, JointTest],
    *,
    wanted: Sequence[str],
    adjustment: Adjustment,
) -> list[Passage]:
    """Give each lower term to the first passage that contains it. `tests` has every topic's."""
    significant = [
        set(t.predictors) for t, test in tests.items() if is_significant(test, fit.level)
    ]
    told: set[Topic] = set()
    result = []
    for each in passages:
        lower = []
        for topic in each.topic.beneath[-_MOST_LOWER_TERMS:]:
            if topic in told or topic not in tests:
                continue
            told.add(topic)
            is_qualified = any(set(topic.predictors) < other for other in significant)
            is_idle = len(topic.parts) > 1 and not is_significant(tests[topic], fit.level)
            detail = None
            if not is_qualified and not is_idle:
                detail = _detail(fit, outcome, topic, wanted, adjustment)
            lower.append(
                Passage(
                    topic=topic,
                    test=tests[topic],
                    detail=detail,
                    is_qualified=is_qualified,
                    ranking=_ranking(fit, topic, tests[topic]) if is_qualified else (),
                )
            )
        result.append(replace(each, lower=tuple(lower)))
    return result


def _ranking(fit: Inference, topic: Topic, test: JointTest) -> tuple[Setting, ...]:
    match topic.parts:
        case [Groups() as groups] if is_significant(test, fit.level):
            meets_groups = any(isinstance(each, Groups) for each in topic.crossed)
            return ranked_levels(fit, groups) if meets_groups else ()
    return ()


def averaged_effect(predictor: Groups | Quantity) -> Asked:
    """Its name must differ from the coefficient's, which holds where the others are 0."""
    asked = only_effect(predictor)
    named = replace(asked.combination, name=f"{asked.combination.name} | averaged")
    return replace(asked, combination=named)


def _detail(
    fit: Inference, outcome: Outcome, topic: Topic, wanted: Sequence[str], adjustment: Adjustment
) -> Detail | None:
    """Describe a term with the predictors that it interacts with averaged out."""
    first = topic.parts[0]
    if len(topic.parts) > 1:
        return interaction(fit, outcome, topic, wanted)
    if has_only_effect(first):
        return next(iter(answered(fit, outcome, [averaged_effect(first)])), None)
    if isinstance(first, Groups):
        return compare(fit, outcome, first, adjustment, is_main=True)
    effects = answered(fit, outcome, along_curve(first))
    return Curve(quantity=first, effects=effects, bend=None, turning_points=())
