"""The verdict on collinearity, in words."""

from twicefit.reporting.document.text import Words, join, say
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.collinearity import NOTICEABLE_VIF, Collinearity, Inflation

from .phrases import Context, Finding, few


def describe(check: Collinearity, context: Context) -> Finding:
    parts: list[Words] = []
    inflated = few([context.term(name) for name in check.inflated])
    has_products = len(check.terms) > len(check.predictors)
    if check.predictors:
        scope = "Leaving aside products and powers, the" if has_products else "The"
        largest = _factor(check.predictors[0], context, is_centred=check.is_centred)
        parts.append(f"{scope} largest {largest}.")
    elif not check.aliased:
        parts.append("The model does not have two separate predictors that could overlap.")
    if check.inflated:
        template = (
            "The other predictors largely account for {names}, which widens the intervals without "
            "biasing the estimates; a nonsignificant coefficient there says little. Test the "
            "overlapping predictors jointly, combine them, or keep the one that matters most."
        )
        parts.append(say(template, names=inflated))
    elif has_products and check.terms[0].vif >= NOTICEABLE_VIF:
        parts.append(
            f"The variance inflation factor of {_size(check.terms[0].vif)} for "
            f"{context.term(check.terms[0].term)} in the full model comes from terms that share a "
            "variable, and does no harm."
        )
    if check.aliased:
        template = (
            "No coefficient can be estimated for {names}, which the earlier columns determine "
            "exactly; the coefficients that remain absorb what was left out."
        )
        parts.append(say(template, names=few([context.coefficient(c) for c in check.aliased])))
    warning = say(
        "the predictors overlap heavily, so the estimates for {names} are imprecise", names=inflated
    )
    return Finding(join(parts), warning)


def _factor(row: Inflation, context: Context, *, is_centred: bool) -> str:
    kind = "variance inflation factor" if is_centred else "uncentered variance inflation factor"
    note = (
        f" (generalized, and adjusted for its {apa.spelled(row.df)} columns)" if row.df > 1 else ""
    )
    return f"{kind} is {_size(row.vif)}, for {context.term(row.term)}{note}"


def _size(vif: float) -> str:
    """Past a million the digits say nothing, and few of them are right."""
    return apa.fixed(vif) if vif < 1e6 else "more than a million"
