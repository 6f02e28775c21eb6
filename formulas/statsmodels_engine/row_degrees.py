"""Degrees of freedom for HC tests that rest on few rows.

In a design of groups these are Bell and McCaffrey's and, for joint tests, those of Hotelling's T².
"""

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats

_CHUNK_CELLS = 2**22


class RowDegrees:
    def __init__(self, basis: Floats, leverage: Floats, df_residual: int) -> None:
        self._basis, self._df_residual = basis, df_residual
        # A row of leverage 1 takes the pooled variance, which is well estimated.
        has_residual = 1 - leverage > tolerances.FULL_LEVERAGE
        self._noise = has_residual / np.where(has_residual, 1 - leverage, 1)

    def satterthwaite_df(self, directions: Floats) -> Floats:
        sizes = np.abs(directions).max(axis=1, keepdims=True)
        directions = directions / np.where(sizes > 0, sizes, 1)
        size = max(1, _CHUNK_CELLS // len(self._basis))
        variances = [
            self._noise @ np.square(np.square(self._basis @ directions[start : start + size].T))
            for start in range(0, len(directions), size)
        ]
        with np.errstate(invalid="ignore", divide="ignore"):
            df = np.square(directions).sum(axis=1) ** 2 / np.concatenate(variances)
        # The sum overstates the noise of rows with high leverage, and one residual gives 1 df.
        return np.asarray(np.fmin(np.maximum(df, 1), self._df_residual))

    def hotelling_df(self, directions: Floats) -> float:
        count = len(directions)
        shares = np.square(self._basis @ np.linalg.qr(directions.T)[0]).sum(axis=1)
        most = self._df_residual + count - 1
        variance = 2 * min(float(self._noise @ shares**2), count**2)
        return count * (count + 1) / max(variance, count * (count + 1) / most)
