"""Each concern that the checks raise about one model, with its evidence and what came of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from twicefit.formulas.language.syntax import Name
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.sections.assumptions.phrases import Context, few
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import the
from twicefit.validation.assumptions.collinearity import (
    LARGE_VIF,
    LEAST_HIDING_VIF,
    NOTICEABLE_VIF,
    Collinearity,
    Inflation,
)
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import Independence
from twicefit.validation.assumptions.logistic import FEW_EVENTS, LogisticAssessment
from twicefit.validation.assumptions.normality import Normality
from twicefit.validation.assumptions.piles import Pile

from .cases import influential_case, outlying_cases
from .form import linear_form, logistic_form, mediator_form
from .records import APPROXIMATE, FLAGGED, SHARED_CLAIMS, Concern
from .spread import spread_elsewhere, unequal_spread

_ASYMPTOTIC = ", so the tests and intervals rest on a large-sample approximation."
_NEWEY_WEST = (
    "; the Newey–West standard errors adjust for {}, but can be too small in a short or persistent "
    "series."
)
_SIDES = {
    "minimum": ("above that floor", "below the floor"),
    "maximum": ("below that ceiling", "above the ceiling"),
    "both": ("inside those limits", "outside them"),
}
_LARGE_SAMPLE = 100
_NEAR_VIF = 4.0
"""It earns no caution, but a reader who sees the correlations expects a word on it."""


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
    spread = list(unequal_spread(checks.equal_variance, context))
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
        *_piled(checks.piles, context),
        *dependence,
        *overlap,
        *outlying_cases(checks.influence, context),
        *mediator_form(context),
        *spread_elsewhere(context),
    ]


def moments(check: Normality) -> Text:
    sizes = {"skewness": check.skewness, "excess kurtosis": check.excess_kurtosis}
    return join([apa.stat(name, apa.fixed(size or 0)) for name, size in sizes.items()], ", ")


def _shape(check: Normality, context: Context) -> Iterator[Concern]:
    if check.verdict not in FLAGGED:
        return
    if context.assessment.is_binary:
        claim = "with only two values of the outcome, the residuals could not be normal"
        yield Concern("normality", claim, response=_ASYMPTOTIC)
    elif check.is_marked:
        is_small = check.verdict == "problem" or context.assessment.df_residual < _LARGE_SAMPLE
        is_small = is_small or context.assessment.errors.kind == "cr2"  # The clusters are few.
        response, full = APPROXIMATE, "" if is_small else _ASYMPTOTIC
        if context.refits and context.refits.mediation:
            response = ", so the tests are approximate; the bootstrap does not assume normality."
            full = ""
        elif context.bootstrapped:
            response, full = "; the bootstrap intervals do not assume normality.", ""
        size = (check.skewness or 0) ** 2 + (check.excess_kurtosis or 0) ** 2 / 4  # As Jarque-Bera.
        claim = SHARED_CLAIMS["normality"]
        yield Concern("normality", claim, moments(check), response, full, size=size)


def _piled(piles: Sequence[Pile], context: Context) -> Iterator[Concern]:
    if not piles:
        return
    outcome, names = context.assessment.model.outcome, context.names
    places: list[str] = []
    for each in piles:
        value, number = "", f"{each.value:,.12g}".replace("-", apa.MINUS)
        # A transformed or computed limit is no number that a reader knows.
        if isinstance(outcome.expression, Name) and each.value == round(each.value, 3):
            value = f" ({units.given(number, names.unit_of(outcome))})"
        whose = "" if places else f" of the {names.cases}"
        places.append(f"at its {each.end}{value} for {apa.percent(each.share)}{whose}")
    inside, beyond = _SIDES["both" if piles[1:] else piles[0].end]
    response = f", so the estimates reflect both whether it was {inside} and by how much"
    passed = f", and some fitted values fall {beyond}."
    yield Concern(
        "pile",
        "the outcome was " + " and ".join(places),
        response=", so the estimates reflect both whether a case was off that limit and how far.",
        full_response=response + (passed if any(each.is_passed for each in piles) else "."),
        also="normality",
    )


def _dependence(check: Independence, context: Context) -> Iterator[Concern]:
    errors, serial, repeats = context.assessment.errors, check.durbin_watson, check.repeats
    unmet = "; the standard errors do not allow for this and may be inaccurate."
    is_detected = serial.p_value is not None and serial.p_value < SUGGESTIVE
    if serial.autocorrelation is not None and (is_detected or check.serial_verdict in FLAGGED):
        claim, response = "successive residuals were correlated", unmet
        if check.serial_verdict not in FLAGGED:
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
    if events.verdict in FLAGGED:
        cases = apa.counted(events.n_rarer, "case")
        claim = (
            f"the rarer of the two outcomes occurred in only {cases}, "
            f"fewer than the recommended {FEW_EVENTS} for each coefficient estimated"
        )
        yield Concern("events", claim, response=", so the odds ratios may be exaggerated.")


def _inflated(check: Collinearity, context: Context) -> list[Inflation]:
    """Short of a caution, overlap is told if it is nearly one, or has changed a finding."""
    if check.inflated:
        return [row for row in check.predictors if row.term in check.inflated]
    changed: set[str] = set()
    if context.refits:
        findings = context.refits.voice.findings
        told = (each for top in findings.passages for each in (top, *top.lower))
        topics = [each.topic for each in told if each.reversal or each.reordered]
        topics += findings.masking.topics if findings.masking else ()
        changed = {term.name for topic in topics for term in topic.terms}
    rows = [row for row in check.predictors if row.vif >= LEAST_HIDING_VIF]
    if any(row.term in changed for row in rows):
        return rows
    return [row for row in rows if row.vif >= _NEAR_VIF]


def _overlap(check: Collinearity, context: Context) -> Iterator[Concern]:
    if not (inflated := _inflated(check, context)):
        return
    vif, is_one = inflated[0].vif, len(inflated) == 1
    size = apa.stat("variance inflation factor", apa.fixed(vif) if vif < 1e6 else "> 1,000,000")
    degree = "moderately high" if vif >= NOTICEABLE_VIF else "moderate"
    degree = "high" if vif >= LARGE_VIF else degree
    claim = f"collinearity was {degree} for " + few([the(context.term(r.term)) for r in inflated])
    is_alike = is_one or len(check.predictors) == 2
    response = f", which makes {'its estimate' if is_one else 'their estimates'} less precise."
    yield Concern("collinearity", claim, size if is_alike else "largest " + size, response)
