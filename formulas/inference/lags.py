"""How far apart the rows of a series are still allowed to be correlated."""

import math

import numpy as np

from twicefit.formulas.fit.protocols import Inference


def newey_west_lags(fit: Inference) -> int:
    """Return Newey and West's (1994) choice, as R's `bwNeweyWest(prewhite = FALSE)` makes it."""
    if fit.is_perfect:
        return 0
    rows = fit.rows()
    n, rank = rows.basis.shape
    weights = np.ones(rank)
    if fit.model.has_intercept and rank > 1:
        weights[0] = 0
    scores = rows.basis @ np.linalg.solve(rows.to_coefficients, weights) * rows.weighted_residuals
    scores /= np.abs(scores).max() or 1
    lags = np.arange(1, min(math.floor(4 * (n / 100) ** (2 / 9)), n - 1) + 1)
    products = np.array([scores[lag:] @ scores[:-lag] for lag in lags])
    long_run = scores @ scores + 2 * products.sum()
    if not long_run:
        return 0
    bandwidth = 1.1447 * (n * (2 * lags @ products / long_run) ** 2) ** (1 / 3)
    return int(min(bandwidth, n - 1))
