"""Rows that were entered or exported twice."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.table import Column, Table
from twicefit.formulas.sample.records import Sample

from .unused import counts_up, is_label, keys, readable, unused_columns

_LEAST_CASES = 8


def repeated_rows(table: Table) -> Flags:
    """Mark the rows that equal an earlier row in every column."""
    return _repeats(table.whole_rows())


def doubled_identifier(table: Table, sample: Sample) -> str | None:
    """Return an unused column that tells all rows apart, except whole rows that repeat.

    Without one, equal rows may well be different cases with the same few answers.
    """
    unused = unused_columns(table, sample)
    if not unused.top:
        return None
    top = {name: keys(column) for name, column in unused.top.items()}
    used = [keys(column)[unused.is_on_top] for column in sample.columns.values()]
    n_distinct = _n_distinct([*top.values(), *used])
    names = [
        name
        for name, column in unused.top.items()
        if is_label(column) and len(pd.unique(top[name])) == n_distinct
    ]
    for name, column in unused.whole(names).items():
        if counts_up(column):
            continue
        values = keys(column)
        n_cases = len(np.unique(values))
        if (
            _LEAST_CASES <= n_cases < sample.n
            and not np.isnan(values).any()
            and _n_distinct([values, *map(keys, sample.columns.values())]) == n_cases
            and _n_repeated(table, sample) == sample.n - n_cases
        ):
            return name
    return None


def duplicates_question(table: Table, sample: Sample, identifier: str) -> Question:
    column = unused_columns(table, sample).whole([identifier])[identifier]
    rows = sample.row_numbers[_repeats([column])]
    which = f"Row {rows[0]:,} repeats"
    if len(rows) > 1:
        which = f"{len(rows):,} of the {sample.n:,} rows, from row {rows.min():,} on, repeat"
    return Question(
        f"{which} an earlier row in every column, even in {identifier!r}, which tells all other "
        "rows apart. Were cases entered twice?",
        (
            Choice("they were, and each should count once", {"duplicates": "drop"}),
            Choice("every row is a case of its own", {"duplicates": "keep"}),
        ),
    )


def _n_repeated(table: Table, sample: Sample) -> int:
    """Count the analysed rows that repeat another, in the columns that can be read."""
    columns = readable(table, table.names, table.names)
    return int(_repeats(columns.values())[sample.row_numbers - 1].sum())


def _repeats(columns: Iterable[Column]) -> Flags:
    return pd.DataFrame(dict(enumerate(map(keys, columns)))).duplicated().to_numpy()


def _n_distinct(columns: Iterable[Floats]) -> int:
    """Count the different rows by their 64-bit hashes."""
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return pd.util.hash_pandas_object(frame, index=False).nunique()
