"""Whether groups share the slopes of their covariates, as an analysis of covariance assumes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.model.coding import design_columns
from twicefit.formulas.model.records import Model, Term

from .effects import Effect, Outcome
from .interactions import simple_effects
from .predictors import Groups, Quantity, settings_of


@dataclass(frozen=True, kw_only=True, eq=False)
class EqualSlopes:
    groups: Groups
    covariates: tuple[Quantity, ...]
    model: Model
    """The reported one, with the product of the groups and each covariate added."""
    test: JointTest
    slopes: tuple[Effect, ...]
    """Each group's own, if there is one covariate."""


def equal_slopes(
    fit: Inference, outcome: Outcome, groups: Groups, covariates: Sequence[Quantity]
) -> EqualSlopes | None:
    """Return None where the data cannot support separate slopes."""
    products = tuple(
        Term(
            name=f"{each.variables[0].name}:{groups.name}",
            variables=(each.variables[0], groups.variable),
            every_level=(False, False),
        )
        for each in covariates
    )
    columns = fit.model.columns + design_columns(products)
    model = replace(fit.model, terms=fit.model.terms + products, columns=columns)
    if len(columns) >= model.sample.n:
        return None
    try:
        separate = fit.refit(model)
    except ModelError:
        return None
    if not (tested := [coefficient(c) for c in separate.estimable if c.term in products]):
        return None
    name = " + ".join(term.name for term in products)
    test = separate.joint(JointHypothesis(name=name, tested=tuple(tested)))
    if test.p_value is None:
        return None
    slopes: tuple[Effect, ...] = ()
    if len(covariates) == 1:
        levels = [(level,) for level in settings_of(groups)]
        slopes = simple_effects(separate, outcome, covariates[0], levels)
    return EqualSlopes(
        groups=groups, covariates=tuple(covariates), model=model, test=test, slopes=slopes
    )
