"""Is the spread wider in just those rows on which a coefficient rests?

That is what makes a classical standard error too small. Breusch and Pagan's test looks in every
direction, and so misses a small group with a wide spread. benchmarks/default_errors.py measures
the two levels here.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.protocols import LeastSquaresFit

from .residuals import NEGLIGIBLE, Residuals
from .variance import NOTICEABLE_SE_RATIO

_CLEAR = 0.01
"""Over all the coefficients."""
_ENOUGH_IF_DECISIVE = 0.12
"""Over the significant coefficients. Less will do where a conclusion needs equal variance."""


@dataclass(frozen=True, kw_only=True)
class Understatement:
    term: str
    is_clear: bool
    """False if the evidence is modest, but the coefficient is significant only if it is ignored."""
    is_of_one_row: bool
    """One row gives the coefficient most of its robust variance."""


def find_understatement(residuals: Residuals, robust: LeastSquaresFit) -> Understatement | None:
    """`residuals` are of the classical fit, and `robust` is that fit with HC errors."""
    fit, alpha = residuals.fit, 1 - residuals.fit.level
    rows = zip(fit.estimable, fit.coefficients(), robust.coefficients(), strict=True)
    slopes = {j: (plain, hc) for j, (column, plain, hc) in enumerate(rows) if column.term.variables}
    significant = [j for j, (plain, _) in slopes.items() if (plain.p_value or 0) < alpha]
    lost = [j for j in significant if (slopes[j][1].p_value or 0) >= alpha]
    wider = [
        j
        for j, (plain, hc) in slopes.items()
        if hc.std_error >= NOTICEABLE_SE_RATIO * plain.std_error
    ]
    if not (suspects := sorted({*wider, *lost})):
        return None
    p = dict(zip(suspects, _p_values(residuals, suspects).tolist(), strict=True))
    clear = [j for j in wider if p[j] * len(slopes) < _CLEAR]
    decisive = [j for j in lost if p[j] * len(significant) < _ENOUGH_IF_DECISIVE]
    if not (clear or decisive):
        return None
    # Rounded, so that the formula's order settles a tie on every processor.
    worst = min(clear or decisive, key=lambda j: float(f"{p[j]:.8g}"))
    return Understatement(
        term=fit.estimable[worst].name,
        is_clear=bool(clear),
        is_of_one_row=_largest_share(residuals, worst) > 0.5,
    )


def _largest_share(residuals: Residuals, column: int) -> float:
    """Of one row in a coefficient's HC3 variance."""
    rows = residuals.rows
    pulls = np.concatenate([basis @ rows.to_coefficients[column] for _, basis in rows.blocks()])
    parts = (pulls / np.abs(pulls).max() * residuals.standardized) ** 2
    parts /= np.where(residuals.is_usable, 1 - rows.leverage, 1)
    return float(parts.max() / (parts.sum() or 1))


def _p_values(residuals: Residuals, columns: list[int]) -> Floats:
    """Test, one-sidedly, whether squared residuals rise with the rows' shares in each variance.

    The statistic is a weighted sum of squares, so it is set against a χ² of the same skewness.
    """
    directions = residuals.rows.to_coefficients[columns]
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    squares = residuals.standardized**2
    # A row of leverage 1 has no residual, and speaks neither way.
    deviations = (squares - squares.mean(where=residuals.is_usable)) * residuals.is_usable
    totals = np.zeros((3, len(columns)))
    for rows, basis in residuals.rows.blocks():
        excess = (basis @ directions.T) ** 2 - 1 / residuals.n
        excess *= residuals.is_usable[rows, None]
        totals += [deviations[rows] @ excess, (excess**2).sum(axis=0), (excess**3).sum(axis=0)]
    score, spread, skew = totals
    spread = np.maximum(spread, NEGLIGIBLE / residuals.n)
    # Normal errors give squares a variance of 2. Their own is raised by the very fault sought.
    variance = max(2.0, (2 + float(deviations.var())) / 2)
    df = np.clip(spread**3 / np.maximum(skew, 1e-100) ** 2, 1, 1e4)
    statistic = df + score / np.sqrt(spread * variance) * np.sqrt(2 * df)
    return np.asarray(special.chdtrc(df, np.maximum(statistic, 0)))
