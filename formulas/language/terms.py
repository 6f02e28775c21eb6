"""Formula text to an outcome and, for each step, its terms in order."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from twicefit.formulas.common.errors import FormulaError

from . import recodings
from .algebra import Algebra, Term
from .groupings import Grouping, groupings_text, split_groupings
from .parser import OPERATORS, Node, parse
from .syntax import AsFactor, Expression, Name
from .tokens import tokenize, unmistakable
from .translation import FUNCTIONS, translate
from .trees import sources, variable_name, variable_text

_VOCABULARY = {*FUNCTIONS, *OPERATORS, "(", ")", ","}


@dataclass(frozen=True, kw_only=True)
class FormulaStep:
    text: str
    terms: tuple[Term, ...]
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
    algebra = Algebra(names, outcome, absorbed)
    terms = algebra.expand(right)
    if absorbed and not terms:
        raise right.spot.error(
            "Absorbed effects are not reported, so a predictor must stand before '|'. To compare "
            "the groups themselves, write y ~ factor(group)."
        )
    if algebra.has_intercept or absorbed:
        terms.insert(0, ())
    if not terms:
        raise right.spot.error("The model has no terms. For the mean alone, write y ~ 1.")

    def step(typed: str) -> FormulaStep:
        written = _written(outcome, terms, algebra.variables, absorbed, names)
        return FormulaStep(
            text=written or typed.strip() + groupings_text(absorbed), terms=tuple(terms)
        )

    steps = [step(f"{left.spot.text} ~ {right.spot.text}" if absorbed else text)]
    typed = f"{left.spot.text} ~ {_as_summand(right)}"
    for addition in then:
        (node,) = parse(tokenize(addition, names, _VOCABULARY))
        known, had_intercept = set(terms), algebra.has_intercept
        added = [term for term in algebra.expand(node, terms) if term not in known]
        if algebra.has_intercept != had_intercept or not added:
            raise node.spot.error(
                "A step must add at least one new term, and can neither remove a term nor change "
                "the intercept. List only the terms that it adds."
            )
        terms += added
        typed += f" + {_as_summand(node)}"
        steps.append(step(typed))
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


def _written(
    outcome: Expression,
    terms: Sequence[Term],
    variables: Sequence[Expression],
    absorbed: Sequence[Grouping],
    columns: Collection[str],
) -> str | None:
    """Write the expanded formula, unless R would then order some interaction's variables anew."""
    mentioned = dict.fromkeys(position for term in terms for position in term)
    rank = {position: place for place, position in enumerate(mentioned)}
    if any(rank[a] > rank[b] for term in terms for a, b in pairwise(term)):
        return None
    texts = {position: variable_text(variables[position]) for position in mentioned}
    parts = [":".join(texts[position] for position in term) for term in terms if term]
    has_intercept = () in terms
    if not (parts and has_intercept):
        digit = "1" if has_intercept else "0"
        parts.insert(0, f"{digit}.0" if digit in columns else digit)
    text = f"{variable_text(outcome)} ~ {' + '.join(parts)}{groupings_text(absorbed)}"
    return unmistakable(text, columns)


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
