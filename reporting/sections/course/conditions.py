"""The four conditions of a first course, LINE, each with the plot that shows it."""

from twicefit.reporting.document.blocks import Block, Paragraph
from twicefit.reporting.document.text import Words, cite, say
from twicefit.reporting.sections.assumptions.figures import (
    DISTRIBUTION,
    RESIDUALS,
    normality_figure,
    residuals_figure,
)
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions import Assessment

_LINEARITY = {
    "no clear sign": "The residuals in {residuals} show no clear curve.",
    "caution": "The residuals in {residuals} hint at a curve, so the model may miss a bend.",
    "problem": "The residuals in {residuals} curve, so the model misses a bend in the data.",
    "cannot be judged": "{residuals} shows too few residuals to judge whether they curve.",
}
_INDEPENDENCE = {
    "no clear sign": "The residuals show no clear dependence, though the condition rests on how "
    "the data were collected.",
    "caution": "Related rows seem to have similar residuals, so the *p* values may be inaccurate.",
    "problem": "Related rows have similar residuals, so the *p* values may be inaccurate.",
    "cannot be judged": "This rests on how the data were collected, such as by a random sample; "
    "these plots cannot show it.",
}
_NORMALITY = {
    "no clear sign": "The residuals in {shape} show no clear departure from a normal shape.",
    "caution": "The residuals in {shape} depart from a normal shape, which matters more for "
    "predicting single cases than for the tests.",
    "problem": "The residuals in {shape} are far from normal, so the tests are only approximate.",
    "cannot be judged": "The shape of the residuals in {shape} cannot be judged.",
}
_EQUAL_VARIANCE = {
    "no clear sign": "The spread of the residuals in {residuals} shows no clear trend.",
    "caution": "The spread of the residuals in {residuals} varies somewhat.",
    "problem": "The spread of the residuals in {residuals} is unequal{consequence}.",
    "cannot be judged": "The spread of the residuals in {residuals} cannot be judged.",
}
_CONDITIONS = {
    "linearity": ("Linearity", _LINEARITY),
    "independence": ("Independence", _INDEPENDENCE),
    "normality": ("Normality", _NORMALITY),
    "equal_variance": ("Equal variance", _EQUAL_VARIANCE),
}


def conditions_blocks(assessment: Assessment, names: Names) -> tuple[Block, ...]:
    if not assessment.checks:
        return (Paragraph("The model fits every row exactly, so there are no residuals."),)
    fields: dict[str, Words] = {
        "residuals": cite(RESIDUALS),
        "shape": cite(DISTRIBUTION),
        "consequence": ", so the standard errors may be inaccurate"
        if assessment.errors.is_classical
        else "",
    }
    paragraphs = (
        Paragraph(say(f"**{name}.** {templates[assessment.verdicts[key]]}", **fields), key=key)
        for key, (name, templates) in _CONDITIONS.items()
    )
    patterns = assessment.checks.patterns
    return (
        *paragraphs,
        residuals_figure(patterns, assessment.model, names),
        normality_figure(patterns),
    )
