"""How many clusters or rows a robust test really rests on.

Fifty firms of which two are treated give the test of the treatment about two. The measure is the df
of the Wishart distribution that mimics the robust covariance.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.inference.predictors import two_values
from twicefit.formulas.model.fixed_effects import n_levels
from twicefit.formulas.model.records import Term
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.formulas.statsmodels_engine.absorption import absorption_of
from twicefit.formulas.statsmodels_engine.row_degrees import RowDegrees

from .crosscheck.robust_limits import MOST_CR2_CLUSTERS

_ALPHA, _MOST_REJECTED = 0.05, 0.10
"""A test is too thinly supported if it would reject a true null twice as often as it should."""
_MOST_CROSSING_LEVELS = 1000
_CORRELATION = 0.1
"""Supposed of the errors within a cluster: the residuals of a few clusters cannot tell it."""


@dataclass(frozen=True, kw_only=True)
class ThinSupport:
    term: str
    n_effective: float
    """Clusters, for the term's weakest coefficient."""
    is_of_groups: bool
    """If not, the cause is a few clusters' extreme values, and not the design."""
    rests_on_one: bool
    """One cluster is fitted exactly, so that no residual can tell how uncertain the term is."""


def thinly_clustered(fit: Inference) -> list[ThinSupport]:
    """Return the terms whose CR1 tests do not hold, either way of clustering, the weakest first."""
    return fit.rows().remembered("thin support", lambda: _thinly_clustered(fit))


def _thinly_clustered(fit: Inference) -> list[ThinSupport]:
    found = [
        thin
        for term, directions in _directions_by_term(fit).items()
        for clusters in fit.model.sample.clusterings
        if (thin := _thin_support(fit, term, directions, clusters))
    ]
    return sorted(
        found,
        key=lambda one: (not one.rests_on_one, not one.is_of_groups, round(one.n_effective, 6)),
    )


def has_tiny_groups(fit: Inference, df_residual: int) -> bool:
    """Say whether groups are too small, or too many for their size, for plain HC tests."""
    rows, by_term = fit.rows(), _directions_by_term(fit)
    of_groups = [own for term, own in by_term.items() if _is_of_groups(term)]
    # A test of q coefficients has at least q + 1 times this df, which spares most designs the rest.
    least = (1 / float(rows.leverage.max()) - 1) / 2
    counts = {1, *map(len, of_groups)} if of_groups else ()
    if not any(_is_too_liberal(q, (q + 1) * least, df_residual) for q in counts):
        return False
    degrees = RowDegrees(rows.basis, rows.leverage, df_residual)
    return any(
        _is_too_liberal(1, degrees.satterthwaite_df(directions).min(), df_residual)
        or _is_too_liberal(len(directions), degrees.hotelling_df(directions), df_residual)
        for directions in of_groups
    )


def _thin_support(
    fit: Inference, term: Term, directions: Floats, clusters: FactorVariable
) -> ThinSupport | None:
    basis, codes, count = fit.rows().basis, clusters.codes, len(clusters.levels)
    pulls = directions @ basis.T
    own = np.array([np.bincount(codes, pull**2) for pull in pulls], dtype=np.float64)
    net = np.array([np.bincount(codes, pull) for pull in pulls], dtype=np.float64)
    gross = np.array([np.bincount(codes, np.abs(pull)) for pull in pulls], dtype=np.float64)
    # Each cluster's share of a coefficient's variance, if rows are independent, and if they share
    # a shock. More rows do not shrink a shock, so it gives the large clusters most of the weight.
    shares = np.vstack([own, _with_shocks(own, net)])
    effective = float(1 / np.square(shares).sum(axis=1).max())
    nominal_df = math.inf if is_logistic(fit) else count - 1
    is_thin = _is_cr1_too_liberal(1, effective, count, nominal_df)
    if len(directions) > 1 and count <= MOST_CR2_CLUSTERS:
        joint = _joint_clusters(basis @ _orthonormal(directions).T, codes)
        is_thin |= _is_cr1_too_liberal(len(directions), joint, count, nominal_df)
    # A shock may also follow the term within a cluster, as one after a state's new law does.
    worst = np.maximum(own, _with_shocks(own, gross))
    j, cluster = np.unravel_index(worst.argmax(), worst.shape)
    rests_on_one = False
    if worst[j, cluster] > 0.5:
        unseen = _exactly_fitted_share(fit, np.flatnonzero(codes == cluster), directions[j])
        rests_on_one = bool(unseen / own[j, cluster] * worst[j, cluster] > 0.5)
    if not (is_thin or rests_on_one):
        return None
    return ThinSupport(
        term=term.name,
        n_effective=effective,
        is_of_groups=_is_of_groups(term),
        rests_on_one=rests_on_one,
    )


def _with_shocks(own: Floats, totals: Floats) -> Floats:
    variances = (1 - _CORRELATION) * own + _CORRELATION * np.square(totals)
    return np.asarray(variances / variances.sum(axis=1, keepdims=True))


def _is_of_groups(term: Term) -> bool:
    return any(isinstance(v, FactorVariable) or _marks_out(v.values[:, 0]) for v in term.variables)


def _marks_out(values: Floats) -> bool:
    """Two codes make groups, and so does a dose that most rows did not get."""
    return bool(two_values(values) or np.mean(values == np.median(values)) > 0.5)


def _directions_by_term(fit: Inference) -> dict[Term, Floats]:
    """Return each tested term's coefficients in the orthonormal basis, at a length of 1."""
    transform = fit.rows().to_coefficients
    # Scaled first, since the squares of a tiny or huge unit would leave the range of a float.
    transform = transform / np.abs(transform).max(axis=1, keepdims=True)
    transform /= np.linalg.norm(transform, axis=1, keepdims=True)
    own = fit.model.cluster_terms
    places: dict[Term, list[int]] = {}
    determined = fit.are_determined(fit.estimable)
    for j, column in enumerate(fit.estimable):
        if column.term.variables and column.term not in own and determined[j]:
            places.setdefault(column.term, []).append(j)
    return {term: transform[columns] for term, columns in places.items()}


def _orthonormal(directions: Floats) -> Floats:
    return np.asarray(np.linalg.qr(directions.T)[0].T)


def _joint_clusters(pulls: Floats, codes: Integers) -> float:
    order = np.argsort(codes, kind="stable")
    variance, df = 0.0, pulls.shape[1]
    for members in np.split(order, np.cumsum(np.bincount(codes))[:-1]):
        share = pulls[members].T @ pulls[members]
        variance += np.square(share).sum() + share.trace() ** 2
    return float(df * (df + 1) / variance)


def _is_cr1_too_liberal(df: int, effective: float, count: int, nominal_df: float) -> bool:
    """The fit uses up one of the effective clusters, but CR1 corrects for one of them all."""
    understatement = (1 - 1 / effective) / (1 - 1 / count)
    return _is_too_liberal(df, effective - 1, nominal_df, understatement)


def _is_too_liberal(
    df: int, wishart_df: float, nominal_df: float, understatement: float = 1.0
) -> bool:
    """Set the critical value that the plain test uses against Hotelling's distribution."""
    true_df = wishart_df - df + 1
    if true_df <= 0:
        return True
    if math.isinf(nominal_df):
        plain = special.chdtri(df, _ALPHA) / df
    else:
        plain = special.fdtri(df, nominal_df, 1 - _ALPHA)
    critical = plain * understatement * true_df / wishart_df
    return bool(special.fdtrc(df, true_df, critical) > _MOST_REJECTED)


def _exactly_fitted_share(fit: Inference, members: Integers, direction: Floats) -> float:
    """Return how much of a coefficient's variance lies where one cluster keeps no residual."""
    basis, effects = fit.rows().basis[members], fit.model.absorbed
    crossing = effects.apart_from(effects.largest_nested) if effects else ()
    if effects and sum(map(n_levels, crossing)) <= _MOST_CROSSING_LEVELS:
        basis = np.hstack([basis, absorption_of(fit.model).crossing_basis(members)])
    leverages, vectors = np.linalg.eigh(basis.T @ basis)
    exact = vectors[: len(direction), 1 - leverages < tolerances.FULL_LEVERAGE]
    return float(np.square(direction @ exact).sum())
