"""Arithmetic in words. Parentheses stand wherever the words could be grouped in two ways."""

from collections.abc import Callable
from typing import TypeAlias

from twicefit.formulas.language import syntax as s
from twicefit.reporting.document.text import series
from twicefit.reporting.style.apa import MINUS

Wording: TypeAlias = Callable[[s.Expression], str]

_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_ALIKE = {"+": "+-", "-": "+-", "*": "*/", "/": "*/"}
_POWERS: dict[float, str] = {2: "square", 3: "cube"}
_FUNCTIONS = {
    "log": "natural logarithm",
    "log2": "base-2 logarithm",
    "log10": "base-10 logarithm",
    "exp": "exponential",
    "sqrt": "square root",
    "abs": "absolute value",
    "sin": "sine",
    "cos": "cosine",
    "mean": "mean",
    "sd": "standard deviation",
}


def arithmetic_words(
    expression: s.Arithmetic | s.Function | s.Statistic | s.Negation, words: Wording
) -> str:
    """`words` gives the words of any part."""
    match expression:
        case s.Negation(s.Number() as number):
            return MINUS + words(number)
        case s.Negation(operand):
            return f"the negative of {_last(operand, words)}"
        case s.Function("log1p", operand):
            return words(s.Function("log", s.Arithmetic("+", operand, s.Number(1))))
        case s.Function() | s.Statistic():
            return f"the {_FUNCTIONS[expression.name]} of {_last(expression.operand, words)}"
        case s.Arithmetic("^", base, s.Number(power)) if power in _POWERS:
            return f"the {_POWERS[power]} of {_last(base, words)}"
        case s.Arithmetic("^", base, power):
            return f"{_enclosed(base, words)} to the power {_enclosed(power, words)}"
        case s.Arithmetic("*", s.Number() as number, s.Name() as column) | s.Arithmetic(
            "*", s.Name() as column, s.Number() as number
        ):
            return f"{words(column)} multiplied by {words(number)}"
    if len(_addends(expression)) > 2:
        return _sum(expression, words)
    if expression.operator in "*/" and _addends(expression.left)[1:]:
        operation = "multiplied by" if expression.operator == "*" else "divided by"
        return f"{_sum(expression.left, words)}, {operation} {_last(expression.right, words)}"
    return _chain(expression, words, _last)


def _chain(
    expression: s.Arithmetic, words: Wording, end: Callable[[s.Expression, Wording], str]
) -> str:
    """Operations of one rank read from left to right, as they are computed."""
    left = expression.left
    if isinstance(left, s.Arithmetic) and left.operator in _ALIKE[expression.operator]:
        start = _chain(left, words, _enclosed)
    else:
        start = _enclosed(left, words)
    return f"{start} {_OPERATIONS[expression.operator]} {end(expression.right, words)}"


def _addends(expression: s.Expression) -> list[s.Expression]:
    later = []
    while isinstance(expression, s.Arithmetic) and expression.operator == "+":
        later.append(expression.right)
        expression = expression.left
    return [expression, *reversed(later)]


def _sum(expression: s.Expression, words: Wording) -> str:
    return f"the sum of {series([_enclosed(each, words) for each in _addends(expression)])}"


def _last(part: s.Expression, words: Wording) -> str:
    """Nothing follows it, so "the square of" cannot seem to reach further than it does."""
    match part:
        case s.Function() | s.Statistic() | s.Arithmetic("^", _, s.Number(2 | 3)):
            return words(part)
    return _enclosed(part, words)


def _enclosed(part: s.Expression, words: Wording) -> str:
    match part:
        case s.Name() | s.Number() | s.Scale() | s.Negation(s.Number()):
            return words(part)
        case s.Condition() | s.IsMissing():
            return f"(1 if {words(part)}, and 0 otherwise)"
    return f"({words(part)})"
