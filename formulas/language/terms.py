"""R's algebra of terms: formula text to an outcome and, for each step, its terms in order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

from twicefit.formulas.common.errors import FormulaError

from . import recodings
from .groupings import Grouping, groupings_text, split_groupings
from .limits import MAX_COLUMNS, MAX_PAIRINGS, MAX_TERMS_MET
from .parser import COMPARISONS, OPERATORS, Node, parse
from .syntax import AsFactor, Expression, Name
from .tokens import tokenize, unmistakable
from .translation import FUNCTIONS, translate
from .trees import sources, variable_name, variable_text

_VOCABULARY = {*FUNCTIONS, *OPERATORS, "(", ")", ","}
_ALGEBRA = ("+", "-", "*", "/", ":", "^", "%in%")

_Terms: TypeAlias = dict[int, None]
"""An ordered set of terms. A term has a bit for each of its variables."""


@dataclass(frozen=True, kw_only=True)
class FormulaStep:
    text: str
    terms: tuple[tuple[int, ...], ...]
    """This step's and all earlier ones', as positions in `variables`; () is the intercept."""


@dataclass(frozen=True, kw_only=True)
class Formula:
    outcome: Expression
    variables: dict[int, Expression]
    """Those that some term uses, by order of appearance."""
    steps: tuple[FormulaStep, ...]
    absorbed: tuple[Grouping, ...] = ()
    """What stands after `|`. Those effects take the place of the intercept."""

    @property
    def groups(self) -> tuple[Expression, ...]:
        return tuple(AsFactor(Name(name)) for grouping in self.absorbed for name in grouping)


def parse_formula(text: str, columns: Iterable[str], then: Sequence[str] = ()) -> Formula:
    """Expand a formula, and the terms that later steps add to it.

    >>> parse_formula("y ~ (a + b + c)^2 - a:b", "yabc").steps[0].text
    'y ~ a + b + c + a:c + b:c'
    """
    names = dict.fromkeys(columns)
    left, right = _sides(text, names)
    if left.kind == "number" and left.spot.text in names:
        left = Node("quoted", left.spot.text, left.spot)
    outcome = translate(left, names)
    right, absorbed = split_groupings(right, names)
    algebra = _Algebra(names, outcome, absorbed)
    terms = _by_order(algebra.expand(right))
    if absorbed and not terms:
        raise right.spot.error(
            "Absorbed effects are not reported, so a predictor must stand before '|'. To compare "
            "the groups themselves, write y ~ factor(group)."
        )
    if algebra.has_intercept or absorbed:
        terms.insert(0, ())
    if not terms:
        raise right.spot.error("The model has no terms. For the mean alone, write y ~ 1.")
    steps = [algebra.step(terms, f"{left.spot.text} ~ {right.spot.text}" if absorbed else text)]
    typed = f"{left.spot.text} ~ {_as_summand(right)}"
    for addition in then:
        (node,) = parse(tokenize(addition, names, _VOCABULARY))
        known, had_intercept = set(terms), algebra.has_intercept
        added = [term for term in _by_order(algebra.expand(node, terms)) if term not in known]
        if algebra.has_intercept != had_intercept or not added:
            raise node.spot.error(
                "A step must add at least one new term, and can neither remove a term nor change "
                "the intercept. List only the terms that it adds."
            )
        terms += added
        typed += f" + {_as_summand(node)}"
        steps.append(algebra.step(terms, typed))
    used = sorted({position for term in terms for position in term})
    variables = {position: algebra.variables[position] for position in used}
    formula = Formula(outcome=outcome, variables=variables, steps=tuple(steps), absorbed=absorbed)
    _refuse_outcome_as_predictor(outcome, [*variables.values(), *formula.groups])
    return formula


def parse_expression(
    text: str, columns: Collection[str], *, may_recode: bool = False
) -> Expression:
    """Read one expression, in which operators are arithmetic, as they are inside I()."""
    (node,) = parse(tokenize(text, columns, {*_VOCABULARY, *recodings.FUNCTIONS}))
    if node.kind == "number" and node.spot.text in columns:
        return Name(node.spot.text)
    return translate(node, columns, may_recode=may_recode)


def _sides(text: str, names: dict[str, None]) -> tuple[Node, ...]:
    shape = "A formula is an outcome, one '~' and the predictors, as in y ~ x + z."
    tokens = tokenize(text, names, _VOCABULARY)
    if tokens[0].is_symbol("~") or tokens[0].kind == "end":
        raise tokens[0].spot.error(f"The outcome is missing. {shape}")
    (node,) = parse(tokens)
    if node.operators == ("~", "~") and node.children[1].is_chain("|"):
        raise node.spot.error("Instrumental variables are not supported. Remove the second '~'.")
    if node.operators != ("~",):
        raise node.spot.error(shape)
    return node.children


def _as_summand(node: Node) -> str:
    text = node.spot.text.removeprefix("+ ")
    return f"({text})" if set(text) & set("-<>=!&") else text


def _refuse_outcome_as_predictor(outcome: Expression, predictors: Iterable[Expression]) -> None:
    # An outcome made of several columns may share some, as a gain score does with its baseline.
    own, *others = sources(outcome)
    for predictor in predictors:
        if predictor == outcome or (not others and own in sources(predictor)):
            raise FormulaError(
                f"The outcome {variable_name(outcome)!r} would be predicted from itself. Remove "
                f"{variable_name(predictor)!r} from the right of '~'."
            )


def _positions(term: int) -> tuple[int, ...]:
    found = []
    while term:
        found.append((term & -term).bit_length() - 1)
        term &= term - 1
    return tuple(found)


def _by_order(terms: _Terms) -> list[tuple[int, ...]]:
    if len(terms) > MAX_COLUMNS:
        raise FormulaError(
            f"The formula has {len(terms):,} terms, and the limit is {MAX_COLUMNS:,} design "
            "columns. Use fewer predictors or interactions."
        )
    return sorted(map(_positions, terms), key=len)


class _Algebra:
    def __init__(
        self, columns: dict[str, None], outcome: Expression, absorbed: Sequence[Grouping]
    ) -> None:
        self.has_intercept, self._absorbed = True, absorbed
        self.variables: list[Expression] = []
        self._bits: dict[Expression, int] = {}
        self._columns = columns
        self._outcome = outcome
        self._earlier: set[int] = set()
        self._visited = 0

    def expand(self, node: Node, earlier: Iterable[tuple[int, ...]] = ()) -> _Terms:
        self._earlier = {sum(1 << position for position in term) for term in earlier}
        return self._terms(node, sign=1)

    def step(self, terms: Sequence[tuple[int, ...]], typed: str) -> FormulaStep:
        ending = groupings_text(self._absorbed)
        # R orders an interaction's variables by first mention, which expansion can disturb.
        mention = {p: i for i, p in enumerate(dict.fromkeys(p for term in terms for p in term))}
        if any(mention[a] > mention[b] for term in terms for a, b in pairwise(term)):
            return FormulaStep(text=typed.strip() + ending, terms=tuple(terms))
        texts = {position: variable_text(self.variables[position]) for position in mention}
        parts = [":".join(map(texts.__getitem__, term)) for term in terms if term]
        if not (parts and (self.has_intercept or self._absorbed)):
            digit = "1" if self.has_intercept else "0"
            parts.insert(0, f"{digit}.0" if digit in self._columns else digit)
        text = f"{variable_text(self._outcome)} ~ {' + '.join(parts)}{ending}"
        return FormulaStep(text=unmistakable(text, self._columns), terms=tuple(terms))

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
        self.has_intercept = (value == 1) == (sign == 1)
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


def _in_brackets(node: Node) -> bool:
    return node.spot.source[: node.spot.start].rstrip().endswith("(")


def _refuse_loose_condition(node: Node) -> None:
    """In `y ~ z + x > 3`, R compares the whole sum with 3 and the terms vanish."""
    if node.is_chain("|") and not _in_brackets(node):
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
