"""The four verdicts, and the evidence that each needs. No assumption is ever "met"."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scipy import special

from twicefit.formulas.distributions.tails import f_tail

Grade: TypeAlias = Literal["no clear sign", "caution", "problem", "cannot be judged"]

SUGGESTIVE = 0.05
CONVINCING = 0.005
"""Strict, so that all the checks together call a sound model a problem under 1 time in 20."""


@dataclass(frozen=True, kw_only=True)
class ChiSquareTest:
    statistic: float
    df: int
    p_value: float


@dataclass(frozen=True, kw_only=True)
class FTest:
    statistic: float | None
    """None where nothing is left unexplained, so that F is infinite."""
    df: int
    df_error: float
    p_value: float


def chi_square_test(statistic: float, df: int) -> ChiSquareTest:
    statistic = max(float(statistic), 0.0)
    return ChiSquareTest(statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)))


def share_test(share: float, df: int, df_error: int) -> FTest:
    """Test the share of the residual sum of squares that `df` further columns explain."""
    if share > 1 - 1e-10:
        return FTest(statistic=None, df=df, df_error=df_error, p_value=0.0)
    f = share / df / ((1 - share) / df_error)
    return FTest(statistic=f, df=df, df_error=df_error, p_value=f_tail(f, df, df_error)[0])


def graded(p: float, *, is_noticeable: bool, is_large: bool) -> Grade:
    """Weigh evidence and size together: neither counts without the other.

    >>> graded(1e-9, is_noticeable=False, is_large=False)
    'no clear sign'
    >>> graded(0.02, is_noticeable=True, is_large=True)
    'caution'
    """
    if p < CONVINCING and is_large:
        return "problem"
    return "caution" if p < SUGGESTIVE and (is_noticeable or is_large) else "no clear sign"
