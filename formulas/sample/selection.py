"""Choosing the analysed rows: complete in every column used, and of positive weight."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.errors import DataError, ModelError, some
from twicefit.formulas.data.table import Column, NumericColumn, Table
from twicefit.formulas.language.evaluation import (
    Evaluator,
    UndefinedError,
    n_rows,
    numbers,
    rows_text,
)
from twicefit.formulas.language.syntax import Expression, Name
from twicefit.formulas.language.trees import sources

from .columns import used_columns
from .factors import observed
from .records import Exclusion, Reason, Sample
from .variables import FactorVariable, NumericVariable


class _Selection:
    """The rows that are still in, and why each other one is out."""

    def __init__(self, n_read: int) -> None:
        self.is_kept = np.ones(n_read, dtype=bool)
        self.exclusions: list[Exclusion] = []

    def exclude(self, reason: Reason, is_out: Flags) -> None:
        positions = np.flatnonzero(self.is_kept & is_out)
        if len(positions):
            self.exclusions.append(Exclusion(reason=reason, row_numbers=positions + 1))
            self.is_kept[positions] = False


def select_sample(
    table: Table,
    expressions: Sequence[Expression],
    *,
    weights: str | None = None,
    clusters: Sequence[str] = (),
) -> Sample:
    """Return the one sample for every model that is made of these outcomes and predictors.

    First the columns are gathered, then each rule in turn excludes rows from those that are left.
    """
    columns, source = used_columns(table, expressions, weights=weights, clusters=clusters)

    selection = _Selection(n_rows(columns))
    missing = _exclude_incomplete(selection, columns)
    if weights is not None:
        _exclude_weightless(selection, columns[weights])

    kept = np.flatnonzero(selection.is_kept)
    analysed = _take(columns, kept) if selection.exclusions else columns
    return Sample(
        source=source,
        columns=analysed,
        row_numbers=kept + 1,
        weights=None if weights is None else _weights(analysed[weights]),
        clusterings=tuple(_clusters(analysed[name]) for name in clusters),
        exclusions=tuple(selection.exclusions),
        excluded_columns=_take(columns, np.flatnonzero(~selection.is_kept)),
        missing=missing,
    )


def excluded_values(sample: Sample, expression: Expression) -> Floats:
    """Return a model's variable in those excluded rows where it can be computed."""
    rows = {name: sample.excluded_columns[name] for name in sources(expression)}
    gaps = np.logical_or.reduce([is_missing(column) for column in rows.values()])
    rows = _take(rows, np.flatnonzero(~gaps))
    evaluator = Evaluator(sample.columns)
    while n_rows(rows):
        try:
            return evaluator.values(expression, rows)
        except UndefinedError as undefined:
            rows = _take(rows, np.delete(np.arange(n_rows(rows)), undefined.positions))
    return np.empty(0)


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


def _exclude_incomplete(selection: _Selection, columns: Mapping[str, Column]) -> dict[str, int]:
    """Return the number of gaps in each column that has any."""
    n_left = int(np.count_nonzero(selection.is_kept))
    is_incomplete = np.zeros_like(selection.is_kept)
    missing = {}
    for name, column in columns.items():
        gaps = is_missing(column) & selection.is_kept
        if count := int(np.count_nonzero(gaps)):
            missing[name] = count
            is_incomplete |= gaps
    selection.exclude("missing values", is_incomplete)
    if not selection.is_kept.any():
        raise _no_rows(n_left, missing)
    return missing


def _exclude_weightless(selection: _Selection, weights: Column) -> None:
    selection.exclude("zero weight", weight_values(weights, selection.is_kept) == 0)
    if not selection.is_kept.any():
        raise ModelError(f"Every complete row has a weight of 0. Check {weights.name!r}.")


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
