"""The one paragraph that is handed in: what the checks showed, and what was done about it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from twicefit.formulas.inference.variants import Variant
from twicefit.formulas.sample.variables import NumericVariable
from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.document.text import Text, Words, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.results.sensitivity import caveats
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import capitalized, sentence, the
from twicefit.reporting.style.standard_errors import short_name
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.added_powers import Bend
from twicefit.validation.assumptions.collinearity import Collinearity
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import Independence
from twicefit.validation.assumptions.linearity import LARGE_SHARE, Linearity
from twicefit.validation.assumptions.logistic import LogisticAssessment
from twicefit.validation.assumptions.normality import Normality
from twicefit.validation.assumptions.outliers import NOTICEABLE_COOK, OUTLYING, InfluentialRows
from twicefit.validation.assumptions.residuals import is_two_valued
from twicefit.validation.assumptions.variance import EqualVariance

from .logistic import binned_test
from .phrases import Context, chi_square, f_test, few

_Listing = Callable[[Sequence[str]], Words]
_RETAINED = "; all cases were retained."
_ROUGH = ", so these models are only approximations."
_KINDS = {
    "linearity": "the residuals showed a curved pattern",
    "hint": "a test suggested some curvature",
    "calibration": "observed event rates departed from the predicted probabilities",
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
_APPROXIMATE = ", so the tests and intervals are approximate."
_ASYMPTOTIC = ", so the tests and intervals rest on a large-sample approximation."
_DF_PER_COLUMN = 4
_LARGE_SAMPLE = 100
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
    """What was done about it or what it means: the rest of the sentence, from its punctuation."""
    full_response: Words = ""
    """With what a refit showed, which a chapter tells beside each model."""
    refit: Variant | None = None


def checks_paragraph(
    contexts: Mapping[str, Context], listed: _Listing = series
) -> Paragraph | None:
    """`contexts` are by what the text calls each model; a model that stands alone is called ""."""
    judged = {name: each for name, each in contexts.items() if is_judged(each.assessment)}
    scant = [name for name, each in contexts.items() if each.assessment.is_scant]
    clear, mild = _clear(judged), _mild(judged)
    scope = _scope(judged[""]) if "" in judged else ""
    subject = f"{scope}, diagnostics" if scope else "regression diagnostics"
    overview = join([f"{subject} showed " + clear, mild], ", and ")
    sentences: list[Words] = [sentence(overview)] if clear else []
    sentences += _concern_sentences(judged, listed, "however" if clear else scope)
    if mild and not clear:
        sentences.append(sentence(mild))
    if len(contexts) == 1 and "" in contexts:
        sentences += map(_unassumed, judged.values())
        sentences += _other_refits(contexts[""])
    if judged:
        sentences = [using(each, procedures.DIAGNOSTICS) for each in sentences]
    if scant:
        where = " for " + listed(scant) if any(scant) else ""
        sentences.append(sentence("there were too few cases to check the assumptions" + where))
    return Paragraph(join(sentences), key="checks") if any(sentences) else None


def is_judged(assessment: Assessment) -> bool:
    has_checks = assessment.checks is not None or isinstance(assessment, LogisticAssessment)
    return has_checks and not assessment.is_scant


def _scope(context: Context) -> str:
    """Of a mediation's several regressions, only the outcome's is checked."""
    if not (context.refits and context.refits.mediation):
        return ""
    return f"in the regression of {the(context.names.variable(context.assessment.model.outcome))}"


def _unassumed(context: Context) -> Words:
    """Fixed effects leave the variance unjudged, which clustered errors make harmless."""
    assessment, checks = context.assessment, context.assessment.checks
    is_unjudged = checks and assessment.model.absorbed and not checks.equal_variance.is_detected
    if is_unjudged and assessment.errors.is_clustered:
        return "The clustered standard errors do not assume equal variances."
    return ""


def _other_refits(context: Context) -> Iterator[Text]:
    if not (refits := context.refits):
        return
    concerns = _concerns(context) if is_judged(context.assessment) else ()
    yield from refits.unsettling(but={each.refit for each in concerns})
    yield from caveats(refits.voice, refits.checks)
    yield refits.needing_newey_west()


def _clear(contexts: Mapping[str, Context]) -> Text:
    clear, is_alone = [], len(contexts) == 1
    for check, departure in _DEPARTURES.items():
        tested = [each for each in contexts.values() if _applies(check, each.assessment)]
        is_passed = all(
            each.assessment.verdicts.get(check, "no clear sign") == "no clear sign"
            for each in contexts.values()
        )
        if tested and is_passed and not any(_is_in_doubt(check, each) for each in tested):
            clear.append(join([departure, _proviso(check, tested[0]) if is_alone else None]))
    if not clear:
        return Text()
    where = "" if is_alone else " in any model"
    return "no clear sign of " + series(clear, "or") + where


def _mild(contexts: Mapping[str, Context]) -> Text:
    """Give a departure from normality that is detectable but small no sentence of its own."""
    assessments = [each.assessment for each in contexts.values()]
    shapes = [each.checks.normality for each in assessments if each.checks]
    is_detected = any(s.verdict == "caution" or _fails_shapiro_wilk(s) for s in shapes)
    if not is_detected or any(map(_is_far_from_normal, assessments)):
        return Text()
    if len(contexts) > 1:
        return say("any departure from normality was mild")
    return "the residuals departed only mildly from normality (" + _moments(shapes[0]) + ")"


def _is_far_from_normal(assessment: Assessment) -> bool:
    shape = assessment.checks and assessment.checks.normality
    if not shape or shape.verdict not in ("caution", "problem"):
        return False
    return shape.is_marked or assessment.is_binary


def _is_in_doubt(check: str, context: Context) -> bool:
    """Say whether a reader's own standard test could fail a check that earned no caution."""
    assessment, checks = context.assessment, context.assessment.checks
    if check == "influence":
        return bool(assessment.flagged or (context.refits and context.refits.leans_on_rows))
    if not checks:
        return False
    if check == "linearity":
        return _suggested_bend(checks.linearity) is not None
    if check == "normality":
        return _fails_shapiro_wilk(checks.normality)
    if check == "independence":
        p = checks.independence.durbin_watson.p_value
        return p is not None and p < SUGGESTIVE
    if check == "equal_variance":
        # The test sees only what fixed effects leave of the predictors.
        spread = checks.equal_variance
        return bool(assessment.model.absorbed) or spread.is_detected or _rejects(spread)
    return False


def _proviso(check: str, context: Context) -> Words:
    """Say what a lone model's linearity rests on, where the plain tests would deny it."""
    checks = context.assessment.checks
    bends = _bends(checks.linearity) if check == "linearity" and checks else []
    return "(by robust tests)" if any(each.test.p_value < SUGGESTIVE for each in bends) else ""


def _bends(check: Linearity) -> list[Bend]:
    return [*check.curvature, *filter(None, [check.reset])]


def _suggested_bend(check: Linearity) -> Bend | None:
    """Find a bend that is significant by itself, under the errors that the paper reports."""
    tested = ((each, each.reported_test) for each in _bends(check))
    return next((bend for bend, test in tested if test and test.p_value < SUGGESTIVE), None)


def _rejects(check: EqualVariance) -> bool:
    return bool(check.breusch_pagan and check.breusch_pagan.p_value < SUGGESTIVE)


def _fails_shapiro_wilk(check: Normality) -> bool:
    return bool(check.shapiro_wilk and check.shapiro_wilk.p_value < SUGGESTIVE)


def _applies(check: str, assessment: Assessment) -> bool:
    """A check that had nothing to test is not cited as reassurance."""
    if check not in assessment.verdicts:
        return False
    if check == "independence":
        checks = assessment.checks
        return bool(checks and checks.independence.durbin_watson.p_value is not None)
    if check == "collinearity":
        return _has_quantities(assessment) and bool(assessment.collinearity.predictors)
    if isinstance(assessment, LogisticAssessment):
        tested = {"linearity": assessment.bends, "calibration": assessment.calibration.summary.test}
        return bool(tested.get(check, True))
    assert assessment.checks
    if check == "linearity":
        found = assessment.checks.linearity
        return _has_quantities(assessment) and bool(found.reset or found.curvature)
    if check == "equal_variance":
        return assessment.checks.equal_variance.breusch_pagan is not None
    return True


def _has_quantities(assessment: Assessment) -> bool:
    numbers = (v for v in assessment.predictors.values() if isinstance(v, NumericVariable))
    return not all(is_two_valued(each.values[:, 0]) for each in numbers)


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
            claim = first.claim
            if others:
                is_alike = all(each.claim == first.claim for _, each in others)
                claim = claim if is_alike else _KINDS[kind]
            elif first.evidence and "(" not in str(first.evidence):  # A test has its own brackets.
                claim += " (" + first.evidence + ")"
            else:
                claim = join([claim, first.evidence], ", ")
            ending = (not name and first.full_response) or first.response
            if others and kind == "linearity":
                ending = _ROUGH
            yield capitalized(join([opening, where, claim], ", ")) + (ending or ".")
            opening = ""


def _concerns(context: Context) -> Iterator[_Concern]:
    assessment, checks = context.assessment, context.assessment.checks
    flagged = {key for key, grade in assessment.verdicts.items() if grade in ("caution", "problem")}
    if isinstance(assessment, LogisticAssessment):
        yield from _logistic_concerns(assessment, flagged, context)
        return
    assert checks
    if "linearity" in flagged:
        yield _curve(checks.linearity, context)
    elif bend := _suggested_bend(checks.linearity):
        yield _hint_of_curve(bend, context)
    # One mention of Newey-West errors is enough.
    is_serial = assessment.errors.kind == "hac" and "independence" in flagged
    is_uneven = "equal_variance" in flagged or _is_uneven(checks.equal_variance, assessment)
    if is_uneven and not is_serial:
        yield _spread(checks.equal_variance, context)
    if _is_far_from_normal(assessment):
        yield _shape(checks.normality, context)
    if "independence" in flagged:
        yield from _dependence(checks.independence, context)
    has_sole_rows = context.refits and context.refits.checks.sole_rows  # Its `caveats` name them.
    if assessment.flagged or ("influence" in flagged and not has_sole_rows):
        yield _influence(checks.influence, context)
    if "collinearity" in flagged and assessment.collinearity.inflated:
        yield _overlap(assessment.collinearity, context)


def _logistic_concerns(
    assessment: LogisticAssessment, flagged: set[str], context: Context
) -> Iterator[_Concern]:
    rough = ", so the model may only approximate"
    is_both = {"linearity", "calibration"} <= flagged  # One response then answers both.
    if "linearity" in flagged:
        worst = assessment.bends[0]
        name = context.names.variable(assessment.predictors[str(worst.predictor)])
        claim = f"the binned residuals showed a curved pattern across {name}"
        response = "" if is_both else f"{rough} that association."
        yield _Concern("linearity", claim, binned_test(worst), response)
    if "calibration" in flagged:
        evidence = binned_test(assessment.calibration.summary)
        yield _Concern("calibration", _KINDS["calibration"], evidence, f"{rough} the data.")
    if "independence" in flagged:
        yield from _dependence(assessment.independence, context)
    if "events" in flagged:
        events = assessment.events
        claim = f"only {apa.counted(events.n_rarer, 'case')} had the less common outcome"
        each = apa.fixed(events.per_coefficient, 1) + " per coefficient"
        yield _Concern("events", claim, each, ", so the odds ratios may be exaggerated.")
    if "influence" in flagged:
        row = assessment.influence
        distance = apa.stat("Cook’s distance", apa.nonzero(row.max_cooks_distance))
        concern = _omitted("one case was influential", distance, context)
        if row.is_indispensable:
            response = ". It was retained; without it, the model could not be estimated."
            concern = replace(concern, full_response=response)
        yield concern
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
        if not _has_quantities(context.assessment):
            claim = "the residuals suggested an interaction that the model does not include"
            missed = "the means of the groups"
        evidence = _bend_test(check.reset, "RESET")
    verb = "only approximates" if check.verdict == "problem" else "may only approximate"
    return _Concern("linearity", claim, evidence, f", so the model {verb} {missed}.")


def _hint_of_curve(bend: Bend, context: Context) -> _Concern:
    """It is too small, or one among too many tests, to earn a caution."""
    across, name = "the fitted values", "RESET"
    if bend.predictor:
        across, name = context.names.variable(context.assessment.predictors[bend.predictor]), ""
    claim = f"a test suggested some curvature across {the(across)}"
    if bend.share < LARGE_SHARE:
        claim = f"the residuals showed slight curvature across {the(across)}"
    if not _has_quantities(context.assessment):
        claim = "a test suggested an interaction that the model does not include"
    return _Concern("hint", claim, _bend_test(bend, name), "")


def _bend_test(bend: Bend, name: str) -> Text:
    return join([name, f_test(bend.reported_test)]) if bend.reported_test else Text()


def _is_uneven(check: EqualVariance, assessment: Assessment) -> bool:
    """A reader's Breusch-Pagan test is answered too, except where small groups make it reject."""
    is_independent = not assessment.errors.allows_dependence
    is_large = assessment.df_residual >= _DF_PER_COLUMN * len(assessment.model.columns)
    return check.is_detected or (_rejects(check) and is_independent and is_large)


def _spread(check: EqualVariance, context: Context) -> _Concern:
    errors, refits = context.assessment.errors, context.refits
    evidence: Words = ""
    # Neither test need be what raised the concern, and both take the rows as independent.
    tests = {"Breusch–Pagan ": check.breusch_pagan, "White’s ": check.white}
    for name, test in tests.items():
        if test and test.p_value < SUGGESTIVE and not errors.allows_dependence:
            evidence = name + chi_square(test)
            break
    claim = "the residual variance was unequal"
    if check.verdict == "no clear sign":
        claim = "a test indicated unequal residual variance"
        if check.is_detected:
            claim = "the residual variance was slightly unequal"
    if check.understated and not evidence:
        claim = "the residual variance appeared unequal"
    if not errors.is_classical:
        allowed = f"; the {short_name(errors)} standard errors allow for this."
        return _Concern("equal_variance", claim, evidence, allowed)
    response: Words = _APPROXIMATE
    if not (refits and (outcome := refits.outcome("hc3"))):
        return _Concern("equal_variance", claim, evidence, response)
    if refits.changes_nothing("hc3"):
        response = using(
            ", but the main tests had the same outcomes with HC3 standard errors.",
            procedures.WITH_HC3,
        )
    told = ". " + sentence("with HC3 standard errors, which allow for this", outcome)
    return _Concern("equal_variance", claim, evidence, response, told, "hc3")


def _shape(check: Normality, context: Context) -> _Concern:
    if context.assessment.is_binary:
        claim = "with only two values, the residuals could not be normal"
        return _Concern("normality", claim, "", _ASYMPTOTIC)
    is_small = check.verdict == "problem" or context.assessment.df_residual < _LARGE_SAMPLE
    response = _APPROXIMATE if is_small else _ASYMPTOTIC
    if context.bootstrapped:
        response = "; the bootstrap intervals do not assume normality."
    return _Concern("normality", _KINDS["normality"], _moments(check), response)


def _moments(check: Normality) -> Text:
    sizes = {"skewness": check.skewness, "excess kurtosis": check.excess_kurtosis}
    return join([apa.stat(name, apa.fixed(size or 0)) for name, size in sizes.items()], ", ")


def _dependence(check: Independence, context: Context) -> Iterator[_Concern]:
    errors, flagged = context.assessment.errors, ("caution", "problem")
    unmet = "; the standard errors do not allow for this and may be inaccurate."
    partly_met = (
        "; the Newey–West standard errors adjust for this, but can be too small in a short or "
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
    # A caution may be about a column that is no identifier, so only the Appendix has it.
    if repeats and repeats.verdict == "problem" and repeats.test.p_value < SUGGESTIVE:
        yield _Concern(
            "repeats",
            "residuals were correlated among cases with the same "
            + context.names.column(repeats.column),
            apa.stat("intraclass *r*", apa.bounded(repeats.intraclass_correlation)),
            unmet,
        )


def _influence(check: InfluentialRows, context: Context) -> _Concern:
    if not context.assessment.flagged:
        return _Concern("single", _KINDS["single"], "", "")
    outliers, count = check.n_outliers, _count_flagged(context)
    clauses: list[Words] = []
    if outliers:
        claim: Words = _cases(outliers) + (" were outliers" if outliers > 1 else " was an outlier")
        # Outliers that hide one another have ordinary residuals in the fit of all rows.
        if check.max_studentized is not None and (check.bonferroni_p_value or 0) < OUTLYING:
            size = apa.fixed(abs(check.max_studentized) if outliers > 1 else check.max_studentized)
            name = "largest absolute studentized" if outliers > 1 else "studentized"
            numbers = [f"{name} " + apa.stat("residual", size)]
            is_top = check.max_cooks_row == check.max_studentized_row
            if count == 1 and is_top and check.max_cooks_distance >= NOTICEABLE_COOK:
                numbers.append(apa.stat("Cook’s distance", apa.nonzero(check.max_cooks_distance)))
            claim += " (" + join(numbers, ", ") + ")"
        clauses.append(using(claim, procedures.OUTLIERS))
    if others := count - outliers:
        claim = _cases(others) + (" were" if others > 1 else " was") + " influential"
        if outliers:
            claim = "two others were influential" if others > 1 else "another was influential"
        # A row that was chosen for its effect on a test need not have the largest distance.
        if len(context.assessment.flagged) > outliers:
            name = "largest Cook’s" if others > 1 else "Cook’s"
            claim += (
                f" ({name} " + apa.stat("distance", apa.nonzero(check.max_cooks_distance)) + ")"
            )
        clauses.append(claim)
    return _omitted(join(clauses, ", and "), "", context)


def _cases(count: int) -> str:
    return (
        "one case"
        if count == 1
        else f"{'a total of ' if count > 9 else ''}{apa.spelled(count)} cases"
    )


def _count_flagged(context: Context) -> int:
    """The refit may omit one more row, on which a test turns."""
    checks = context.refits and context.refits.checks
    if checks and "flagged" in checks.analyses:
        return len(checks.omitted_rows)
    return len(context.assessment.flagged)


def _omitted(claim: Words, evidence: Words, context: Context) -> _Concern:
    subject, them = ("They were", "them") if _count_flagged(context) > 1 else ("It was", "it")
    if not (outcome := context.refits and context.refits.outcome("flagged")):
        return _Concern("influence", claim, evidence, _RETAINED, f". {subject} retained.")
    told = f". {subject} retained; without {them}, " + outcome + "."
    response: Words = _RETAINED
    if context.refits and context.refits.changes_nothing("flagged"):
        response = using(
            ", but the main tests had the same outcomes without the flagged cases.",
            procedures.WITHOUT_FLAGGED,
        )
    return _Concern("influence", claim, evidence, response, told, "flagged")


def _overlap(check: Collinearity, context: Context) -> _Concern:
    vif = check.predictors[0].vif
    size = apa.stat("factor", apa.fixed(vif) if vif < 1e6 else "> 1,000,000")
    terms = few([context.term(name) for name in check.inflated])
    if len(check.predictors) == len(check.inflated) == 2:
        claim, evidence = terms + " were highly correlated", "variance inflation " + size
        return _Concern("collinearity", claim, evidence, ", which widens their intervals.")
    is_one = len(check.inflated) == 1
    evidence = ("" if is_one else "largest ") + "variance inflation " + size
    response = f", which widens {'its interval' if is_one else 'their intervals'}."
    return _Concern("collinearity", "collinearity was high for " + terms, evidence, response)
