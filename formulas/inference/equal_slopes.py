"""Whether groups share the slopes of their covariates, as an analysis of covariance assumes."""

from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.model.records import Model

from .added_products import with_products
from .effects import Effect, Outcome, is_significant
from .interactions import simple_effects
from .predictors import Groups, Quantity, settings_of


@dataclass(frozen=True, kw_only=True, eq=False)
class SeparateSlopes:
    covariate: Quantity
    test: JointTest
    """Of its own product, beside those of the other covariates."""
    slopes: tuple[Effect, ...]
    """Each group's own."""


@dataclass(frozen=True, kw_only=True, eq=False)
class EqualSlopes:
    groups: Groups
    covariates: tuple[Quantity, ...]
    model: Model
    """The reported one, with the product of the groups and each covariate added."""
    test: JointTest
    separate: tuple[SeparateSlopes, ...]
    """Of a lone covariate. Of several that differ jointly, of each that does so singly, or else
    of the one that comes nearest."""


def equal_slopes(
    fit: Inference, outcome: Outcome, groups: Groups, covariates: Sequence[Quantity]
) -> EqualSlopes | None:
    """Return None where the data cannot support separate slopes."""
    found = with_products(fit, ((each.variables[0], groups.variable) for each in covariates))
    if not found:
        return None
    larger, test = found
    tests = {covariates[0]: test} if len(covariates) == 1 else {}
    if not tests and is_significant(test, fit.level):
        tests = _clearest(larger, groups, covariates)
    levels = [(level,) for level in settings_of(groups)]
    separate = tuple(
        SeparateSlopes(
            covariate=each, test=own, slopes=simple_effects(larger, outcome, each, levels)
        )
        for each, own in tests.items()
    )
    return EqualSlopes(
        groups=groups,
        covariates=tuple(covariates),
        model=larger.model,
        test=test,
        separate=separate,
    )


def _clearest(
    larger: Inference, groups: Groups, covariates: Sequence[Quantity]
) -> dict[Quantity, JointTest]:
    tests = {}
    for each in covariates:
        pair = (each.variables[0], groups.variable)
        if columns := [c for c in larger.estimable if c.term.variables == pair]:
            tested = tuple(map(coefficient, columns))
            test = larger.joint(JointHypothesis(name=columns[0].term.name, tested=tested))
            if test.p_value is not None:
                tests[each] = test
    ranked = sorted(tests, key=lambda each: tests[each].p_value or 0)
    differing = [each for each in ranked if is_significant(tests[each], larger.level)]
    return {each: tests[each] for each in differing or ranked[:1]}
