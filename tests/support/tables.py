"""Read data as plain lists, for comparing with what a test wrote."""

import math

from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import NumericColumn


def cells(column):
    """Return a column's numbers or level names, with None where it is missing."""
    if isinstance(column, NumericColumn):
        return [None if math.isnan(value) else value for value in column.values.tolist()]
    return [column.levels[code] if code >= 0 else None for code in column.codes.tolist()]


def read_columns(data, names=None, *, categorical=(), **settings):
    table = open_table(data, ReadSettings(**settings))
    return table.read(names or table.names, categorical=categorical)[0]


def read_cells(data, names=None, **options):
    return {name: cells(column) for name, column in read_columns(data, names, **options).items()}
