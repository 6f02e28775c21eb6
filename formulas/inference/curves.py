"""Polynomials and splines: slopes along the curve, and where it turns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Solving
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.language import syntax as s
from twicefit.formulas.model.records import DesignColumn

from .effects import (
    Asked,
    At,
    Effect,
    Outcome,
    Weighted,
    answered,
    combined,
    confirm,
    difference,
    exact,
    is_significant,
    named,
)
from .predictors import Quantity, Setting
from .shapes import degree

_HIGHEST_TURNING_DEGREE = 4


@dataclass(frozen=True, kw_only=True)
class TurningPoint:
    """Inside the observed range. The interval is by the delta method."""

    term: str
    is_peak: bool
    estimate: float
    std_error: float
    conf_low: float | None
    conf_high: float | None
    share_above: float
    is_enclosed: bool = True
    """False if a parabola's slope at either end of the data is not significant, so that
    Fieller's interval, unlike this one, leaves the data."""


@dataclass(frozen=True, kw_only=True)
class Curve:
    quantity: Quantity
    effects: tuple[Effect, ...]
    """A polynomial's slopes at the probes; for another curve, the differences between them."""
    bend: Estimate | JointTest | None
    """The test of the terms above the linear one: a lone square's coefficient, or an F test."""
    turning_points: tuple[TurningPoint, ...]


def along_curve(quantity: Quantity, at: At = ()) -> list[Asked]:
    if quantity.shape != "polynomial":
        return [difference(this, that, at) for that, this in pairwise(quantity.probes)]
    return [tangent(quantity, probe, at) for probe in quantity.probes]


def curve(
    fit: Inference, outcome: Outcome, quantity: Quantity, columns: Sequence[DesignColumn]
) -> Curve:
    effects = answered(fit, outcome, along_curve(quantity))
    if quantity.shape != "polynomial":
        return Curve(quantity=quantity, effects=effects, bend=None, turning_points=())
    bend = bend_test(fit, quantity, columns)
    is_low = quantity.degree <= _HIGHEST_TURNING_DEGREE
    turns = _turning_points(fit, quantity) if is_low and effects else ()
    return Curve(quantity=quantity, effects=effects, bend=bend, turning_points=turns)


def unturned_share(quantity: Quantity, turns: Sequence[TurningPoint]) -> float:
    """Return the share of the range around all the probes in which a curve is known not to turn."""
    if quantity.shape != "polynomial" or quantity.degree > _HIGHEST_TURNING_DEGREE:
        return 0.0
    low, high = quantity.limits
    probes = [min(max(float(each.value), low), high) for each in quantity.probes]
    for start, end in pairwise(sorted([low, high, *(turn.estimate for turn in turns)])):
        if start <= min(probes) and max(probes) <= end:
            return (end - start) / (high - low)
    return 0.0


def bend_test(
    fit: Inference, quantity: Quantity, columns: Sequence[DesignColumn]
) -> Estimate | JointTest | None:
    higher = [column for column in columns if _degree_of(column, quantity) > 1]
    # Without a linear term, the others would be tested against a flat line, not a straight one.
    if len(higher) in (0, len(columns)):
        return None
    if len(higher) == 1 and _degree_of(higher[0], quantity) == 2:
        return fit.coefficients()[fit.estimable.index(higher[0])]
    name = f"curvature of {quantity.name}"
    return fit.joint(JointHypothesis(name=name, tested=tuple(map(coefficient, higher))))


def _degree_of(column: DesignColumn, quantity: Quantity) -> int:
    expression, name = column.term.variables[0].expression, s.Name(quantity.name)
    if isinstance(expression, s.Polynomial):
        return (degree(expression.operand, name) or 0) * (column.parts[0] + 1)
    return degree(expression, name) or 0


def tangent(quantity: Quantity, probe: Setting, at: At = ()) -> Asked:
    weighted = _derivative(quantity, float(probe.value), 1)
    combination = combined(named(quantity.name, (probe, *at)), weighted, at)
    return Asked(combination=combination, predictor=quantity, at=(probe, *at))


def _nodes(quantity: Quantity) -> list[float]:
    """Return degree + 1 short decimals across the range: the means there fix the polynomial."""
    low, high = quantity.limits
    decimals = 1 - math.floor(math.log10((high - low) / quantity.degree))
    return [round(x, decimals) for x in np.linspace(low, high, quantity.degree + 1).tolist()]


def _derivative(quantity: Quantity, x: float, order: int) -> Weighted:
    """Return the weights that give an exact derivative: those of Lagrange's basis polynomials."""
    nodes, weighted = _nodes(quantity), []
    for node in nodes:
        taylor = [Fraction(1)] + [Fraction(0)] * order
        for other in (exact(each) for each in nodes if each != node):
            shift, span = exact(x) - other, exact(node) - other
            taylor = [(a * shift + b) / span for b, a in pairwise([Fraction(0), *taylor])]
        weighted.append((Setting(quantity, node), taylor[order] * math.factorial(order)))
    return weighted


def _turning_points(fit: Inference, quantity: Quantity) -> tuple[TurningPoint, ...]:
    low, high = quantity.limits
    places = np.linspace(low, high, quantity.degree).tolist()
    slopes = fit.estimates([tangent(quantity, Setting(quantity, x)).combination for x in places])
    if None in slopes:
        return ()
    values = [row.estimate for row in filter(None, slopes)]
    derivative = np.polynomial.Polynomial.fit(places, values, quantity.degree - 1)
    steepest = max(map(abs, values))
    roots = map(complex, derivative.trim(1e-9 * steepest).roots())
    margin = 1e-9 * (high - low)
    inside = [x.real for x in roots if not x.imag and low + margin < x.real < high - margin]
    turns = (_turning_point(fit, quantity, x, steepest) for x in inside)
    has_clear_ends = all(is_significant(row, fit.level) for row in filter(None, slopes))
    is_enclosed = quantity.degree > 2 or has_clear_ends
    return tuple(replace(turn, is_enclosed=is_enclosed) for turn in turns if turn)


def _turning_point(
    fit: Inference, quantity: Quantity, x: float, steepest: float
) -> TurningPoint | None:
    """Confirm that the slope is 0 at `x`, and find the SE of that place."""
    name = f"the slope of {quantity.name} at its turning point"
    slope, bend = fit.estimates(
        [
            replace(combined(name, _derivative(quantity, x, 1)), vanishes=True),
            combined(f"the curvature of {quantity.name}", _derivative(quantity, x, 2)),
        ]
    )
    if not (slope and bend) or abs(bend.estimate) * quantity.sd < 1e-6 * steepest:
        return None
    leeway = 1e-6 * steepest + abs(bend.estimate) * 8 * math.ulp(x)
    confirm(f"the turning point of {quantity.name}", slope.estimate, 0.0, leeway)
    return TurningPoint(
        term=quantity.name,
        is_peak=bend.estimate < 0,
        **vars(fit.derive(Solving(x, slope, bend))),
        share_above=float(np.mean(quantity.values > x)),
    )
