"""Concerns about the model's form: a bend that it misses, or probabilities that are off."""

from collections.abc import Iterator

from twicefit.formulas.language.syntax import Spline
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.text import Text
from twicefit.reporting.sections.assumptions.logistic import binned_test
from twicefit.reporting.sections.assumptions.phrases import Context, chi_square, f_test
from twicefit.reporting.style.prose import the
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.added_powers import Bend
from twicefit.validation.assumptions.grading import CONVINCING, SUGGESTIVE
from twicefit.validation.assumptions.linearity import LARGE_SHARE, Linearity
from twicefit.validation.assumptions.logistic import LogisticAssessment
from twicefit.validation.assumptions.residuals import is_two_valued

from .records import SHARED_CLAIMS, Concern

_DEGREES = {2: "quadratic", 3: "cubic"}
_ROUGH = ", so the model is only an approximation."
_ROUGH_ALONG = ", so the model only approximates that association."


def bends(check: Linearity) -> list[Bend]:
    return [*check.curvature, *filter(None, [check.reset])]


def has_quantities(assessment: Assessment) -> bool:
    numbers = (v for v in assessment.predictors.values() if isinstance(v, NumericVariable))
    return not all(is_two_valued(each.values[:, 0]) for each in numbers)


def has_curve(assessment: Assessment) -> bool:
    """Say whether the model bends along a predictor, by whatever name the power was entered."""
    variables = [v for v in assessment.model.variables if isinstance(v, NumericVariable)]
    tried = assessment.checks.linearity.curvature if assessment.checks else ()
    return (
        any(isinstance(v.expression, Spline) or v.values.shape[1] > 1 for v in variables)
        or len({v.sources for v in variables}) < len(variables)
        or any((each.exponent or 0) > 2 for each in tried)
    )


def linear_form(check: Linearity, context: Context) -> Iterator[Concern]:
    """A bend that earns no caution is told too, if it is significant under the errors in use."""
    if check.verdict in ("caution", "problem"):
        if bend := check.culprit or check.reset:
            claim, test = _claim(bend, "indicated", context), _test(bend, context)
            yield Concern("linearity", claim, test, _ROUGH, _ROUGH_ALONG if bend.predictor else "")
        return
    for bend in bends(check):
        if bend.reported_test and bend.reported_test.p_value < SUGGESTIVE:
            verb = "indicated slight" if bend.share < LARGE_SHARE else "suggested some"
            yield Concern("linearity", _claim(bend, verb, context), _test(bend, context))
            return


def logistic_form(assessment: LogisticAssessment, context: Context) -> Iterator[Concern]:
    is_bent, is_off = (
        assessment.verdicts[check] in ("caution", "problem")
        for check in ("linearity", "calibration")
    )
    if is_bent:
        worst = assessment.bends[0]
        name = the(context.names.variable(assessment.predictors[str(worst.predictor)]))
        kind = "unmodeled curvature" if has_curve(assessment) else "nonlinearity"
        claim = f"binned residuals indicated {kind} in the association with {name}"
        responses = () if is_off else (_ROUGH, _ROUGH_ALONG)  # One response then answers both.
        yield Concern("linearity", claim, binned_test(worst), *responses)
    elif assessment.can_be_binned:
        yield from _quadratic_hint(assessment, context)
    if is_off:
        evidence = binned_test(assessment.calibration.summary)
        yield Concern("calibration", SHARED_CLAIMS["calibration"], evidence, _ROUGH)


def _quadratic_hint(assessment: LogisticAssessment, context: Context) -> Iterator[Concern]:
    summaries = (each.summary for each in assessment.by_predictor)
    tests = {str(each.predictor): each.quadratic for each in summaries if each.quadratic}
    worst = min(tests, key=lambda name: tests[name].p_value, default=None)
    if worst and tests[worst].p_value < SUGGESTIVE:
        verb = "indicated" if tests[worst].p_value < CONVINCING else "suggested some"
        claim = _added_power(worst, 2, verb, context)
        yield Concern("linearity", claim, "score " + chi_square(tests[worst]))


def _claim(bend: Bend, verb: str, context: Context) -> str:
    assessment = context.assessment
    if not bend.predictor:
        test = "a test of added powers of the fitted values"
        if not has_quantities(assessment):
            return f"{test} suggested an interaction that the model does not include"
        return f"{test} {verb} {'unmodeled curvature' if has_curve(assessment) else 'nonlinearity'}"
    return _added_power(bend.predictor, bend.exponent or 0, verb, context)


def _added_power(predictor: str, exponent: int, verb: str, context: Context) -> str:
    name = the(context.names.variable(context.assessment.predictors[predictor]))
    degree = _DEGREES.get(exponent, "higher-order")
    kind = "curvature" if degree == "quadratic" else "unmodeled curvature"
    return f"a test of an added {degree} term {verb} {kind} in the association with {name}"


def _test(bend: Bend, context: Context) -> Text:
    if not bend.reported_test:
        return Text()
    is_robust = not context.assessment.errors.is_classical and bend.reported_test.statistic
    return ("robust " if is_robust else "") + f_test(bend.reported_test)
