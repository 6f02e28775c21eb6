"""Residuals that follow on from one another in time."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.sample.doubts.column_names import names_a_time, names_time_elapsed
from twicefit.formulas.sample.doubts.unused import UnusedColumns, keys

from .grading import Grade, graded
from .residuals import Residuals

NOTICEABLE_AUTOCORRELATION, LARGE_AUTOCORRELATION = 0.1, 0.2
_LEAST_TIMES = 12
_MOST_SHARED_TIMES = 0.05

Layout: TypeAlias = Literal["sorted", "unsorted", "stacked"]
"""The rows run forwards or backwards in time; do not; or are long series, one under another."""


@dataclass(frozen=True, kw_only=True)
class DurbinWatson:
    statistic: float
    autocorrelation: float | None = None
    p_value: float | None = None
    """Two-sided. Like the autocorrelation, it is found only for rows in time order."""


@dataclass(frozen=True, kw_only=True)
class SerialCorrelation:
    statistic: float
    """Durbin and Watson's."""
    autocorrelation: float
    """Of the residuals, at lag 1."""
    p_value: float
    verdict: Grade


@dataclass(frozen=True, kw_only=True)
class TimeSeries:
    """Columns that put the rows in time order, and the residuals in that order."""

    columns: tuple[str, ...]
    """One, or a larger and a smaller unit such as year and month."""
    layout: Layout
    correlation: SerialCorrelation

    @property
    def sorting(self) -> dict[str, str]:
        """The option that puts the rows in this order, if they need one."""
        return {"sort": self.columns[0]} if self.layout == "unsorted" else {}


def durbin_watson(errors: Floats) -> float:
    steps = np.diff(errors)
    return float(steps @ steps) / len(errors)


def serial_correlation(residuals: Residuals, order: Integers | None = None) -> SerialCorrelation:
    """Judge the rows as they stand, or in the given order.

    The p value is two-sided, from a normal curve with the statistic's exact mean and variance.
    """
    n, errors, basis = residuals.n, residuals.unit, residuals.rows.basis
    df = n - residuals.rank  # Absorbed seasons are left out of the traces too, and nearly cancel.
    if order is not None:
        errors, basis = errors[order], basis[order]
    statistic, autocorrelation = durbin_watson(errors), float(errors[1:] @ errors[:-1]) / n
    # With D the differencing matrix and A = D'D, find Q'AQ and the trace of Q'A²Q.
    gram, lagged = np.zeros((residuals.rank, residuals.rank)), 0.0
    for rows, _ in residuals.rows.blocks():
        block = np.diff(basis[rows.start : rows.stop + 2], axis=0)
        own = block[: rows.stop - rows.start]
        gram += own.T @ own
        lagged += np.einsum("ij,ij->", block[1:], block[:-1])
    trace = 2 * (n - 1) - gram.trace()
    square_trace = 2 * (3 * n - 4) - 4 * (gram.trace() - lagged) + (gram * gram).sum()
    variance = 2 * (square_trace - trace**2 / df) / (df * (df + 2))
    p_value = 2 * float(special.ndtr(-abs(statistic - trace / df) / math.sqrt(variance)))
    return SerialCorrelation(
        statistic=statistic,
        autocorrelation=autocorrelation,
        p_value=p_value,
        verdict=graded(
            p_value,
            is_noticeable=abs(autocorrelation) >= NOTICEABLE_AUTOCORRELATION,
            is_large=abs(autocorrelation) >= LARGE_AUTOCORRELATION,
        ),
    )


def find_time_series(residuals: Residuals, unused: UnusedColumns) -> TimeSeries | None:
    """Return the series with the most correlated residuals, if the rows make one."""
    if residuals.is_scant or residuals.n < _LEAST_TIMES:
        return None
    used = residuals.model.sample.columns
    columns = {name: column for name, column in used.items() if _is_time(column)}
    on_top = {name: keys(column) for name, column in unused.top.items() if _is_time(column)}
    if any(map(_may_lead, [*on_top.values(), *map(keys, columns.values())])):
        columns |= unused.whole([*on_top])
    found = []
    for names, layout in _timelines(columns):
        order = np.argsort(keys(columns[names[0]]), kind="stable") if layout == "unsorted" else None
        correlation = serial_correlation(residuals, order)
        found.append(TimeSeries(columns=names, layout=layout, correlation=correlation))
    return max(
        found,
        key=lambda one: (
            one.correlation.verdict == "problem",
            one.layout == "sorted",
            one.correlation.autocorrelation,
        ),
        default=None,
    )


def _is_time(column: Column) -> bool:
    if names_a_time(column.name) or _is_date(column) or _runs_from_zero(column):
        return True
    if not isinstance(column, NumericColumn) or not len(column.values):
        return False
    return _are_years(column.values) and _is_regular(np.sort(column.values))


def _may_lead(times: Floats) -> bool:
    """Every timeline has a column that seldom falls or seldom repeats. Its top shows that too."""
    n_falls, n_distinct = np.count_nonzero(np.diff(times) < 0), len(np.unique(times))
    return bool(n_falls <= len(times) / 4 or n_distinct >= len(times) / 2)


def _is_date(column: Column) -> bool:
    return isinstance(column, NumericColumn) and column.is_date


def _timelines(columns: Mapping[str, Column]) -> Iterator[tuple[tuple[str, ...], Layout]]:
    """Yield the columns that give the rows times of their own, alone or in pairs."""
    shared: dict[str, Floats] = {}
    for name, column in columns.items():
        times = keys(column)
        if np.isnan(times).any():
            continue
        steps = np.diff(times)
        if not _are_distinct(np.diff(np.sort(times))):
            shared[name] = steps
            if np.mean(steps > 0) >= 1 - _MOST_SHARED_TIMES and _is_stacked_clock(column):
                yield (name,), "stacked"
        elif _is_clock(column):
            yield (name,), "sorted" if (steps >= 0).all() or (steps <= 0).all() else "unsorted"
        elif isinstance(column, FactorColumn) and _counts_years(column.levels):
            yield (name,), "sorted"  # Words such as "1990 Q1" are taken in the order given.
    for (large, steps), (small, small_steps) in permutations(shared.items(), 2):
        if (steps >= 0).all() and steps.any() and _are_distinct(small_steps[steps == 0]):
            yield (large, small), "sorted"
            return


def _is_clock(column: Column) -> bool:
    """Tell when a row was observed from how long something took, which is called "time" too."""
    if not isinstance(column, NumericColumn):
        return False
    if column.is_date or _runs_from_zero(column):
        return True
    return _are_years(column.values) or _is_regular(np.unique(column.values))


def _is_stacked_clock(column: Column) -> bool:
    """Many durations in whole seconds fill a regular grid too, but rise by uneven steps."""
    times = keys(column)
    return _is_clock(column) and (_is_date(column) or _are_years(times) or _is_regular(times))


def _runs_from_zero(column: Column) -> bool:
    """Say whether the column counts up the time since the first row, in steps of any length."""
    if not (isinstance(column, NumericColumn) and names_time_elapsed(column.name)):
        return False
    return column.values[:1].tolist() == [0] and bool((np.diff(column.values) >= 0).all())


def _are_distinct(steps: Floats) -> bool:
    return bool(len(steps) and np.mean(steps == 0) <= _MOST_SHARED_TIMES)


def _are_years(values: Floats) -> bool:
    return bool(values.min() >= 1500 and values.max() <= 2100)


def _is_regular(in_order: Floats) -> bool:
    """Say whether most steps are of one length, as between the times of a schedule."""
    steps = np.diff(in_order)
    usual = np.median(steps) if len(steps) else 0
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= usual / 8) >= 0.6)


def _counts_years(texts: Sequence[str]) -> bool:
    return all(re.search(r"(?<!\d)(1[5-9]|20)\d\d", text) for text in texts[:100])
