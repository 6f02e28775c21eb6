"""Choosing the analysed rows: complete in every column used, and of positive weight."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.errors import DataError, ModelError, some
from twicefit.formulas.data.table import Column, NumericColumn, Source
from twicefit.formulas.language.evaluation import (
    Evaluator,
    UndefinedError,
    n_rows,
    numbers,
    rows_text,
)
from twicefit.formulas.language.syntax import Expression, Name
from twicefit.formulas.language.trees import sources

from .factors import observed
from .records import Sample
from .variables import FactorVariable, NumericVariable


def select_sample(
    columns: Mapping[str, Column],
    source: Source,
    *,
    outcome: Expression,
    weights: str | None,
    cluster: str | None,
) -> Sample:
    n_read = n_rows(columns)
    keep = np.ones(n_read, dtype=bool)
    missing = {}
    for name, column in columns.items():
        if count := int(np.count_nonzero(gaps := is_missing(column))):
            missing[name] = count
            keep &= ~gaps
    n_complete = int(np.count_nonzero(keep))
    if not n_complete:
        raise _no_rows(n_read, missing)
    if weights is not None:
        keep &= weight_values(columns[weights], keep) > 0
        if not keep.any():
            raise ModelError(f"Every complete row has a weight of 0. Check {weights!r}.")
    kept = np.flatnonzero(keep)
    analysed = columns if len(kept) == n_read else _take(columns, kept)
    dropped = _take({name: columns[name] for name in sources(outcome)}, np.flatnonzero(~keep))
    return Sample(
        source=source,
        columns=analysed,
        row_numbers=kept + 1,
        weights=None if weights is None else _weights(analysed[weights]),
        clusters=None if cluster is None else _clusters(analysed[cluster]),
        n_read=n_read,
        missing=missing,
        n_missing=n_read - n_complete,
        n_zero_weight=n_complete - len(kept),
        excluded_outcome=_where_defined(outcome, dropped, analysed),
    )


def is_missing(column: Column) -> Flags:
    return np.isnan(column.values) if isinstance(column, NumericColumn) else column.codes < 0


def weight_values(column: Column, among: Flags | bool = True) -> Floats:
    """Return a column's values, which must be fit to be weights `among` those rows."""
    if not isinstance(column, NumericColumn) and column.numbers is None:
        raise DataError(f"The weights, {column.name!r}, are text. Name a column of numbers.")
    values = numbers(column)
    if (is_unfit := among & ((values < 0) | np.isinf(values))).any():
        raise DataError(
            f"The weights, {column.name!r}, are negative or infinite in "
            f"{rows_text(np.flatnonzero(is_unfit) + 1)}. Correct or remove those rows."
        )
    return values


def _take(columns: Mapping[str, Column], rows: Integers) -> dict[str, Column]:
    return {
        name: replace(column, values=column.values[rows])
        if isinstance(column, NumericColumn)
        else replace(column, codes=column.codes[rows])
        for name, column in columns.items()
    }


def _no_rows(n_read: int, missing: Mapping[str, int]) -> ModelError:
    if not n_read:
        return ModelError("The data have no rows. Check the file, and the sheet if it has several.")
    worst = sorted(missing, key=lambda name: -missing[name])
    return ModelError(
        f"None of the {n_read:,} rows is complete: "
        f"{some(f'{name!r} is missing in {missing[name]:,}' for name in worst)}. Leave out the "
        "columns with the most gaps."
    )


def _weights(column: Column) -> NumericVariable:
    name, values = column.name, numbers(column)[:, np.newaxis]
    return NumericVariable(name=name, expression=Name(name), sources=(name,), values=values)


def _clusters(column: Column) -> FactorVariable:
    name, (levels, codes) = column.name, observed(column)
    if len(levels) == 1:
        raise ModelError(
            f"{name!r} puts all the analysed rows in one cluster, and clustered errors need at "
            "least two. Cluster by another column, or not at all."
        )
    return FactorVariable(
        name=name, expression=Name(name), sources=(name,), levels=tuple(levels), codes=codes
    )


def _where_defined(
    outcome: Expression, rows: Mapping[str, Column], analysed: Mapping[str, Column]
) -> Floats:
    gaps = np.logical_or.reduce([is_missing(column) for column in rows.values()])
    rows = _take(rows, np.flatnonzero(~gaps))
    if not n_rows(rows):
        return np.empty(0)
    evaluator = Evaluator(analysed)
    try:
        evaluator.values(outcome, analysed)
    except UndefinedError:
        return np.empty(0)  # The model is refused, with its rows named, when it is built.
    while n_rows(rows):
        try:
            return evaluator.values(outcome, rows)
        except UndefinedError as undefined:
            rows = _take(rows, np.delete(np.arange(n_rows(rows)), undefined.positions))
    return np.empty(0)
