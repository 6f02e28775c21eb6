"""Remove fixed effects from columns, so that statsmodels fits what varies within the groups.

By the theorem of Frisch, Waugh and Lovell, the slopes and residuals are those of the model with a
dummy for every level.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from weakref import WeakKeyDictionary

import numpy as np
from scipy.linalg import norm

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.fixed_effects import FixedEffects
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable


class Absorption:
    def __init__(self, model: Model, omitted: Integers | None = None) -> None:
        assert model.absorbed
        self._effects: FixedEffects = model.absorbed
        weights = model.sample.weights
        self._weights = np.ones(model.sample.n) if weights is None else weights.values[:, 0].copy()
        if omitted is not None:
            self._weights[omitted] = 0
        self._roots = None if weights is None and omitted is None else np.sqrt(self._weights)
        largest = self._effects.largest
        self._span = _Span(largest.codes, self._effects.apart_from(largest), self._weights)
        self._outcome = model.outcome.values[:, 0]
        self.rank = self._span.rank

    @cached_property
    def outcome(self) -> Floats:
        """What the effects leave of it."""
        return self.within(self._outcome)

    def within(self, values: Floats, raw_length: float | None = None) -> Floats:
        """Return what the effects leave of a column: exactly 0 if that is only rounding.

        `raw_length` is given for a column that has already lost some effects.
        """
        before, rest = self.length(values), self._span.residuals(values)
        if (after := self.length(rest)) < before * math.sqrt(1 - tolerances.SLIGHT_EFFECTS):
            rest = self._span.residuals(rest)  # This removes what rounding left of the effects.
            after = self.length(rest)
        is_absorbed = after <= tolerances.ALIASING * (raw_length or before)
        return np.zeros_like(rest) if is_absorbed else rest

    def length(self, values: Floats) -> float:
        """SciPy's norm, unlike NumPy's, neither overflows nor underflows."""
        weighted = values if self._roots is None else values * self._roots
        return float(norm(weighted, check_finite=False))

    def centred_squares(self, values: Floats) -> float:
        return self.length(values - np.average(values, weights=self._weights)) ** 2

    def n_counted(self, errors: Covariance) -> int:
        """Effects within clusters cost clustered errors no degrees of freedom, as in fixest."""
        if not errors.is_clustered:
            return self.rank
        crossing = (each for each in self._effects.factors if each not in self._effects.nested)
        levels = (np.count_nonzero(np.bincount(each.codes, self._weights)) for each in crossing)
        return min(self.rank, 1 + sum(int(count) - 1 for count in levels))

    @cached_property
    def leverage(self) -> Floats:
        return self._span.leverage()

    def crossing_basis(self, rows: slice | Integers) -> Floats:
        """Return rows of an orthonormal basis of the effects that reach across clusters.

        CR2 needs these, and may ignore the rest (Pustejovsky & Tipton, 2018, theorem 2).
        """
        basis = self._crossing.basis_of_others(rows)
        if self._effects.nested:
            return basis
        return np.column_stack([basis, np.sqrt(self._weights[rows] / self._weights.sum())])

    @cached_property
    def _crossing(self) -> "_Span":
        nested = self._effects.largest_nested
        main = nested.codes if nested else np.zeros(len(self._weights), dtype=np.intp)
        return _Span(main, self._effects.apart_from(nested), self._weights)


_absorptions: WeakKeyDictionary[Model, Absorption] = WeakKeyDictionary()


def absorption_of(model: Model) -> Absorption:
    """The engine and the checks share that of the whole sample."""
    if model not in _absorptions:
        _absorptions[model] = Absorption(model)
    return _absorptions[model]


class _Span:
    """The dummies of a main factor, and what those leave of the dummies of a few small ones."""

    def __init__(self, main: Integers, others: Sequence[FactorVariable], weights: Floats) -> None:
        self._main, self._weights = main.astype(np.intp, copy=False), weights
        totals = np.bincount(self._main, weights)
        self._per_total = (totals > 0) / np.where(totals > 0, totals, 1)
        starts = np.cumsum([0, *(len(factor.levels) for factor in others)]).tolist()
        self._width = width = starts.pop()
        self._places = [
            np.add(f.codes, at, dtype=np.intp) for f, at in zip(others, starts, strict=True)
        ]
        """Each row's dummy in each small factor."""
        crossed = np.zeros((len(totals), width))
        for places in self._places:
            crossed += self._tabulated(self._main, places, len(totals))
        gram = np.diag(crossed.sum(axis=0))
        for first, second in permutations(self._places, 2):
            gram += self._tabulated(first, second, width)
        self._shares = crossed * self._per_total[:, None]
        """The means of the small dummies in each main group."""
        lengths = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
        left = (gram - crossed.T @ self._shares) / np.outer(lengths, lengths)
        sizes, directions = np.linalg.eigh(left)
        is_kept = sizes > tolerances.REDUNDANT_EFFECT
        self._root = directions[:, is_kept] / np.sqrt(sizes[is_kept]) / lengths[:, None]
        self.rank = int(np.count_nonzero(totals) + np.count_nonzero(is_kept))

    def residuals(self, values: Floats) -> Floats:
        weighted = self._weights * values
        totals = np.bincount(self._main, weighted)
        of_small = -totals @ self._shares
        for places in self._places:
            of_small += np.bincount(places, weighted, self._width)
        small = self._root @ (of_small @ self._root)
        rest: Floats = (self._shares @ small - totals * self._per_total)[self._main]
        for places in self._places:
            # With `out`, only a mode other than "raise" spares NumPy a fresh array.
            rest -= small.take(places, out=weighted, mode="clip")
        rest += values
        return rest

    def leverage(self) -> Floats:
        inverse = self._root @ self._root.T
        pulls = self._shares @ inverse
        found: Floats = (self._per_total + np.einsum("ij,ij->i", pulls, self._shares))[self._main]
        # With d a row's dummies and m their group's means, the rest is (d - m)' inverse (d - m).
        pulls *= -2
        pulls += inverse.diagonal()
        for places in self._places:
            found += pulls[self._main, places]
        for first, second in permutations(self._places, 2):
            found += inverse[first, second]
        found *= self._weights
        return found

    def basis_of_others(self, rows: slice | Integers) -> Floats:
        basis = -self._shares[self._main[rows]] @ self._root
        for places in self._places:
            basis += self._root[places[rows]]
        return np.asarray(basis * np.sqrt(self._weights[rows][:, None]))

    def _tabulated(self, rows: Integers, columns: Integers, height: int) -> Floats:
        cells = np.bincount(rows * self._width + columns, self._weights, height * self._width)
        return np.asarray(cells, dtype=float).reshape(height, self._width)
