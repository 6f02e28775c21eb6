"""CR2 errors and their degrees of freedom (Bell & McCaffrey; Pustejovsky & Tipton).

statsmodels has neither. In an orthonormal basis both need only each cluster's cross-products.
"""

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers

from .absorption import Absorption
from .sandwich import Blocks

_EXACTLY_FITTED = 1e-8
"""A cluster keeps no residual in a direction with less than this left, as for its own mean."""
_CHUNK_CELLS = 2**22
_TINY = np.finfo(float).tiny


class Cr2:
    def __init__(
        self, blocks: Blocks, codes: Integers, rank: int, absorption: Absorption | None = None
    ) -> None:
        count = int(codes.max()) + 1
        width = rank + (absorption.crossing_basis(slice(1)).shape[1] if absorption else 0)
        grams, scores = np.zeros((count, width, width)), np.zeros((count, width))
        for rows, basis, residuals in blocks:
            if absorption:
                basis = np.hstack([basis, absorption.crossing_basis(rows)])
            order = np.argsort(codes[rows], kind="stable")
            clusters, starts = np.unique(codes[rows][order], return_index=True)
            for cluster, members in zip(clusters, np.split(order, starts[1:]), strict=True):
                grams[cluster] += basis[members].T @ basis[members]
                scores[cluster] += residuals[members] @ basis[members]
        leverages, vectors = np.linalg.eigh(grams)
        has_residual = 1 - leverages > _EXACTLY_FITTED
        inflations = has_residual / np.sqrt(np.where(has_residual, 1 - leverages, 1))

        def with_eigenvalues(values: Floats) -> Floats:
            return np.asarray(vectors[:, :rank] * values[:, None, :] @ vectors.mT)

        adjusted = (with_eigenvalues(inflations) @ scores[:, :, None])[:, :, 0]
        self.meat: Floats = adjusted.T @ adjusted
        self._expected = with_eigenvalues(leverages * has_residual)[:, :, :rank]
        """Each cluster's share of the covariance, if the classical model holds."""
        self._shared = with_eigenvalues(leverages * inflations)
        """Products of these give the covariance of two clusters' adjusted scores."""

    def satterthwaite_df(self, directions: Floats) -> Floats:
        """Return the df of each row of orthonormal coordinates; NaN if it has no variance."""
        count, _, width = self._shared.shape
        size = max(1, _CHUNK_CELLS // (count * max(count, width)))
        found = []
        for start in range(0, len(directions), size):
            chunk = directions[start : start + size]
            chunk = chunk / np.maximum(np.abs(chunk).max(axis=1, keepdims=True), _TINY)
            own = np.einsum("gmk,mk->mg", chunk @ self._expected, chunk)
            shared = (chunk @ self._shared).swapaxes(0, 1)
            products = shared @ shared.mT
            products[:, range(count), range(count)] = own
            with np.errstate(invalid="ignore", divide="ignore"):
                found.append(own.sum(axis=1) ** 2 / np.square(products).sum(axis=(1, 2)))
        return np.concatenate(found)

    def hotelling_df(self, directions: Floats) -> float:
        """Return the df of the Wishart distribution that best mimics these rows' covariance."""
        own = directions @ self._expected @ directions.T
        sizes, vectors = np.linalg.eigh(own.sum(axis=0))
        if sizes[0] <= sizes[-1] * _EXACTLY_FITTED**2 or sizes[-1] <= 0:
            return 0.0
        whitening = (vectors / np.sqrt(sizes)).T
        own, shared = whitening @ own @ whitening.T, whitening @ directions @ self._shared
        variance = 0.0
        for cluster, rows in enumerate(shared):
            products = rows @ shared.mT
            products[cluster] = own[cluster]
            variance += np.sum(products * products.mT) + np.sum(np.linalg.trace(products) ** 2)
        return float(len(directions) * (len(directions) + 1) / variance)


def hotelling_f(wald_f: float, df: int, hotelling_df: float) -> tuple[float, float] | None:
    """Return F and its error df, as clubSandwich's HTZ test; None if the clusters are too few."""
    df_error = hotelling_df - df + 1
    return (wald_f * df_error / hotelling_df, df_error) if df_error > tolerances.LEAST_DF else None
