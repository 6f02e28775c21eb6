"""What a report tells of the analysed rows before any model, all unweighted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats, runs
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.selection import excluded_values
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .by_group import ByGroup, by_group
from .moments import Moments, centring, moments_of_one
from .overview import Overview, are_ordinary, as_groups, is_event, overview_of
from .panel import AbsorbedGroups, panel_of

_MOST_CODES = 10
_MOST_CELLS = 10_000
_MOST_CELLS_DESCRIBED = 24


@dataclass(frozen=True, kw_only=True)
class Group:
    variable: str
    level: str
    n: int
    share: float
    mean: float
    """Of the outcome, as is the SD."""
    sd: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class CrossedGroups:
    factors: tuple[FactorVariable, ...]
    groups: dict[tuple[str, ...], Group]
    """By their levels, in the order of display."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Descriptives(Overview):
    groups: tuple[Group, ...]
    cells: CrossedGroups | None
    """Of crossed factors under fixed effects, where the findings have no means."""
    by_group: ByGroup | None
    panel: AbsorbedGroups | None
    excluded: Moments | None
    """The outcome in the rows that were dropped."""
    cluster_sizes: tuple[int, int] | None
    """The rows in the smallest cluster and in the largest."""
    possible_codes: tuple[str, ...]
    """Predictors taken as numbers that hold only a few small whole ones."""
    empty_cells: tuple[tuple[tuple[FactorVariable, str], ...], ...]

    def numbers(self) -> dict[str, Any]:
        return super().numbers() | {
            "excluded_outcome": self.excluded,
            "groups": (*self.groups, *(self.cells.groups.values() if self.cells else ())),
            "fixed_effects": self.panel.numbers() if self.panel else [],
            "by_group": self.by_group.numbers() if self.by_group else [],
        }


def describe(
    fit: Inference, focal: Sequence[str] = (), *, beside: Sequence[Inference] = ()
) -> Descriptives:
    """`beside` are the other fits that are reported with it."""
    model = fit.model
    overview = overview_of(model, level=fit.level, are_tested=are_ordinary([fit, *beside]))
    dropped = excluded_values(model.sample, model.outcome.expression)
    dropped_outcome = NumericVariable(
        name=model.outcome.name,
        expression=model.outcome.expression,
        sources=(),
        values=dropped[:, None],
    )
    return Descriptives(
        **vars(overview),
        panel=panel_of(model),
        by_group=by_group(model, overview, focal),
        groups=tuple(g for v in _groupings(model) for g in _groups(v, model)),
        cells=_cells(model),
        excluded=moments_of_one(dropped_outcome) if len(dropped) else None,
        cluster_sizes=_cluster_sizes(model.sample.clusters),
        possible_codes=tuple(
            v.name for v in model.variables if isinstance(v, NumericVariable) and _may_be_codes(v)
        ),
        empty_cells=_empty_cells(model),
    )


def outcome_histogram(model: Model) -> tuple[Floats, Floats]:
    """Return the counts and the edges of Sturges' bins."""
    counts, edges = np.histogram(model.outcome.values[:, 0], bins="sturges")
    return counts.astype(np.float64), edges


def _groupings(model: Model) -> Sequence[Variable]:
    """Columns of two codes count beside the factors where there is nothing else."""
    variables = [as_groups(each, model) for each in model.variables]
    if all(isinstance(each, FactorVariable) or _has_both(each) for each in variables):
        return variables
    return [each for each in model.variables if isinstance(each, FactorVariable)]


def _has_both(variable: Variable) -> bool:
    return is_event(variable) and bool(variable.values.any()) and not variable.values.all()


def _groups(factor: Variable, model: Model) -> list[Group]:
    if isinstance(factor, FactorVariable):
        levels, codes = factor.levels, factor.codes
    else:
        levels, codes = ("0", "1"), factor.values[:, 0].astype(np.intp)
    outcome, size = model.outcome.values[:, 0], len(levels)
    values, _ = centring(model.outcome)
    counts, totals = np.bincount(codes), np.bincount(codes, outcome)
    centres = np.bincount(codes, values) / counts
    squares = np.zeros(size)
    for rows in runs(len(codes), max(size, 2**16)):
        squares += np.bincount(codes[rows], (values[rows] - centres.take(codes[rows])) ** 2, size)
    return [
        Group(
            variable=factor.name,
            level=level,
            n=int(n),
            share=float(n / len(codes)),
            mean=float(total / n),
            sd=math.sqrt(square / (n - 1)) if n > 1 else None,
        )
        for level, n, total, square in zip(levels, counts, totals, squares, strict=True)
    ]


def _cells(model: Model) -> CrossedGroups | None:
    """Describe the largest product of factors, if it has few cells and each has cases."""
    if not model.absorbed or is_event(model.outcome):
        return None
    crossings = (
        tuple(v for v in term.variables if isinstance(v, FactorVariable))
        for term in model.terms
        if all(isinstance(v, FactorVariable) for v in term.variables)
    )
    factors = max(crossings, key=len, default=())
    shape = tuple(len(factor.levels) for factor in factors)
    if len(factors) < 2 or math.prod(shape) > _MOST_CELLS_DESCRIBED:
        return None
    codes = np.ravel_multi_index([factor.codes for factor in factors], shape)
    if not np.bincount(codes, minlength=math.prod(shape)).all():
        return None
    levels = list(product(*(factor.levels for factor in factors)))
    crossed = replace(
        factors[0],
        name=":".join(factor.name for factor in factors),
        levels=tuple(map(":".join, levels)),
        codes=codes,
    )
    groups = dict(zip(levels, _groups(crossed, model), strict=True))
    shown = product(*([each.levels[i] for i in each.display_order] for each in factors))
    return CrossedGroups(factors=factors, groups={cell: groups[cell] for cell in shown})


def _cluster_sizes(clusters: FactorVariable | None) -> tuple[int, int] | None:
    if clusters is None:
        return None
    sizes = np.bincount(clusters.codes)
    return int(sizes.min()), int(sizes.max())


def _may_be_codes(variable: NumericVariable) -> bool:
    values = variable.values[:, 0]
    if not isinstance(variable.expression, Name) or not 0 <= values[0] <= _MOST_CODES:
        return False
    if values.min() < 0 or values.max() > _MOST_CODES or (values != np.rint(values)).any():
        return False
    return 2 < len(np.flatnonzero(np.bincount(values.astype(np.intp)))) <= len(values) / 2


def _empty_cells(model: Model) -> tuple[tuple[tuple[FactorVariable, str], ...], ...]:
    cells: dict[tuple[tuple[FactorVariable, str], ...], None] = {}
    for term in model.terms:
        factors = [v for v in term.variables if isinstance(v, FactorVariable)]
        shape = tuple(len(factor.levels) for factor in factors)
        if len(factors) < 2 or math.prod(shape) > _MOST_CELLS:
            continue
        counts = np.bincount(
            np.ravel_multi_index([f.codes for f in factors], shape), minlength=math.prod(shape)
        )
        for codes in np.argwhere(counts.reshape(shape) == 0):
            cell = tuple((f, f.levels[code]) for f, code in zip(factors, codes, strict=True))
            if not any(
                part in cells for size in range(2, len(cell)) for part in combinations(cell, size)
            ):
                cells[cell] = None
    return tuple(cells)
