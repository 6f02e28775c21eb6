"""R's algebra of terms: what +, -, *, /, :, ^ and %in% make of variables."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

from twicefit.formulas.common.errors import FormulaError

from .groupings import Grouping
from .limits import MAX_COLUMNS, MAX_PAIRINGS, MAX_TERMS_MET
from .parser import COMPARISONS, Node
from .syntax import Expression, Name
from .translation import translate
from .trees import sources

_ALGEBRA = ("+", "-", "*", "/", ":", "^", "%in%")

Term: TypeAlias = tuple[int, ...]
"""The positions of its variables; () is the intercept."""
_Terms: TypeAlias = dict[int, None]
"""An ordered set of terms. A term has a bit for each of its variables."""


def _positions(term: int) -> Term:
    found = []
    while term:
        found.append(term.bit_length() - 1)
        term -= 1 << found[-1]
    return tuple(reversed(found))


def _by_order(terms: _Terms) -> list[Term]:
    if len(terms) > MAX_COLUMNS:
        raise FormulaError(
            f"The formula has {len(terms):,} terms, and the limit is {MAX_COLUMNS:,} design "
            "columns. Use fewer predictors or interactions."
        )
    return sorted(map(_positions, terms), key=len)


class Algebra:
    """Expands a formula's steps one after another, numbering the variables as they come."""

    def __init__(
        self, columns: dict[str, None], outcome: Expression, absorbed: Sequence[Grouping]
    ) -> None:
        self.has_intercept = True
        self.variables: list[Expression] = []
        self._bits: dict[Expression, int] = {}
        self._columns = columns
        self._outcome = outcome
        self._absorbed = absorbed
        self._earlier: set[int] = set()
        self._visited = 0

    def expand(self, node: Node, earlier: Iterable[Term] = ()) -> list[Term]:
        """Return the terms other than the intercept: main effects, then two-way, and so on."""
        self._earlier = {sum(1 << position for position in term) for term in earlier}
        return _by_order(self._terms(node, sign=1))

    def _terms(self, node: Node, sign: int) -> _Terms:
        """`sign` is -1 in what is being removed, and 0 inside an interaction."""
        terms: _Terms
        if node.kind == "group":
            return self._terms(node.children[0], sign)
        if node.kind == "number":
            terms = self._number(node, sign)
        elif (node.kind, node.value) == ("name", "."):
            terms = self._dot.copy()
        elif node.kind == "unary" and node.value != "!":
            terms = self._sum((node.value,), node.children, sign)
        elif node.is_chain("+", "-"):
            terms = self._sum(("+", *node.operators), node.children, sign)
        elif node.is_chain("^"):
            terms = self._power(node)
        elif node.is_chain("*", "/", ":", "%in%") and not _is_membership(node):
            terms = self._product(node)
        else:
            _refuse_loose_condition(node)
            terms = {self._bit(translate(node, self._columns)): None}
        self._spend(node, len(terms), len(terms))
        return terms

    @cached_property
    def _dot(self) -> _Terms:
        own = {*sources(self._outcome), *(name for each in self._absorbed for name in each)}
        return {self._bit(Name(name)): None for name in self._columns if name not in own}

    def _bit(self, variable: Expression) -> int:
        if variable not in self._bits:
            self._bits[variable] = 1 << len(self.variables)
            self.variables.append(variable)
        return self._bits[variable]

    def _number(self, node: Node, sign: int) -> _Terms:
        typed, value = node.spot.excerpt, float(node.value)
        if typed in self._columns:
            intercept = f", or {typed}.0 for the intercept" if typed in ("0", "1") else ""
            raise node.spot.error(
                f"{typed} is both a number and a column's name. Write `{typed}` in backticks for "
                f"the column{intercept}."
            )
        if value not in (0, 1) or not sign:
            raise node.spot.error(
                f"The number {typed} is not a term. Put arithmetic inside I(), as in I(2 * x); a 0 "
                "or 1 on its own drops or keeps the intercept."
            )
        self.has_intercept = (sign, value) in ((1, 1), (-1, 0))  # + 1 or - 0
        return {}

    def _sum(self, operators: Sequence[str], nodes: Sequence[Node], sign: int) -> _Terms:
        terms: _Terms = {}
        for operator, node in zip(operators, nodes, strict=True):
            part = self._terms(node, sign if operator == "+" else -sign)
            if operator == "+":
                terms |= part
            elif not self._earlier.isdisjoint(part):
                raise node.spot.error(
                    "A step cannot remove a term of an earlier step. List only the terms it adds."
                )
            elif part and terms.keys().isdisjoint(part):
                raise node.spot.error(
                    f"'-' removes a term, and {node.spot.excerpt} is not among those before it. "
                    f"Leave it out or, to subtract, write I(... - {node.spot.excerpt})."
                )
            else:
                for term in part:
                    terms.pop(term, None)
        return terms

    def _product(self, node: Node) -> _Terms:
        terms = self._factor(node.children[0])
        for operator, child in zip(node.operators, node.children[1:], strict=True):
            right = self._factor(child)
            crossed = self._cross(
                node,
                _together(terms) if operator == "/" else terms,
                _together(right) if operator == "%in%" else right,
            )
            kept = {"*": terms | right, "/": terms}.get(operator, {})
            if all(a & b for a in terms for b in right) or crossed.keys() <= kept.keys():
                raise node.spot.error(
                    f"{node.spot.excerpt} crosses a term with itself, which adds nothing. For a "
                    f"square or a product, write I({node.spot.excerpt.replace(':', ' * ')})."
                )
            terms = kept | crossed
        return terms

    def _factor(self, node: Node) -> _Terms:
        if not (terms := self._terms(node, sign=0)):
            raise node.spot.error("This leaves no term to cross with the others. Remove it.")
        return terms

    def _power(self, node: Node) -> _Terms:
        base, exponent = self._factor(node.children[0]), node.children[1]
        order = float(exponent.value) if exponent.kind == "number" else 0.0
        if len(base) == 1 or order < 1 or not order.is_integer():
            raise node.spot.error(
                "Outside I(), a power crosses a sum of terms, as in (a + b)^2, and does no "
                f"arithmetic. Write I({node.spot.excerpt.replace('**', '^')})."
            )
        terms = base
        for _ in range(min(int(order), len(base) + 1) - 1):
            terms = self._cross(node, base, terms)
        return terms

    def _cross(self, node: Node, left: _Terms, right: _Terms) -> _Terms:
        terms: _Terms = {}
        for a in left:
            terms |= dict.fromkeys(a | b for b in right)
            self._spend(node, len(right), len(terms))
        return terms

    def _spend(self, node: Node, visited: int, held: int) -> None:
        self._visited += visited
        if held > MAX_TERMS_MET or self._visited > MAX_PAIRINGS:
            raise node.spot.error(
                f"This expands to too many terms: the limit is {MAX_COLUMNS:,} design columns. Use "
                "fewer predictors or interactions of a lower order."
            )


def _together(terms: _Terms) -> _Terms:
    union = 0
    for term in terms:
        union |= term
    return {union: None}


def _is_membership(node: Node) -> bool:
    last = node.children[-1]
    return node.is_chain("%in%") and (last.kind, last.value) in (("call", "c"), ("list", "["))


def _refuse_loose_condition(node: Node) -> None:
    """In `y ~ z + x > 3`, R compares the whole sum with 3 and the terms vanish."""
    if node.is_chain("|") and not node.spot.before.rstrip().endswith("("):
        raise node.spot.error(
            "Fixed effects belong at the end of the formula, as in y ~ x | firm, and hold for "
            "every step. For a logical 'or', write I(a | b)."
        )
    if node.is_chain("|"):
        raise node.spot.error(
            "Mixed models, with terms such as (1 | site), are not supported. Cluster the errors by "
            "the group, or absorb it, as in y ~ x | site; for a logical 'or', write I(a | b)."
        )
    if node.is_chain("~"):
        raise node.spot.error("Only terms can stand here. Remove '~' and what is before it.")
    if node.is_chain("&", *COMPARISONS) or (node.kind, node.value) == ("unary", "!"):
        for child in node.children:
            if child.is_chain(*_ALGEBRA) and not _is_membership(child):
                raise node.spot.error(
                    "This comparison would swallow the terms beside it. Put it inside I(), as in "
                    "z + I(x > 3)."
                )
            _refuse_loose_condition(child)
