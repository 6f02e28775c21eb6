"""Conditions on rows and definitions of columns, in words."""

import math
import re
from collections.abc import Sequence
from typing import Any

from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import is_na, number_text, operands
from twicefit.reporting.document.text import series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.frames import GroupFrame, together, wherever
from twicefit.reporting.style.level_labels import for_a_table
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import the

from .arithmetic import arithmetic_words

_RELATIONS = {
    "==": "{}",
    "!=": "not {}",
    "<": "below {}",
    "<=": "at most {}",
    ">": "above {}",
    ">=": "at least {}",
}
_OPPOSITES: dict[str, Any] = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def rule_words(expression: s.Expression, names: Names) -> str:
    """
    >>> rule_words(s.Condition("!", (s.IsMissing(s.Name("age")),)), Names())
    'age was recorded'
    """
    match expression:
        case s.Number() if is_na(expression):
            return "missing"
        case s.String(text):
            return f"“{text}”"
        case s.IsMissing(operand):
            return f"{_is(operand, names)} missing"
        case s.Condition("!", (s.IsMissing(operand),)):
            return f"{_is(operand, names)} recorded"
        case s.Condition("&" | "|" as operator, parts):
            return _joined(operator, parts, names)
        case s.Condition("!", (s.Condition("%in%", (first, *members)),)):
            listed = series([_value(first, member, names) for member in members], "or")
            return f"{_is(first, names)} not {listed}"
        case s.Condition(operator, (left, right)) if operator in _RELATIONS:
            return f"{_is(left, names)} {_relation(operator, left, right, names)}"
        case s.Condition("%in%", (first, *members)):
            listed = series([_value(first, member, names) for member in members], "or")
            return f"{_is(first, names)} {listed}"
        case s.Arithmetic() | s.Function() | s.Statistic() | s.Negation():
            return arithmetic_words(expression, lambda part: rule_words(part, names))
        case s.IfElse():
            return _choices(expression, names)
        case s.RowSummary(summary, skips_missing=skips_missing):
            listed = series([rule_words(part, names) for part in operands(expression)])
            kind = "mean" if summary == "rowMeans" else "sum"
            rule = "those that were recorded" if skips_missing else "missing if any was"
            return f"the {kind} of {listed} ({rule})"
        case s.Cut():
            return _intervals(expression, names)
    return the(names.expression(expression))


def _is(subject: s.Expression, names: Names) -> str:
    words = rule_words(subject, names)
    return f"{words} {units.was(words) if isinstance(subject, s.Name) else 'was'}"


def _relation(operator: str, left: s.Expression, right: s.Expression, names: Names) -> str:
    return _RELATIONS[operator].format(_value(left, right, names, operator))


def _joined(operator: str, parts: Sequence[s.Expression], names: Names) -> str:
    """Name a subject once for its comparisons: "age was below 18 or above 40"."""
    clauses, subject = [], None
    for part in parts:
        match part:
            case s.Condition(relation, (left, right)) if relation in _RELATIONS:
                opening = "" if left == subject else f"{_is(left, names)} "
                clauses.append(opening + _relation(relation, left, right, names))
                subject = left
            case _:
                clauses.append(_enclosed(part, operator, names))
                subject = None
    return (" and " if operator == "&" else " or ").join(clauses)


def _code(value: s.Number | s.String) -> str:
    return value.value if isinstance(value, s.String) else number_text(value.value)


def _value(subject: s.Expression, value: s.Expression, names: Names, operator: str = "==") -> str:
    """Name a column's value by the author's label for it, or with its unit."""
    if not (isinstance(subject, s.Name) and isinstance(value, s.Number | s.String)) or is_na(value):
        return rule_words(value, names)
    label = names.labels.get(f"{subject.column}[{_code(value)}]")
    if label and operator in ("==", "!="):
        return f"“{for_a_table(label, [label], '')}”"
    if isinstance(value, s.String):
        return rule_words(value, names)
    number, name = apa.plain(value.value, 15), names.column(subject.column)
    year = apa.ungrouped(number, value.value, value.value, names.unit(subject.column))
    if year != number and re.search(r"(?i)year\b|yr\b", f"{subject.column} {name}"):
        return year
    return units.given(number, names.unit(subject.column))


def aim_words(condition: s.Expression, names: Names) -> str | None:
    """Say what a condition on groups is for: "to restrict the sample to union members"."""
    frames = _groups_chosen(condition, names)
    return f"to restrict the sample to {together(frames)}" if frames else None


def _groups_chosen(
    condition: s.Expression, names: Names, *, again: bool = True
) -> list[GroupFrame]:
    match condition:
        case s.Condition("==" | "%in%", (s.Name(column), *values)):
            codes = [_code(each) for each in values if isinstance(each, s.Number | s.String)]
            if len(codes) == len(values):
                return names.frames_of(column, codes, again=again)
    return []


def opposite_words(condition: s.Expression, names: Names) -> str | None:
    """Word the failure of a condition.

    >>> opposite_words(s.Condition(">=", (s.Name("age"), s.Number(18))), Names())
    'age was below 18'
    """
    opposite = _negated(condition)
    return rule_words(opposite, names) if opposite else None


def _negated(condition: s.Expression) -> s.Expression | None:
    match condition:
        case s.Condition("!", (s.Condition() | s.IsMissing() as inner,)):
            return inner
        case s.Condition("%in%") | s.IsMissing():
            return s.Condition("!", (condition,))
        case s.Condition("&" | "|" as operator, parts):
            opposites = tuple(filter(None, map(_negated, parts)))
            is_whole = len(opposites) == len(parts)
            return s.Condition("|" if operator == "&" else "&", opposites) if is_whole else None
        case s.Condition(operator, parts) if operator in _OPPOSITES:
            return s.Condition(_OPPOSITES[operator], parts)
    return None


def _enclosed(part: s.Expression, operator: str, names: Names) -> str:
    rivals = {"&", "|", "%in%"} - {operator}
    words = rule_words(part, names)
    return f"[{words}]" if isinstance(part, s.Condition) and part.operator in rivals else words


def _choices(choice: s.IfElse, names: Names) -> str:
    if not any(isinstance(each, s.IfElse) for each in (choice.yes, choice.no)):
        yes, no = (rule_words(each, names) for each in (choice.yes, choice.no))
        if frames := _groups_chosen(choice.operand, names, again=False):
            return f"{yes} {wherever(frames)}, and {no} for the other {names.cases}"
        return f"{yes} if {rule_words(choice.operand, names)}, and {no} otherwise"
    clauses, rest = [], choice
    while True:
        result = rule_words(rest.yes, names)
        result = f"[{result}]" if isinstance(rest.yes, s.IfElse) else result
        clauses.append(f"{result} if {rule_words(rest.operand, names)}")
        if not isinstance(rest.no, s.IfElse):
            return f"{', otherwise '.join(clauses)}, and {rule_words(rest.no, names)} otherwise"
        rest = rest.no


def _intervals(cut: s.Cut, names: Names) -> str:
    points = [apa.plain(point, 15) for point in cut.breaks if math.isfinite(point)]
    low, high = cut.breaks[0], cut.breaks[-1]
    side = "lower" if cut.right else "upper"
    remarks = [f"a value at a cut point went to the {side} group"]
    if math.isfinite(low) or math.isfinite(high):
        ends = []
        if math.isfinite(low):
            is_left_out = cut.right and not cut.include_lowest
            ends.append(("at or " if is_left_out else "") + f"below {points[0]}")
        if math.isfinite(high):
            is_left_out = not cut.right and not cut.include_lowest
            ends.append(("at or " if is_left_out else "") + f"above {points[-1]}")
        remarks.append(f"one {' or '.join(ends)} was missing")
    groups = series([f"“{label}”" for label in cut.labels])
    subject = rule_words(cut.operand, names)
    return f"{subject} cut at {series(points)} into {groups} ({'; '.join(remarks)})"
