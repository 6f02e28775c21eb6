"""Concerns about the model's form: a bend that it misses, or probabilities that are off."""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import replace

from twicefit.formulas.inference.effects import Outcome
from twicefit.formulas.language.syntax import Spline
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.text import Text, Words, as_text, join, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.logistic import binned_test
from twicefit.reporting.sections.assumptions.phrases import Context, chi_square, f_test, p_is
from twicefit.reporting.style.prose import the
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.added_powers import Bend
from twicefit.validation.assumptions.grading import CONVINCING, SUGGESTIVE
from twicefit.validation.assumptions.linearity import LARGE_SHARE, Linearity
from twicefit.validation.assumptions.logistic import LogisticAssessment
from twicefit.validation.assumptions.residuals import is_two_valued

from .records import FLAGGED, ROUGH, SHARED_CLAIMS, Concern, summed_up

_AVERAGED = ", so the reported differences are averages that may not hold in every subgroup."
_PERHAPS_ROUGH = ", so the model may be only an approximation."
_DEGREES = {2: "quadratic", 3: "cubic"}
_SHAPES = {
    "steepens": "steeper at higher values",
    "flattens": "flatter at higher values",
    "peaks": "rising and then falling",
    "dips": "falling and then rising",
}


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
    if check.verdict in FLAGGED:
        if bend := check.culprit or check.reset:
            bends = [bend, *check.further]
            found = _concern(bends, "indicated", context)
            yield _faded(found, bends, context) or _with_square(found, context)
        return
    for bend in () if context.assessment.hidden_bends else check.bends:
        if bend.reported_test and bend.reported_test.p_value < SUGGESTIVE:
            is_slight = bend.share < LARGE_SHARE
            verb = "indicated" if bend.reported_test.p_value < CONVINCING else "suggested some"
            found = _concern([bend], "indicated slight" if is_slight else verb, context)
            if has_quantities(context.assessment):
                found = replace(found, full_response="." if is_slight else _PERHAPS_ROUGH)
            yield _faded(found, [bend], context) or found
            return


def mediator_form(context: Context) -> Iterator[Concern]:
    """An indirect effect rests on the mediators' regressions as much as on the outcome's."""
    clauses: list[Words] = []
    for own in context.assessment.mediators:
        if own.checks and not own.is_scant:
            place = f"in the regression of {the(context.names.variable(own.model.outcome))}"
            found = linear_form(own.checks.linearity, replace(context, assessment=own, refits=None))
            clauses += [join([place, each.with_evidence], ", ") for each in found]
    if clauses:
        whose = "those regressions" if clauses[1:] else "that regression"
        response = f", so the paths in {whose}, and any indirect effect that rests on them, "
        is_slight = all("indicated slight" in str(each) for each in clauses)
        response = "" if is_slight else response + "are approximations."
        yield Concern("mediator", join(clauses, "; "), response=response)


def _faded(concern: Concern, bends: Sequence[Bend], context: Context) -> Concern | None:
    """Do not blame the model's form for a bend that rests on the flagged cases."""
    tests = {each.predictor: each.reported_test for each in context.assessment.faded_bends}
    if len(bends) > 1 or not (context.refits and (test := tests.get(bends[0].predictor))):
        return None
    cases = "cases" if len(context.refits.checks.omitted_rows) > 1 else "case"
    lost = f"; this was no longer significant without the outlying or influential {cases} "
    told = lost + "described below (" + p_is(test.p_value) + ")."
    return replace(concern, response=told, full_response=told)


def hidden_form(context: Context, cases: str) -> Iterator[Concern]:
    """It follows the sentence on the flagged `cases`."""
    if bends := context.assessment.hidden_bends:
        found = _concern(bends, "indicated", context)
        claim = f"with {cases} omitted, " + found.claim
        yield replace(found, kind="hidden", claim=claim, shared_claim="", also="linearity")


def logistic_form(assessment: LogisticAssessment, context: Context) -> Iterator[Concern]:
    is_off = assessment.verdicts["calibration"] in FLAGGED
    if found := _logistic_bends(assessment, context):
        # One response answers both.
        found = replace(found, response="", full_response="") if is_off else found
        yield _with_square(found, context)
    if is_off:
        summary = assessment.calibration.summary
        claim = SHARED_CLAIMS["calibration"]
        yield Concern("calibration", claim, binned_test(summary), ROUGH, test=summary.test)


def _logistic_bends(assessment: LogisticAssessment, context: Context) -> Concern | None:
    """Bins see any shape, and a square sees a smooth bend more sharply."""
    binned = {
        str(each.predictor): each
        for each in assessment.bends
        if assessment.can_be_binned and each.verdict(len(assessment.bends)) in FLAGGED
    }
    squares = {name: test for name, test in assessment.squares.items() if test.p_value < SUGGESTIVE}
    clear = {name: test for name, test in squares.items() if test.p_value < CONVINCING}
    tests = {name: each.test for name, each in binned.items() if each.test}
    source = "binned residuals"
    if clear.keys() - binned.keys():
        source = (
            "" if binned.keys() <= clear.keys() else "binned residuals and added quadratic terms"
        )
        tests |= clear
    elif not binned:
        source, tests = "", dict(list(squares.items())[:1])
    kind_of_test = "score "
    if not tests and assessment.refitted_square:
        name, test = assessment.refitted_square
        tests, kind_of_test = {name: test}, "likelihood-ratio "
    if not tests:
        return None
    names, weakest = list(tests), max(tests.values(), key=lambda test: test.p_value)
    evidence = summed_up(list(tests.values()), kind_of_test + chi_square(weakest))
    shared = _added_powers(names, {2}, "indicated", context)
    if source:
        kind = "unmodeled curvature" if has_curve(assessment) else "nonlinearity"
        shared = f"{source} indicated {kind} in {_associations(names, context)}"
    found = Concern("linearity", shared, evidence, ROUGH, _along(names), test=weakest)
    found = replace(found, along=_called(names, context))
    if binned or clear:
        return found
    claim = _added_powers(names, {2}, "suggested some", context)
    return replace(found, claim=claim, shared_claim=shared, full_response=_PERHAPS_ROUGH)


def _concern(bends: Sequence[Bend], verb: str, context: Context) -> Concern:
    tests = [each.reported_test for each in bends if each.reported_test]
    weakest = max(tests, key=lambda test: test.p_value, default=None)
    shown = next((_test(each, context) for each in bends if each.reported_test is weakest), Text())
    is_of_groups = not has_quantities(context.assessment)
    return Concern(
        "linearity",
        _claim(bends, verb, context) + _shared_shape(bends, context),
        summed_up(tests, shown),
        _AVERAGED if is_of_groups else ROUGH,
        _along(bends) if bends[0].predictor else "",
        test=weakest,
        along=_called([str(b.predictor) for b in bends], context)
        if bends[0].predictor
        else "the fitted values",
        shared_claim=_claim(bends, "indicated", context),
    )


def _shared_shape(bends: Sequence[Bend], context: Context) -> str:
    shape, *others = {each.shape for each in bends}
    if others or not shape:
        return ""
    # What flattens in logs can steepen in the outcome's own units. A turn is one on both scales.
    is_logged = Outcome.of(context.assessment.model.outcome).logarithm
    scale = " on the outcome’s log scale" if is_logged and shape in ("steepens", "flattens") else ""
    return f" ({'each ' if bends[1:] else ''}{_SHAPES[shape]}{scale})"


def _with_square(concern: Concern, context: Context) -> Concern:
    """Tell any finding whose significance changes once the model has the square.

    Where only covariates bend, the answer to the concern is that the focal finding held.
    """
    variables, refits = context.assessment.wants_squares, context.refits
    if not refits:
        return concern
    changes = refits.with_square()
    if not (told := changes or refits.held_with_square(variables)):
        return concern
    names = series(the(context.names.variable(each)) for each in variables)
    terms = "quadratic terms" if variables[1:] else "a quadratic term"
    refit = procedures.WITH_SQUARES if variables[1:] else procedures.WITH_SQUARE
    told = using(f" With {terms} for {names} in the model, " + told + ".", refit)
    if not changes:
        return replace(concern, full_response="." + told)
    return replace(
        concern,
        response=as_text(concern.response or ".") + told,
        full_response=as_text(concern.full_response or concern.response or ".") + told,
    )


def _along(bends: Sized) -> str:
    which = "those associations" if len(bends) > 1 else "that association"
    return f", so the model only approximates {which}."


def _claim(bends: Sequence[Bend], verb: str, context: Context) -> str:
    assessment = context.assessment
    if not bends[0].predictor:
        if not has_quantities(assessment):
            return "a test of nonadditivity indicated " + _missing_interaction(context)
        test = "a test of added powers of the fitted values"
        return f"{test} {verb} {'unmodeled curvature' if has_curve(assessment) else 'nonlinearity'}"
    names, exponents = [str(each.predictor) for each in bends], {b.exponent or 0 for b in bends}
    return _added_powers(names, exponents, verb, context)


def _missing_interaction(context: Context) -> str:
    """Groups cannot bend, so powers of their fitted means can only find an interaction."""
    predictors = context.assessment.predictors.values()
    if len(predictors) != 2:
        return "an unmodeled interaction among the predictors"
    names = series(the(context.names.variable(each)) for each in predictors)
    return f"an unmodeled interaction between {names}"


def _added_powers(names: Sequence[str], exponents: set[int], verb: str, context: Context) -> str:
    degree = _DEGREES.get(max(exponents), "higher-order") if len(exponents) == 1 else "polynomial"
    kind = "curvature" if degree == "quadratic" else "unmodeled curvature"
    tests = f"tests of added {degree} terms" if names[1:] else f"a test of an added {degree} term"
    return f"{tests} {verb} {kind} in {_associations(names, context)}"


def _associations(names: Sequence[str], context: Context) -> str:
    return f"the association{'s' if names[1:] else ''} with {_called(names, context)}"


def _called(names: Sequence[str], context: Context) -> str:
    predictors = context.assessment.predictors
    return str(series(the(context.names.variable(predictors[name])) for name in names))


def _test(bend: Bend, context: Context) -> Text:
    if not bend.reported_test:
        return Text()
    is_robust = not context.assessment.errors.is_classical and bend.reported_test.statistic
    return ("robust " if is_robust else "") + f_test(bend.reported_test)
