"""A model's terms as running text lists them. Only tables write a product with "×"."""

from collections.abc import Sequence
from itertools import combinations

from twicefit.formulas.language.syntax import Polynomial, Spline
from twicefit.formulas.model.records import Term
from twicefit.formulas.sample.variables import Variable
from twicefit.reporting.document.text import series

from .names import Names
from .nouns import the_each
from .prose import interaction, the

_MOST_CROSSED = 6


def listed_terms(terms: Sequence[Term], names: Names) -> list[str]:
    """Name the variables and their interactions in as few words as are exact."""
    alone = [term.variables[0] for term in terms if len(term.variables) == 1]
    products = [term.variables for term in terms if len(term.variables) > 1]
    named = dict(zip(alone, the_each([_alone(each, names) for each in alone]), strict=True))
    if len(products) == 1 and len(pair := products[0]) == 2 and set(pair) <= set(alone):
        rest = [named[each] for each in alone if each not in pair]
        return [*(named[each] for each in pair), "their interaction", *rest]
    return [*named.values(), *_interactions(products, alone, names)]


def _alone(variable: Variable, names: Names) -> str:
    """Give the degree of a curve, which its name in the tables leaves out."""
    match variable.expression:
        case Polynomial(operand, degree):
            return f"a polynomial of degree {degree} in {the(names.expression(operand))}"
        case Spline(operand, degree):
            return f"a B-spline of degree {degree} in {the(names.expression(operand))}"
    return names.variable(variable)


def _interactions(
    products: Sequence[Sequence[Variable]], alone: Sequence[Variable], names: Names
) -> list[str]:
    crossed = list(dict.fromkeys(each for product in products for each in product))
    are_those_listed = set(crossed) == set(alone)
    if len(products) > 1 and (order := _complete_order(products, crossed)):
        kind = "interactions" if order == len(crossed) else "two-way interactions"
        among = series(the(names.variable(each)) for each in crossed)
        return [f"all their {kind}" if are_those_listed else f"all {kind} among {among}"]
    shared = [each for each in crossed if all(each in pair and len(pair) == 2 for pair in products)]
    if len(shared) == 1:
        others = [each for each in crossed if each not in shared]
        partners = str(series(the(names.variable(each)) for each in others))
        if are_those_listed and len(others) > 2:
            partners = "each of the others"
        return [f"the interactions of {the(names.variable(shared[0]))} with {partners}"]
    return [interaction([names.variable(each) for each in product]) for product in products]


def _complete_order(products: Sequence[Sequence[Variable]], crossed: Sequence[Variable]) -> int:
    """Return 2 for every pair, the number of variables for every product, and otherwise 0."""
    if len(crossed) > _MOST_CROSSED:
        return 0
    present = set(map(frozenset, products))
    for order in (2, len(crossed)):
        sizes = range(2, order + 1)
        if present == {frozenset(each) for k in sizes for each in combinations(crossed, k)}:
            return order
    return 0
