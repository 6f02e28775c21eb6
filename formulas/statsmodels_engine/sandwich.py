"""Robust covariances: as statsmodels is asked for them, and for designs too large to give it."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from statsmodels.stats.sandwich_covariance import S_hac_simple, S_white_simple

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.sample.records import Sample

Blocks: TypeAlias = Iterable[tuple[slice, Floats, Floats]]
"""Rows of an orthonormal basis and their residuals, both 0 in the omitted rows."""


def robust_options(errors: Covariance, sample: Sample, omitted: Integers) -> dict[str, Any]:
    """Return the keywords of statsmodels' `get_robustcov_results`."""
    if errors.is_clustered:
        return {"cov_type": "cluster", "groups": cluster_codes(sample, omitted)}
    if errors.kind == "hac":
        return {"cov_type": "HAC", "maxlags": errors.lags, "use_correction": True}
    return {"cov_type": errors.kind.upper()}


def cluster_codes(sample: Sample, omitted: Integers) -> Integers:
    assert sample.clusters is not None
    return np.delete(sample.clusters.codes, omitted).astype(int)


def streamed_meat(
    errors: Covariance, blocks: Blocks, rank: int, sample: Sample, omitted: Integers
) -> Floats:
    """Return the covariance of the coefficients of the orthonormal basis."""
    n = sample.n - len(omitted)
    if errors.is_clustered:
        assert sample.clusters is not None
        totals = _cluster_totals(blocks, sample.clusters.codes, rank)
        count = np.count_nonzero(np.bincount(cluster_codes(sample, omitted)))
        meat = S_white_simple(totals) * count / (count - 1) * (n - 1) / n
    elif errors.kind == "hac":
        scores = np.vstack([basis * residuals[:, None] for _, basis, residuals in blocks])
        meat = S_hac_simple(np.delete(scores, omitted, axis=0), nlags=errors.lags)
    else:
        meat = sum(S_white_simple(_row_scores(errors, *block[1:])) for block in blocks)
    if errors.kind in ("hc0", "hc2", "hc3"):
        return np.asarray(meat)
    return np.asarray(meat * n / (n - rank))


def _row_scores(errors: Covariance, basis: Floats, residuals: Floats) -> Floats:
    if errors.divides_by_leverage:
        leverage = np.einsum("ij,ij->i", basis, basis)
        remaining = np.maximum(1 - leverage, tolerances.FULL_LEVERAGE / 2)
        residuals = residuals / (remaining if errors.kind == "hc3" else np.sqrt(remaining))
    return basis * residuals[:, None]


def _cluster_totals(blocks: Blocks, codes: Integers, rank: int) -> Floats:
    totals: Floats = np.zeros((rank, codes.max() + 1))
    for rows, basis, residuals in blocks:
        for j in range(rank):
            np.add.at(totals[j], codes[rows], basis[:, j] * residuals)
    return totals.T
