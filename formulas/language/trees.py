"""Walking expression trees, and writing them as R would."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import assert_never

from . import syntax as s
from .tokens import NAME

SUM_RUN = 32
"""A longer sum is stored as a sum of runs of this length, which keeps its tree shallow."""

_RESERVED = {".", "TRUE", "FALSE", "NA", "NULL", "NaN", "Inf", "if", "else", "for", "in"}
_RESERVED |= {"while", "repeat", "function", "next", "break"}
_PRECEDENCE = {"|": 1, "&": 2, "!": 3, "+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7, "^": 9}
_COMPARISON, _SIGN, _ATOM = 4, 8, 10


def operands(expression: s.Expression) -> tuple[s.Expression, ...]:
    match expression:
        case s.Number() | s.String() | s.Name():
            return ()
        case s.Arithmetic():
            return expression.left, expression.right
        case s.Condition():
            return expression.operands
        case s.IfElse():
            return expression.operand, expression.yes, expression.no
        case s.RowSummary():
            return expression.operand, *expression.others
    return (expression.operand,)


def with_operands(expression: s.Expression, parts: Sequence[s.Expression]) -> s.Expression:
    """Return the same operation on other operands."""
    match expression:
        case s.Number() | s.String() | s.Name():
            return expression
        case s.Arithmetic():
            return replace(expression, left=parts[0], right=parts[1])
        case s.Condition():
            return replace(expression, operands=tuple(parts))
        case s.IfElse():
            return s.IfElse(*parts)
        case s.RowSummary():
            return replace(expression, operand=parts[0], others=tuple(parts[1:]))
    return replace(expression, operand=parts[0])


def as_number(expression: s.Expression) -> s.Expression:
    """Return `as.numeric()` of it."""
    return s.Arithmetic("+", expression, s.Number(0))


def is_na(expression: s.Expression) -> bool:
    return isinstance(expression, s.Number) and math.isnan(expression.value)


def layers(expression: s.Expression) -> Iterator[list[s.Expression]]:
    """Yield the nodes at each depth, without recursion."""
    layer = [expression]
    while layer:
        yield layer
        layer = [operand for node in layer for operand in operands(node)]


def sources(expression: s.Expression) -> tuple[str, ...]:
    """Return the columns that an expression uses, from left to right."""
    if isinstance(expression, s.Name):
        return (expression.column,)
    return tuple(dict.fromkeys(name for part in operands(expression) for name in sources(part)))


def variable_name(expression: s.Expression) -> str:
    return expression.column if isinstance(expression, s.Name) else variable_text(expression)


def variable_text(expression: s.Expression) -> str:
    """Write a variable as it stands in a formula.

    >>> variable_text(s.Arithmetic("^", s.Name("body mass"), s.Number(2)))
    'I(`body mass`^2)'
    """
    text, precedence = _written(expression)
    return text if precedence == _ATOM else f"I({text})"


def expression_text(expression: s.Expression) -> str:
    """Write an expression as it stands in a definition or a condition."""
    return _text(expression)


def number_text(value: float) -> str:
    """Write a number in the fewest digits that read back as the same number."""
    text = repr(float(value) + 0.0).removesuffix(".0")
    return text.replace("nan", "NA").replace("inf", "Inf")


def quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def _text(expression: s.Expression, lowest: int = 0) -> str:
    text, precedence = _written(expression)
    return text if precedence >= lowest else f"({text})"


def _call(name: str, operand: s.Expression, *others: str) -> tuple[str, int]:
    return f"{name}({', '.join([_text(operand), *others])})", _ATOM


def _options(call: s.Expression) -> Iterator[str]:
    """Yield the named arguments that differ from their defaults."""
    match call:
        case s.Scale(_, center, scale):
            if not center:
                yield "center = FALSE"
            if not scale:
                yield "scale = FALSE"
        case s.Polynomial(raw=True):
            yield "raw = TRUE"
        case s.Spline(_, degree, knots, df):
            if df:
                yield f"df = {df}"
            elif knots:
                yield f"knots = {_vector(map(number_text, knots))}"
            if degree != 3:
                yield f"degree = {degree}"
        case s.AsFactor(levels=levels) if levels is not None:
            yield f"levels = {_vector(map(quoted, levels))}"
        case s.Cut(right=right, include_lowest=include_lowest):
            if not right:
                yield "right = FALSE"
            if include_lowest:
                yield "include.lowest = TRUE"
        case s.RowSummary(skips_missing=True):
            yield "na.rm = TRUE"


def _vector(items: Iterable[str]) -> str:
    return f"c({', '.join(items)})"


def _written(expression: s.Expression) -> tuple[str, int]:
    """Return the text, and how tightly its outermost operator binds."""
    match expression:
        case s.Number(value):
            return number_text(value), _SIGN if value < 0 else _ATOM
        case s.String(value):
            return quoted(value), _ATOM
        case s.Name(column):
            is_plain = re.fullmatch(NAME, column) and column[0] != "_" and column not in _RESERVED
            return column if is_plain else quoted(column, "`"), _ATOM
        case s.Negation(operand):
            return f"-{_text(operand, _SIGN)}", _SIGN
        case s.Arithmetic():
            return _arithmetic(expression)
        case s.Function(name, operand) | s.Statistic(name, operand):
            return _call(name, operand)
        case s.Scale(operand):
            return _call("scale", operand, *_options(expression))
        case s.Condition():
            return _condition(expression)
        case s.Polynomial(operand, degree):
            return _call("poly", operand, str(degree), *_options(expression))
        case s.Spline(operand):
            return _call("bs", operand, *_options(expression))
        case s.AsFactor(operand, reference):
            text, _ = _call("factor", operand, *_options(expression))
            if reference is not None:
                text = f"relevel({text}, ref = {quoted(reference)})"
            return text, _ATOM
        case s.IfElse(test, yes, no):
            return _call("ifelse", test, _text(yes), _text(no))
        case s.Cut(operand, breaks, labels):
            lists = _vector(map(number_text, breaks)), _vector(map(quoted, labels))
            return _call("cut", operand, *lists, *_options(expression))
        case s.IsMissing(operand):
            return _call("is.na", operand)
        case s.RowSummary(summary, first, others):
            return _call(summary, first, *map(_text, others), *_options(expression))
    assert_never(expression)


def _arithmetic(expression: s.Arithmetic) -> tuple[str, int]:
    operator, left, right = expression.operator, expression.left, expression.right
    level = _PRECEDENCE[operator]
    if operator == "+" and right == s.Number(0):
        return _call("as.numeric", left)
    if operator == "^":
        return f"{_text(left, _ATOM)}^{_text(right, _SIGN)}", level
    starts_run = operator == "+" and _summands(left) >= SUM_RUN
    joint = "/" if operator == "/" else f" {operator} "
    return _text(left, level) + joint + _text(right, level if starts_run else level + 1), level


def _summands(expression: s.Expression) -> int:
    count = 1
    while isinstance(expression, s.Arithmetic) and expression.operator in "+-":
        count, expression = count + 1, expression.left
    return count


def _condition(condition: s.Condition) -> tuple[str, int]:
    operator, (first, *rest) = condition.operator, condition.operands
    level = _PRECEDENCE.get(operator, _COMPARISON)
    if operator == "!":
        return f"!{_text(first, _ATOM)}", level
    if operator == "%in%":
        return f"{_text(first, level + 1)} %in% {_vector(map(_text, rest))}", level
    return f" {operator} ".join(_text(part, level + 1) for part in condition.operands), level
