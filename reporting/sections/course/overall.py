"""The overall F test, as a first course states it."""

from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.document.text import join, say
from twicefit.reporting.sections.results.voice import Voice

from .coefficients import decision, null_and_alternative


def f_test_paragraphs(voice: Voice) -> list[Paragraph]:
    test = voice.findings.summary.overall_test
    if test.p_value is None:
        return []
    if test.df == 1:
        template = "With one coefficient to test, the *F* test agrees with the *t* test, {test}."
        return [Paragraph(say(template, test=voice.test(test)), key="overall_test")]
    claim = f"the model helps to predict {voice.outcome}"
    result = say("The test gives {test}.", test=voice.test(test))
    return [
        Paragraph(say("The *F* test takes the predictors’ coefficients together:")),
        null_and_alternative("all of them are 0", "at least one is not 0"),
        Paragraph(join([result, decision(voice, test, claim)]), key="overall_test"),
    ]
