"""The verdict on normality, in words."""

from twicefit.formulas.resampling.scope import can_resample
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.normality import SHAPIRO_WILK_LIMIT, Normality

from .phrases import Context, Finding, code, option, p_is


def describe(check: Normality, context: Context) -> Finding:
    if check.skewness is None or check.excess_kurtosis is None:
        return Finding("The residuals are all equal.")
    shape = (
        f"skewness {apa.fixed(check.skewness)}, excess kurtosis {apa.fixed(check.excess_kurtosis)}"
    )
    test, size = Text(), apa.stat("*N*", apa.count(context.assessment.model.sample.n))
    if check.shapiro_wilk and not context.assessment.errors.allows_dependence:
        # The test takes the rows as independent.
        w = apa.stat("*W*", apa.proportion(check.shapiro_wilk.statistic, 3))
        test = say(", Shapiro–Wilk {w}, {p}", w=w, p=p_is(check.shapiro_wilk.p_value))
    parts = [say(_template(check, context), test=test, shape=shape, size=size)]
    if not check.shapiro_wilk:
        limit = apa.count(SHAPIRO_WILK_LIMIT)
        parts.append(say("The Shapiro–Wilk test is not used above {limit} rows.", limit=limit))
    if check.verdict != "no clear sign":
        parts.append(_remedy(check, context))
    warning = "the residuals are far from normal, so intervals and *p* values are only approximate"
    return Finding(join(parts), say(warning))


def _template(check: Normality, context: Context) -> str:
    if check.verdict == "no clear sign":
        is_tested = not context.assessment.errors.allows_dependence
        if is_tested and check.shapiro_wilk and check.shapiro_wilk.p_value < SUGGESTIVE:
            return "A departure is detectable{test}, but too small to matter ({shape})."
        return "The residuals show no clear departure from a normal shape ({shape}){test}."
    if context.assessment.is_binary:
        return (
            "The outcome has only two values, so the errors cannot be normal ({shape}). Confidence "
            "intervals rely on both values being frequent, and prediction intervals do not apply."
        )
    if check.verdict == "problem":
        return (
            "The residuals are far from normal ({shape}){test}. At {size}, confidence intervals "
            "and *p* values may be inaccurate, and prediction intervals more so."
        )
    if check.is_marked:
        return (
            "The residuals are not normal in shape ({shape}){test}. At {size} this matters less "
            "for confidence intervals than for prediction intervals."
        )
    return (
        "The residuals depart from a normal shape{test}, but the departure is modest ({shape}) "
        "and at {size} unlikely to matter for the confidence intervals."
    )


def _remedy(check: Normality, context: Context) -> Text:
    assessment, parts = context.assessment, list[Words]()
    if context.bootstrapped:
        parts.append("Compare the bootstrap intervals, which do not assume normality.")
    elif can_resample(assessment.model, assessment.errors) and context.errors_advised_for != "time":
        remedy = option("--bootstrap", "5000")
        parts.append(say("A bootstrap ({option}) would check this.", option=remedy))
    if check.log_outcome and check.is_marked:
        parts.append(
            say("Using {log} as the outcome may reduce the skew.", log=code(check.log_outcome))
        )
    return join(parts)
