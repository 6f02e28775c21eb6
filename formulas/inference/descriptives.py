"""Means, SDs, group sizes and correlations of the analysed rows, all unweighted."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.selection import excluded_values
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable

from .correlation import CorrelationTest, correlation_test

MOST_CORRELATED = 15
"""With more variables than this, each is correlated with the outcome alone."""

_TYPED_DIGITS = 15
_MOST_CODES = 10
_MOST_CELLS = 10_000
_BLOCK_ROWS = 32_768


@dataclass(frozen=True, kw_only=True)
class Moments:
    variable: str
    n: int
    mean: float
    sd: float | None
    min: float
    max: float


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
class Descriptives:
    variables: tuple[NumericVariable, ...]
    """The outcome as modelled, then the numeric columns as they stand in the data."""
    moments: tuple[Moments, ...]
    groups: tuple[Group, ...]
    correlations: dict[tuple[int, int], CorrelationTest]
    """By positions in `variables`, the earlier first; a constant has none."""
    correlations_are_tested: bool
    """Their tests assume what classical errors do, so other errors or weights withhold them."""
    excluded: Moments | None
    """The outcome in the rows that were dropped."""
    cluster_sizes: tuple[int, int] | None
    """The rows in the smallest cluster and in the largest."""
    possible_codes: tuple[str, ...]
    """Predictors taken as numbers that hold only a few small whole ones."""
    empty_cells: tuple[tuple[tuple[FactorVariable, str], ...], ...]

    def correlation_numbers(self) -> list[dict[str, Any]]:
        rows = []
        for (i, j), test in self.correlations.items():
            first, second = self.variables[i].name, self.variables[j].name
            numbers = asdict(test) if self.correlations_are_tested else {"r": test.r, "n": test.n}
            rows.append({"pair": f"{first}, {second}", **numbers})
        return rows


def describe(fit: Inference) -> Descriptives:
    model = fit.model
    variables = _numeric_variables(model)
    moments, products = _moments(variables)
    lengths = np.sqrt(products.diagonal())
    pairs = combinations(range(len(variables)), 2)
    dropped = excluded_values(model.sample, model.outcome.expression)
    dropped_outcome = NumericVariable(
        name=model.outcome.name,
        expression=model.outcome.expression,
        sources=(),
        values=dropped[:, None],
    )
    return Descriptives(
        variables=variables,
        moments=moments,
        groups=tuple(
            g for v in model.variables if isinstance(v, FactorVariable) for g in _groups(v, model)
        ),
        correlations={
            (i, j): correlation_test(
                _unit_bounded(products[i, j] / lengths[i] / lengths[j]),
                model.sample.n,
                level=fit.level,
            )
            for i, j in pairs
            if lengths[i] and lengths[j] and (i == 0 or len(variables) <= MOST_CORRELATED)
        },
        correlations_are_tested=fit.errors.is_classical and not model.sample.weights,
        excluded=_moments([dropped_outcome])[0][0] if len(dropped) else None,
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


def _numeric_variables(model: Model) -> tuple[NumericVariable, ...]:
    numeric = [model.outcome, *(v for v in model.variables if isinstance(v, NumericVariable))]
    columns = [model.sample.columns[name] for variable in numeric for name in variable.sources]
    found = {model.outcome.name: model.outcome}
    for column in columns:
        if isinstance(column, NumericColumn) and column.name not in found:
            found[column.name] = NumericVariable(
                name=column.name,
                expression=Name(column.name),
                sources=(column.name,),
                values=column.values[:, None],
            )
    return tuple(found.values())


def _centring(values: Floats) -> tuple[Floats, float]:
    """Return numbers and a centre whose differences are the deviations from the mean."""
    mean = float(values.mean())
    if values.max() - values.min() > 1e-5 * abs(mean):
        return values, mean
    # So far from zero, the binary form of 1000000000000.4 has lost the digits that vary.
    grid = 10.0 ** (_TYPED_DIGITS - 1 - math.floor(math.log10(abs(mean) or 1)))
    whole = np.rint(values * grid)
    is_typed = np.array_equal(whole / grid, values)
    shifted = (whole - whole[0]) / grid if is_typed else values - values[0]
    return shifted, float(shifted.mean())


def _moments(variables: Sequence[NumericVariable]) -> tuple[tuple[Moments, ...], Floats]:
    """Return each variable's moments, and the sums of products of their deviations."""
    columns = [variable.values[:, 0] for variable in variables]
    centrings, n = [_centring(column) for column in columns], len(columns[0])
    products = np.zeros((len(columns), len(columns)))
    for start in range(0, n, _BLOCK_ROWS):
        block = np.array(
            [values[start : start + _BLOCK_ROWS] - centre for values, centre in centrings]
        )
        products += block @ block.T
    moments = tuple(
        Moments(
            variable=variable.name,
            n=n,
            mean=float(column.mean()),
            sd=math.sqrt(square / (n - 1)) if n > 1 else None,
            min=float(column.min()),
            max=float(column.max()),
        )
        for variable, column, square in zip(variables, columns, products.diagonal(), strict=True)
    )
    return moments, products


def _unit_bounded(r: float) -> float:
    return math.copysign(1, r) if abs(r) > 1 - 4 * np.finfo(float).eps else float(r)


def _groups(factor: FactorVariable, model: Model) -> list[Group]:
    outcome, codes = model.outcome.values[:, 0], factor.codes.astype(np.intp)
    values, _ = _centring(outcome)
    counts = np.bincount(codes)
    squares = np.bincount(codes, (values - (np.bincount(codes, values) / counts)[codes]) ** 2)
    totals = np.bincount(codes, outcome)
    return [
        Group(
            variable=factor.name,
            level=level,
            n=int(n),
            share=float(n / len(codes)),
            mean=float(total / n),
            sd=math.sqrt(square / (n - 1)) if n > 1 else None,
        )
        for level, n, total, square in zip(factor.levels, counts, totals, squares, strict=True)
    ]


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
