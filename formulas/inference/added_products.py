"""The test of interactions that a model leaves out."""

from collections.abc import Iterable
from dataclasses import replace

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.model.coding import design_columns
from twicefit.formulas.model.records import Term
from twicefit.formulas.sample.variables import Variable


def with_products(
    fit: Inference, pairs: Iterable[tuple[Variable, Variable]]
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
    except ModelError:
        return None
    if not (tested := [coefficient(c) for c in larger.estimable if c.term in products]):
        return None
    name = " + ".join(term.name for term in products)
    test = larger.joint(JointHypothesis(name=name, tested=tuple(tested)))
    return None if test.p_value is None else (larger, test)
