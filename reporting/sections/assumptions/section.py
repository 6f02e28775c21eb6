"""The report's section on assumptions, and the sentence that carries a problem to the Summary."""

from typing import Literal

from twicefit.reporting.document.blocks import Block, Paragraph, Section, Verdict
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions import Assessment
from twicefit.validation.assumptions.grading import Grade
from twicefit.validation.assumptions.logistic import LogisticAssessment

from . import collinearity, independence, influence, linearity, logistic, normality, variance
from .figures import DISTRIBUTION, RESIDUALS, diagnostic_figures
from .logistic_figures import logistic_figures
from .phrases import Context, Finding

_FEW_ROWS = 30
_TONES: dict[Grade, Literal["good", "caution", "bad", "neutral"]] = {
    "no clear sign": "good",
    "caution": "caution",
    "problem": "bad",
    "cannot be judged": "neutral",
}
_OVERVIEW: dict[Grade, str] = {
    "problem": "there was a problem with {}",
    "caution": "{} called for caution",
    "no clear sign": "there was no clear sign of a problem with {}",
    "cannot be judged": "{} could not be judged",
}
_SUBJECTS = {
    "linearity": "Linearity",
    "independence": "Independence",
    "normality": "Normality",
    "equal_variance": "Equal variance",
    "calibration": "Calibration",
    "events": "Events per coefficient",
    "influence": "Influence",
    "collinearity": "Collinearity",
}


def assumptions_section(
    assessment: Assessment, names: Names, *, bootstrapped: bool = False
) -> Section:
    """`bootstrapped` says that the report has a bootstrap, which is then not recommended."""
    findings = _findings(Context(assessment, names, bootstrapped))
    blocks: list[Block] = [
        Paragraph(_overview(assessment), key="verdicts"),
        Paragraph(_introduction(assessment)),
    ]
    blocks += [
        Verdict(_SUBJECTS[key], grade, _TONES[grade], findings[key].text, key=key)
        for key, grade in assessment.verdicts.items()
    ]
    if isinstance(assessment, LogisticAssessment):
        blocks += logistic_figures(assessment, names)
    elif assessment.checks:
        blocks += diagnostic_figures(assessment.checks.patterns, assessment.model, names)
    return Section("Assumption Checks", tuple(blocks), key="assumptions")


def summary_warning(assessment: Assessment, names: Names) -> Text:
    """Name each problem and what it means for the findings; nothing for one that was remedied."""
    findings = _findings(Context(assessment, names))
    found = [findings[k].warning for k, grade in assessment.verdicts.items() if grade == "problem"]
    if not (found := [warning for warning in found if warning]):
        return Text()
    listed = series(found) if len(found) == 1 else join(found[:-1], "; ") + "; and " + found[-1]
    amount = "a problem" if len(found) == 1 else apa.counted(len(found), "problem")
    return say("The assumption checks found {amount}: {listed}.", amount=amount, listed=listed)


def _findings(context: Context) -> dict[str, Finding]:
    assessment = context.assessment
    checks, df = assessment.checks, assessment.df_residual
    found = {"collinearity": collinearity.describe(assessment.collinearity, context)}
    if isinstance(assessment, LogisticAssessment):
        return found | logistic.describe(assessment, context)
    if not checks:
        return dict.fromkeys(_SUBJECTS, Finding("There are no residuals.")) | found
    found["independence"] = independence.describe(checks.independence, context)
    if assessment.is_scant:
        freedom = apa.counted(df, "residual degree") + " of freedom"
        return dict.fromkeys(_SUBJECTS, Finding(f"The model leaves only {freedom}.")) | found
    return found | {
        "linearity": linearity.describe(checks.linearity, context),
        "normality": normality.describe(checks.normality, context),
        "equal_variance": variance.describe(checks.equal_variance, context),
        "influence": influence.describe(checks.influence, context),
    }


def _overview(assessment: Assessment) -> Text:
    sentences = []
    for grade, template in _OVERVIEW.items():
        subjects = [_SUBJECTS[k].lower() for k, its in assessment.verdicts.items() if its == grade]
        listed = series(subjects, "or" if grade == "no clear sign" else "and")
        if subjects:
            sentences.append(apa.capitalized(template.format(listed)) + ".")
    return join(sentences)


def _introduction(assessment: Assessment) -> Text:
    if isinstance(assessment, LogisticAssessment):
        return logistic.introduction(assessment)
    if not assessment.checks:
        return say("The model fits every row exactly, which leaves no residuals to examine.")
    sample = assessment.model.sample
    parts: list[Words] = [
        say(
            "Each verdict weighs the size of a departure as well as its *p* value, and none can "
            "prove that an assumption holds. {first} shows where the residuals lie, and {second} "
            "their shape, spread, and influence.",
            first=cite(RESIDUALS),
            second=cite(DISTRIBUTION),
        )
    ]
    if sample.weights:
        parts.append("Each residual is multiplied by the square root of its weight.")
    if sample.n < _FEW_ROWS and not assessment.is_scant:
        parts.append(f"With {apa.counted(sample.n, 'row')}, only a gross departure would show.")
    return join(parts)
