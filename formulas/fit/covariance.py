"""Which standard errors a fit uses. The command's help imports this, so it loads no NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import InputError

CovarianceKind: TypeAlias = Literal["classical", "hc0", "hc1", "hc2", "hc3", "cr1", "cr2", "hac"]


@dataclass(frozen=True)
class Covariance:
    """The clusters themselves belong to the sample, since resampling draws them too."""

    kind: CovarianceKind = "classical"
    lags: int = 0
    """How many rows apart Newey-West errors let residuals be correlated."""
    pools_lone_rows: bool = False
    """For HC errors: a row of leverage 1 has no residual, so it takes the pooled variance."""
    has_row_df: bool = False
    """For HC errors: each test's df reflect how few rows it rests on."""
    reweights_terms: bool = False
    """A type I or II test weights its contrast by these errors, as `car::Anova` does.

    Otherwise it tests the contrast that classical errors do, whatever the variances turn out to be.
    """

    @property
    def of_estimates(self) -> "Covariance":
        """Without what bears only on tests: errors that are equal in this have one matrix."""
        return Covariance(self.kind, self.lags, self.pools_lone_rows)

    @property
    def has_own_df(self) -> bool:
        """Whether each test has its own df."""
        return self.kind == "cr2" or self.has_row_df

    @property
    def is_classical(self) -> bool:
        return self.kind == "classical"

    @property
    def is_clustered(self) -> bool:
        return self.kind in ("cr1", "cr2")

    @property
    def allows_dependence(self) -> bool:
        return self.is_clustered or self.kind == "hac"

    @property
    def divides_by_leverage(self) -> bool:
        return self.kind in ("hc2", "hc3")


CLASSICAL = Covariance()

FEW_CLUSTERS = 30
"""With fewer than this, CR1 tests reject too often."""


def named_errors(kind: CovarianceKind, lags: int = 0) -> Covariance:
    """Return the errors as other programs compute them, for a user who has asked for that kind."""
    return Covariance(kind, lags, reweights_terms=kind != "classical")


def textbook_kind(has_clusters: bool) -> CovarianceKind:
    """Return what a textbook, or another program, would use unless told otherwise."""
    return "cr1" if has_clusters else "classical"


def check_errors(kind: CovarianceKind | None, clusters: Sequence[str], lags: int | None) -> None:
    """Refuse options about the standard errors that contradict one another."""
    is_clustered = kind is not None and Covariance(kind).is_clustered
    if len(clusters) > 2 or len(set(clusters)) < len(clusters):
        raise InputError("Errors can be clustered by one column, or by two different ones.")
    if clusters and kind and not is_clustered:
        raise InputError(
            f"Clusters bring their own standard errors, so 'se' cannot be {kind!r}. Leave out one "
            "of the two, or choose cr1 or cr2."
        )
    if is_clustered and not clusters:
        raise InputError(f"{kind!r} errors need clusters. Name their column with --cluster.")
    if kind == "cr2" and len(clusters) == 2:
        raise InputError(
            "CR2 errors are for one way of clustering. Leave out --se, or a --cluster."
        )
    if lags is not None and kind != "hac":
        raise InputError("Lags are for Newey-West errors. Add --se hac, or leave out --lags.")
    if lags is not None and lags < 0:
        raise InputError(f"The number of lags is {lags}. Give a whole number from 0 up.")
