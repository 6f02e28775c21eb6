"""The solved normal equations, whichever way they were solved."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from twicefit.formulas.common.arrays import Floats

from .wide import Wide


@dataclass(frozen=True, kw_only=True, eq=False)
class Factors:
    """The columns have lengths near 1. Those not kept are the aliased ones, then the outcome."""

    kept: list[int]
    transform: Wide
    """Columns by rank: the upper triangular T that makes the kept columns orthonormal."""
    regressions: Wide
    """Columns by those not kept: each one's coefficients on the columns kept before it."""
    residual_squares: list[Fraction]
    """Of those regressions."""
    effects: list[Fraction]
    """The outcome's coordinates in the orthonormal basis."""

    @property
    def others(self) -> list[int]:
        return sorted(set(range(len(self.transform.high) + 1)) - set(self.kept))

    def gross_lengths(self, lengths: Floats) -> Floats:
        """Add up the lengths of everything that cancels to leave each residual."""
        return np.asarray(lengths[self.others] + lengths[:-1] @ np.abs(self.regressions.high))

    def independence(self, lengths: Floats) -> Floats:
        """Return each residual beside what rounding acts on: near 1e-16 if it adds nothing."""
        found, gross = np.empty(len(lengths)), self.gross_lengths(lengths)
        found[self.kept] = 1 / (lengths[:-1] @ np.abs(self.transform.high))
        residuals = np.sqrt([float(square) for square in self.residual_squares])
        found[self.others] = residuals / np.where(gross > 0, gross, np.inf)
        return found
