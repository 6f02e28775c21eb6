"""A robust test of columns added to a fit, in closed form, for the diagnostics."""

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.sample.records import Sample

from .absorption import Absorption
from .cr2 import Cr2, hotelling_f
from .sandwich import Blocks, fewest_clusters, streamed_meat

_LEAST_VARIANCE = 1e-9


def last_columns_test(
    errors: Covariance,
    blocks: Blocks,
    rank: int,
    sample: Sample,
    effects: Floats,
    absorption: Absorption | None,
) -> tuple[float, float] | None:
    """Return F and its error df, for the last `effects` of an orthonormal basis.

    The residuals are scaled to a mean square of about 1. None if their covariance is singular.
    """
    df, nothing = len(effects), np.empty(0, dtype=np.intp)
    cr2 = None
    if errors.kind == "cr2":
        cr2 = Cr2(blocks, sample.clusterings[0].codes, rank, absorption)
    meat = cr2.meat if cr2 else streamed_meat(errors, blocks, rank, sample, nothing, absorption)
    covariance = meat[-df:, -df:]
    if np.linalg.eigvalsh(covariance).min() <= -(tolerances.VANISHING_ERROR**2):
        return None
    df_residual = sample.n - rank - (absorption.rank if absorption else 0)
    df_error = fewest_clusters(sample, nothing) - 1 if errors.is_clustered else df_residual
    # An exact curve leaves no residuals, and its F is merely vast.
    f = float(effects @ np.linalg.solve(covariance + _LEAST_VARIANCE * np.eye(df), effects)) / df
    if errors.is_clustered and df > df_error:
        return None
    return hotelling_f(f, df, cr2.hotelling_df(np.eye(rank)[-df:])) if cr2 else (f, df_error)
