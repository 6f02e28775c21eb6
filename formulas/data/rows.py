"""A column's gaps, and the column in some of its rows."""

from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Flags, Integers

from .table import Column, NumericColumn


def length(column: Column) -> int:
    return len(column.values if isinstance(column, NumericColumn) else column.codes)


def is_missing(column: Column) -> Flags:
    return np.isnan(column.values) if isinstance(column, NumericColumn) else column.codes < 0


def at_rows(column: Column, rows: Integers) -> Column:
    if isinstance(column, NumericColumn):
        return replace(column, values=column.values[rows])
    return replace(column, codes=column.codes[rows])


def without(column: Column, is_out: Flags) -> Column:
    if not is_out.any():
        return column
    if isinstance(column, NumericColumn):
        return replace(column, values=np.where(is_out, np.nan, column.values))
    return replace(column, codes=np.where(is_out, -1, column.codes))
