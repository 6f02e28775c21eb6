"""The reference engine's removal of fixed effects.

Effects are found in float64 but subtracted without rounding, so a result differs from the true one
only by a tiny further effect. That moves a cross-product by its square.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.model.fixed_effects import FixedEffects

from .slicing import BLOCK_ROWS
from .whitening import inverse_cholesky
from .wide import Wide

_GRID_BITS = 52
_TYPICAL_REACH = 4
"""Effects lie on a grid of so many bits below this many times a column's root mean square.

Whole numbers less such effects mostly fit one float, which makes their products cheap. The largest
value must not set the grid, or one outlier would coarsen every effect.
"""


@dataclass(frozen=True, eq=False)
class Within:
    """What the effects leave of a column."""

    values: Wide
    raw_squares: float
    """Of the whole sample's column, before any effects were removed."""
    cancellation: float = 1.0
    """How many times longer that was."""


class ReferenceAbsorption:
    def __init__(self, effects: FixedEffects, weights: Floats) -> None:
        """An omitted row has a weight of 0."""
        self._effects, self._weights = effects, weights
        others = [factor.codes for factor in effects.apart_from(effects.largest)]
        self._dummies = _Dummies(effects.largest.codes, others, weights)
        self._total_weight = float(weights.sum())
        self.rank = int(np.count_nonzero(self._dummies.reciprocals)) + len(self._dummies.mixing)

    def within(self, column: Wide, raw_squares: float | None = None) -> Within:
        """`raw_squares` are given for a column that has already lost some effects."""
        rest, squares = column, self._squares(column.high)
        raw_squares = raw_squares or squares
        for _ in range(2):  # The second pass removes what rounding left of the effects.
            typical = math.sqrt(squares / self._total_weight)
            rest, before = _less(rest, self._dummies.fitted(rest.high, typical)), squares
            squares = self._squares(rest.high)
            if before - squares <= tolerances.SLIGHT_EFFECTS * before:
                break
        if squares <= tolerances.ALIASING**2 * raw_squares:
            return Within(Wide(np.zeros_like(rest.high)), raw_squares)
        return Within(rest, raw_squares, math.sqrt(raw_squares / squares))

    def squares_about_mean(self, column: Wide) -> float:
        rest = column.high - np.average(column.high, weights=self._weights)
        if column.low is not None:
            rest += column.low
        rest -= np.average(rest, weights=self._weights)
        return self._squares(rest)

    @cached_property
    def rank_under_clusters(self) -> int:
        """A constant, and the further levels of each factor that no clusters contain."""
        effects = self._effects
        free = [self._n_groups(f.codes) - 1 for f in effects.factors if f not in effects.nested]
        return min(sum(free) + 1, self.rank)

    @cached_property
    def leverage(self) -> Floats:
        found = self._weights * self._dummies.reciprocals[self._dummies.groups]
        for start in range(0, len(found), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            found[rows] += np.square(self._dummies.orthonormal(rows)).sum(axis=0)
        return found

    def across_clusters(self, rows: slice) -> Floats:
        """Return, transposed, an orthonormal basis of the effects that clusters do not contain."""
        return self._across.orthonormal(rows)

    @cached_property
    def _across(self) -> "_Dummies":
        inner = self._effects.largest_nested
        others = [factor.codes for factor in self._effects.apart_from(inner)]
        return _Dummies(inner.codes if inner else None, others, self._weights)

    def _squares(self, values: Floats) -> float:
        return float(np.einsum("i,i,i", self._weights, values, values))

    def _n_groups(self, codes: Integers) -> int:
        return int(np.count_nonzero(np.bincount(codes, self._weights)))


class _Dummies:
    """The dummies of small factors, less their means within groups, made orthonormal."""

    def __init__(self, groups: Integers | None, small: Sequence[Integers], weights: Floats) -> None:
        self._weights, self._columns = weights, []
        self._width = 0
        for codes in small:
            self._columns.append(np.add(codes, self._width, dtype=np.intp))
            self._width += int(codes.max()) + 1
        self.groups = np.zeros(len(weights), np.intp)
        if groups is not None:
            self.groups = groups.astype(np.intp, copy=False)
        sizes = np.bincount(self.groups, weights)
        self.reciprocals = np.zeros(len(sizes))
        if groups is not None:
            np.divide(1, sizes, out=self.reciprocals, where=sizes > 0)
        counts = np.zeros((len(sizes), self._width))
        for columns in self._columns:
            np.add.at(counts.reshape(-1), self.groups * self._width + columns, weights)
        products = np.diag(counts.sum(axis=0))
        for one, other in permutations(self._columns, 2):
            np.add.at(products.reshape(-1), one * self._width + other, weights)
        self._means = counts * self.reciprocals[:, None]
        self.mixing = _orthonormalising(products - self._means.T @ counts, products.diagonal())

    def fitted(self, values: Floats, typical: float) -> Floats:
        """Return the least-squares fit, from effects on one grid, so that they add up exactly."""
        weighted = self._weights * values
        by_group = np.bincount(self.groups, weighted)
        by_dummy = -by_group @ self._means
        for columns in self._columns:
            by_dummy += np.bincount(columns, weighted, self._width)
        small = (self.mixing @ by_dummy) @ self.mixing
        own = by_group * self.reciprocals - self._means @ small
        reach = np.abs(own).max() + len(self._columns) * np.abs(small).max(initial=0)
        bits = _GRID_BITS - math.frexp(max(reach, _TYPICAL_REACH * typical))[1]
        own, small = (np.ldexp(np.rint(np.ldexp(each, bits)), -bits) for each in (own, small))
        fit: Floats = own[self.groups]
        for columns in self._columns:
            # With `out`, only a mode other than "raise" spares NumPy a fresh array.
            fit += small.take(columns, out=weighted, mode="clip")
        return fit

    def orthonormal(self, rows: slice) -> Floats:
        centred = -self._means[self.groups[rows]]
        for columns in self._columns:
            centred[np.arange(len(centred)), columns[rows]] += 1
        return np.asarray(self.mixing @ centred.T * np.sqrt(self._weights[rows]))


def _less(column: Wide, fit: Floats) -> Wide:
    """Subtract without rounding, in runs of rows that fit the processor's cache."""
    high, low = np.empty(len(fit)), None
    for start in range(0, len(high), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        rest = column[rows] - Wide(fit[rows])
        high[rows] = rest.high
        if rest.low is not None:
            low = np.zeros(len(fit)) if low is None else low
            low[rows] = rest.low
    return Wide(high, low)


def _orthonormalising(products: Floats, squares: Floats) -> Floats:
    """Return rows M with M P M' = I, passing over each dummy that the earlier ones explain."""
    # With this taken off, a redundant combination has less than nothing left, despite rounding.
    _, kept = inverse_cholesky(products - np.diag(tolerances.REDUNDANT_EFFECT * squares), floor=0.0)
    among_kept, _ = inverse_cholesky(products[np.ix_(kept, kept)], floor=0.0)
    mixing = np.zeros((len(among_kept), len(products)))
    mixing[:, kept] = among_kept
    return mixing
