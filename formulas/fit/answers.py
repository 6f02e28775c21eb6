"""Unrounded results. Both engines fill the same records; None stands for "undefined"."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers, runs
from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.common.memo import Remembering

_BLOCK_ROWS = 8192


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A coefficient or a linear combination, with its test. An SE of 0 leaves no test."""

    term: str
    estimate: float
    std_error: float
    statistic: float | None
    df: float
    """Fractional if approximated, and infinite for a z test."""
    p_value: float | None
    log_p: float | None
    """Natural log of the p value, which stays finite where p underflows to 0."""
    conf_low: float | None
    conf_high: float | None
    """A one-sided test has a one-sided interval: the open end is None."""
    null: float = 0.0
    alternative: Alternative = "two-sided"

    @property
    def distribution(self) -> Literal["t", "z"]:
        return "z" if math.isinf(self.df) else "t"


@dataclass(frozen=True, kw_only=True)
class JointTest:
    """A test of several combinations at once. No statistic if the covariance cannot support one."""

    term: str
    df: int
    df_error: float
    """Fractional if approximated, and infinite for a χ² test."""
    statistic: float | None
    p_value: float | None
    log_p: float | None

    @property
    def distribution(self) -> Literal["F", "χ²"]:
        return "χ²" if math.isinf(self.df_error) else "F"

    @property
    def explained(self) -> float:
        """How much the tested terms account for, on a scale that ranks the tests of one fit."""
        return self.statistic or 0.0


@dataclass(frozen=True, kw_only=True)
class SquaresTest(JointTest):
    """A Wald F test of a least-squares fit."""

    sum_sq: float
    """From the plain fit, whichever standard errors the test uses."""

    @property
    def explained(self) -> float:
        return self.sum_sq


@dataclass(frozen=True, kw_only=True)
class LikelihoodTest(JointTest):
    """A test of a logistic fit. With infinite error df the statistic is χ², and else F."""

    method: Literal["likelihood ratio", "Wald"]


@dataclass(frozen=True, kw_only=True)
class LeastSquaresSummary:
    """Without an intercept, R², F and the sums of squares are uncentred."""

    n: int
    rank: int
    r_squared: float
    adj_r_squared: float
    within_r_squared: float | None = None
    """Of what fixed effects leave. The other measures count those as part of the model."""
    sigma: float
    f_statistic: float | None
    df_model: int
    df_residual: int
    df_error: float
    """Of the overall test: `df_residual`, the clusters less one, or CR2's approximation."""
    p_value: float | None
    log_p: float | None
    ss_model: float
    ss_error: float
    ss_total: float
    log_likelihood: float | None
    aic: float | None
    bic: float | None

    @property
    def overall_test(self) -> SquaresTest:
        return SquaresTest(
            term="the model",
            sum_sq=self.ss_model,
            df=self.df_model,
            df_error=self.df_error,
            statistic=self.f_statistic,
            p_value=self.p_value,
            log_p=self.log_p,
        )


@dataclass(frozen=True, kw_only=True)
class LogisticSummary:
    """The null model has only the intercept; without one, every probability in it is a half."""

    n: int
    n_events: int
    rank: int
    df_model: int
    df_residual: int
    statistic: float | None
    df_error: float
    p_value: float | None
    log_p: float | None
    method: Literal["likelihood ratio", "Wald"]
    deviance: float
    null_deviance: float
    log_likelihood: float
    aic: float
    bic: float
    nagelkerke_r_squared: float
    mcfadden_r_squared: float
    auc: float

    @property
    def overall_test(self) -> LikelihoodTest:
        return LikelihoodTest(
            term="the model",
            df=self.df_model,
            df_error=self.df_error,
            statistic=self.statistic,
            p_value=self.p_value,
            log_p=self.log_p,
            method=self.method,
        )


Summary: TypeAlias = LeastSquaresSummary | LogisticSummary


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictions:
    """One entry a row; NaN where the model cannot estimate the mean, as in an empty cell.

    A logistic fit gives probabilities, and has no interval for a single case.
    """

    estimate: Floats
    std_error: Floats
    conf_low: Floats
    conf_high: Floats
    pred_low: Floats
    pred_high: Floats


class RowsOnRequest(Protocol):
    def __getitem__(self, rows: slice | Integers, /) -> Floats: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows(Remembering):
    """The fit row by row: one factorisation for diagnostics and resampling to share.

    With weights, `basis` and `weighted_residuals` are those of the rows times sqrt(weight).
    A logistic fit's weights are p(1 - p), and its weighted residuals are Pearson's.
    """

    basis_at: RowsOnRequest
    """Any rows of `basis`, which a long fit works out when asked and does not hold."""
    to_coefficients: Floats
    """Upper triangular T with X T = basis, so that b = T basis'y and (X'X)^-1 = T T'."""
    fitted: Floats
    residuals: Floats
    weighted_residuals: Floats
    leverage: Floats
    absorbed_rank: int = 0
    """Of the fixed effects. The basis is what they leave of the columns; leverage has both."""
    variance: float | None = None
    """Of the weighted residuals, where the model fixes it."""

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows, and the rank."""
        return len(self.residuals), len(self.to_coefficients)

    @cached_property
    def basis(self) -> Floats:
        """n x rank, column-major and orthonormal: its first k columns span the first k estimable.

        It is as large as the data, so what every report needs is taken from `blocks` instead.
        """
        if isinstance(self.basis_at, np.ndarray):
            return self.basis_at
        whole = np.empty(self.shape, order="F")
        for rows, block in self.blocks():
            whole[rows] = block
        return whole

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield the basis in runs of rows that fit the processor's cache."""
        return ((rows, self.basis_at[rows]) for rows in runs(len(self.residuals), _BLOCK_ROWS))
