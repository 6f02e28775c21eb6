"""Are the residuals far enough from normal to matter at this sample size?"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from twicefit.formulas.common.arrays import runs
from twicefit.formulas.language.syntax import Function, Name
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.model.records import Model

from .grading import Grade, graded
from .residuals import NEGLIGIBLE, Residuals

SHAPIRO_WILK_LIMIT = 5000
NOTICEABLE_SKEWNESS, NOTICEABLE_KURTOSIS = 0.2, 0.3
MARKED_SKEWNESS, MARKED_KURTOSIS = 1.0, 2.0


@dataclass(frozen=True, kw_only=True)
class ShapiroWilk:
    statistic: float
    p_value: float


@dataclass(frozen=True, kw_only=True)
class Normality:
    verdict: Grade
    shapiro_wilk: ShapiroWilk | None = None
    skewness: float | None = None
    excess_kurtosis: float | None = None
    is_marked: bool = False
    """The shape is far from normal, whether or not the sample is large enough to bear it."""
    log_outcome: str | None = None
    """The outcome's logarithm as it is typed, where that exists and might help."""


def check_normality(residuals: Residuals) -> Normality:
    mean, totals = residuals.unit.mean(), np.zeros(3)
    for rows in runs(residuals.n):
        centred = residuals.unit[rows] - mean
        squares = centred * centred
        totals += squares.sum(), squares @ centred, squares @ squares
    variance, third, fourth = (totals / residuals.n).tolist()
    if variance < NEGLIGIBLE:
        return Normality(verdict="cannot be judged")
    skewness, kurtosis = third / variance**1.5, fourth / variance**2 - 3
    test = None
    if 3 <= residuals.n <= SHAPIRO_WILK_LIMIT:
        statistic, p = stats.shapiro(residuals.unit - mean)
        test = ShapiroWilk(statistic=float(statistic), p_value=float(p))

    # Cochran's rule: averaging over 25 times the squared skewness makes an estimate near normal.
    rows_needed = max(25 * skewness**2, 10 * kurtosis)
    is_marked = abs(skewness) >= MARKED_SKEWNESS or kurtosis >= MARKED_KURTOSIS
    verdict = graded(
        test.p_value if test else 0.0,
        is_noticeable=abs(skewness) >= NOTICEABLE_SKEWNESS or abs(kurtosis) >= NOTICEABLE_KURTOSIS,
        is_large=is_marked and residuals.df < rows_needed,
    )
    if residuals.is_binary and verdict == "no clear sign":
        verdict = "caution"
    may_help = skewness > NOTICEABLE_SKEWNESS and not residuals.is_binary
    return Normality(
        verdict="cannot be judged" if residuals.is_scant else verdict,
        shapiro_wilk=test,
        skewness=skewness,
        excess_kurtosis=kurtosis,
        is_marked=is_marked,
        log_outcome=_log_outcome(residuals.model) if may_help else None,
    )


def _log_outcome(model: Model) -> str | None:
    expression = model.outcome.expression
    if isinstance(expression, Name) and np.min(model.outcome.values) > 0:
        return variable_text(Function("log", expression))
    return None
