"""A column row by row, whether it holds numbers or a factor."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers

from .table import Column, NumericColumn


def length(column: Column) -> int:
    return len(column.values if isinstance(column, NumericColumn) else column.codes)


def is_missing(column: Column) -> Flags:
    return np.isnan(column.values) if isinstance(column, NumericColumn) else column.codes < 0


def at_rows(column: Column, rows: Integers) -> Column:
    if isinstance(column, NumericColumn):
        return replace(column, values=column.values[rows])
    return replace(column, codes=column.codes[rows])


def take(columns: Mapping[str, Column], rows: Integers) -> dict[str, Column]:
    return {name: at_rows(column, rows) for name, column in columns.items()}


def without(column: Column, is_out: Flags) -> Column:
    if not is_out.any():
        return column
    if isinstance(column, NumericColumn):
        return replace(column, values=np.where(is_out, np.nan, column.values))
    return replace(column, codes=np.where(is_out, -1, column.codes))


def code_numbers(column: Column) -> Floats:
    """Return a numeric column's values, or the numbers behind a factor that has them."""
    if isinstance(column, NumericColumn):
        return column.values
    return np.array([*(column.numbers or ()), np.nan], dtype=np.float64)[column.codes]
