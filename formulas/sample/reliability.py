"""How well a scale's items hang together. `answers` has a row for each case, and no gaps."""

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats

_MOST_STEPS = 200
_SETTLED = 1e-10
_WEAKEST_OPPOSITION = -0.1
_CLEAR_T = -2.6
"""About the 0.5% point, so that an item that is merely unrelated is seldom asked about."""


def alpha(answers: Floats) -> float | None:
    """Return Cronbach's α of the raw answers.

    >>> alpha(np.array([[1.0, 1], [2, 3], [3, 2]]))  # r = .5, so α = 2r / (1 + r)
    0.6666666666666667
    """
    n, k = answers.shape
    if n < 3 or k < 2:
        return None
    total = answers.sum(axis=1).var()
    if total == 0:
        return None
    return float(k / (k - 1) * (1 - answers.var(axis=0).sum() / total))


def omega(answers: Floats) -> float | None:
    """Return McDonald's ω total, if one factor has a proper fit by maximum likelihood."""
    n, k = answers.shape
    if k < 3 or n <= k or not (sds := answers.std(axis=0)).all():
        return None
    if (fitted := _one_factor(np.asarray(np.corrcoef(answers.T)))) is None:
        return None
    common = float(fitted[:k] @ sds) ** 2
    return common / (common + float(fitted[k:] @ sds**2))


def opposed(answers: Floats) -> tuple[Flags, Floats]:
    """Mark the items that clearly run against the others; give each one's r with those others.

    The first principal component parts the items into two camps. A plain item-rest correlation
    would show nothing when half of the items had not been reversed.
    """
    n, k = answers.shape
    is_opposed, correlations = np.zeros(k, dtype=bool), np.zeros(k)
    if n < 5 or (varies := answers.std(axis=0) > 0).sum() < 2:
        return is_opposed, correlations
    matrix = np.corrcoef(answers[:, varies].T)
    signs = np.where(np.linalg.eigh(matrix)[1][:, -1] < 0, -1.0, 1.0)
    if signs.sum() < 0 or (signs.sum() == 0 and signs[0] < 0):
        signs = -signs  # The larger camp is the main one, or else that of the first item.
    is_main = (signs > 0).astype(float)
    r = matrix @ is_main / np.sqrt(is_main @ matrix @ is_main)
    t = r * np.sqrt((n - 2) / np.maximum(1 - r**2, 1e-12))
    is_against = (signs < 0) & (r < _WEAKEST_OPPOSITION)
    if (is_against & (t < _CLEAR_T)).any():
        is_opposed[varies] = is_against
    correlations[varies] = r
    return is_opposed, correlations


def _one_factor(observed: Floats) -> Floats | None:
    """Return the loadings, then the unique variances, by Fisher scoring."""
    k = len(observed)
    eigenvalues, vectors = np.linalg.eigh(observed)
    if eigenvalues[0] < 1e-10:
        return None
    start = 0.9 * vectors[:, -1] * np.sqrt(eigenvalues[-1])
    fitted = np.concatenate([start, 1 - start**2])
    for _ in range(_MOST_STEPS):
        loadings, implied = fitted[:k], _implied(fitted)
        inverse = np.linalg.inv(implied)
        misfit, pull = inverse @ (implied - observed) @ inverse, inverse @ loadings
        gradient = np.concatenate([2 * misfit @ loadings, misfit.diagonal()])
        own, cross = 2 * (inverse * (loadings @ pull) + np.outer(pull, pull)), 2 * inverse * pull
        information = np.block([[own, cross], [cross.T, inverse**2]])
        step = np.linalg.lstsq(information, gradient)[0]
        if np.abs(gradient).max() < _SETTLED:
            return fitted if (fitted[k:] > 0).all() else None
        before = _discrepancy(fitted, observed)
        while _discrepancy(fitted - step, observed) > before + 1e-13:
            step /= 2
        fitted = fitted - step
    return None


def _implied(fitted: Floats) -> Floats:
    loadings, uniquenesses = np.split(fitted, 2)
    return np.outer(loadings, loadings) + np.diag(uniquenesses)


def _discrepancy(fitted: Floats, observed: Floats) -> float:
    eigenvalues = np.linalg.eigvalsh(implied := _implied(fitted))
    if eigenvalues[0] <= 1e-12:
        return np.inf
    return float(np.log(eigenvalues).sum() + np.linalg.solve(implied, observed).trace())
