"""Interactions, probed at values that occur."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from twicefit.formulas.findings.topics import Topic
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.fit.requests import Combination, JointHypothesis

from .curves import along_curve
from .effects import (
    At,
    Effect,
    Mean,
    Outcome,
    answered,
    difference,
    has_only_effect,
    named,
    only_effect,
    point,
)
from .means import adjusted_means
from .predictors import Groups, Quantity, Setting, settings_of
from .regions import Region, johnson_neyman

MOST_PROBES = 36
MOST_CELLS = 60


@dataclass(frozen=True, kw_only=True)
class SimpleTest:
    """The F test of a factor at some values of its moderators."""

    test: JointTest
    groups: Groups
    at: At


@dataclass(frozen=True, kw_only=True)
class Interaction:
    focal: Groups | Quantity
    moderators: tuple[Groups | Quantity, ...]
    probes: tuple[At, ...]
    """Empty when there would be too many."""
    effects: tuple[Effect, ...]
    tests: tuple[SimpleTest, ...]
    """In place of the effects, for a focal factor of three or more levels."""
    unestimable: tuple[At, ...]
    means: tuple[Mean, ...]
    """Of the cells, when every predictor is a factor."""
    reverse: Effect | SimpleTest | None
    """The one moderator's own effect, at the mean of a focal quantity."""
    regions: tuple[Region, ...]
    region_roles: tuple[Groups | Quantity, Quantity] | None
    """Whose effect the regions describe, and along what."""


def interaction(
    fit: LeastSquaresFit, outcome: Outcome, topic: Topic, wanted: Sequence[str]
) -> Interaction:
    focal = min(topic.parts, key=lambda predictor: _precedence(predictor, wanted))
    moderators = tuple(predictor for predictor in topic.parts if predictor is not focal)
    choices = [settings_of(moderator) for moderator in moderators]
    probes = tuple(product(*choices)) if prod(map(len, choices)) <= MOST_PROBES else ()
    effects: tuple[Effect, ...] = ()
    tests: tuple[SimpleTest, ...] = ()
    if has_only_effect(focal):
        effects = answered(fit, outcome, [only_effect(focal, at) for at in probes])
    elif isinstance(focal, Quantity):
        effects = answered(fit, outcome, [q for at in probes for q in along_curve(focal, at)])
    else:
        tests = tuple(filter(None, (_simple_test(fit, focal, at) for at in probes)))
    reached = {at[-len(moderators) :] for at in [e.at for e in effects] + [t.at for t in tests]}
    factors = [p for p in (*moderators, focal) if isinstance(p, Groups)]
    has_cells = len(factors) == len(topic.parts)
    has_cells &= prod(len(factor.levels) for factor in factors) <= MOST_CELLS
    # Without its lower-order terms, an effect is the product's own, and has one t everywhere.
    is_two_way = len(moderators) == 1 and not topic.omitted
    roles = _region_roles(focal, moderators[0]) if is_two_way else None
    return Interaction(
        focal=focal,
        moderators=moderators,
        probes=probes,
        effects=effects,
        tests=tests,
        unestimable=tuple(at for at in probes if at not in reached),
        means=adjusted_means(fit, outcome, factors) if has_cells else (),
        reverse=_reverse(fit, outcome, focal, moderators[0]) if is_two_way else None,
        regions=johnson_neyman(fit, *roles) if roles else (),
        region_roles=roles,
    )


def _precedence(predictor: Groups | Quantity, wanted: Sequence[str]) -> tuple[int, int]:
    """Put first what the author named, then a curve, a slope, and the factor of fewest levels."""
    names = {name for each in predictor.variables for name in (each.name, *each.sources)}
    place = next((i for i, name in enumerate(wanted) if name in names), len(wanted))
    return place, len(predictor.levels) if isinstance(
        predictor, Groups
    ) else predictor.has_one_slope


def _simple_test(fit: LeastSquaresFit, groups: Groups, at: At) -> SimpleTest | None:
    """Compare those levels that have a mean there; an empty cell has none."""
    levels, name = settings_of(groups), named(groups.name, at)
    means = fit.estimates(
        [Combination(name=name, points=((point((level, *at)), Fraction(1)),)) for level in levels]
    )
    present = [level for level, mean in zip(levels, means, strict=True) if mean]
    if len(present) < 2:
        return None
    tested = tuple(difference(level, present[0], at).combination for level in present[1:])
    test = fit.joint(JointHypothesis(name=name, tested=tested))
    return SimpleTest(test=test, groups=groups, at=at)


def _reverse(
    fit: LeastSquaresFit, outcome: Outcome, focal: Groups | Quantity, moderator: Groups | Quantity
) -> Effect | SimpleTest | None:
    if isinstance(focal, Groups):
        return None
    at = (Setting(focal, focal.mean),)
    if has_only_effect(moderator):
        return next(iter(answered(fit, outcome, [only_effect(moderator, at)])), None)
    if isinstance(moderator, Groups) and len(moderator.levels) <= MOST_PROBES:
        return _simple_test(fit, moderator, at)
    return None


def _region_roles(
    one: Groups | Quantity, other: Groups | Quantity
) -> tuple[Groups | Quantity, Quantity] | None:
    for focal, along in ((one, other), (other, one)):
        if isinstance(along, Quantity) and along.is_straight and has_only_effect(focal):
            return focal, along
    return None
