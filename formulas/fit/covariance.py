"""Which standard errors a fit uses. The command's help imports this, so it loads no NumPy."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

CovarianceKind: TypeAlias = Literal["classical", "hc0", "hc1", "hc2", "hc3", "cluster", "hac"]


@dataclass(frozen=True)
class Covariance:
    """The clusters themselves belong to the sample, since resampling draws them too."""

    kind: CovarianceKind = "classical"
    lags: int = 0
    """How many rows apart Newey-West errors let residuals be correlated."""

    @property
    def is_classical(self) -> bool:
        return self.kind == "classical"

    @property
    def is_clustered(self) -> bool:
        return self.kind == "cluster"

    @property
    def divides_by_leverage(self) -> bool:
        return self.kind in ("hc2", "hc3")


CLASSICAL = Covariance()
