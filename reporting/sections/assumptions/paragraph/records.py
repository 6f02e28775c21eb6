"""What a check hands to the paragraph."""

from dataclasses import dataclass

from twicefit.formulas.inference.variants import Variant
from twicefit.reporting.document.text import Words, join

SHARED_CLAIMS = {
    "linearity": "the residuals indicated nonlinearity",
    "calibration": "observed event rates departed from the predicted probabilities",
    "equal_variance": "there was evidence of unequal residual variance",
    "normality": "the residuals departed from normality",
    "independence": "the residuals were not independent",
    "events": "few cases had the less common outcome",
    "collinearity": "some predictors were highly correlated",
    "influence": "some cases were outliers or influential",
}
"""The kinds of concern in the order of telling, and what is said where several models share one."""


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

    @property
    def with_evidence(self) -> Words:
        if self.evidence and "(" not in str(self.evidence):  # A test has its own brackets.
            return self.claim + " (" + self.evidence + ")"
        return join([self.claim, self.evidence], ", ")
