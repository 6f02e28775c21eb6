"""How much each row matters, in closed form from the residuals and leverages."""

from dataclasses import dataclass

import numpy as np

from . import tolerances
from .arrays import Floats
from .records import Rows


@dataclass(frozen=True, kw_only=True, eq=False)
class Influence:
    """NaN where a measure is undefined: at leverage 1, and everywhere in a perfect fit."""

    standardized: Floats
    """R's `rstandard`."""
    cooks_distance: Floats
    df_residual: int

    @property
    def studentized(self) -> Floats:
        """R's `rstudent`: each residual over the SD that the other rows give."""
        df = self.df_residual
        left = df - self.standardized**2
        return self.standardized * np.sqrt((df - 1) / np.where((left > 0) & (df > 1), left, np.nan))


def influence(rows: Rows) -> Influence:
    n, rank = rows.basis.shape
    residuals = rows.weighted_residuals
    variance = residuals @ residuals / (n - rank) or np.nan
    remaining = 1 - rows.leverage
    remaining[remaining <= tolerances.FULL_LEVERAGE] = np.nan
    standardized = residuals / np.sqrt(variance * remaining)
    cooks_distance = standardized**2 * rows.leverage / (rank * remaining)
    return Influence(standardized=standardized, cooks_distance=cooks_distance, df_residual=n - rank)
