"""The variables of a formula, evaluated from the decimals that were typed."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.data.table import Column
from twicefit.formulas.language import syntax

from .conditions import RoundedEvaluator, column_numbers
from .wide import Wide

_TYPED_DIGITS = 15
_EXACT_POWERS_OF_TEN = 22
_NUDGE = 2.0**-24


@dataclass(frozen=True, eq=False)
class Values:
    """Numbers in a unit of their own, so that typed decimals can be held as whole numbers."""

    wide: Wide
    unit: Fraction = Fraction(1)
    fragility: float = 1.0
    """About how many rounding errors float64 would leave in them, relative to their length."""

    def in_unit(self, unit: Fraction) -> Wide:
        return self.wide if unit == self.unit else self.wide * Wide.of(self.unit / unit)

    def floats(self) -> Floats:
        return self.in_unit(Fraction(1)).high

    def size(self) -> float:
        return math.sqrt(np.mean(np.square(self.wide.high))) * float(self.unit)

    def __neg__(self) -> Values:
        return replace(self, wide=-self.wide)

    def __add__(self, other: Values) -> Values:
        unit = min(self.unit, other.unit)
        total = Values(self.in_unit(unit) + other.in_unit(unit), unit)
        return total.with_error(self.fragility * self.size() + other.fragility * other.size())

    def __sub__(self, other: Values) -> Values:
        return self + -other

    def __mul__(self, other: Values) -> Values:
        product = self.wide * other.wide
        return Values(product, self.unit * other.unit, self.fragility + other.fragility).tamed()

    def __truediv__(self, other: Values) -> Values:
        quotient = self.wide / other.wide
        return Values(quotient, self.unit / other.unit, self.fragility + other.fragility).tamed()

    def __pow__(self, power: int) -> Values:
        if power < 0:
            return constant(1) / self**-power
        if power < 2:
            return self if power else Values(Wide(np.ones_like(self.wide.high)))
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    def mean(self) -> Values:
        rough = Wide(np.asarray(np.mean(self.wide.high)))
        return Values(rough + Wide(np.asarray(np.mean((self.wide - rough).high))), self.unit)

    def with_error(self, error: float) -> Values:
        return replace(self, fragility=max(1.0, error / (self.size() or math.inf)))

    def tamed(self) -> Values:
        """Move a power of two into the unit, so that the largest number is just under 1."""
        exponent = self.exponent()
        unit = self.unit * Fraction(2) ** exponent
        return replace(self, wide=self.wide.times_exact(2.0**-exponent), unit=unit)

    def exponent(self) -> int:
        return math.frexp(max(self.wide.high.max(), -self.wide.high.min()))[1]


def constant(value: float) -> Values:
    return Values(Wide.of(Fraction(repr(float(value)))))


def as_typed(values: Floats) -> Values:
    """Take 1000000000000.4 as that decimal, if the whole column fits one grid of 15 digits."""
    largest = max(values.max(), -values.min())
    if not largest:
        return Values(Wide(values))
    most_places = _TYPED_DIGITS - 1 - math.floor(math.log10(largest))
    trial = values[:256]
    while len(trial):
        whole, fits = _on_grid(trial, most_places)
        if not fits.all():
            return Values(Wide(values))
        common = str(np.gcd.reduce(whole.astype(np.int64)) or 10 ** (_TYPED_DIGITS - 1))
        places = most_places - (len(common) - len(common.rstrip("0")))
        whole, fits = _on_grid(values, places)
        trial = values[~fits][:256]
    return Values(Wide(whole), Fraction(10) ** -places)


def _on_grid(values: Floats, places: int) -> tuple[Floats, Any]:
    whole = np.rint(values * 10.0**places)
    if 0 <= places <= _EXACT_POWERS_OF_TEN:
        return whole, whole / 10.0**places == values
    return whole, (Wide(whole) * Wide.of(Fraction(10) ** -places)).high == values


class ExactEvaluator:
    """Evaluates expressions on some rows. Means, SDs and bases always come from the sample."""

    def __init__(self, columns: Mapping[str, Column], sample: ExactEvaluator | None = None) -> None:
        self._columns = columns
        self._sample = sample or self
        self.rounded: RoundedEvaluator = RoundedEvaluator(
            columns, sample.rounded if sample else None
        )
        self._known: dict[syntax.Expression, Values] = {}
        self._recurrences: dict[syntax.Polynomial, list[tuple[float, float]]] = {}

    def basis(self, expression: syntax.Expression) -> list[Values]:
        """Return the columns of a variable."""
        match expression:
            case syntax.Polynomial(operand, degree, raw=True):
                return [self._value(operand) ** power for power in range(1, degree + 1)]
            case syntax.Polynomial():
                return self._orthogonal_polynomials(expression)
            case syntax.Spline():
                return self._b_splines(expression)
        return [self._value(expression)]

    def _value(self, expression: syntax.Expression) -> Values:
        if expression not in self._known:
            self._known[expression] = self._evaluate(expression)
        return self._known[expression]

    def _evaluate(self, expression: syntax.Expression) -> Values:
        match expression:
            case syntax.Number(value):
                return constant(value)
            case syntax.Name(column):
                return as_typed(column_numbers(self._columns[column]))
            case syntax.Condition():
                return Values(Wide(self.rounded.values(expression)))
            case syntax.Negation(operand):
                return -self._value(operand)
            case syntax.Arithmetic(operator, left, right):
                return _ARITHMETIC[operator](self._value(left), self._value(right))
            case syntax.Function(name, operand):
                return _rounded(getattr(np, name), self._value(operand))
            case syntax.Statistic("mean", operand):
                return self._sample._value(operand).mean()
            case syntax.Statistic("sd", operand):
                return _spread(self._sample._value(syntax.Scale(operand, scale=False)))
            case syntax.Scale(operand, center=False, scale=False):
                return self._value(operand)
            case syntax.Scale(operand, center=True, scale=False):
                return self._value(operand) - self._sample._value(syntax.Statistic("mean", operand))
            case syntax.Scale():
                unscaled = replace(expression, scale=False)
                return self._value(unscaled) / _spread(self._sample._value(unscaled))
        raise TypeError(f"{expression} has no numeric value")

    def _orthogonal_polynomials(self, polynomial: syntax.Polynomial) -> list[Values]:
        """Run Stieltjes' three-term recurrence, learning its constants on the sample."""
        x = self._value(syntax.Scale(polynomial.operand))
        n = len(self._sample._value(polynomial.operand).wide.high)
        learned = self._sample._recurrences.setdefault(polynomial, [])
        previous, current, norm = constant(0), constant(1 / math.sqrt(n)), 0.0
        columns = []
        for degree in range(polynomial.degree):
            raised = x * current - previous * constant(norm)
            is_new = degree == len(learned)
            shift = float(np.sum((raised * current).floats())) if is_new else learned[degree][0]
            raised = raised - current * constant(shift)
            if is_new:
                learned.append((shift, raised.size() * math.sqrt(n)))
            norm = learned[degree][1]
            previous, current = current, raised / constant(norm)
            columns.append(current)
        return columns

    def _b_splines(self, spline: syntax.Spline) -> list[Values]:
        """Run the Cox-de Boor recursion; the end pieces continue beyond the sample's range."""
        sample = self._sample._value(spline.operand).floats()
        operand = self._value(spline.operand)
        x, inner, order = operand.floats(), sorted(spline.knots), spline.degree + 1
        knots = np.array([sample.min()] * order + inner + [sample.max()] * order)
        gaps = np.diff(knots)
        first, last = np.flatnonzero(gaps)[[0, -1]]
        piece = np.clip(np.searchsorted(knots, x, side="right") - 1, first, last)
        basis = [(piece == i).astype(float) for i in range(len(gaps))]
        for degree in range(1, order):
            widths = knots[degree:] - knots[:-degree]
            rising = [
                (x - k) / (w or math.inf) * b for k, w, b in zip(knots, widths, basis, strict=False)
            ]
            basis = [rising[i] + basis[i + 1] - rising[i + 1] for i in range(len(basis) - 1)]
        error = operand.fragility * order * np.abs(knots).max() / gaps[gaps > 0].min()
        return [Values(Wide(column)).with_error(error) for column in basis[1:]]


def _spread(values: Values) -> Values:
    n = len(values.wide.high)
    return constant(values.size() * math.sqrt(n / (n - 1)))


def _rounded(function: Callable[[Floats], Floats], operand: Values) -> Values:
    """Apply a function that has no exact value, to float64's precision."""
    x = operand.floats()
    result = Values(Wide(function(x)))
    change = Values(Wide(function(x * (1 - _NUDGE)) - result.wide.high))
    return result.with_error(operand.fragility * change.size() / _NUDGE + result.size())


def _power(base: Values, exponent: Values) -> Values:
    power = exponent.floats()
    if power.ndim == 0 and float(power).is_integer() and abs(power) <= 1024:
        return base ** int(power)
    result = _rounded(lambda x: np.power(x, power), base)
    log_size = abs(math.log(result.size() or 1))
    return replace(result, fragility=result.fragility + exponent.fragility * log_size)


_ARITHMETIC: dict[str, Callable[[Values, Values], Values]] = {
    "+": Values.__add__,
    "-": Values.__sub__,
    "*": Values.__mul__,
    "/": Values.__truediv__,
    "^": _power,
}
