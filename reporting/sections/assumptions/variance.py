"""The verdict on equal variance, in words."""

from twicefit.formulas.fit.covariance import Covariance
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.assumptions.grading import SUGGESTIVE, FTest
from twicefit.validation.assumptions.variance import EqualVariance, RobustErrors

from .paragraph.spread import adjusted_levene
from .phrases import Context, Finding, apart, chi_square, f_test, few, option


def describe(check: EqualVariance, context: Context) -> Finding:
    errors = context.assessment.errors
    if not check.breusch_pagan:
        return Finding("The model has no predictor with which the spread could vary.")
    if errors.allows_dependence:
        return Finding(_among_dependent_rows(check, errors))
    if check.understated and check.robust:
        return _understated(check, check.understated, check.robust, context)
    test = "studentized Breusch–Pagan " + chi_square(check.breusch_pagan)
    is_significant = check.breusch_pagan.p_value < SUGGESTIVE
    levene = adjusted[1] if (adjusted := adjusted_levene(context)) else check.levene
    if levene and levene.p_value < SUGGESTIVE and not check.is_detected:
        return _by_levene(levene, check, context)
    if not check.is_detected:
        template = (
            "The usual test suggests unequal spread, {test}, but not once the rows’ leverages "
            "are allowed for."
            if is_significant
            else "The residual spread shows no clear trend, {test}."
        )
        return Finding(say(template, test=test))
    if check.white and not is_significant:
        test = "White’s test on the fitted values " + chi_square(check.white)
    size: Words = "in some rows it is close to zero"
    if check.sd_ratio:
        size = say(
            "the *SD* in the widest fifth of the rows is {ratio} times that in the narrowest",
            ratio=apa.fixed(check.sd_ratio),
        )
    if check.verdict == "no clear sign":
        template = "A change in spread is detectable, {test}, but too small to matter: {size}."
        return Finding(say(template, test=test, size=size))
    parts: list[Words] = [say("The residual spread varies, {test}; {size}.", test=test, size=size)]
    if context.assessment.is_binary:
        parts.append("This is to be expected of an outcome with two values.")
    if not check.robust and errors.is_classical:
        parts.append(
            "Robust errors cannot be had for this model. Check the extreme values, and whether "
            "a group has the same outcome in every row."
        )
        return Finding(join(parts), say("the residual spread varies, so the tests are inexact"))
    if not check.robust:
        name = short_name(errors)
        parts.append(
            f"The {name} errors in use allow for this, so only prediction intervals are affected."
        )
        return Finding(join(parts))
    if not errors.is_classical:
        return _acted_on(parts, check.robust, context)
    if context.errors_advised_for != "spread":
        parts.append("The errors that are advised for the dependence allow for this too.")
        return Finding(join(parts), say("the residual spread varies"))
    kind = short_name(Covariance(check.robust.errors))
    remedy = say(
        "{verb} {kind} errors ({option}).",
        verb="Report" if check.verdict == "problem" else "Consider",
        kind=kind,
        option=option("--se", check.robust.errors),
    )
    warning = say(
        "the residual spread varies, so {kind} standard errors are safer{changes}",
        kind=kind,
        changes=", and with them " + _changes(check.robust, context)
        if check.robust.changed
        else "",
    )
    return Finding(join([*parts, _consequence(check.robust, context), remedy]), warning)


def _among_dependent_rows(check: EqualVariance, errors: Covariance) -> Text:
    """The usual tests take the rows as independent, so only the size is given."""
    allowed = f"The {short_name(errors)} errors in use do not assume an equal spread"
    if check.verdict == "no clear sign" or not check.sd_ratio:
        return say("{allowed}.", allowed=allowed)
    return say(
        "The residual *SD* in the widest fifth of the rows is {ratio} times that in the narrowest. "
        "{allowed}, so only prediction intervals are affected.",
        ratio=apa.fixed(check.sd_ratio),
        allowed=allowed,
    )


def _understated(
    check: EqualVariance, term: str, robust: RobustErrors, context: Context
) -> Finding:
    template = (
        "The residuals spread more widely in the rows on which the estimate for {name} rests."
        if check.verdict == "problem"
        else "The residuals spread somewhat more widely in the rows on which the estimate for "
        "{name} rests, and it is significant only if that is put down to chance."
    )
    return _acted_on([say(template, name=context.coefficient(term))], robust, context)


def _by_levene(test: FTest, check: EqualVariance, context: Context) -> Finding:
    evidence = say(
        "Levene’s test finds that the groups differ in spread, {test}.", test=f_test(test)
    )
    if check.fails_levene and check.robust and not context.assessment.errors.is_classical:
        return _acted_on([evidence], check.robust, context)
    return Finding(evidence + " The tests on which the verdict rests do not confirm it.")


def _acted_on(evidence: list[Words], robust: RobustErrors, context: Context) -> Finding:
    kind = short_name(context.assessment.errors)
    done = f"{kind} errors are therefore reported."
    return Finding(join([*evidence, _consequence(robust, context), done]))


def _consequence(robust: RobustErrors, context: Context) -> Text:
    decimals = apa.decimals_for(min(robust.robust, robust.classical) or robust.classical)
    after, before = apart(robust.robust, robust.classical, decimals)
    return say(
        "With {kind} errors the *SE* for {name} is {after} rather than {before}; {changes}.",
        kind=short_name(Covariance(robust.errors)),
        name=context.coefficient(robust.term),
        after=after,
        before=before,
        changes=_changes(robust, context),
    )


def _changes(robust: RobustErrors, context: Context) -> Words:
    if not robust.changed:
        return "no predictor’s coefficient gains or loses significance"
    return "significance changes for " + few([context.coefficient(c) for c in robust.changed])
