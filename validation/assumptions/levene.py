"""Levene's test, which the reader of a t test or an analysis of variance expects."""

from itertools import islice

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .grading import FTest, share_test
from .residuals import NEGLIGIBLE, Residuals, is_two_valued

_LEAST_IN_A_CELL = 3
"""Two values lie equally far from their median."""
_MOST_ROWS = 50_000
"""With more, any difference is detected without it."""
_MOST_FACTORS = 8


def levene(residuals: Residuals) -> FTest | None:
    """Compare the cells' distances from their medians; None unless all predictors are groups."""
    if not _is_testable(residuals):
        return None
    codes = np.zeros(residuals.n, np.intp)
    for own in map(_group_codes, residuals.model.variables):
        if own is None:
            return None
        codes = np.unique(codes * (int(own.max()) + 1) + own, return_inverse=True)[1]
    return _across(codes, residuals)


def levene_by_group(residuals: Residuals) -> dict[str, FTest]:
    """Test the residuals across each predictor's groups, as an analysis of covariance does."""
    if not _is_testable(residuals):
        return {}
    coded = ((each.name, _group_codes(each)) for each in residuals.model.variables)
    factors = islice(((name, codes) for name, codes in coded if codes is not None), _MOST_FACTORS)
    return {name: test for name, codes in factors if (test := _across(codes, residuals))}


def _is_testable(residuals: Residuals) -> bool:
    model = residuals.model
    is_plain = not (model.absorbed or model.sample.weights or residuals.is_binary)
    return is_plain and residuals.n <= _MOST_ROWS


def _group_codes(variable: Variable) -> Integers | None:
    if isinstance(variable, FactorVariable):
        return variable.codes
    values = variable.values[:, 0]
    return (values > values.min()).astype(np.intp) if is_two_valued(values) else None


def _across(codes: Integers, residuals: Residuals) -> FTest | None:
    sizes = np.bincount(codes)
    if len(sizes) < 2 or sizes.min() < _LEAST_IN_A_CELL:
        return None
    # Without covariates, residuals differ from the outcome by a constant in each cell.
    ordered, starts = residuals.unit[np.lexsort((residuals.unit, codes))], sizes.cumsum() - sizes
    medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    distances = np.abs(residuals.unit - medians[codes])
    if (total := float(distances.var())) < NEGLIGIBLE:
        return None
    between = float((np.bincount(codes, distances) / sizes)[codes].var())
    return share_test(between / total, len(sizes) - 1, residuals.n - len(sizes))
