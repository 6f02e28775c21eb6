"""Dependence that fixed effects leave within their groups.

An effect removes a unit's level, but not shocks that last several periods, and those make
unclustered errors far too small (Bertrand, Duflo & Mullainathan, 2004).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.covariance import FEW_CLUSTERS
from twicefit.formulas.sample.variables import FactorVariable

from .grading import CONVINCING
from .groups import LEAST_GROUPS
from .repeats import LARGE_ERROR_RATIO
from .residuals import NEGLIGIBLE, Residuals

_MOST_SLOPES = 20


@dataclass(frozen=True, kw_only=True)
class LastingShocks:
    column: str
    """An absorbed factor, or the first column of one."""


def find_lasting_shocks(residuals: Residuals) -> LastingShocks | None:
    """Return the first absorbed factor by which clustering is clearly needed."""
    return residuals.rows.remembered("lasting shocks", lambda: _lasting_shocks(residuals))


def _lasting_shocks(residuals: Residuals) -> LastingShocks | None:
    factors = residuals.model.absorbed_factors
    for factor in factors:
        if len(factor.levels) < LEAST_GROUPS or residuals.is_scant:
            continue
        ratios, p_values = _clustered_beside_plain(residuals, factor)
        # Among few clusters the ratio is too noisy, and too low, to clear the plain errors.
        if ratios.max() < LARGE_ERROR_RATIO and len(factor.levels) >= FEW_CLUSTERS:
            continue
        times = next((other for other in factors if other is not factor), None)
        p = min(p_values.min() * len(p_values), _serial_p(residuals, factor, times))
        if p < CONVINCING:
            return LastingShocks(column=factor.sources[0])
    return None


def _clustered_beside_plain(residuals: Residuals, groups: FactorVariable) -> tuple[Floats, Floats]:
    """With independent rows, the ratio of the two variances is about χ² over its df."""
    rows, remaining = residuals.rows, np.maximum(1 - residuals.rows.leverage, NEGLIGIBLE)
    ratios, p_values = [], []
    for direction in rows.to_coefficients[:_MOST_SLOPES]:
        scores = rows.basis @ (direction / np.linalg.norm(direction)) * residuals.unit
        expected = np.bincount(groups.codes, scores**2 / remaining) + NEGLIGIBLE**2
        ratio = np.square(np.bincount(groups.codes, scores)).sum() / expected.sum()
        df = expected.sum() ** 2 / (expected @ expected)
        ratios.append(math.sqrt(ratio))
        p_values.append(special.chdtrc(df, ratio * df))
    return np.array(ratios), np.array(p_values)


def _serial_p(residuals: Residuals, groups: FactorVariable, times: FactorVariable | None) -> float:
    """Test whether a group's successive residuals are more alike than removing a mean leaves."""
    order = np.lexsort([*([times.codes] if times else []), groups.codes])
    codes, errors = groups.codes[order], residuals.unit[order]
    sizes = np.bincount(codes)[codes[1:]]
    before, after = errors[:-1], errors[1:]
    excess = before * after + (before**2 + after**2) / 2 / np.maximum(sizes - 1, 1)
    excess = excess[(codes[1:] == codes[:-1]) & (sizes > 2)]
    return float(special.ndtr(-excess.sum() / (np.linalg.norm(excess) or 1)))
