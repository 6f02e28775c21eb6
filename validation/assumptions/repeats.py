"""Rows that come from the same person, firm or plot, by the values of an unused column."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.sample.doubts.column_names import names_a_factor, names_a_time, names_a_unit
from twicefit.formulas.sample.doubts.unused import UnusedColumns, counts_up, is_label, keys
from twicefit.formulas.sample.variables import NumericVariable

from .grading import CONVINCING, SUGGESTIVE, FTest, Grade, share_test
from .groups import LEAST_GROUPS, RowGroups
from .residuals import NEGLIGIBLE, Residuals

LARGE_DESIGN_EFFECT = 1.2
LARGE_ERROR_RATIO = 1.15
_DESIGN_EFFECT_ON_MEANS = 2
"""From here the intervals of means and predictions count too, and not only those of slopes."""
_SEVERAL_GROUPS, _MANY_GROUPS = 8, 20
_LEAST_KNOWN_SHARE = 0.9
_MOST_NAMES_AS_IS = 4


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """A column whose repeating values may mark the rows of one person or group."""

    column: str
    n_rows: int
    n_groups: int
    largest_group: int
    intraclass_correlation: float
    """Of the residuals."""
    design_effect: float
    test: FTest
    verdict: Grade
    error_ratios: tuple[float, float] | None = None
    """For a problem: the lowest and highest ratio of a true interval to the classical one."""

    @property
    def errors_are(self) -> str:
        """Say how errors that ignore the correlation go wrong; within groups they are too large."""
        low, high = self.error_ratios or (1, LARGE_ERROR_RATIO)
        if low > 1 / LARGE_ERROR_RATIO:
            return "too small"
        return "too large" if high < LARGE_ERROR_RATIO else "too small or too large"


def find_repeats(
    residuals: Residuals, unused: UnusedColumns, *, apart_from: Collection[str] = ()
) -> Repeats | None:
    """Return the gravest case. It is a problem only if it would change a standard error."""
    names = [
        name
        for name, column in unused.top.items()
        if name not in apart_from
        and (names_a_unit(name) or is_label(column))
        and (unused.is_short or _is_worth_reading(column, residuals.unit[unused.is_on_top]))
    ]
    used = residuals.model.sample.columns
    candidates = [RowGroups(one) for one in unused.whole(names).values() if not counts_up(one)]
    # A subject's number that was fitted as a slope does nothing for the dependence.
    candidates += filter(_numbers_units, (RowGroups(used[name]) for name in _slopes(residuals)))
    found = filter(None, (_judged(residuals, groups, unused) for groups in candidates))
    return max(
        found,
        key=lambda one: (
            one.verdict == "problem",
            not names_a_time(one.column),
            names_a_unit(one.column),
            one.design_effect,
        ),
        default=None,
    )


def _slopes(residuals: Residuals) -> list[str]:
    """List the columns of whole numbers that enter the model as they stand."""
    names = [
        one.expression.column
        for one in residuals.model.variables
        if isinstance(one, NumericVariable) and isinstance(one.expression, Name)
    ]
    return [name for name in names if is_label(residuals.model.sample.columns[name])]


def _numbers_units(groups: RowGroups) -> bool:
    if names_a_unit(groups.column.name):
        return True
    is_many = groups.count >= _MANY_GROUPS and not names_a_time(groups.column.name)
    return is_many and groups.is_balanced and groups.is_in_runs


def named_repeats(residuals: Residuals, unused: UnusedColumns) -> Repeats | None:
    """Go by names and the design effect alone, as analyses stored in format 1 did."""
    names = [name for name in unused.top if names_a_unit(name)][:_MOST_NAMES_AS_IS]
    found = []
    for column in unused.whole(names).values():
        if repeats := _alikeness(residuals.unit, RowGroups(column)):
            is_large = repeats.design_effect >= LARGE_DESIGN_EFFECT
            is_grave = is_large and repeats.test.p_value < CONVINCING
            found.append(replace(repeats, verdict="problem") if is_grave else repeats)
    return max(found, key=lambda one: (one.verdict == "problem", one.design_effect), default=None)


def _is_worth_reading(column: Column, errors: Floats) -> bool:
    """Say whether the top of a long table leaves it open that the column marks repeated rows."""
    groups = RowGroups(column)
    if names_a_unit(column.name) or groups.is_in_runs or groups.count > groups.n / 2:
        return True
    repeats = _alikeness(errors, groups)
    return bool(repeats and repeats.test.p_value < SUGGESTIVE)


def _judged(residuals: Residuals, groups: RowGroups, unused: UnusedColumns) -> Repeats | None:
    repeats = _alikeness(residuals.unit, groups)
    if not repeats:
        return None
    is_named = names_a_unit(repeats.column)
    is_split_plot = repeats.intraclass_correlation > 0 and _is_a_split_plot(groups, residuals)
    if is_split_plot or _is_convincing(repeats, groups, residuals, unused):
        low, high = _error_ratios(residuals, groups, repeats.intraclass_correlation)
        if repeats.design_effect >= _DESIGN_EFFECT_ON_MEANS:
            high = max(high, math.sqrt(repeats.design_effect))
        if is_split_plot:
            high *= _widening(residuals, groups)
        if max(high, 1 / low) >= LARGE_ERROR_RATIO:
            return replace(repeats, verdict="problem", error_ratios=(low, high))
    # A name merits a caution, unless so few values repeat that cases may share a name by chance.
    could_matter = groups.count <= 0.9 * groups.n
    is_unused = repeats.column not in residuals.model.sample.columns
    return repeats if is_named and is_unused and could_matter else None


def _alikeness(errors: Floats, groups: RowGroups) -> Repeats | None:
    """Run a one-way analysis of variance of the residuals."""
    n, count, sizes = groups.n, groups.count, groups.sizes
    if not LEAST_GROUPS <= count < n:
        return None
    errors = errors - errors[groups.is_known].mean()
    squares = float(errors[groups.is_known] @ errors[groups.is_known])
    share = min(float(groups.totals(errors) ** 2 @ (1 / sizes)) / (squares or 1), 1.0)
    if share < NEGLIGIBLE:  # The model has these groups already, under another name.
        return None
    between, within = share / (count - 1), (1 - share) / (n - count)
    companions = float(sizes @ sizes) / n
    typical_size = (n - companions) / (count - 1)
    correlation = (between - within) / (between + (typical_size - 1) * within)
    return Repeats(
        column=groups.column.name,
        n_rows=n,
        n_groups=count,
        largest_group=int(sizes.max()),
        intraclass_correlation=correlation,
        design_effect=1 + (companions - 1) * correlation,
        test=share_test(share, count - 1, n - count),
        verdict="caution",
    )


def _is_convincing(
    repeats: Repeats, groups: RowGroups, residuals: Residuals, unused: UnusedColumns
) -> bool:
    """Tell units that were measured repeatedly from a predictor that the model leaves out.

    Both make residuals alike. But units are many, or have equally many rows, and their order
    means nothing.
    """
    p, correlation = repeats.test.p_value, repeats.intraclass_correlation
    if p >= SUGGESTIVE or groups.is_known.mean() < _LEAST_KNOWN_SHARE:
        return False
    is_an_amount = isinstance(groups.column, NumericColumn) and groups.has_trend_in(residuals.unit)
    if names_a_unit(repeats.column):
        # "school" can be years of it, and "family" its size.
        is_few_numbers = isinstance(groups.column, NumericColumn) and groups.count < _MANY_GROUPS
        is_doubtful = is_an_amount or (is_few_numbers and groups.is_lopsided)
        return groups.is_balanced or (p < CONVINCING and (groups.is_in_runs or not is_doubtful))
    if names_a_factor(repeats.column) or (groups.count <= _MANY_GROUPS and correlation < 0.15):
        return False
    if groups.is_balanced:
        if groups.count < _SEVERAL_GROUPS:
            return p < CONVINCING and repeats.largest_group <= 15
        return p < CONVINCING or correlation >= 0.2
    if p >= 1e-4 or is_an_amount:
        return False
    if groups.is_lopsided:
        times = _times(residuals.model.sample.columns, unused)
        if not any(groups.is_a_panel_in(time) for time in times):
            return False
    if groups.is_in_runs:
        return groups.count >= 10 and correlation >= 0.1
    if groups.count < _MANY_GROUPS or correlation < 0.3:
        return False
    return not _tracks_outcome(groups, residuals)


def _predictors(residuals: Residuals) -> list[Column]:
    model = residuals.model
    names = {name for variable in model.variables for name in variable.sources}
    return [column for name, column in model.sample.columns.items() if name in names]


def _has_own_predictor(groups: RowGroups, residuals: Residuals) -> bool:
    """Say whether some predictor describes whole groups, as a treatment or a person's sex does."""
    others = [column for column in _predictors(residuals) if column.name != groups.column.name]
    return any(groups.n_pairs(column) == groups.count for column in others)


def _is_a_split_plot(groups: RowGroups, residuals: Residuals) -> bool:
    """Say whether one predictor is constant in each group, and another runs through each.

    This layout is evidence by itself. With few groups, a test of their residuals has little power.
    """
    if groups.count < _SEVERAL_GROUPS or not groups.is_known.all() or not groups.is_balanced:
        return False
    runs_through = any(
        len(pd.unique(keys(column))) == groups.sizes.max() and groups.n_pairs(column) == groups.n
        for column in _predictors(residuals)
    )
    return runs_through and _has_own_predictor(groups, residuals)


def _widening(residuals: Residuals, groups: RowGroups) -> float:
    """Find how much wider an interval is on the groups' degrees of freedom than on the rows'."""
    spent = sum(
        groups.totals(column) ** 2 @ (1 / groups.sizes) for column in residuals.rows.basis.T
    )
    critical = special.stdtrit([max(groups.count - spent, 1), residuals.df], 0.975)
    return float(critical[0] / critical[1])


def _tracks_outcome(groups: RowGroups, residuals: Residuals) -> bool:
    """Say whether the numbers go with the outcome, as a measurement's do and a unit's do not."""
    if not isinstance(groups.column, NumericColumn) or _has_own_predictor(groups, residuals):
        return False  # Units are often numbered by treatment.
    outcome = residuals.rows.fitted + residuals.rows.residuals
    return groups.has_trend_in(outcome - outcome[groups.is_known].mean())


def _times(used: Mapping[str, Column], unused: UnusedColumns) -> list[Column]:
    dated = unused.whole([name for name in unused.top if names_a_time(name)])
    return [*dated.values(), *(used[name] for name in used if names_a_time(name))]


def _error_ratios(
    residuals: Residuals, groups: RowGroups, correlation: float
) -> tuple[float, float]:
    """Find the slopes' true over their classical errors, were all pairs in a group this alike.

    Unlike clustered errors themselves, this is steady with few groups.
    """
    rows = residuals.rows
    to_slopes = rows.to_coefficients
    if residuals.model.has_intercept and residuals.rank > 1:
        to_slopes = to_slopes[1:]
    to_slopes = to_slopes / np.linalg.norm(to_slopes, axis=1, keepdims=True)
    totals = np.column_stack([groups.totals(column) for column in rows.basis.T])
    shared = ((to_slopes @ (totals.T @ totals)) * to_slopes).sum(axis=1)
    ratios = np.sqrt(np.maximum(1 + correlation * (shared - 1), NEGLIGIBLE))
    return float(ratios.min()), float(ratios.max())
