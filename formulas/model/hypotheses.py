"""Hypotheses about coefficients, such as "mage > 0" or "a = b = 0", as linear combinations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.common.errors import FormulaError, nearest, some
from twicefit.formulas.fit.requests import Combination
from twicefit.formulas.language.parser import COMPARISONS, Node, parse
from twicefit.formulas.language.syntax import AsFactor
from twicefit.formulas.language.tokens import tokenize
from twicefit.formulas.language.translation import translate
from twicefit.formulas.language.trees import number_text, variable_name, variable_text

from .coding import part_label
from .records import INTERCEPT, DesignColumn, Model

_ALTERNATIVES: dict[str, Alternative] = {">": "greater", "<": "less"}
_EXAMPLES = 'Write a hypothesis such as "x = 0", "x > 0.5" or "a = b".'
_ONLY_EQUALITIES = (
    "A joint hypothesis, about several coefficients at once, can only hold equalities. Write '=', "
    "or test each coefficient on its own."
)
_LARGEST = 10**300

_Linear: TypeAlias = dict[str | None, Fraction]
"""Weights by design column; the constant is under None."""
_Parts: TypeAlias = frozenset[tuple[str, str]]
"""A design column or a term, as (variable, level) pairs in any order."""


def parse_hypothesis(text: str, model: Model) -> tuple[Combination, ...]:
    """Return one combination, or the several equalities of a joint hypothesis.

    An inequality states the alternative: "x > 0" tests x = 0 against larger values.
    """
    reader = _Reader(model)
    tokens = tokenize(text, reader.aliases, ("+", "-", "*", "/"))
    combinations: list[Combination] = []
    pivots: dict[str, _Linear] = {}
    nodes = parse(tokens, separators=(",", ";"))
    for node in nodes:
        if not node.is_chain(*COMPARISONS):
            raise node.spot.error(f"This compares nothing. {_EXAMPLES}")
        is_inequality = not set(node.operators) <= {"=", "=="}
        if is_inequality and (len(nodes) > 1 or len(node.operators) > 1):
            raise node.spot.error(_ONLY_EQUALITIES)
        for combination, difference in reader.combinations(node):
            if is_inequality and combinations:
                raise node.spot.error(_ONLY_EQUALITIES)
            _eliminate(difference, pivots, node)
            combinations.append(combination)
    return tuple(combinations)


def _eliminate(row: _Linear, pivots: dict[str, _Linear], node: Node) -> None:
    """Take one step of Gaussian elimination, to find equalities that cannot all hold."""
    for name, pivot in pivots.items():
        if row.get(name):
            row = _checked(_add_to(row, pivot, -row[name] / pivot[name]), node)
    row = {name: weight for name, weight in row.items() if weight}
    if leading := next(filter(None, row), None):
        pivots[leading] = row
    elif row:
        raise node.spot.error("This contradicts the equalities before it. Test it on its own.")


class _Reader:
    def __init__(self, model: Model) -> None:
        self._model = model
        by_term = defaultdict(list)
        for column in model.columns:
            by_term[column.term].append(column.name)
        self._by_parts: dict[_Parts, list[str]] = {
            frozenset((v.name, "") for v in term.variables): names
            for term, names in by_term.items()
        }
        self._by_parts |= {frozenset(_pairs(column)): [column.name] for column in model.columns}
        self._levels = {pair for parts in self._by_parts for pair in parts}
        exact = {term.name: names for term, names in by_term.items()}
        exact |= {column.name: [column.name] for column in model.columns}
        as_in_r = defaultdict(list)
        for column in model.columns:
            as_in_r[":".join(name + level for name, level in _pairs(column))].append(column.name)
        intercept = {name: [INTERCEPT] for name in ("Intercept", "intercept") if INTERCEPT in exact}
        self.aliases: dict[str, list[str]] = intercept | as_in_r | exact
        """Each name's design columns."""
        self._unclear = {
            name: found for name, found in as_in_r.items() if len(found) > 1 and name not in exact
        }
        self._variables = _variable_spellings(model)

    def combinations(self, comparison: Node) -> Iterator[tuple[Combination, _Linear]]:
        """Yield each combination, and exactly what is 0 if it equals its null value."""
        *sides, last = comparison.children
        for side, operator in zip(sides, comparison.operators, strict=True):
            left, right = side, last
            if left.kind == "number" and right.kind != "number":
                left, right, operator = right, left, _mirrored(operator)
            is_zero = right.kind == "number" and float(right.value) == 0
            if is_zero and len(names := self._lookup(left) or []) > 1:
                differences: list[_Linear] = [{name: Fraction(1)} for name in names]
            else:
                first, second = self._linear(left), self._linear(right)
                if _is_constant(first):
                    first, second, operator = second, first, _mirrored(operator)
                differences = [_checked(_add_to(first, second, -1), comparison)]
            for difference in differences:
                null = -difference.get(None, Fraction(0))
                weights = tuple((name, w) for name, w in difference.items() if name and w)
                if not weights:
                    raise comparison.spot.error(f"No coefficient is left to test. {_EXAMPLES}")
                combination = Combination(
                    name=_written(weights),
                    coefficients=weights,
                    null=float(null),
                    alternative=_ALTERNATIVES.get(operator[0], "two-sided"),
                )
                yield combination, difference

    def _linear(self, node: Node) -> _Linear:
        if names := self._lookup(node):
            if len(names) > 1:
                raise node.spot.error(
                    f"{node.spot.excerpt} has {len(names)} coefficients: {some(names)}. Name one, "
                    f'or test them together with "{node.spot.excerpt} = 0".'
                )
            return {names[0]: Fraction(1)}
        if node.kind == "number":
            return {None: Fraction(repr(float(node.value)))}
        if node.kind == "group" or (node.kind == "unary" and node.value != "!"):
            return _add_to({}, self._linear(node.children[0]), -1 if node.value == "-" else 1)
        if node.is_chain("+", "-", "*", "/"):
            total = self._linear(node.children[0])
            for operator, child in zip(node.operators, node.children[1:], strict=True):
                total = _combine(total, operator, self._linear(child), node)
            return total
        if node.kind in ("chain", "unary") and node.value != ":":
            raise node.spot.error(
                "A hypothesis can only add coefficients and multiply them by numbers. Name each "
                "as the report does, as in I(x^2), and put commas between joint hypotheses."
            )
        remedy = nearest(node.spot.excerpt, (c.name for c in self._model.columns), kind="names")
        raise node.spot.error(
            f"{node.spot.excerpt!r} is not a coefficient. {self._as_reference(node) or remedy}"
        )

    def _lookup(self, node: Node) -> list[str] | None:
        if node.kind in ("name", "quoted") and node.value in self.aliases:
            if names := self._unclear.get(node.value):
                raise node.spot.error(f"{node.value} could be any of {some(names)}. Name one so.")
            return self.aliases[node.value]
        parts = [self._part(part) for part in (node.children if node.is_chain(":") else [node])]
        return self._by_parts.get(frozenset(parts)) if len(set(parts)) == len(parts) else None

    def _part(self, node: Node) -> tuple[str, str]:
        """Read one variable of a coefficient, and its level, in any spelling."""
        if node.kind == "index":
            name, level = self._part(node.children[0])[0], node.value
            if (name, level) not in self._levels:
                level = level.removeprefix("T.").strip("\"'`")
            return name, level or "[]"
        name = node.value if node.kind in ("name", "quoted") else ""
        if node.kind == "call":
            try:
                name = variable_name(translate(node, self._model.sample.columns))
            except FormulaError:
                name = ""
        if name not in self._variables and len(names := self.aliases.get(name, [])) == 1:
            (column,) = (column for column in self._model.columns if column.name == names[0])
            if len(pairs := _pairs(column)) == 1:
                return pairs[0]
        return self._variables.get(name, ""), ""

    def _as_reference(self, node: Node) -> str | None:
        name, level = self._part(node)
        for variable in self._model.variables:
            if variable.name == name and level and part_label(variable, 0) == level:
                return (
                    f"{level!r} is the reference level, with which the other levels' coefficients "
                    "already compare. Test one of them against 0."
                )
        return None


def _pairs(column: DesignColumn) -> list[tuple[str, str]]:
    parts = zip(column.term.variables, column.parts, strict=True)
    return [(variable.name, part_label(variable, part)) for variable, part in parts]


def _variable_spellings(model: Model) -> dict[str, str]:
    """Let "g" stand for "factor(g)", where that is the column's only use."""
    users = defaultdict(list)
    for variable in model.variables:
        if isinstance(expression := variable.expression, AsFactor):
            users[variable_name(expression.operand)].append(variable.name)
            users[variable_text(AsFactor(expression.operand))].append(variable.name)
    short = {spelling: names[0] for spelling, names in users.items() if len(names) == 1}
    return short | {variable.name: variable.name for variable in model.variables}


def _mirrored(operator: str) -> str:
    return operator.translate(str.maketrans("<>", "><"))


def _is_constant(linear: _Linear) -> bool:
    return all(name is None for name in linear)


def _add_to(total: _Linear, other: _Linear, weight: Fraction | int) -> _Linear:
    for name, value in other.items():
        total[name] = total.get(name, Fraction(0)) + weight * value
    return total


def _combine(left: _Linear, operator: str, right: _Linear, node: Node) -> _Linear:
    if operator in "+-":
        return _add_to(left, right, 1 if operator == "+" else -1)
    if operator == "*" and _is_constant(left):
        left, right = right, left
    if not _is_constant(right):
        raise node.spot.error(
            "A hypothesis must be linear, so coefficients cannot multiply or divide one another. "
            "An interaction is written a:b, and a/b = 2 can be written a = 2 * b."
        )
    factor = right[None]
    if operator == "/" and not factor:
        raise node.spot.error("This divides by 0. Correct the number.")
    return _checked(_add_to({}, left, factor if operator == "*" else 1 / factor), node)


def _checked(linear: _Linear, node: Node) -> _Linear:
    if any(max(abs(w.numerator), w.denominator) > _LARGEST for w in linear.values()):
        raise node.spot.error("The numbers here are too large or too fine. Round them.")
    return linear


def _written(weights: Iterable[tuple[str, Fraction]]) -> str:
    text = ""
    for name, weight in weights:
        size = abs(weight)
        is_decimal = Fraction(repr(float(size))) == size
        times = "" if size == 1 else f"{number_text(float(size)) if is_decimal else size} * "
        plus, minus = (" + ", " - ") if text else ("", "-")
        text += (minus if weight < 0 else plus) + times + name
    return text
