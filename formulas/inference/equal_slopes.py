"""Whether groups share the slopes of their covariates, as an analysis of covariance assumes."""

from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.model.records import Model

from .added_products import with_products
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
    found = with_products(fit, ((each.variables[0], groups.variable) for each in covariates))
    if not found:
        return None
    separate, test = found
    slopes: tuple[Effect, ...] = ()
    if len(covariates) == 1:
        levels = [(level,) for level in settings_of(groups)]
        slopes = simple_effects(separate, outcome, covariates[0], levels)
    return EqualSlopes(
        groups=groups, covariates=tuple(covariates), model=separate.model, test=test, slopes=slopes
    )
