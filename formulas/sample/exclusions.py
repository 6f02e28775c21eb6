"""The rules that exclude rows, each from those that the earlier ones left."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import DataError, FormulaError, ModelError, some
from twicefit.formulas.data.rows import is_missing
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.language.evaluation import (
    numbers,
    rows_text,
)
from twicefit.formulas.language.groupings import Grouping, groupings_text
from twicefit.formulas.language.levels import level_names
from twicefit.formulas.language.row_values import RowEvaluator, RowValues
from twicefit.formulas.language.trees import expression_text, sources

from .groups import singletons
from .preparation import Criterion
from .recipes import refuse_undefined
from .records import Exclusion, Reason

_SECONDS_A_DAY = 86_400


class Selection:
    """The rows that are still in, and why each other one is out."""

    def __init__(self, n_read: int) -> None:
        self.is_kept = np.ones(n_read, dtype=bool)
        self.exclusions: list[Exclusion] = []

    def exclude(self, reason: Reason, is_out: Flags, criterion: Criterion | None = None) -> None:
        positions = np.flatnonzero(self.is_kept & is_out)
        if len(positions) or reason == "not met":
            exclusion = Exclusion(reason=reason, row_numbers=positions + 1, criterion=criterion)
            self.exclusions.append(exclusion)
            self.is_kept[positions] = False

    def require(self, criterion: Criterion, values: Mapping[str, RowValues]) -> None:
        text, n_left = expression_text(criterion.condition), int(self.is_kept.sum())
        try:
            found = RowEvaluator(values, self.is_kept.copy()).truth(criterion.condition)
        except FormulaError as error:
            raise FormulaError(f"In the condition {text}: {error}") from None
        refuse_undefined(f"Part of the condition {text}", found.is_undefined & self.is_kept)
        is_unknown = found.is_absent & self.is_kept
        self.exclude("not met", numbers(found.column) == 0, criterion)
        self.exclude("unknown", is_unknown, criterion)
        if n_left and not self.is_kept.any():
            left = "" if n_left == len(is_unknown) else " that were still in"
            unknown = f"; it is unknown in {is_unknown.sum():,}" if is_unknown.any() else ""
            spans = [_span(values[name].column) for name in sources(criterion.condition)]
            raise ModelError(
                f"None of the {n_left:,} rows{left} meets {text}{unknown}. {''.join(spans[:3])}A "
                "condition says which rows to keep: check it."
            )

    def exclude_incomplete(self, gaps: Mapping[str, Flags]) -> dict[str, int]:
        """Return the number of gaps in each column that has any."""
        n_left = int(np.count_nonzero(self.is_kept))
        is_incomplete = np.zeros_like(self.is_kept)
        missing = {}
        for name, is_gap in gaps.items():
            if count := int(np.count_nonzero(is_gap & self.is_kept)):
                missing[name] = count
                is_incomplete |= is_gap
        self.exclude("missing values", is_incomplete)
        if not self.is_kept.any():
            raise _no_rows(n_left, missing)
        return missing

    def exclude_weightless(self, weights: Column) -> None:
        self.exclude("zero weight", weight_values(weights, self.is_kept) == 0)
        if not self.is_kept.any():
            raise ModelError(f"Every complete row has a weight of 0. Check {weights.name!r}.")

    def exclude_singletons(
        self, absorbed: Sequence[Grouping], columns: Mapping[str, Column]
    ) -> None:
        """They say nothing about any slope, and would count as evidence in clustered errors."""
        self.exclude("singleton", singletons(absorbed, columns, self.is_kept))
        if not self.is_kept.any():
            raise ModelError(
                f"No group of{groupings_text(absorbed).removeprefix(' |')} is left with two rows, "
                "so nothing varies within one. Absorb a column whose values repeat, such as the "
                "firm or the person."
            )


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


def _span(column: Column) -> str:
    if isinstance(column, FactorColumn) or is_missing(column).all():
        return ""
    ends = [float(np.nanmin(column.values)), float(np.nanmax(column.values))]
    low, high = (f"{each:g}" for each in ends)
    if column.is_date:
        low, high = level_names(column, ends)
    elif column.is_time:
        low, high = (str(timedelta(seconds=round(days * _SECONDS_A_DAY))) for days in ends)
    return f"In the data, {column.name!r} runs from {low} to {high}. "


def _no_rows(n_read: int, missing: Mapping[str, int]) -> ModelError:
    if not n_read:
        return ModelError("The data have no rows. Check the file, and the sheet if it has several.")
    worst = sorted(missing, key=lambda name: -missing[name])
    return ModelError(
        f"None of the {n_read:,} rows is complete: "
        f"{some(f'{name!r} is missing in {missing[name]:,}' for name in worst)}. Leave out the "
        "columns with the most gaps."
    )
