"""A look at the columns that a model does not use. Their faults must not stop it."""

from collections.abc import Collection, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.table import Column, NumericColumn, Table


def readable(table: Table, names: Sequence[str], categorical: Collection[str]) -> dict[str, Column]:
    """Read those of the columns that can be read, in one pass if all can."""
    if not names:
        return {}
    try:
        return table.read(names, categorical=categorical)[0]
    except InputError:
        if len(names) == 1:
            return {}
    half = len(names) // 2
    return readable(table, names[:half], categorical) | readable(table, names[half:], categorical)


def keys(column: Column) -> Floats:
    """Return numbers that are equal where the cells are, and NaN where they are missing."""
    if isinstance(column, NumericColumn):
        return column.values
    return np.where(column.codes < 0, np.nan, column.codes)
