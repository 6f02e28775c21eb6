"""`twicefit.accuracy`: the NIST suite, on this installation."""

from collections.abc import Mapping
from typing import Any

from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.accuracy import accuracy_document
from twicefit.reporting.writers.termination import cleaning_up_if_terminated
from twicefit.validation.nist.accuracy import Score, run_suite

from .output import Output
from .provenance import versions


class Accuracy(Output):
    _kind = "accuracy"

    def __init__(self, scores: tuple[Score, ...]) -> None:
        self.scores = scores
        self.passed = all(score.meets_target for score in scores)

    def _numbers(self) -> Mapping[str, Any]:
        return {"passed": self.passed, "datasets": self.scores, "versions": versions()}

    def _compose(self) -> Document:
        return accuracy_document(self.scores, versions())


def accuracy() -> Accuracy:
    """Fit NIST's 22 linear reference sets, and count the correct digits."""
    with cleaning_up_if_terminated():  # The sets are read from temporary files.
        return Accuracy(run_suite())
