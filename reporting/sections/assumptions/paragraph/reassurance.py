"""The checks that were made and raised no concern."""

from collections.abc import Sequence

from twicefit.reporting.document.text import Text, Words, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.assumptions.phrases import Context, chi_square, f_test
from twicefit.reporting.style import apa
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.collinearity import LEAST_HIDING_VIF
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.logistic import LogisticAssessment

from .concerns import moments
from .form import has_curve, has_quantities
from .records import Concern
from .spread import adjusted_levene, can_test_spread

_DEPARTURES = {
    "linearity": "nonlinearity",
    "calibration": "miscalibration",
    "equal_variance": "unequal variance",
    "independence": "serial correlation",
    "normality": "nonnormality",
    "influence": "unduly influential cases",
    "collinearity": "collinearity",
}


def cleared(contexts: Sequence[Context], raised: Sequence[Concern]) -> Text:
    """Return what follows "diagnostics showed"."""
    in_doubt = {kind for each in raised for kind in (each.kind, each.also)}
    if any(each.refits and each.refits.unsettled_by_omission for each in contexts):
        in_doubt.add("influence")
    if any(_is_detectably_nonnormal(each.assessment) for each in contexts):
        in_doubt.add("normality")
    if passed_levene(contexts, raised):  # It has its own sentence.
        in_doubt.add("equal_variance")
    assessments = [each.assessment for each in contexts]
    clear = [
        _departure(check, assessments)
        for check in _DEPARTURES
        if check not in in_doubt and any(_was_tested(check, each) for each in assessments)
        if all(_is_passed(check, each) for each in assessments)
    ]
    where = " in any model" if len(contexts) > 1 else ""
    return "no clear sign of " + series(clear, "or") + where if clear else Text()


def passed_levene(contexts: Sequence[Context], raised: Sequence[Concern]) -> Text:
    """The reader of a lone t test, ANOVA or ANCOVA looks for this test, whatever it found."""
    if len(contexts) != 1 or any("equal_variance" in (each.kind, each.also) for each in raised):
        return Text()
    assessment, refits = contexts[0].assessment, contexts[0].refits
    test = assessment.checks and assessment.checks.equal_variance.levene
    departure = "unequal variances"
    if adjusted := adjusted_levene(contexts[0]):
        test, departure = adjusted[1], f"that the residual variance differed {adjusted[0]}"
    if not test or (refits and refits.mediation):
        return Text()
    told = f"Levene’s test did not indicate {departure}, " + f_test(test) + "."
    return using(told, procedures.LEVENE)


def undenied_spread(context: Context, raised: Sequence[Concern]) -> list[Text]:
    """Where unequal variance is neither reported nor denied, say why, and what HC3 errors give."""
    assessment, refits, check = context.assessment, context.refits, "equal_variance"
    if not (refits and assessment.checks and assessment.errors.is_classical):
        return []
    is_tested = _was_tested(check, assessment)
    is_denied = passed_levene([context], raised) or (is_tested and _is_passed(check, assessment))
    if is_denied or any(check in (each.kind, each.also) for each in raised):
        return []
    told = []
    test = assessment.checks.equal_variance.breusch_pagan
    is_judged = is_tested and assessment.verdicts.get(check) == "no clear sign"
    if is_judged and test and test.p_value >= SUGGESTIVE:
        seen = "the residual spread appeared uneven, although the Breusch–Pagan test was not "
        told.append(seen + "significant, " + chi_square(test))
    robust = "HC3 standard errors, which allow for unequal variance, "
    if refits.changes_a_verdict("hc3"):
        told.append(f"with {robust}" + refits.outcome("hc3"))
        told.append(say("the classical tests were kept as the main analysis"))
    elif told and refits.changes_nothing("hc3"):
        told.append(using(robust + "gave the same main conclusions", procedures.WITH_HC3))
    return told


def mild_shape(contexts: Sequence[Context], raised: Sequence[Concern]) -> Text:
    """Give a departure from normality that is detectable but small no sentence of its own."""
    detected = [c.assessment.checks for c in contexts if _is_detectably_nonnormal(c.assessment)]
    if not (detected and detected[0]) or any("normality" in (c.kind, c.also) for c in raised):
        return Text()
    if len(contexts) > 1:
        return say("any departure from normality was mild")
    sizes = moments(detected[0].normality)
    return "the residuals departed only mildly from normality (" + sizes + ")"


def _is_detectably_nonnormal(assessment: Assessment) -> bool:
    if not assessment.checks:
        return False
    shape, test = assessment.checks.normality, assessment.checks.normality.shapiro_wilk
    return shape.verdict == "caution" or bool(test and test.p_value < SUGGESTIVE)


def _is_passed(check: str, assessment: Assessment) -> bool:
    """What a reader can see in a table or a plot is not denied, though it earned no caution."""
    if check == "equal_variance" and (checks := assessment.checks):
        by_group = checks.levene_by_group.values()
        if checks.has_uneven_thirds or any(test.p_value < SUGGESTIVE for test in by_group):
            return False
    overlaps = assessment.collinearity.predictors
    if check == "collinearity" and any(row.vif >= LEAST_HIDING_VIF for row in overlaps):
        return False
    return assessment.verdicts.get(check, "no clear sign") == "no clear sign"


def _departure(check: str, assessments: Sequence[Assessment]) -> Words:
    departure, checks = _DEPARTURES[check], [each.checks for each in assessments if each.checks]
    if check == "linearity":
        if any(map(has_curve, assessments)):
            departure = "unmodeled curvature"
        # A reader's classical test would reject, so the Method says which test was used.
        if any(bend.test.p_value < SUGGESTIVE for c in checks for bend in c.linearity.bends):
            return using(departure, procedures.ROBUST_CURVATURE)
    # The outcome's own spread may differ between groups, as that of a covariate does.
    if check == "equal_variance" and any(each.levene_by_group for each in checks):
        return "unequal residual variance"
    if check == "independence" and len(assessments) == len(checks) == 1:
        size = apa.bounded(checks[0].independence.durbin_watson.autocorrelation or 0)
        return f"{departure} (" + apa.stat("lag-1 *r*", size) + ")"
    return departure


def _was_tested(check: str, assessment: Assessment) -> bool:
    """A check that had nothing to test is not cited as reassurance."""
    checks = assessment.checks
    if check == "collinearity":
        return has_quantities(assessment) and bool(assessment.collinearity.predictors)
    if isinstance(assessment, LogisticAssessment):
        tested = {"linearity": assessment.bends, "calibration": assessment.calibration.summary.test}
        return check == "influence" or bool(tested.get(check))
    assert checks
    if check == "linearity":
        return has_quantities(assessment) and any(b.reported_test for b in checks.linearity.bends)
    if check == "independence":
        return checks.independence.durbin_watson.p_value is not None
    if check == "equal_variance":
        # The test sees only what fixed effects leave of the predictors.
        is_testable = can_test_spread(assessment) and not assessment.model.absorbed
        return is_testable and checks.equal_variance.breusch_pagan is not None
    return check in assessment.verdicts
