"""What a check hands to the paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.inference.variants import Variant
from twicefit.reporting.document.text import Text, Words, join
from twicefit.reporting.sections.assumptions.phrases import p_is
from twicefit.validation.assumptions.grading import ChiSquareTest, FTest

SHARED_CLAIMS = {
    "linearity": "the residuals indicated nonlinearity",
    "calibration": "observed event rates departed from the predicted probabilities",
    "equal_variance": "there was evidence of unequal residual variance",
    "normality": "the residuals departed from normality",
    "pile": "many cases had the outcome’s minimum or maximum",
    "independence": "the residuals were not independent",
    "events": "the rarer of the two outcomes occurred in few cases",
    "collinearity": "some predictors were highly correlated",
    "influence": "some cases were outliers or influential",
    "hidden": "with those cases omitted, the residuals indicated nonlinearity",
    "mediator": "the residuals indicated nonlinearity in the regression of a mediator",
    "elsewhere": "the residual variance was unequal in another regression of the mediation",
}
"""The kinds of concern in the order of telling, and what is said where several models share one."""
FLAGGED = ("caution", "problem")
APPROXIMATE = ", so the tests and intervals are approximate."
ROUGH = ", so the model is only an approximation."
HELD = "the main conclusions held for {models}"
TOLD_ABOVE = "some results changed for {models}, as reported above"


@dataclass(frozen=True)
class Concern:
    kind: str
    claim: Words
    evidence: Words = ""
    response: Words = ""
    """What was done about it or what it means: the rest of the sentence, from its punctuation."""
    full_response: Words = ""
    """With what a refit showed, which a chapter tells beside each model."""
    refit: Variant | None = None
    also: str = ""
    """Another kind of concern that the claim tells."""
    test: ChiSquareTest | FTest | None = None
    """The evidence as a number, for summing up several models."""
    size: float = 0
    """Of a concern with no test: how marked it is, or how many cases it is about."""
    along: str = ""
    """What a bend lies along, which is kept where several models bend in different ways."""
    shared_claim: str = ""
    """The claim without its degree, in which several models may agree."""
    test_name: str = ""
    without: Words = ""
    """Of flagged cases: `HELD`, `TOLD_ABOVE` or a clause on what a refit without them showed."""

    @property
    def with_evidence(self) -> Words:
        if self.evidence and "(" not in str(self.evidence):  # A test has its own brackets.
            return self.claim + " (" + self.evidence + ")"
        return join([self.claim, self.evidence], ", ")


def summed_up(tests: Sequence[ChiSquareTest | FTest], weakest_shown: Words) -> Words:
    """Give the weakest of some tests in full, if its statistic bounds the others'."""
    if len(tests) < 2:
        return weakest_shown
    weakest = max(tests, key=lambda test: test.p_value)
    least = weakest.statistic
    if least and all(type(t) is type(weakest) and (t.statistic or 0) >= least for t in tests):
        return ("" if str(weakest_shown).startswith("smallest") else "smallest ") + weakest_shown
    return largest_p(weakest)


def largest_p(weakest: ChiSquareTest | FTest) -> Text:
    """Sum up several tests by the weakest."""
    shown = p_is(weakest.p_value)
    return ("each " if "<" in str(shown) else "largest ") + shown
