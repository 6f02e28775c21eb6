"""Robust covariances: as statsmodels is asked for them, and for designs too large to give it."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from statsmodels.stats.sandwich_covariance import S_hac_simple, S_white_simple

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.records import Sample

from .absorption import Absorption

Blocks: TypeAlias = Iterable[tuple[slice, Floats, Floats]]
"""Rows of an orthonormal basis and their residuals, both 0 in the omitted rows."""


def is_in_statsmodels(errors: Covariance, model: Model) -> bool:
    """It lacks CR2, pooling, fixed effects' leverage and fixest's two-way correction."""
    is_two_way = errors.is_clustered and len(model.sample.clusterings) == 2
    return not (errors.kind == "cr2" or errors.pools_lone_rows) and not (
        model.absorbed and (errors.divides_by_leverage or is_two_way)
    )


def robust_options(errors: Covariance, sample: Sample, omitted: Integers) -> dict[str, Any]:
    """Return the keywords of statsmodels' `get_robustcov_results`, which has no CR2."""
    if errors.is_clustered:
        return {"cov_type": "cluster", "groups": _groups(sample, omitted).T}
    if errors.kind == "hac":
        return {"cov_type": "HAC", "maxlags": errors.lags, "use_correction": True}
    return {"cov_type": errors.kind.upper()}


def fewest_clusters(sample: Sample, omitted: Integers) -> int:
    return min(_n_left(clusters.codes, omitted) for clusters in sample.clusterings)


def _n_left(codes: Integers, omitted: Integers) -> int:
    sizes = np.bincount(codes)
    return int(np.count_nonzero(sizes > np.bincount(codes[omitted], minlength=len(sizes))))


def streamed_meat(
    errors: Covariance,
    blocks: Blocks,
    rank: int,
    sample: Sample,
    omitted: Integers,
    absorption: Absorption | None = None,
) -> Floats:
    """Return the covariance of the coefficients of the orthonormal basis, under any but CR2."""
    n = sample.n - len(omitted)
    if errors.is_clustered:
        meat = _clustered_meat(blocks, rank, sample, omitted, bool(absorption)) * (n - 1) / n
    elif errors.kind == "hac":
        scores = np.vstack([basis * residuals[:, None] for _, basis, residuals in blocks])
        meat = S_hac_simple(np.delete(scores, omitted, axis=0), nlags=errors.lags)
    else:
        parts = (S_white_simple(_row_scores(errors, *block, absorption)) for block in blocks)
        meat = sum(parts, start=np.zeros((rank, rank)))
    if errors.kind in ("hc0", "hc2", "hc3"):
        return np.asarray(meat)
    absorbed = absorption.n_counted(errors) if absorption else 0
    return np.asarray(meat * n / (n - rank - absorbed))


def _groups(sample: Sample, omitted: Integers) -> Integers:
    """Return a row of codes for each way of clustering."""
    codes = np.array([clusters.codes for clusters in sample.clusterings], dtype=int)
    return np.delete(codes, omitted, axis=1)


def _row_scores(
    errors: Covariance, rows: slice, basis: Floats, residuals: Floats, absorption: Absorption | None
) -> Floats:
    if errors.divides_by_leverage:
        leverage = np.einsum("ij,ij->i", basis, basis)
        if absorption:
            leverage += absorption.leverage[rows]
        remaining = np.maximum(1 - leverage, tolerances.FULL_LEVERAGE / 2)
        residuals = residuals / (remaining if errors.kind == "hc3" else np.sqrt(remaining))
    return basis * residuals[:, None]


def _clustered_meat(
    blocks: Blocks, rank: int, sample: Sample, omitted: Integers, is_absorbed: bool
) -> Floats:
    """Two ways of clustering are added, less their cells, which both have counted.

    sandwich corrects each by its own count; fixest, for fixed effects, corrects all by the least.
    """
    ways = [clusters.codes for clusters in sample.clusterings]
    if len(ways) == 2:
        cells = ways[0].astype(int) * (int(ways[1].max()) + 1) + ways[1]
        ways.append(np.unique(cells, return_inverse=True)[1])
    totals: list[Floats] = [np.zeros((rank, int(codes.max()) + 1)) for codes in ways]
    for rows, basis, residuals in blocks:
        for j in range(rank):
            for total, codes in zip(totals, ways, strict=True):
                np.add.at(total[j], codes[rows], basis[:, j] * residuals)
    meat = np.zeros((rank, rank))
    for total, codes, sign in zip(totals, ways, (1, 1, -1), strict=False):
        count = fewest_clusters(sample, omitted) if is_absorbed else _n_left(codes, omitted)
        meat += sign * S_white_simple(total.T) * count / (count - 1)
    return meat
