"""Levene's test, which the reader of a t test or an analysis of variance expects."""

import numpy as np

from twicefit.formulas.sample.variables import FactorVariable

from .grading import FTest, share_test
from .residuals import NEGLIGIBLE, Residuals, is_two_valued

_LEAST_IN_A_CELL = 3
"""Two values lie equally far from their median."""
_MOST_ROWS = 50_000
"""With more, any difference is detected without it."""


def levene(residuals: Residuals) -> FTest | None:
    """Compare the cells' distances from their medians; None unless all predictors are groups."""
    model = residuals.model
    is_plain = not (model.absorbed or model.sample.weights or residuals.is_binary)
    if not (is_plain and model.variables) or residuals.n > _MOST_ROWS:
        return None
    codes = np.zeros(residuals.n, np.intp)
    for variable in model.variables:
        if isinstance(variable, FactorVariable):
            own = variable.codes
        elif is_two_valued(values := variable.values[:, 0]):
            own = (values > values.min()).astype(np.intp)
        else:
            return None
        codes = np.unique(codes * (int(own.max()) + 1) + own, return_inverse=True)[1]
    sizes = np.bincount(codes)
    if len(sizes) < 2 or sizes.min() < _LEAST_IN_A_CELL:
        return None
    # Residuals differ from the outcome by a constant in each cell, and keep more digits.
    ordered, starts = residuals.unit[np.lexsort((residuals.unit, codes))], sizes.cumsum() - sizes
    medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    distances = np.abs(residuals.unit - medians[codes])
    if (total := float(distances.var())) < NEGLIGIBLE:
        return None
    between = float((np.bincount(codes, distances) / sizes)[codes].var())
    return share_test(between / total, len(sizes) - 1, residuals.n - len(sizes))
