"""The verdict on linearity, in words."""

from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.added_powers import Bend
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.linearity import NOTICEABLE_SHARE, Linearity

from .phrases import Context, Finding, apart, code, f_test, p_is


def describe(check: Linearity, context: Context) -> Finding:
    if check.verdict == "no clear sign":
        finding = Finding(
            join([_no_sign(check, context), *map(_hidden, context.assessment.hidden_bends)])
        )
    elif check.culprit:
        finding = _bends_with_predictor(check, check.culprit, context)
    else:
        finding = _bends_with_fitted(check, context)
    if not context.assessment.is_binary or context.assessment.model.absorbed:
        return finding
    beyond = ""
    if check.n_out_of_range:
        beyond = f", and the fit lies beyond them in {apa.counted(check.n_out_of_range, 'row')}"
    advice = say(
        "The outcome has only two values{beyond}. A logistic model ({option}) keeps every "
        "probability between 0 and 1.",
        beyond=beyond,
        option=code("--family binomial"),
    )
    return Finding(join([finding.text, advice]), finding.warning)


def _no_sign(check: Linearity, context: Context) -> Words:
    bend = check.reset
    if check.curvature and (not bend or check.curvature[0].robust_p_value is not None):
        bend = check.curvature[0]
    if not bend:
        if not context.assessment.model.variables:
            return "The model has no predictors, so there is no line that could bend."
        return "The model leaves no curve to test for, as when each group has its own mean."
    if not bend.reported_test:
        return "The errors in use leave no test of a curve; see the plots."
    test = _test(bend)
    if bend.reported_test.p_value >= SUGGESTIVE:
        return say("The residuals show no clear curve, {test}.", test=test)
    if bend.share < NOTICEABLE_SHARE:
        return say(
            "A curve is detectable, {test}, but it accounts for only {share} of the residual "
            "variance, too little to matter.",
            test=test,
            share=apa.percent(bend.share),
        )
    if bend.robust_p_value is None or not context.assessment.errors.is_classical:
        template = "The residuals hint at a curve, {test}, but one of several tests often does."
        return say(template, test=test)
    return say(
        "The usual test suggests a curve, {test}, but one that allows for unequal variance and "
        "extreme rows does not, {p}.",
        test=test,
        p=p_is(bend.robust_p_value),
    )


def _hidden(bend: Bend) -> Text:
    template = "Without the outlying or influential rows, however, there is a curve, {test}."
    return say(template, test=_test(bend))


def _test(bend: Bend) -> Text:
    if bend.term:
        return say("{test} for {term}", test=_f_test(bend), term=code(bend.term))
    return "RESET " + _f_test(bend)


def _f_test(bend: Bend) -> Text:
    """A bend that earns a verdict has a test under the errors in use."""
    test = bend.reported_test or bend.test
    return f_test(test) if test is bend.test else "robust " + f_test(test)


def _bends_with_predictor(check: Linearity, bend: Bend, context: Context) -> Finding:
    assert bend.predictor is not None
    assert bend.term is not None
    name = context.names.variable(context.assessment.predictors[bend.predictor])
    before, after = apart(check.r_squared, bend.r_squared, 2, apa.proportion)
    change = say("Adding {term}", term=code(bend.term))
    if bend.replaces:
        change = say("Replacing {old} with {new}", old=code(bend.replaces), new=code(bend.term))
    of_reset = check.reset.reported_test if check.reset else None
    reset = check.reset if of_reset and of_reset.p_value < SUGGESTIVE else None
    text = say(
        "The residuals curve{reset} so the model {misses} a bend in the association with {name}. "
        "{change} raises *R*² from {before} to {after}, {test}.",
        reset=say(", {test},", test=_test(reset)) if reset else ",",
        misses="misses" if check.verdict == "problem" else "may miss",
        name=name,
        change=change,
        before=before,
        after=after,
        test=_f_test(bend),
    )
    if check.further:
        text += " Other predictors bend too: " + series(map(_test, check.further)) + "."
    if not context.assessment.collinearity.is_centred:
        text += " The model has no intercept, which can cause such a curve: try one first."
    return Finding(text, f"the association with {name} bends in a way that the model misses")


def _bends_with_fitted(check: Linearity, context: Context) -> Finding:
    assert check.reset is not None
    text = say(
        "The residuals curve with the fitted values, {test}, which accounts for {share} of their "
        "variance, so fitted means are too high in some ranges and too low in others. {remedy}",
        test=_test(check.reset),
        share=apa.percent(check.reset.share),
        remedy=_remedy(context),
    )
    return Finding(text, "the residuals curve, so the model misstates the mean in some ranges")


def _remedy(context: Context) -> Text:
    assessment = context.assessment
    model, ideas = assessment.model, list[Words]()
    if assessment.checks and assessment.checks.normality.log_outcome:
        ideas.append(say("{log} as the outcome", log=code(assessment.checks.normality.log_outcome)))
    if not assessment.collinearity.is_centred:
        ideas.append("an intercept")
    together = [set(term.variables) for term in model.terms]
    first = model.variables[:6]
    pairs = [
        (a, b)
        for j, b in enumerate(first)
        for a in first[:j]
        if a.sources != b.sources and not any({a, b} <= term for term in together)
    ]
    if pairs:
        product = ":".join(variable_text(variable.expression) for variable in pairs[0])
        ideas.append(say("an interaction such as {term}", term=code(product)))
    elif any(isinstance(variable, NumericVariable) for variable in model.variables):
        ideas.append(say("a spline for a predictor, as in {term}", term=code("bs(x, df = 5)")))
    return say("Try {ideas}.", ideas=join(ideas or ["a further interaction"], ", or "))
