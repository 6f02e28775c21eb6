"""How the coefficients move when cases are repeated or left out, without fitting again.

A case is a row, or a whole cluster. In the orthonormal basis the full sample's cross-products are
the identity, so a resample's are well conditioned unless it has really lost a direction.
"""

from collections.abc import Iterator

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.sample.variables import FactorVariable

from .batches import TABLE_CELLS, cluster_totals

_LEAST_INFORMATION = 1e-10
"""A resample with less than this share of the information in some direction has lost rank."""
_BLOCK_CELLS = 2**17


def _table_fits(cases: int, rank: int) -> bool:
    return cases * (rank + 1) * (rank + 2) // 2 <= TABLE_CELLS


def refit_work(cases: int, n: int, rank: int) -> int:
    """Return about how many multiplications one resample takes."""
    return (cases if _table_fits(cases, rank) else n) * (rank + 10) ** 2 + 4 * rank**3


class Refits:
    """Answers with changes in some estimates; NaN marks a loss of rank.

    `mapping` has a row for each estimate, made from the rows of `to_coefficients`.
    """

    def __init__(self, rows: Rows, clusters: FactorVariable | None, mapping: Floats) -> None:
        self._rows, self._clusters, self._mapping = rows, clusters, mapping
        self._n, self._rank = rows.basis.shape
        self._upper = np.triu_indices(self._rank + 1)
        cases = len(clusters.levels) if clusters else self._n
        self.n_sums = len(self._upper[0])
        self.table = self._case_products() if _table_fits(cases, self._rank) else None

    def repeating(self, counts: Floats) -> Floats:
        """Take a row of case counts for each resample, and return a column for each."""
        return self._shifts(self._matrices(self.sums(counts)))

    def sums(self, counts: Floats) -> Floats:
        """Return a row of cross-products for each resample."""
        if self.table is not None:
            return counts @ self.table.T
        by_row = (row[self._clusters.codes] if self._clusters else row for row in counts)
        return np.array([self._products(row)[self._upper] for row in by_row])

    def where_estimable(self, sums: Floats) -> Floats:
        """Like `repeating`, but keep a resample whose lost directions concern no estimate.

        A resample may well miss a rare level of a covariate, and still determine a slope.
        """
        products = self._matrices(sums)
        shifts = self._shifts(products)
        lost = np.flatnonzero(np.isnan(shifts[0]))
        sizes, directions = np.linalg.eigh(products[lost, :-1, :-1])
        is_gone = sizes < _LEAST_INFORMATION
        scores = (directions.mT @ products[lost, :-1, -1:])[:, :, 0]
        loadings = self._mapping @ directions
        found = np.einsum("ijk,ik->ji", loadings, scores / np.where(is_gone, np.inf, sizes))
        exposed = np.einsum("ijk,ik->ij", loadings**2, is_gone)
        is_undetermined = exposed > _LEAST_INFORMATION * (self._mapping**2).sum(axis=1)
        found[:, is_undetermined.any(axis=1)] = np.nan
        shifts[:, lost] = found
        return shifts

    def _shifts(self, products: Floats) -> Floats:
        return self._mapping @ _solved(products[:, :-1, :-1], products[:, :-1, -1:])[:, :, 0].T

    def _matrices(self, sums: Floats) -> Floats:
        products, (i, j) = np.empty((len(sums), self._rank + 1, self._rank + 1)), self._upper
        products[:, i, j] = products[:, j, i] = sums
        return products

    def omitting(self) -> Iterator[Floats]:
        """Yield the jackknife in blocks, with a column for each case left out."""
        basis, residuals = self._rows.basis, self._rows.weighted_residuals
        if self._clusters is None:
            for rows in self._blocks():
                remaining = 1 - self._rows.leverage[rows]
                remaining[remaining < _LEAST_INFORMATION] = np.nan
                yield self._mapping @ basis[rows].T * (-residuals[rows] / remaining)
            return
        sizes, order = np.bincount(self._clusters.codes), np.argsort(self._clusters.codes)
        starts = np.cumsum(sizes) - sizes
        for size in np.unique(sizes):
            members = order[starts[sizes == size, None] + np.arange(size)]
            step = max(_BLOCK_CELLS // (size * self._rank), 1)
            for block in np.split(members, range(step, len(members), step)):
                own, errors = basis[block], residuals[block][:, :, None]
                if size < self._rank:  # The smaller of two equivalent systems.
                    shifts = own.mT @ _solved(np.eye(size) - own @ own.mT, errors)
                else:
                    shifts = _solved(np.eye(self._rank) - own.mT @ own, own.mT @ errors)
                yield -self._mapping @ shifts[:, :, 0].T

    def _columns(self, rows: slice) -> Floats:
        return np.vstack([self._rows.basis[rows].T, self._rows.weighted_residuals[rows]])

    def _blocks(self) -> Iterator[slice]:
        step = max(_BLOCK_CELLS // self._rank, 1024)
        return (slice(start, start + step) for start in range(0, self._n, step))

    def _case_products(self) -> Floats:
        columns = self._columns(slice(None))
        if self._clusters is None:
            return np.vstack([column * columns[j:] for j, column in enumerate(columns)])
        by_row = np.ascontiguousarray(columns.T)
        totals = (cluster_totals(self._clusters, column, by_row).T for column in columns)
        return np.vstack([total[j:] for j, total in enumerate(totals)])

    def _products(self, counts: Floats) -> Floats:
        total = np.zeros((self._rank + 1, self._rank + 1))
        for rows in self._blocks():
            block = self._columns(rows)
            block *= np.sqrt(counts[rows])
            total += block @ block.T
        return total


def _solved(information: Floats, scores: Floats) -> Floats:
    # The small ridge lets singular systems through, to be known by the size of their inverse.
    inverses = np.linalg.inv(information + 1e-4 * _LEAST_INFORMATION * np.eye(scores.shape[1]))
    solutions: Floats = inverses @ scores
    solutions[np.abs(np.einsum("ijj->i", inverses)) > 1 / _LEAST_INFORMATION] = np.nan
    return solutions
