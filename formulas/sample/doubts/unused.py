"""A look at the columns that a model does not use. Their faults must not stop it."""

from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.rows import code_numbers, take
from twicefit.formulas.data.table import Column, NumericColumn, Table
from twicefit.formulas.sample.records import Sample

from .column_names import names_a_time, names_a_unit

_TOP_CELLS, _LEAST_TOP_ROWS, _MOST_TOP_ROWS = 200_000, 200, 5_000
_MOST_LONG_COLUMNS = 8


def readable(table: Table, names: Sequence[str], groups: Collection[str]) -> dict[str, Column]:
    """Read those of the columns that can be read, in one pass if all can.

    Those in `groups` may mix words and numbers, and so seldom fail.
    """
    if not names:
        return {}
    try:
        columns = table.read(names, categorical=groups)[0]
    except InputError:
        if len(names) == 1:
            return {} if names[0] in groups else readable(table, names, names)
        half = len(names) // 2
        return readable(table, names[:half], groups) | readable(table, names[half:], groups)
    return {name: _with_dates(column) for name, column in columns.items()}


def _with_dates(column: Column) -> Column:
    """Turn dates that were read as groups back into dates."""
    if isinstance(column, NumericColumn) or not column.reading.startswith("dates"):
        return column
    return NumericColumn(name=column.name, values=code_numbers(column), is_date=True)


def is_label(column: Column) -> bool:
    """Say whether the values could name things: they are words, dates or whole numbers."""
    if not isinstance(column, NumericColumn):
        return True
    # The first rows spare most measurements a pass over all.
    parts = (column.values[:64], column.values)
    return column.is_date or not any((np.abs(part - np.rint(part)) > 0).any() for part in parts)


def keys(column: Column) -> Floats:
    """Return numbers that are equal where the cells are, and NaN where they are missing."""
    if isinstance(column, NumericColumn):
        return column.values
    return np.where(column.codes < 0, np.nan, column.codes)


def counts_up(column: Column) -> bool:
    """Say whether each value exceeds the one before, which shows cheaply that none repeats."""
    return bool((np.diff(keys(column)) > 0).all())


class UnusedColumns:
    """The unused columns in the analysed rows. Only the top of a long table is read unasked."""

    def __init__(self, table: Table, sample: Sample) -> None:
        self._table, self._numbers = table, sample.row_numbers
        n_top = max(_LEAST_TOP_ROWS, min(_MOST_TOP_ROWS, _TOP_CELLS // len(table.names)))
        self.is_short = sample.n_read <= n_top
        self.is_on_top = self._numbers <= n_top
        """For each analysed row."""
        names = _searched([name for name in table.names if name not in sample.columns])
        columns = readable(table if self.is_short else table.top(n_top), names, names)
        self.top = take(columns, self._numbers[self.is_on_top] - 1)
        self._whole = dict(self.top) if self.is_short else {}

    def whole(self, names: Sequence[str]) -> dict[str, Column]:
        """Return columns of `top` in all the analysed rows; of a long table, the first few."""
        names = names if self.is_short else names[:_MOST_LONG_COLUMNS]
        unread = [name for name in names if name not in self._whole]
        groups = [name for name in unread if not isinstance(self.top[name], NumericColumn)]
        self._whole |= take(readable(self._table, unread, groups), self._numbers - 1)
        return {name: self._whole[name] for name in names if name in self._whole}


_SEEN: WeakKeyDictionary[Sample, UnusedColumns] = WeakKeyDictionary()


def unused_columns(table: Table, sample: Sample) -> UnusedColumns:
    """Share one reading between the questions and the checks of assumptions."""
    if sample not in _SEEN:
        _SEEN[sample] = UnusedColumns(table, sample)
    return _SEEN[sample]


def _searched(names: Sequence[str]) -> list[str]:
    """Put telling names first. In a wide table, the keys stand at the start or the end."""
    named = [name for name in names if names_a_unit(name) or names_a_time(name)]
    return list(dict.fromkeys([*named[:16], *names[:40], *names[-8:]]))
