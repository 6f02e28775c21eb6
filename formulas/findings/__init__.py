"""What a Results section says about a fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..model import Model
from ..questions import Fit
from ..records import Estimate, FitSummary
from .terms import TermTest, term_tests

_term_tests = term_tests
__all__ = ["Findings", "find", "term_tests"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Findings:
    model: Model
    level: float
    summary: FitSummary
    coefficients: tuple[Estimate, ...]
    terms: tuple[TermTest, ...]
    effect_sizes: tuple[Any, ...] = ()

    def numbers(self) -> dict[str, Any]:
        return {"terms": self.terms, "steps": [], "effect_sizes": self.effect_sizes}


def find(
    fits: Sequence[Fit],
    *,
    focal: Sequence[str] = (),
    term_tests: Literal[1, 2, 3] = 2,
    contrasts: Literal["tukey", "holm"] = "tukey",
) -> Findings:
    fit = fits[-1]
    return Findings(
        model=fit.model,
        level=fit.level,
        summary=fit.summary(),
        coefficients=fit.coefficients(),
        terms=_term_tests(fit, term_tests),
    )
