"""The reference engine's degrees of freedom for HC tests that rest on few rows."""

from collections.abc import Callable, Iterable

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats

from .whitening import whitened
from .wide import Wide


class ReferenceRowDegrees:
    def __init__(self, blocks: Callable[[], Iterable[tuple[Floats, Floats]]], most: int) -> None:
        """`blocks` yields the orthonormal basis, transposed, and its rows' leverages."""
        self._blocks, self._most = blocks, most

    def df_of_each(self, directions: Floats) -> Floats:
        """`directions` have a length of 1."""
        fourths = self._summed(lambda basis: np.square(np.square(directions @ basis)))
        return np.asarray(1 / np.clip(fourths, 1 / self._most, 1))

    def df_of_all(self, directions: Floats) -> float:
        count, lengths = len(directions), np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
        padded = np.hstack([directions / lengths, np.zeros((count, 1))])
        plain = whitened(Wide(padded), lambda rows: rows, floor=0.0)
        assert plain is not None
        fourths = self._summed(lambda basis: np.square(plain.high[:, :-1] @ basis).sum(axis=0) ** 2)
        found = (
            count * (count + 1) / 2 / float(np.clip(fourths, np.finfo(float).eps ** 2, count**2))
        )
        return float(min(found, self._most + count - 1))

    def _summed(self, of_rows: Callable[[Floats], Floats]) -> Floats:
        """Add up something over the rows that have a residual, each over its 1 - leverage."""
        total = np.zeros(())
        for basis, leverage in self._blocks():
            usable = 1 - leverage > tolerances.FULL_LEVERAGE
            total = total + of_rows(basis) @ (1 / np.where(usable, 1 - leverage, np.inf))
        return total
