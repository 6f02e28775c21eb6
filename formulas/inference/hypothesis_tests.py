"""Tests of the user's own hypotheses."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination, JointHypothesis
from twicefit.formulas.model.hypotheses import parse_hypothesis


@dataclass(frozen=True, kw_only=True)
class HypothesisTest:
    hypothesis: str
    """As typed."""
    combinations: tuple[Combination, ...]
    outcome: Estimate | JointTest

    def numbers(self) -> dict[str, Any]:
        return {"hypothesis": self.hypothesis, **asdict(self.outcome)}


def run_test(fit: Inference, hypothesis: str) -> HypothesisTest:
    """Give one constraint a t or z test, and several a joint Wald test."""
    combinations = parse_hypothesis(hypothesis, fit.model)
    estimable = {column.name for column in fit.estimable}
    for name in (name for each in combinations for name, _ in each.coefficients):
        if name not in estimable:
            raise ModelError(
                f"{hypothesis!r} cannot be tested: {name} is aliased with earlier terms, so it has "
                "no coefficient. Name only the coefficients in the table."
            )
    outcome: Estimate | JointTest | None
    if len(combinations) == 1:
        (outcome,) = fit.estimates(combinations)
    else:
        outcome = fit.joint(
            JointHypothesis(name=hypothesis, tested=combinations, is_of_terms=False)
        )
    if outcome is None or outcome.statistic is None:
        cause = (
            "the fit is perfect" if fit.is_perfect else "the robust covariance cannot support it"
        )
        remedy = (
            "Remove the test"
            if fit.is_perfect
            else "Test fewer coefficients, or use classical errors"
        )
        raise ModelError(f"{hypothesis!r} cannot be tested, because {cause}. {remedy}.")
    return HypothesisTest(hypothesis=hypothesis, combinations=combinations, outcome=outcome)


def one_sided(tests: Sequence[HypothesisTest], coefficient: str) -> Combination | None:
    """Return the author's test of whether this coefficient lies on one side of 0, if any."""
    for each in (each for test in tests for each in test.combinations):
        is_alone = [name for name, _ in each.coefficients] == [coefficient]
        if is_alone and each.alternative != "two-sided" and not each.null:
            return each
    return None
