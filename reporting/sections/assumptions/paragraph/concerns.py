"""Each concern that the checks raise about one model, with its evidence and what came of it."""

from collections.abc import Iterator
from dataclasses import replace

from twicefit.reporting.document.text import Text, join, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.phrases import Context, chi_square, few
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence, the
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.assumptions.collinearity import NOTICEABLE_VIF, Collinearity
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import Independence
from twicefit.validation.assumptions.logistic import LogisticAssessment
from twicefit.validation.assumptions.normality import Normality
from twicefit.validation.assumptions.variance import EqualVariance

from .cases import influential_case, outlying_cases
from .form import linear_form, logistic_form
from .records import SHARED_CLAIMS, Concern

_FLAGGED = ("caution", "problem")
_APPROXIMATE = ", so the tests and intervals are approximate."
_ASYMPTOTIC = ", so the tests and intervals rest on a large-sample approximation."
_NEWEY_WEST = (
    "; the Newey–West standard errors adjust for {}, but can be too small in a short or persistent "
    "series."
)
_DF_PER_COLUMN = 4
"""With fewer, the Breusch-Pagan test rejects far too often."""
_LARGE_SAMPLE = 100


def concerns_of(context: Context) -> list[Concern]:
    assessment, checks = context.assessment, context.assessment.checks
    overlap = _overlap(assessment.collinearity, context)
    if isinstance(assessment, LogisticAssessment):
        return [
            *logistic_form(assessment, context),
            *_dependence(assessment.independence, context),
            *_few_events(assessment),
            *overlap,
            *influential_case(assessment.influence, context),
        ]
    assert checks
    spread = list(_spread(checks.equal_variance, context))
    dependence = list(_dependence(checks.independence, context))
    if spread and dependence and dependence[0].response == _NEWEY_WEST.format("this"):
        both = spread[0].with_evidence + ", and " + dependence[0].claim
        response = _NEWEY_WEST.format("both")
        spread, dependence = (
            [],
            [replace(dependence[0], claim=both, response=response, also="equal_variance")],
        )
    return [
        *linear_form(checks.linearity, context),
        *spread,
        *_shape(checks.normality, context),
        *dependence,
        *overlap,
        *outlying_cases(checks.influence, context),
    ]


def moments(check: Normality) -> Text:
    sizes = {"skewness": check.skewness, "excess kurtosis": check.excess_kurtosis}
    return join([apa.stat(name, apa.fixed(size or 0)) for name, size in sizes.items()], ", ")


def _spread(check: EqualVariance, context: Context) -> Iterator[Concern]:
    errors, refits = context.assessment.errors, context.refits
    if not (found := _unequal_variance(check, context)):
        return
    if not errors.is_classical:
        allowed = f"; the {short_name(errors)} standard errors allow for this."
        classical = refits.with_classical_errors() if refits and errors.kind != "hac" else None
        yield replace(found, response=allowed, full_response=join([allowed, sentence(classical)]))
        return
    found = replace(found, response=_APPROXIMATE)
    if not (refits and (outcome := refits.outcome("hc3"))):
        yield found
        return
    told = ". With HC3 standard errors, which allow for this, " + outcome + "."
    if refits.changes_nothing("hc3"):
        same = "; HC3 standard errors, which allow for this, gave the same "
        found = replace(found, response=using(same + "main conclusions.", procedures.WITH_HC3))
        if check.robust and not check.robust.changed:  # No row of the table changes either.
            p = refits.lone_p("hc3")
            told = p and using(same + "conclusion (" + p + ").", procedures.WITH_HC3)
    yield replace(found, full_response=told, refit="hc3")


def _unequal_variance(check: EqualVariance, context: Context) -> Concern | None:
    """A test that a reader would run is answered too, even where it earned no caution."""
    assessment, is_flagged = context.assessment, check.verdict in _FLAGGED
    rejects = bool(check.breusch_pagan and check.breusch_pagan.p_value < SUGGESTIVE)
    if not (is_flagged or check.is_detected or rejects):
        return None
    tests = {"Breusch–Pagan": check.breusch_pagan, "White’s": check.white}
    name, test = next(
        ((n, t) for n, t in tests.items() if t and t.p_value < SUGGESTIVE), ("", None)
    )
    if not test:
        return Concern("equal_variance", _understated(check, context))
    evidence = f"{name} " + chi_square(test)
    if assessment.errors.allows_dependence:  # Both tests take the rows as independent.
        return Concern("equal_variance", "the residual variance appeared unequal", evidence)
    if is_flagged and not assessment.errors.is_classical:
        return Concern("equal_variance", "the residual variance was unequal", evidence)
    is_small = assessment.df_residual < _DF_PER_COLUMN * len(assessment.model.columns)
    verb = "suggested" if is_small and not (is_flagged or check.is_detected) else "indicated"
    claim = f"{'' if test is check.white else 'the '}{name} test {verb} unequal residual variance"
    return Concern("equal_variance", claim, chi_square(test))


def _understated(check: EqualVariance, context: Context) -> str:
    """No general test rejects, but the spread is wider in the rows that a coefficient rests on."""
    if not (compared := check.robust):
        return "the residual variance appeared unequal"
    places = apa.decimals_for(compared.classical)
    plain, robust = (apa.fixed(each, places) for each in (compared.classical, compared.robust))
    return (
        f"the standard error for {the(context.coefficient(compared.term))} changed from {plain} "
        f"(classical) to {robust} (robust), which suggests unequal residual variance"
    )


def _shape(check: Normality, context: Context) -> Iterator[Concern]:
    if check.verdict not in _FLAGGED:
        return
    if context.assessment.is_binary:
        claim = "with only two values of the outcome, the residuals could not be normal"
        yield Concern("normality", claim, response=_ASYMPTOTIC)
    elif check.is_marked:
        is_small = check.verdict == "problem" or context.assessment.df_residual < _LARGE_SAMPLE
        response = _APPROXIMATE if is_small else _ASYMPTOTIC
        if context.bootstrapped:
            response = "; the bootstrap intervals do not assume normality."
        yield Concern("normality", SHARED_CLAIMS["normality"], moments(check), response)


def _dependence(check: Independence, context: Context) -> Iterator[Concern]:
    errors, serial, repeats = context.assessment.errors, check.durbin_watson, check.repeats
    unmet = "; the standard errors do not allow for this and may be inaccurate."
    is_detected = serial.p_value is not None and serial.p_value < SUGGESTIVE
    if serial.autocorrelation is not None and (is_detected or check.serial_verdict in _FLAGGED):
        claim, response = "successive residuals were correlated", unmet
        if check.serial_verdict not in _FLAGGED:
            claim, response = "successive residuals were slightly correlated", ""
        elif errors.kind == "hac":
            response = _NEWEY_WEST.format("this")
        elif errors.is_clustered:
            response = "; the standard errors allow for this within clusters."
        size = apa.stat("lag-1 *r*", apa.bounded(serial.autocorrelation))
        yield Concern("independence", claim, size, response)
    elif check.lasting_shocks:
        yield Concern("independence", "the residuals were correlated over time", response=unmet)
    # A caution may be about a column that is no identifier, so only the Appendix has it.
    elif repeats and repeats.verdict == "problem" and repeats.test.p_value < SUGGESTIVE:
        name = context.names.column(repeats.column)
        size = apa.stat("intraclass *r*", apa.bounded(repeats.intraclass_correlation))
        claim = f"the residuals were correlated among cases with the same {name}"
        yield Concern("independence", claim, size, unmet)


def _few_events(assessment: LogisticAssessment) -> Iterator[Concern]:
    events = assessment.events
    if events.verdict in _FLAGGED:
        claim = f"only {apa.counted(events.n_rarer, 'case')} had the less common outcome"
        each = apa.fixed(events.per_coefficient, 1) + " per coefficient"
        yield Concern("events", claim, each, ", so the odds ratios may be exaggerated.")


def _overlap(check: Collinearity, context: Context) -> Iterator[Concern]:
    if not check.inflated:
        return
    vif, is_one = check.predictors[0].vif, len(check.inflated) == 1
    size = apa.stat("variance inflation factor", apa.fixed(vif) if vif < 1e6 else "> 1,000,000")
    degree = "high" if vif >= NOTICEABLE_VIF else "moderate"
    claim = f"collinearity was {degree} for " + few([the(context.term(t)) for t in check.inflated])
    is_alike = is_one or len(check.predictors) == 2
    response = f", which makes {'its estimate' if is_one else 'their estimates'} less precise."
    yield Concern("collinearity", claim, size if is_alike else "largest " + size, response)
