"""How many clusters or rows a robust test really rests on.

Fifty firms of which two are treated give the test of the treatment about two. The measure is the df
of the Wishart distribution that mimics the robust covariance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.inference.predictors import is_zero_one
from twicefit.formulas.model.fixed_effects import n_levels
from twicefit.formulas.model.records import Term
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.formulas.statsmodels_engine.absorption import Absorption
from twicefit.formulas.statsmodels_engine.row_degrees import RowDegrees

from .crosscheck.robust_limits import MOST_CR2_CLUSTERS

_ALPHA, _MOST_REJECTED = 0.05, 0.10
"""A test is too thinly supported if it would reject a true null twice as often as it should."""
_MOST_CROSSING_LEVELS = 1000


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
    """Return the terms whose CR1 tests do not hold, the weakest first."""
    clusters = fit.model.sample.clusters
    assert clusters
    rows, count, found = fit.rows(), len(clusters.levels), []
    for term, directions in _directions_by_term(fit).items():
        pulls = rows.basis @ directions.T
        shares = np.array([np.bincount(clusters.codes, pull * pull) for pull in pulls.T])
        effective = 1 / np.square(shares).sum(axis=1)
        is_thin = _is_too_liberal(1, effective.min(), count - 1)
        if len(directions) > 1 and count <= MOST_CR2_CLUSTERS:
            joint = _joint_clusters(rows.basis @ _orthonormal(directions).T, clusters.codes)
            is_thin |= _is_too_liberal(len(directions), joint, count - 1)
        if is_thin:
            weakest = int(effective.argmin())
            members = np.flatnonzero(clusters.codes == shares[weakest].argmax())
            thin = ThinSupport(
                term=term.name,
                n_effective=float(effective[weakest]),
                is_of_groups=_is_of_groups(term),
                rests_on_one=_exactly_fitted_share(fit, members, directions[weakest]) > 0.5,
            )
            found.append(thin)
    return sorted(
        found,
        key=lambda one: (not one.rests_on_one, not one.is_of_groups, round(one.n_effective, 6)),
    )


def has_tiny_groups(fit: Inference, df_residual: int) -> bool:
    """Say whether groups are too small, or too many for their size, for plain HC tests."""
    rows = fit.rows()
    degrees = RowDegrees(rows.basis, rows.leverage, df_residual)
    return any(
        _is_too_liberal(1, degrees.satterthwaite_df(directions).min(), df_residual)
        or _is_too_liberal(len(directions), degrees.hotelling_df(directions), df_residual)
        for term, directions in _directions_by_term(fit).items()
        if _is_of_groups(term)
    )


def _is_of_groups(term: Term) -> bool:
    return any(isinstance(v, FactorVariable) or is_zero_one(v.values[:, 0]) for v in term.variables)


def _directions_by_term(fit: Inference) -> dict[Term, Floats]:
    """Return each tested term's coefficients in the orthonormal basis, at a length of 1."""
    transform, places = fit.rows().to_coefficients, dict[Term, list[int]]()
    transform = transform / np.abs(transform).max(axis=1, keepdims=True)
    transform /= np.linalg.norm(transform, axis=1, keepdims=True)
    own = fit.model.cluster_terms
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


def _is_too_liberal(df: int, wishart_df: float, nominal_df: int) -> bool:
    """Set the critical value that the plain test uses against Hotelling's distribution."""
    true_df = wishart_df - df + 1
    if true_df <= tolerances.LEAST_DF:
        return True
    critical = special.fdtri(df, nominal_df, 1 - _ALPHA) * true_df / wishart_df
    return bool(special.fdtrc(df, true_df, critical) > _MOST_REJECTED)


def _exactly_fitted_share(fit: Inference, members: Integers, direction: Floats) -> float:
    """Return how much of a coefficient's variance lies where one cluster keeps no residual."""
    basis, effects = fit.rows().basis[members], fit.model.absorbed
    crossing = effects.apart_from(effects.largest_nested) if effects else ()
    if effects and sum(map(n_levels, crossing)) <= _MOST_CROSSING_LEVELS:
        basis = np.hstack([basis, Absorption(fit.model).crossing_basis(members)])
    leverages, vectors = np.linalg.eigh(basis.T @ basis)
    exact = vectors[: len(direction), 1 - leverages < tolerances.FULL_LEVERAGE]
    return float(np.square(direction @ exact).sum())
