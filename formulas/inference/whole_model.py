"""Statistics of a least-squares fit as a whole, beyond the engines' summary."""

from dataclasses import dataclass
from math import prod, sqrt

import numpy as np

from twicefit.formulas.distributions.noncentral import r_squared_interval
from twicefit.formulas.fit.answers import LeastSquaresSummary
from twicefit.formulas.fit.protocols import Inference, LeastSquaresFit
from twicefit.formulas.sample.variables import NumericVariable


@dataclass(frozen=True, kw_only=True)
class AnovaRow:
    """A row of the ANOVA table."""

    term: str
    sum_sq: float
    df: int
    mean_sq: float | None


def anova_rows(summary: LeastSquaresSummary) -> tuple[AnovaRow, ...]:
    parts = [
        ("Model", summary.ss_model, summary.df_model),
        ("Error", summary.ss_error, summary.df_residual),
    ]
    if summary.within_r_squared is not None:
        absorbed = max(summary.ss_total - summary.ss_model - summary.ss_error, 0.0)
        parts.insert(0, ("Fixed effects", absorbed, summary.rank - summary.df_model - 1))
    df = sum(df for _, _, df in parts)
    return (
        *(AnovaRow(term=n, sum_sq=ss, df=k, mean_sq=ss / k if k else None) for n, ss, k in parts),
        AnovaRow(term="Total", sum_sq=summary.ss_total, df=df, mean_sq=None),
    )


def r_squared_limits(fit: LeastSquaresFit) -> tuple[float, float] | None:
    """Return the confidence limits of R², which need classical errors and an intercept."""
    summary = fit.summary()
    if not fit.errors.is_classical or not fit.model.has_intercept or summary.f_statistic is None:
        return None
    return r_squared_interval(summary.f_statistic, summary.df_model, summary.df_residual, fit.level)


def residual_quartiles(fit: LeastSquaresFit) -> tuple[float, ...]:
    ordered = np.sort(fit.rows().weighted_residuals)  # Quicker than `quantile`'s partitions.
    places = np.linspace(0, len(ordered) - 1, 5)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return tuple((below + places % 1 * (above - below)).tolist())


def equation_leeway(fit: Inference, share: float) -> tuple[float, ...]:
    """Return the change in each coefficient that moves a fitted value by `share` of a residual.

    The residual is the root mean square, and the fitted value is the one that moves most.
    """
    residuals = fit.rows().residuals
    allowed = 0.0 if fit.is_perfect else share * sqrt(residuals @ residuals / len(residuals))
    peaks = {
        variable: np.maximum(variable.values.max(axis=0), -variable.values.min(axis=0)).tolist()
        for variable in fit.model.variables
        if isinstance(variable, NumericVariable)
    }
    parts = (zip(column.term.variables, column.parts, strict=True) for column in fit.estimable)
    return tuple(allowed / prod(peaks[v][i] for v, i in each if v in peaks) for each in parts)
