"""The reference engine's own comparisons, and its own means of the columns.

These are in float64, as R's are: whether 0.1 + 0.2 exceeds 0.3 is part of what a formula means.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.language import syntax
from twicefit.formulas.language.levels import level_names, level_of, value_of
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.sample.variables import FactorVariable

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def column_numbers(column: Column) -> Floats:
    """Return a column's values, or the numbers behind its levels."""
    if isinstance(column, NumericColumn):
        return column.values
    return np.array(column.numbers, dtype=float)[column.codes]


class RoundedEvaluator:
    """Evaluates expressions on some rows. Means and SDs always come from the sample."""

    def __init__(
        self, columns: Mapping[str, Column], sample: RoundedEvaluator | None = None
    ) -> None:
        self._columns, self._sample = columns, sample or self
        self._means: dict[syntax.Expression, float] = {}

    def mean(self, expression: syntax.Expression) -> float:
        if expression not in self._means:
            values, exponent = _normalised(self.values(expression))
            rough = values.mean()
            self._means[expression] = math.ldexp(rough + (values - rough).mean(), exponent)
        return self._means[expression]

    def codes(self, factor: FactorVariable) -> Integers | None:
        """Return each row's level of a computed factor; None for a column's, which was read."""
        expression = factor.expression
        if isinstance(expression, syntax.AsFactor):
            expression = expression.operand
        if isinstance(expression, syntax.Name):
            return None
        distinct, positions = np.unique(self.values(expression), return_inverse=True)
        if isinstance(expression, syntax.Condition):
            names = ["TRUE" if value else "FALSE" for value in distinct]
        else:
            names = level_names(NumericColumn(name=factor.name, values=distinct), distinct.tolist())
        places = {level: place for place, level in enumerate(factor.levels)}
        return np.array([places.get(name, -1) for name in names])[positions]

    def values(self, expression: syntax.Expression) -> Floats:
        match expression:
            case syntax.Number(value):
                return np.array(value)
            case syntax.Name(column):
                return column_numbers(self._columns[column])
            case syntax.Negation(operand):
                return -self.values(operand)
            case syntax.Arithmetic(symbol, left, right):
                return np.asarray(_OPERATORS[symbol](self.values(left), self.values(right)))
            case syntax.Function(name, operand):
                return np.asarray(getattr(np, name)(self.values(operand)))
            case syntax.Statistic("mean", operand):
                return np.array(self._sample.mean(operand))
            case syntax.Statistic("sd", operand):
                return np.array(self._sample._sd(operand))
            case syntax.Scale():
                return self._scaled(expression)
            case syntax.Condition():
                return np.asarray(self._holds(expression), dtype=float)
        raise TypeError(f"{expression} has no numeric value")

    def _sd(self, expression: syntax.Expression) -> float:
        deviations, exponent = _normalised(self.values(expression) - self.mean(expression))
        return math.ldexp(deviations.std(ddof=1), exponent)

    def _scaled(self, scale: syntax.Scale) -> Floats:
        sample, values = self._sample, self.values(scale.operand)
        if scale.center:
            values = values - sample.mean(scale.operand)
        if not scale.scale:
            return values
        spread = sample._sd(scale.operand)
        if not scale.center:
            n = len(sample.values(scale.operand))
            spread = math.hypot(spread, sample.mean(scale.operand) * math.sqrt(n / (n - 1)))
        return values / spread

    def _holds(self, condition: syntax.Condition) -> Flags:
        first, *others = condition.operands
        match condition.operator:
            case "!":
                return np.asarray(self.values(first) == 0)
            case "&":
                return np.asarray((self.values(first) != 0) & (self.values(others[0]) != 0))
            case "|":
                return np.asarray((self.values(first) != 0) | (self.values(others[0]) != 0))
            case "==" | "%in%":
                return reduce(operator.or_, (self._equal(first, other) for other in others))
            case "!=":
                return ~self._equal(first, others[0])
        left, right = self._side(first, others[0]), self._side(others[0], first)
        return np.asarray(_OPERATORS[condition.operator](left, right))

    def _equal(self, left: syntax.Expression, right: syntax.Expression) -> Flags:
        for side, other in ((left, right), (right, left)):
            if (factor := self._factor(side)) is None:
                continue
            levels, second = np.array(factor.levels, dtype=object), self._factor(other)
            if isinstance(other, syntax.String):
                return np.asarray((levels == level_of(factor, other.value))[factor.codes])
            if isinstance(other, syntax.Number) and factor.numbers is None:
                wanted = level_of(factor, number_text(other.value))
                return np.asarray((levels == wanted)[factor.codes])
            if second and None in (factor.numbers, second.numbers):
                theirs = np.array(second.levels, dtype=object)[second.codes]
                return np.asarray(levels[factor.codes] == theirs)
        return np.asarray(self._side(left, right) == self._side(right, left))

    def _side(self, side: syntax.Expression, other: syntax.Expression) -> Floats:
        """Text beside a numeric column is one of its labels, or a date."""
        if isinstance(side, syntax.String) and isinstance(other, syntax.Name):
            column = self._columns[other.column]
            assert isinstance(column, NumericColumn)
            return np.array(value_of(column, side.value))
        return self.values(side)

    def _factor(self, expression: syntax.Expression) -> FactorColumn | None:
        column = self._columns[expression.column] if isinstance(expression, syntax.Name) else None
        return column if isinstance(column, FactorColumn) else None


def _normalised(values: Floats) -> tuple[Floats, int]:
    """Take out a power of two, so that no sum or square overflows."""
    exponent = math.frexp(max(values.max(), -values.min()))[1]
    return np.ldexp(values, -exponent), exponent
