"""Levene's test, which the reader of a t test or an analysis of variance expects."""

import numpy as np
import pandas as pd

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
    keys = []
    for variable in model.variables:
        if isinstance(variable, FactorVariable):
            keys.append(variable.codes)
        elif is_two_valued(values := variable.values[:, 0]):
            keys.append((values > values.min()).astype(np.intp))
        else:
            return None
    # Residuals differ from the outcome by a constant in each cell, and keep more digits.
    unit = pd.Series(residuals.unit)
    cells = unit.groupby(keys)
    if cells.ngroups < 2 or cells.size().min() < _LEAST_IN_A_CELL:
        return None
    distances = (unit - cells.transform("median")).abs()
    if (total := float(distances.var())) < NEGLIGIBLE:
        return None
    share = float(distances.groupby(keys).transform("mean").var()) / total
    return share_test(share, cells.ngroups - 1, residuals.n - cells.ngroups)
