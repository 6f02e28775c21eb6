"""The one paragraph that is handed in: what the checks showed, and what was done about it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from twicefit.formulas.inference.overview import is_event
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.added_powers import Bend
from twicefit.validation.assumptions.collinearity import Collinearity
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import Independence
from twicefit.validation.assumptions.linearity import Linearity
from twicefit.validation.assumptions.logistic import LogisticAssessment
from twicefit.validation.assumptions.normality import Normality
from twicefit.validation.assumptions.outliers import InfluentialRows
from twicefit.validation.assumptions.variance import EqualVariance

from .logistic import binned_test
from .phrases import Context, apart, chi_square, f_test, few

_Listing = Callable[[Sequence[str]], Words]
_RETAINED = "All cases were retained."
_ROUGH = "These models are therefore only approximations."
_KINDS = {
    "linearity": "the residuals showed a curved pattern",
    "calibration": "observed event rates departed from the predicted ones across levels of risk",
    "equal_variance": "there was evidence of unequal residual variance",
    "normality": "the residuals departed from normality",
    "serial": "successive residuals were correlated",
    "repeats": "the residuals were correlated within groups",
    "events": "few cases had the less common outcome",
    "influence": "some cases were outliers or influential",
    "single": "some estimates rested on a single case",
    "collinearity": "some predictors were highly correlated",
}
"""What is said of each kind of concern where several models share it."""
_LEAST_INTRACLASS = 0.05
_DEPARTURES = {
    "linearity": "nonlinearity",
    "calibration": "miscalibration",
    "equal_variance": "unequal variance",
    "independence": "serial correlation",
    "normality": "nonnormality",
    "influence": "unduly influential cases",
    "collinearity": "collinearity",
}


@dataclass(frozen=True)
class _Concern:
    kind: str
    claim: Words
    evidence: Words
    response: Words
    """What was done about it, or what it means for the findings, as a whole sentence."""
    full_response: Words = ""
    """With particulars for which a chapter has no room."""


def checks_paragraph(
    contexts: Mapping[str, Context], listed: _Listing = series
) -> Paragraph | None:
    """`contexts` are by what the text calls each model; a model that stands alone is called ""."""
    judged = {name: each for name, each in contexts.items() if is_judged(each.assessment)}
    scant = [name for name, each in contexts.items() if each.assessment.is_scant]
    overview = _overview(judged)
    sentences = [overview, *_concern_sentences(judged, listed, "however" if overview else "")]
    if scant:
        where = " for " + listed(scant) if any(scant) else ""
        sentences.append(sentence("there were too few cases to check the assumptions" + where))
    return Paragraph(join(sentences), key="checks") if any(sentences) else None


def is_judged(assessment: Assessment) -> bool:
    has_checks = assessment.checks is not None or isinstance(assessment, LogisticAssessment)
    return has_checks and not assessment.is_scant


def _overview(contexts: Mapping[str, Context]) -> Text:
    assessments = [each.assessment for each in contexts.values()]
    passed = [
        check
        for check in _DEPARTURES
        if all(each.verdicts.get(check, "no clear sign") == "no clear sign" for each in assessments)
        and any(_applies(check, each) for each in assessments)
    ]
    if "influence" in passed and any(each.leans_on_rows for each in contexts.values()):
        passed.remove("influence")
    slight = [c for c in passed if any(_is_detectable(c, each) for each in assessments)]
    clear = [check for check in passed if check not in slight]
    found = []
    if clear:
        where = " in any model" if len(contexts) > 1 else ""
        found.append("no clear sign of " + series([_DEPARTURES[c] for c in clear], "or") + where)
    if slight:
        found.append("only a slight degree of " + series([_DEPARTURES[c] for c in slight]))
    return sentence("regression diagnostics showed " + join(found, ", and ")) if found else Text()


def _is_detectable(check: str, assessment: Assessment) -> bool:
    """Its test is significant, though the departure is too small to earn a caution."""
    if not (checks := assessment.checks):
        return False
    if check == "independence":
        p = checks.independence.durbin_watson.p_value
        return p is not None and p < SUGGESTIVE
    if assessment.errors.allows_dependence:  # The other tests take the rows as independent.
        return False
    if check == "normality" and (test := checks.normality.shapiro_wilk):
        return test.p_value < SUGGESTIVE
    return check == "equal_variance" and checks.equal_variance.is_detected


def _applies(check: str, assessment: Assessment) -> bool:
    """A check that had nothing to test is not cited as reassurance."""
    if check not in assessment.verdicts:
        return False
    if check == "independence":
        checks = assessment.checks
        return bool(checks and checks.independence.durbin_watson.p_value is not None)
    if check == "collinearity":
        numbers = (v for v in assessment.model.variables if isinstance(v, NumericVariable))
        has_numbers = not all(map(is_event, numbers))
        return has_numbers and bool(assessment.collinearity.predictors)
    if isinstance(assessment, LogisticAssessment):
        tested = {"linearity": assessment.bends, "calibration": assessment.calibration.summary.test}
        return bool(tested.get(check, True))
    assert assessment.checks
    if check == "linearity":
        return bool(assessment.checks.linearity.reset or assessment.checks.linearity.curvature)
    if check == "equal_variance":
        return assessment.checks.equal_variance.breusch_pagan is not None
    return True


def _concern_sentences(
    contexts: Mapping[str, Context], listed: _Listing, opening: str
) -> Iterator[Words]:
    """Give the evidence for one model's concern, and only the kind of one that several share."""
    shared: dict[str, dict[Words, dict[str, _Concern]]] = {kind: {} for kind in _KINDS}
    for name, context in contexts.items():
        for each in _concerns(context):
            response = "" if len(contexts) > 1 and each.kind == "linearity" else each.response
            shared[each.kind].setdefault(response, {})[name] = each
    for kind, by_response in shared.items():
        for concerns in by_response.values():
            (name, first), *others = concerns.items()
            where = name and f"for {listed(list(concerns))}"
            if others:
                is_alike = all(each.claim == first.claim for _, each in others)
                yield sentence(opening, where, first.claim if is_alike else _KINDS[kind])
            elif first.evidence and "(" not in str(first.evidence):  # A test has its own brackets.
                yield sentence(opening, where, first.claim + " (" + first.evidence + ")")
            else:
                yield sentence(opening, where, first.claim, first.evidence)
            opening = ""
            if len(contexts) == 1:
                yield first.full_response or first.response
            else:
                yield _ROUGH if others and kind == "linearity" else first.response


def _concerns(context: Context) -> Iterator[_Concern]:
    assessment, checks = context.assessment, context.assessment.checks
    flagged = {key for key, grade in assessment.verdicts.items() if grade in ("caution", "problem")}
    if isinstance(assessment, LogisticAssessment):
        yield from _logistic_concerns(assessment, flagged, context)
        return
    assert checks
    if "linearity" in flagged:
        yield _curve(checks.linearity, context)
    # Clustered and Newey-West errors never assumed equal variance.
    if "equal_variance" in flagged and not assessment.errors.allows_dependence:
        yield _spread(checks.equal_variance, context)
    if "normality" in flagged:
        yield _shape(checks.normality, context)
    if "independence" in flagged:
        yield from _dependence(checks.independence, context)
    if "influence" in flagged:
        yield _influence(checks.influence, context)
    if "collinearity" in flagged and assessment.collinearity.inflated:
        yield _overlap(assessment.collinearity, context)


def _logistic_concerns(
    assessment: LogisticAssessment, flagged: set[str], context: Context
) -> Iterator[_Concern]:
    rough = "The model may therefore only approximate"
    is_both = {"linearity", "calibration"} <= flagged  # One response then answers both.
    if "linearity" in flagged:
        worst = assessment.bends[0]
        name = context.names.variable(assessment.predictors[str(worst.predictor)])
        claim = f"the binned residuals showed a curved pattern across {name}"
        response = "" if is_both else f"{rough} that association."
        yield _Concern("linearity", claim, binned_test(worst), response)
    if "calibration" in flagged:
        evidence = binned_test(assessment.calibration.summary)
        yield _Concern(
            "calibration", _KINDS["calibration"], evidence, f"{rough} the probabilities."
        )
    if "independence" in flagged:
        yield from _dependence(assessment.independence, context)
    if "events" in flagged:
        events = assessment.events
        claim = f"only {apa.counted(events.n_rarer, 'case')} had the less common outcome"
        each = apa.fixed(events.per_coefficient, 1) + " per coefficient"
        yield _Concern("events", claim, each, "The odds ratios may therefore be exaggerated.")
    if "influence" in flagged:
        row = assessment.influence
        distance = apa.stat("Cook’s distance", apa.nonzero(row.max_cooks_distance))
        shift = ""
        if row.term and row.estimate is not None and row.estimate_without is not None:
            after, before = apart(row.estimate_without, row.estimate, 2)
            shift = (
                f"It was retained; omitting it changed the log-odds coefficient of "
                f"{context.coefficient(row.term)} from {before} to {after}."
            )
        yield _Concern("influence", "one case was influential", distance, _RETAINED, shift)
    if "collinearity" in flagged and assessment.collinearity.inflated:
        yield _overlap(assessment.collinearity, context)


def _curve(check: Linearity, context: Context) -> _Concern:
    claim, evidence, missed = "some fitted values were impossible", Text(), "the true relation"
    if check.culprit and check.culprit.predictor:
        variable = context.assessment.predictors[check.culprit.predictor]
        name = context.names.variable(variable)
        claim = f"the residuals showed a curved pattern across {name}"
        own = [v for v in context.assessment.model.variables if v.sources == variable.sources]
        if sum(v.values.shape[1] for v in own if isinstance(v, NumericVariable)) > 1:
            claim = f"the residuals showed a further bend across {name}, beyond the fitted curve"
        if context.assessment.model.absorbed:  # They may absorb its slope, but not its curvature.
            claim += ", net of the fixed effects"
        evidence, missed = _bend_test(check.culprit, "curvature"), "that association"
    elif check.reset:
        claim = "the residuals showed a curved pattern across the fitted values"
        evidence = _bend_test(check.reset, "RESET")
    verb = "therefore only approximates"
    if check.verdict != "problem":
        verb = "may therefore only approximate"
    return _Concern("linearity", claim, evidence, f"The model {verb} {missed}.")


def _bend_test(bend: Bend, name: str) -> Text:
    return f"{name} " + f_test(bend.reported_test) if bend.reported_test else Text()


def _spread(check: EqualVariance, context: Context) -> _Concern:
    errors = context.assessment.errors
    evidence: Words = ""
    # Neither test need be what raised the concern.
    tests = {"Breusch–Pagan ": check.breusch_pagan, "White’s ": check.white}
    for name, test in tests.items():
        if test and test.p_value < SUGGESTIVE:
            evidence = name + chi_square(test)
            break
    if not errors.is_classical:
        response = f"The {short_name(errors)} standard errors allow for this."
    elif context.survives_hc3 is None:
        response = "The tests and intervals are therefore approximate."
    elif context.survives_hc3:
        response = "With HC3 standard errors, which allow for this, the conclusions were the same."
    else:
        response = "The conclusions that changed with HC3 standard errors are therefore uncertain."
    claim = "there was some evidence of unequal residual variance"
    if check.verdict == "problem":
        claim = "the residual variance was unequal"
    if check.understated and not evidence:
        name = context.coefficient(check.understated)
        claim = (
            f"the residuals varied more among the cases that most affect the estimate for {name}"
        )
    return _Concern("equal_variance", claim, evidence, response)


def _shape(check: Normality, context: Context) -> _Concern:
    if context.assessment.is_binary or check.skewness is None or check.excess_kurtosis is None:
        response = "The intervals therefore rest on a large-sample approximation."
        return _Concern(
            "normality", "with only two values, the residuals could not be normal", "", response
        )
    evidence = [
        apa.stat("skewness", apa.fixed(check.skewness)),
        apa.stat("excess kurtosis", apa.fixed(check.excess_kurtosis)),
    ]
    response = "At this sample size, that is unlikely to affect the tests and intervals."
    if context.bootstrapped:
        response = "The bootstrap intervals do not assume normality."
    elif check.verdict == "problem":
        response = "The tests and intervals are therefore approximate."
    elif check.is_marked:
        response = "The tests and intervals therefore rest on a large-sample approximation."
    degree = "" if check.verdict == "problem" or check.is_marked else "somewhat "
    return _Concern(
        "normality",
        f"the residuals departed {degree}from normality",
        join(evidence, ", "),
        response,
    )


def _dependence(check: Independence, context: Context) -> Iterator[_Concern]:
    errors, flagged = context.assessment.errors, ("caution", "problem")
    unmet = "The standard errors do not allow for this and may be inaccurate."
    partly_met = (
        "The Newey–West standard errors adjust for this, but can be too small in a short or "
        "persistent series."
    )
    autocorrelation = check.durbin_watson.autocorrelation
    if check.serial_verdict in flagged and autocorrelation is not None:
        yield _Concern(
            "serial",
            _KINDS["serial"],
            apa.stat("lag-1 *r*", apa.bounded(autocorrelation)),
            partly_met if errors.kind == "hac" else unmet,
        )
    repeats = check.repeats
    if not repeats or repeats.verdict not in flagged or repeats.test.p_value >= SUGGESTIVE:
        return
    # Among many unused columns, some have a trace of correlation. The Appendix mentions those.
    if repeats.verdict == "problem" or repeats.intraclass_correlation >= _LEAST_INTRACLASS:
        yield _Concern(
            "repeats",
            "residuals were correlated among cases with the same "
            + context.names.column(repeats.column),
            apa.stat("intraclass *r*", apa.bounded(repeats.intraclass_correlation)),
            unmet,
        )


def _influence(check: InfluentialRows, context: Context) -> _Concern:
    if not check.needs_checking:
        return _Concern("single", _KINDS["single"], "", "")
    evidence = "largest Cook’s " + apa.stat("distance", apa.nonzero(check.max_cooks_distance))
    count, omitted = check.n_outliers, len(check.named_rows)
    claim = "one case was an outlier" if count else "one case was influential"
    if count > 1:
        claim = ("a total of " if count > 9 else "") + f"{apa.spelled(count)} cases were outliers"
    if 0 < count < omitted:
        claim += ", and another was influential"
    subject, them = ("They were", "them") if omitted > 1 else ("It was", "it")
    response = f"{subject} retained"
    if without := check.omission:
        places = apa.decimals_for(without.std_error)
        after, before = apart(without.estimate_without, without.estimate, places)
        if count > omitted:
            them = f"the {apa.spelled(omitted)} most influential"
        most = " most," if len(context.assessment.model.columns) > 2 else ""
        response += (
            f"; omitting {them} changed the estimate for {context.coefficient(without.term)}{most} "
            f"from {before} to {after}"
        )
    return _Concern("influence", claim, evidence, _RETAINED, f"{response}.")


def _overlap(check: Collinearity, context: Context) -> _Concern:
    vif = check.predictors[0].vif
    size = apa.stat("factor", apa.fixed(vif) if vif < 1e6 else "> 1,000,000")
    terms = few([context.term(name) for name in check.inflated])
    if len(check.predictors) == len(check.inflated) == 2:
        claim, response = terms + " were highly correlated", "This widens both of their intervals."
        return _Concern("collinearity", claim, "variance inflation " + size, response)
    evidence, response = (
        "largest variance inflation " + size,
        f"This widens the intervals for {terms}.",
    )
    return _Concern("collinearity", _KINDS["collinearity"], evidence, response)
