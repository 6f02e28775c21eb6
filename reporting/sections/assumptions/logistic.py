"""The verdicts on a logistic model, in words."""

from twicefit.formulas.language.trees import variable_text
from twicefit.reporting.document.text import Text, Words, cite, join, say
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.binned import LEAST_EVENTS, BinnedTest
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.logistic import FEW_EVENTS, InfluentialRow, LogisticAssessment

from . import independence
from .logistic_figures import BINNED, CALIBRATION
from .phrases import Context, Finding, apart, chi_square, code


def introduction(assessment: LogisticAssessment) -> Text:
    return say(
        "Each verdict weighs the size of a departure as well as its *p* value, and none can prove "
        "that an assumption holds. One case’s residual says little of a probability, so cases are "
        "pooled in bins, and a score test asks whether the bins need intercepts of their own. "
        "{first} shows the bins’ residuals, and {second} calibration and influence.",
        first=cite(BINNED),
        second=cite(CALIBRATION),
    )


def describe(assessment: LogisticAssessment, context: Context) -> dict[str, Finding]:
    found = {
        "independence": independence.describe(assessment.independence, context),
        "events": _events(assessment),
        "influence": _influence(assessment.influence, context),
    }
    if not assessment.can_be_binned:
        too_few = Finding(f"Bins need at least {LEAST_EVENTS} cases with each outcome.")
        return found | {"linearity": too_few, "calibration": too_few}
    return found | {
        "linearity": _linearity(assessment, context),
        "calibration": _calibration(assessment),
    }


def events_per_coefficient(assessment: LogisticAssessment) -> Words:
    events = assessment.events
    coefficients = apa.counted(max(events.n_coefficients, 1), "coefficient")
    return f"{apa.counted(events.n_rarer, 'case')} had the rarer outcome, for {coefficients}"


def binned_test(bins: BinnedTest) -> Text:
    assert bins.test
    return "score " + chi_square(bins.test)


def _linearity(assessment: LogisticAssessment, context: Context) -> Finding:
    if not assessment.bends:
        return Finding("The model has no numeric predictor with a curve left to test for.")
    worst, verdict = assessment.bends[0], assessment.verdicts["linearity"]
    variable = assessment.predictors[str(worst.predictor)]
    name = context.names.variable(variable)
    if verdict == "no clear sign":
        which = f"{name}, which fits worst," if len(assessment.bends) > 1 else name
        template = (
            "The binned residuals along {x} show no curve that is both clear and large, {test}."
        )
        return Finding(say(template, x=which, test=binned_test(worst)))
    text = say(
        "The binned residuals curve with {name}, {test}, so the model {misses} a bend in the log "
        "odds. Try {term} in its place.",
        name=name,
        test=binned_test(worst),
        misses="misses" if verdict == "problem" else "may miss",
        term=code(f"bs({variable_text(variable.expression)}, df = 5)"),
    )
    return Finding(text, f"the association with {name} bends in a way that the model misses")


def _calibration(assessment: LogisticAssessment) -> Finding:
    bins = assessment.calibration.summary
    if not bins.test:
        return Finding("The model reproduces the rate in each bin, so there is nothing to test.")
    subject = f"In {apa.counted(bins.n_bins, 'bin')} of predicted probability, the observed rates"
    if assessment.verdicts["calibration"] == "no clear sign":
        is_detectable = bins.test.p_value < SUGGESTIVE
        how = "depart too little to matter" if is_detectable else "do not clearly depart"
        return Finding(f"{subject} {how} from the predicted ones, " + binned_test(bins) + ".")
    remedy = "A curve or an interaction may be missing."
    return Finding(
        join([f"{subject} depart from the predicted ones, " + binned_test(bins) + ".", remedy]),
        "the predicted probabilities are too high in some ranges and too low in others",
    )


def _events(assessment: LogisticAssessment) -> Finding:
    each = apa.fixed(assessment.events.per_coefficient, 1)
    parts: list[Words] = ["In all, " + events_per_coefficient(assessment) + f": {each} for each."]
    if assessment.events.verdict != "no clear sign":
        parts.append(
            f"With fewer than {FEW_EVENTS}, odds ratios tend to lie too far from 1, and their "
            "intervals are rough. Use fewer terms, or treat the results as tentative."
        )
    warning = "there are too few events for so many coefficients, so odds ratios may be exaggerated"
    return Finding(join(parts), warning)


def _influence(check: InfluentialRow, context: Context) -> Finding:
    distance, row = apa.nonzero(check.max_cooks_distance), f"row {check.max_cooks_row}"
    parts = [f"The largest Cook’s distance is {distance} ({row})."]
    if check.is_indispensable:
        parts.append("Without that row, the outcome is separated and some estimate is infinite.")
    elif check.term and check.estimate is not None and check.estimate_without is not None:
        after, before = apart(check.estimate_without, check.estimate, 2)
        name = context.coefficient(check.term)
        parts.append(f"Without it, the coefficient of {name} is {after} rather than {before}.")
    if check.verdict != "no clear sign":
        parts.append("Check the record for errors; being unusual is no reason to delete it.")
    return Finding(join(parts), f"the estimates depend on {row}")
