"""The test of interactions and squares that a model leaves out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.model.coding import design_columns
from twicefit.formulas.model.records import Term
from twicefit.formulas.sample.variables import Variable

_MOST_ROWS = 50_000
"""With more, a refit for a square would slow the report."""


def with_products(
    fit: Inference, pairs: Iterable[tuple[Variable, Variable]], omitted: Integers | None = None
) -> tuple[Inference, JointTest] | None:
    """Refit with each pair's product, and test them together; None if the data cannot."""
    products = tuple(
        Term(name=f"{one.name}:{other.name}", variables=(one, other), every_level=(False, False))
        for one, other in pairs
    )
    columns = fit.model.columns + design_columns(products)
    if not products or len(columns) >= fit.model.sample.n:
        return None
    try:
        larger = fit.refit(replace(fit.model, terms=fit.model.terms + products, columns=columns))
        if omitted is not None:
            larger = larger.without(omitted)
    except ModelError:
        return None
    if not (tested := [coefficient(c) for c in larger.estimable if c.term in products]):
        return None
    name = " + ".join(term.name for term in products)
    test = larger.joint(JointHypothesis(name=name, tested=tuple(tested)))
    return None if test.p_value is None else (larger, test)


def with_squares(
    fit: Inference, variables: Sequence[Variable], omitted: Integers | None = None
) -> tuple[Inference, JointTest] | None:
    """Refit with the squares of variables that are terms of the model."""
    terms = {term.variables for term in fit.model.terms}
    if fit.model.sample.n > _MOST_ROWS or any((each,) not in terms for each in variables):
        return None
    return with_products(fit, [(each, each) for each in variables], omitted)
