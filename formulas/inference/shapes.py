"""What an expression does to a column: a straight line, a polynomial or a logarithm."""

import math

from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import layers, operands, sources

_LOG_OF_BASE = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}


def degree(expression: s.Expression, atom: s.Expression) -> int | None:
    """Return the degree of an expression as a polynomial in `atom`; None if it is not one.

    >>> x = s.Name("x")
    >>> degree(s.Arithmetic("^", s.Scale(x), s.Number(2)), x), degree(s.Function("log", x), x)
    (2, None)
    """
    if expression == atom:
        return 1
    if isinstance(expression, s.Statistic):
        return 0
    if isinstance(expression, s.Name):
        return None if expression.column in sources(atom) else 0
    found = [degree(operand, atom) for operand in operands(expression)]
    inner = [each for each in found if each is not None]
    if len(inner) < len(found):
        return None
    match expression:
        case s.Negation() | s.Scale() | s.Arithmetic("+" | "-"):
            return max(inner)
        case s.Polynomial(_, highest):
            return inner[0] * highest
        case s.Arithmetic("*"):
            return sum(inner)
        case s.Arithmetic("/") if not inner[1]:
            return inner[0]
        case s.Arithmetic("^", _, s.Number(power)) if power >= 0 and power == int(power):
            return inner[0] * int(power)
    return None if any(inner) else 0


def is_logarithm_of(expression: s.Expression, column: str) -> bool:
    """Say whether equal ratios of the column are equal steps of the expression."""
    return any(
        isinstance(node, s.Function)
        and node.name in _LOG_OF_BASE
        and _is_multiple(node.operand, s.Name(column))
        and degree(expression, node) == 1
        for layer in layers(expression)
        for node in layer
    )


def log_of_base(outcome: s.Expression) -> float | None:
    """Return ln(base) for a logged outcome. After a shift, as in log(y + 1), no ratio is exact."""
    match outcome:
        case s.Function(_, s.Arithmetic("+" | "-")):
            return None
        case s.Function(name):
            return _LOG_OF_BASE.get(name)
    return None


def _is_multiple(expression: s.Expression, name: s.Name) -> bool:
    match expression:
        case s.Arithmetic("*" | "/", other, s.Number()) | s.Arithmetic("*", s.Number(), other):
            return other == name
    return expression == name
