"""The effect of one predictor at given values of those that it interacts with."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination, JointHypothesis

from .curves import along_curve
from .effects import (
    Asked,
    At,
    Effect,
    Mean,
    Outcome,
    answered,
    difference,
    fitted_mean,
    named,
    only_effect,
    point,
)
from .predictors import Groups, Quantity, Setting, settings_of
from .regions import Region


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
    simple_interactions: tuple[SimpleTest, ...]
    """Of three factors: the focal one's with the first moderator, at each level of the second."""
    unestimable: tuple[At, ...]
    means: tuple[Mean, ...]
    """Of the cells, when every predictor is a factor."""
    reverse: Effect | SimpleTest | None
    """The one moderator's own effect, at the mean of a focal quantity."""
    reverse_ranking: tuple[Setting, ...]
    """Where that is a test: the moderator's levels there, from the lowest up."""
    reverse_probes: tuple[Effect | SimpleTest, ...]
    """The same at the probes of a quantity that is curved or has few values, or in focal groups."""
    regions: tuple[Region, ...]
    region_roles: tuple[Groups | Quantity, Quantity] | None
    """Whose effect the regions describe, and along what."""
    overlap: tuple[float, float] | None
    """For one factor and one quantity: the range of the quantity that every group covers."""


def simple_effects(
    fit: Inference, outcome: Outcome, focal: Groups | Quantity, probes: Sequence[At]
) -> tuple[Effect, ...]:
    """Return the slopes of a quantity, or the difference of two groups, where estimable."""
    return answered(fit, outcome, simple_questions(focal, probes))


def simple_questions(focal: Groups | Quantity, probes: Sequence[At]) -> list[Asked]:
    if isinstance(focal, Quantity) and not focal.has_one_slope:
        return [asked for at in probes for asked in along_curve(focal, at)]
    return [only_effect(focal, at) for at in probes]


def simple_tests(fit: Inference, groups: Groups, probes: Sequence[At]) -> tuple[SimpleTest, ...]:
    """Test a factor at each probe where at least two of its levels have a mean."""
    return tuple(filter(None, (_simple_test(fit, groups, at) for at in probes)))


def _simple_test(fit: Inference, groups: Groups, at: At) -> SimpleTest | None:
    """Compare those levels that have a mean there; an empty cell has none."""
    levels, name = settings_of(groups), named(groups.name, at)
    if fit.model.absorbed:  # No level has a mean then, but their differences can be estimated.
        gaps = fit.estimates([difference(level, levels[0], at).combination for level in levels[1:]])
        present = [levels[0], *(level for level, gap in zip(levels[1:], gaps, strict=True) if gap)]
    else:
        means = fit.estimates([fitted_mean((level, *at)) for level in levels])
        present = [level for level, mean in zip(levels, means, strict=True) if mean]
    if len(present) < 2:
        return None
    tested = tuple(difference(level, present[0], at).combination for level in present[1:])
    test = fit.joint(JointHypothesis(name=name, tested=tested))
    return SimpleTest(test=test, groups=groups, at=at)


def simple_interactions(
    fit: Inference, one: Groups, other: Groups, third: Groups
) -> tuple[SimpleTest, ...]:
    """Test the interaction of two factors at each level of a third. Every cell must have a mean."""
    (a, *rows), (b, *columns) = settings_of(one), settings_of(other)
    tests = []
    for level in settings_of(third):
        tested = tuple(
            Combination(
                name=named(f"{row} × {column}", (level,)),
                points=tuple(
                    (point((x, y, level)), Fraction(sign))
                    for x, y, sign in ((row, column, 1), (row, b, -1), (a, column, -1), (a, b, 1))
                ),
            )
            for row in rows
            for column in columns
        )
        name = named(f"{one.name}:{other.name}", (level,))
        test = fit.joint(JointHypothesis(name=name, tested=tested))
        tests.append(SimpleTest(test=test, groups=one, at=(level,)))
    return tuple(tests)


def overlap(parts: Sequence[Groups | Quantity]) -> tuple[float, float] | None:
    """If the groups share no values, the first end lies above the second."""
    match parts:
        case [Groups() as groups, Quantity() as along] | [Quantity() as along, Groups() as groups]:
            lows, highs = np.full((2, len(groups.levels)), [[np.inf], [-np.inf]])
            np.minimum.at(lows, groups.codes, along.values)
            np.maximum.at(highs, groups.codes, along.values)
            return float(lows.max()), float(highs.min())
    return None
