"""Everything that one report states, as checked and unrounded numbers."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from twicefit.formulas.findings import Findings
from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary
from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.inference.hypothesis_tests import HypothesisTest
from twicefit.formulas.inference.predictions import PredictedCases
from twicefit.formulas.inference.worked import WorkedSolution
from twicefit.formulas.resampling import Bootstrap, Permutation
from twicefit.validation.crosscheck.checked_fit import CheckedFit

from .assumptions import Assessment


@dataclass(frozen=True, kw_only=True)
class CrossCheck:
    """There is one only if the engines agreed: a disagreement stops the analysis."""

    min_digits: float
    weakest: str | None
    compared: int
    published: Literal["statsmodels", "reference"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Analysis:
    fit: CheckedFit
    summary: LeastSquaresSummary
    coefficients: tuple[Estimate, ...]
    findings: Findings
    descriptives: Descriptives
    assessment: Assessment
    tests: tuple[HypothesisTest, ...]
    predictions: PredictedCases | None
    worked: WorkedSolution | None
    cross_check: CrossCheck
    permutation: Permutation | None = None
    bootstrap: Bootstrap | None = None

    def numbers(self) -> dict[str, Any]:
        model, reference = self.fit.model, self.fit.reference_only()
        sample, described = model.sample, self.descriptives
        return {
            "formula": model.formula,
            "n": sample.n,
            "n_read": sample.n_read,
            "n_dropped": sample.n_read - sample.n,
            "missing": sample.missing,
            "n_clusters": sample.clusters and len(sample.clusters.levels),
            "cluster_sizes": described.cluster_sizes,
            "level": self.fit.level,
            "standard_errors": self.fit.errors.kind,
            "aliased": [column.name for column in self.fit.aliased],
            "perfect_fit": self.fit.is_perfect,
            "coefficients": self.coefficients,
            "fit": self.summary,
            **self.findings.numbers(),
            "descriptives": described.moments,
            "excluded_outcome": described.excluded,
            "groups": described.groups,
            "correlations": described.correlation_numbers(),
            "tests": [test.numbers() for test in self.tests],
            "predictions": self.predictions.numbers() if self.predictions else [],
            "permutation": self.permutation.rows if self.permutation else [],
            "bootstrap": self.bootstrap.rows if self.bootstrap else [],
            "work": self.worked,
            "diagnostics": self.assessment.numbers(),
            "cross_check": {
                "agreed": True,
                **asdict(self.cross_check),
                "reference": {"coefficients": reference.coefficients(), "fit": reference.summary()},
            },
        }
