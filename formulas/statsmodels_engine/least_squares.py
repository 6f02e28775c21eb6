"""The statsmodels fit: decide rank, solve, and pass over the rows for robust errors."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import rq
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import S_white_simple

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.covariance import Covariance

from .standard_design import StandardDesign, triangle

_REFINEMENTS = 6


class LeastSquares:
    """One fit, in the standard design's coordinates."""

    def __init__(self, design: StandardDesign, omitted: Integers | None = None) -> None:
        self.design = design
        self.omitted = np.empty(0, dtype=np.intp) if omitted is None else omitted
        self.n = design.n - len(self.omitted)
        self._rows = design.rows_to_fit(self.omitted)
        self.independence, kept, unexplained = _decide_rank(
            triangle(self._rows), design.raw_lengths
        )
        self.solve(kept, is_perfect=tolerances.is_perfect(self.independence[-1], unexplained))

    def solve(self, kept: Sequence[int], *, is_perfect: bool) -> None:
        """Fit the given columns; called again if the cross-check settles a borderline one."""
        self.kept, self.rank, self.is_perfect = list(kept), len(kept), is_perfect
        if not kept:
            raise ModelError(
                "Every predictor is 0 in the analysed rows. Add an intercept or another predictor."
            )
        if self.n <= self.rank:
            raise ModelError(
                f"The model has {self.rank:,} coefficients for {self.n:,} complete rows, which "
                "leaves no residual degrees of freedom. Use fewer terms or more rows."
            )
        ols = OLS(self._rows[:, -1], self._rows[:, self.kept], hasconst=False)
        ols.df_resid = self.n - self.rank
        with warnings.catch_warnings():
            # Its warning of a singular design is unreliable, and rank is already decided.
            warnings.simplefilter("ignore")
            results = ols.fit()
        self.coefficients: Floats = results.params
        residuals = results.resid
        # A product with the pseudo-inverse is unstable; refitting the residuals mends that.
        for _ in range(_REFINEMENTS):
            self.coefficients = self.coefficients + ols.pinv_wexog @ residuals
            residuals = ols.endog - ols.predict(self.coefficients)
        self.variance = 0.0 if is_perfect else max(residuals @ residuals / ols.df_resid, 1e-60)
        root, basis = rq(ols.pinv_wexog, mode="economic")
        self.transform: Floats = root * np.where(root.diagonal() < 0, -1, 1)
        """Upper triangular T, with T T' statsmodels' `normalized_cov_params`."""
        self.squared_effects: Floats = np.square(basis @ ols.endog)
        self._meats: dict[Covariance, Floats] = {}

    def standardised(self, rows: Floats) -> Floats:
        """Carry rows of the raw design over to the kept columns of the standard one."""
        centred = rows - rows[:, :1] * self.design.centres[:-1]
        return (centred / self.design.scales[:-1])[:, self.kept]

    @cached_property
    def clusters(self) -> int:
        return len(np.flatnonzero(np.bincount(np.delete(self._cluster_codes(), self.omitted))))

    def meat(self, errors: Covariance) -> Floats:
        """Return the covariance of the effects, over the residual variance."""
        if errors.is_classical or self.is_perfect:
            return np.eye(self.rank)
        if errors not in self._meats:
            scores = self._cluster_scores() if errors.is_clustered else self._row_scores(errors)
            self._meats[errors] = np.asarray(sum(map(S_white_simple, scores))) / self.variance
        return self._meats[errors]

    def rows(self) -> Rows:
        design = self.design
        basis, weighted = (
            np.empty((design.n, self.rank), order="F"),
            np.empty(design.n),
        )
        for rows, block, residuals in self._orthonormal_blocks():
            basis[rows], weighted[rows] = (
                block,
                0 if self.is_perfect else residuals * design.scales[-1],
            )
        weights = design.model.sample.weights
        residuals = weighted if weights is None else weighted / np.sqrt(weights.values[:, 0])
        return Rows(
            basis=basis,
            to_coefficients=self.standardised(np.eye(len(design.model.columns))[self.kept])
            @ self.transform,
            fitted=design.model.outcome.values[:, 0] - residuals,
            residuals=residuals,
            weighted_residuals=weighted,
            leverage=np.einsum("ij,ij->i", basis, basis),
        )

    def _orthonormal_blocks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        mapping = np.zeros((self.rank + 1, len(self.design.scales)))
        mapping[:, self.kept] = np.vstack([self.transform.T, -self.coefficients])
        mapping[-1, -1] = 1
        mapping /= self.design.scales
        for rows, block in self.design.blocks(self.omitted):
            mapped = (mapping @ block.T).T
            yield rows, mapped[:, :-1], mapped[:, -1]

    def _row_scores(self, errors: Covariance) -> Iterator[Floats]:
        inflation = math.sqrt(self.n / (self.n - self.rank)) if errors.kind == "hc1" else 1.0
        for _, basis, residuals in self._orthonormal_blocks():
            if errors.divides_by_leverage:
                remaining = np.maximum(
                    1 - np.einsum("ij,ij->i", basis, basis), tolerances.FULL_LEVERAGE / 2
                )
                residuals = residuals / (remaining if errors.kind == "hc3" else np.sqrt(remaining))
            yield basis * (residuals * inflation)[:, None]

    def _cluster_scores(self) -> Iterator[Floats]:
        codes, groups = self._cluster_codes(), self.clusters
        totals = np.zeros((self.rank, codes.max() + 1))
        for rows, basis, residuals in self._orthonormal_blocks():
            for total, column in zip(totals, basis.T, strict=True):
                np.add.at(total, codes[rows], column * residuals)
        yield totals.T * math.sqrt(groups / (groups - 1) * (self.n - 1) / (self.n - self.rank))

    def _cluster_codes(self) -> Integers:
        clusters = self.design.model.sample.clusters
        assert clusters is not None
        return clusters.codes


def _decide_rank(factor: Floats, raw_lengths: Floats) -> tuple[Floats, list[int], float]:
    """Return each column's independence of earlier ones, those kept, and the residual length."""
    width = len(raw_lengths)
    basis, inverse = np.zeros((width, len(factor))), np.zeros((width, width))
    independence = np.zeros(width)
    kept: list[int] = []
    for j, column in enumerate(factor.T):
        rank, residual = len(kept), column.copy()
        effects = np.zeros(rank)
        for _ in range(2):  # Projecting twice restores the orthogonality that once loses.
            overlap = basis[:rank] @ residual
            residual -= overlap @ basis[:rank]
            effects += overlap
        coefficients = inverse[:rank, :rank] @ effects
        length = np.linalg.norm(residual)
        independence[j] = length / (raw_lengths[j] + np.abs(coefficients) @ raw_lengths[kept] or 1)
        if j < width - 1 and independence[j] > tolerances.ALIASING:
            basis[rank], inverse[: rank + 1, rank] = (
                residual / length,
                np.append(-coefficients, 1) / length,
            )
            kept.append(j)
    return independence, kept, float(length)
