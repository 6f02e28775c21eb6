"""How much each row matters, in closed form from the residuals and leverages."""

from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.answers import Rows

_SEARCHED_FOR_A_FLOOR = 1000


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
    return rows.remembered("influence", lambda: _influence(rows))


def _influence(rows: Rows) -> Influence:
    n, rank = rows.shape
    residuals, df = rows.weighted_residuals, n - rank - rows.absorbed_rank
    variance = rows.variance or residuals @ residuals / df or np.nan
    remaining = 1 - rows.leverage
    remaining[remaining <= tolerances.FULL_LEVERAGE] = np.nan
    standardized = residuals / np.sqrt(remaining) / np.sqrt(variance)
    # A row's pull on its own fixed effects, which nobody reads, does not count.
    pull = np.einsum("ij,ij->i", rows.basis, rows.basis) if rows.absorbed_rank else rows.leverage
    cooks_distance = standardized**2 * pull / remaining / rank
    return Influence(standardized=standardized, cooks_distance=cooks_distance, df_residual=df)


def largest(values: Floats, count: int = 1) -> Integers:
    """Return the positions of the largest values, largest first, without sorting them all.

    The values are rounded first, so that their order settles a tie on every processor.

    >>> largest(np.array([3.0, 9.0, 1.0, 9.000000000000002]), 2).tolist()
    [1, 3]
    """
    rounded = values.astype(np.float32)
    if count == 1 and len(values):
        return np.array([rounded.argmax()])
    # The largest of the first values are a floor for the largest of all.
    first = rounded[: _SEARCHED_FOR_A_FLOOR * count]
    least = np.partition(first, -count)[-count] if len(first) > count else -np.inf
    positions = np.flatnonzero(rounded >= least)
    return positions[np.argsort(-rounded[positions], kind="stable")[:count]]
