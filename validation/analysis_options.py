"""What is asked of an analysis, apart from its data and its wording."""

from dataclasses import dataclass

from twicefit.formulas.common.choices import DEFAULT_SEED
from twicefit.formulas.data.table import Table
from twicefit.formulas.fit.covariance import CovarianceKind
from twicefit.formulas.inference.means import Adjustment
from twicefit.formulas.inference.predictors import Conventions, Probing
from twicefit.formulas.inference.term_tests import TestType
from twicefit.formulas.model.paths import PathModels
from twicefit.formulas.model.records import NewRows


@dataclass(frozen=True, kw_only=True, eq=False)
class AnalysisOptions:
    """The front door fills this from its `Options`, where the shared names are described."""

    level: float = 0.95
    errors: CovarianceKind | None = None
    """None leaves the choice to the analysis."""
    lags: int | None = None
    textbook: bool = False
    """Unless errors are named, use a textbook's: classical, or CR1 with clusters."""
    as_is: bool = False
    legacy: bool = False
    term_tests: TestType = 2
    contrasts: Adjustment = "tukey"
    probes: Probing = "percentiles"
    units: tuple[tuple[str, str], ...] = ()
    """By column. They bear only on the step for which a slope is told."""
    focal: tuple[str, ...] = ()
    ordered: bool = False
    table: Table | None = None
    """The whole data, in whose unused columns the checks look for dependent rows."""

    hypotheses: tuple[str, ...] = ()
    new_rows: tuple[NewRows, ...] = ()
    paths: PathModels | None = None
    show_work: bool = False
    permute: int | None = None
    bootstrap: int | None = None
    seed: int = DEFAULT_SEED

    @property
    def conventions(self) -> Conventions:
        return Conventions(probing=self.probes, legacy=self.legacy, units=self.units)
