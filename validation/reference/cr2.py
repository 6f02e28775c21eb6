"""The reference engine's CR2 errors and their df, from matrix products alone."""

from collections.abc import Iterable

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers

_SQUARINGS = 20
"""Raising a cluster's leverages to the power 2**20 leaves only those within about 1e-6 of 1."""
_MOST_STEPS = 60
_SETTLED = 1e-9
"""Both iterations converge quadratically, so one step past this is exact to rounding."""
_ROUNDED_AWAY = 1e-10


class ReferenceCr2:
    def __init__(
        self, blocks: Iterable[tuple[slice, Floats, Floats]], codes: Integers, rank: int
    ) -> None:
        """`blocks` has the orthonormal basis, transposed, and the residuals.

        Only its first `rank` coordinates are ever asked about; any others are fixed effects.
        """
        products = np.empty(0)
        for rows, basis, residuals in blocks:
            if not products.size:
                products = np.zeros((int(codes.max()) + 1, len(basis), len(basis) + 1))
            both = np.vstack([basis, residuals])
            for cluster in np.unique(codes[rows]):
                own = both[:, codes[rows] == cluster]
                products[cluster] += own[:-1] @ own.T
        leverages, totals = products[:, :, :-1], products[:, :, -1:]
        fitted = _projection_on_ones(leverages)
        remaining = np.eye(leverages.shape[1]) - leverages
        self.is_clear_cut = bool(np.abs(remaining @ fitted).max() < _ROUNDED_AWAY)
        """False if some cluster is fitted almost exactly, but not quite."""
        inflation = _inverse_root(remaining + fitted) - fitted
        self.least_residual_share = float(1 / max(np.square(inflation).sum(axis=1).max(), 1))
        self.scores: Floats = (inflation @ totals)[:, :rank, 0].T
        self._own = (leverages - fitted)[:, :rank, :rank]
        self._crossed = leverages[:, :rank] @ inflation

    def df_of_each(self, directions: Floats) -> Floats:
        """Satterthwaite's df: twice the squared mean of a variance estimate, over its variance."""
        means = np.array([((directions @ own) * directions).sum(axis=1) for own in self._own])
        halved_variance = np.square(means).sum(axis=0)
        images = [directions @ crossed for crossed in self._crossed]
        stack = np.stack(images, axis=1)
        for cluster, image in enumerate(images):
            with_earlier = (stack[:, :cluster] @ image[:, :, None])[:, :, 0]
            halved_variance += 2 * np.square(with_earlier).sum(axis=1)
        return np.asarray(
            means.sum(axis=0) ** 2 / np.maximum(halved_variance, np.finfo(float).tiny)
        )

    def df_of_all(self, directions: Floats) -> float:
        """The df at which a Wishart matrix has the same total variance as the covariance."""
        count = len(directions)
        expected = directions @ self._own.sum(axis=0) @ directions.T
        size = np.abs(expected).sum(axis=1).max()
        directions = _inverse_root(expected[None] / size)[0] @ directions / np.sqrt(size)
        images = directions @ self._crossed
        total = 0.0
        for cluster, image in enumerate(images):
            own = directions @ self._own[cluster] @ directions.T
            earlier = images[:cluster] @ image.T
            total += np.square(own).sum() + np.trace(own) ** 2
            total += 2 * np.einsum("gst,gts", earlier, earlier)
            total += 2 * np.square(np.einsum("gss->g", earlier)).sum()
        return float(count * (count + 1) / total)


def _projection_on_ones(matrices: Floats) -> Floats:
    """Return the projections on the eigenvectors of eigenvalue 1; the others lie from 0 to 1."""
    powers = matrices
    for _ in range(_SQUARINGS):
        powers = powers @ powers
        if np.abs(powers).max() < _SETTLED:
            return np.zeros_like(matrices)
    for _ in range(_MOST_STEPS):  # McWeeny's iteration drives each eigenvalue to 0 or 1.
        square = powers @ powers
        gap = np.abs(square - powers).max()
        powers = 3 * square - 2 * square @ powers
        if gap < _SETTLED:
            break
    return powers


def _inverse_root(matrices: Floats) -> Floats:
    """Run the Newton-Schulz iteration, on symmetric matrices with eigenvalues from 0 to 2."""
    identity = np.eye(matrices.shape[1])
    root, inverse = matrices, np.broadcast_to(identity, matrices.shape)
    for _ in range(_MOST_STEPS):
        gap = identity - inverse @ root
        root, inverse = root + root @ gap / 2, inverse + gap @ inverse / 2
        if np.abs(gap).max() < _SETTLED:
            break
    return np.asarray(inverse)
