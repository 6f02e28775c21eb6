"""Linear functions of the coefficients, and how far float64 rounding could move each.

docs/rounding.md derives the bounds.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.requests import Combination, Point
from twicefit.formulas.model.records import NewRows

from .slicing import accurate_product
from .solution import Solution
from .wide import Wide, stacked

ROUNDING = 64 * np.finfo(float).eps
"""One float64 rounding, with room for the many that a factorisation makes."""

_OWN_ROUNDING = 1e-30
_THROUGH_DF = 16
"""CR2's df are rounded too, and near 1 df a critical value moves this many times as much."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Linear:
    """Linear functions of the coefficients, one an entry, in the outcome's own units."""

    rows: Floats
    is_determined: Flags
    """Whether a value would be the same whichever aliased columns were dropped."""
    values: Wide
    directions: Wide
    """In orthonormal coordinates: a row's length times σ is its classical SE."""
    std_errors: Floats
    leeway: Floats
    """How far rounding could move a value in a float64 fit."""
    error_leeway: Floats
    """The same for its standard error."""


@dataclass(frozen=True, eq=False)
class LinearFunctions:
    solution: Solution
    errors: Covariance

    @property
    def rounding(self) -> float:
        """The relative error that rounding could leave in a float64 fit's SEs."""
        solution = self.solution
        yardstick = solution.total_length if solution.is_perfect else solution.residual_length
        cancellation = math.sqrt(self._inflation) * solution.gross_length / (yardstick or 1)
        return float(ROUNDING * (self._condition + self._inflation + cancellation))

    @property
    def _robust_fragility(self) -> float:
        """How much more rounding can move robust SEs: it may all fall on one row's residual."""
        if self.errors.is_classical:
            return 1.0
        share = self.solution.least_residual_share if self.errors.divides_by_leverage else 1.0
        if self.errors.kind == "cr2" and not self.solution.is_perfect:
            share = self.solution.cr2.least_residual_share / _THROUGH_DF
        if self.errors.has_row_df:
            share /= _THROUGH_DF
        return math.sqrt(self.solution.n) / share

    def rounding_along(self, stretch: float) -> float:
        """Return `rounding` for a direction whose SE is the classical one over `stretch`."""
        if self.errors.is_classical:
            return self.rounding
        ratio = max(1.0, stretch) * self._largest_error
        squaring = ROUNDING * self._inflation * ratio
        return float((self.rounding + squaring) * ratio * self._robust_fragility)

    def combine(self, combinations: Sequence[Combination]) -> Linear:
        solution, model = self.solution, self.solution.design.model
        positions = {column.name: j for j, column in enumerate(model.columns)}
        points = {point: None for each in combinations for point, _ in each.points}
        at = self._design_at(list(points)) if points else None
        row_of = {point: i for i, point in enumerate(points)}
        rows, gross = [], np.zeros((len(combinations), len(positions)))
        for each, size in zip(combinations, gross, strict=True):
            high, low = np.zeros((2, len(positions)))
            for name, weight in each.coefficients:
                entry = Wide.of(weight / solution.units[positions[name]])
                high[positions[name]] += entry.high
                low[positions[name]] += entry.low or 0.0
            row = Wide(high, low)
            size += np.abs(high)
            for point, weight in each.points:
                assert at is not None
                part = at[row_of[point]] * Wide.of(weight)
                row += part
                size += np.abs(part.high) + abs(float(weight)) * self._typical_entry
            rows.append(row)
        are_means = [sum(weight for _, weight in each.points) != 0 for each in combinations]
        return self._linear(stacked(rows), gross, np.array(are_means))

    def at(self, cases: NewRows | Sequence[Point]) -> Linear:
        design = self._design_at(cases)
        return self._linear(design, np.abs(design.high) + self._typical_entry, np.array(True))

    @property
    def _condition(self) -> float:
        return float(np.sqrt(np.sum(self.solution.independence[self.solution.kept] ** -2)))

    @property
    def _inflation(self) -> float:
        """A bound on the summed variance inflations of the columns that statsmodels is given."""
        return min(self._condition**2, tolerances.ROTATED_INFLATION * self.solution.rank)

    @property
    def _largest_error(self) -> float:
        """The largest robust SE of an orthonormal coordinate beside its classical one, or 1."""
        if self.errors.is_classical or self.solution.is_perfect:
            return 1.0
        return math.sqrt(max(1.0, self.solution.meat(self.errors).largest_variance))

    @property
    def _typical_entry(self) -> Floats:
        """What rounding acts on in a computed column, even at a row where it cancels to 0."""
        return (self.solution.design.fragility[:-1] > 1) / math.sqrt(self.solution.n)

    def _design_at(self, cases: NewRows | Sequence[Point]) -> Wide:
        design, units = self.solution.design, self.solution.units[:-1]
        if isinstance(cases, NewRows):
            return design.at(cases, units)
        return design.at_points(cases, units)

    def _linear(self, rows: Wide, gross: Floats, are_means: Flags) -> Linear:
        solution = self.solution
        unit, residual = float(solution.units[-1]), solution.residual_length
        directions = _product(rows, solution.transform, cancellation=1e6 * self._condition)
        values = _product(rows, solution.coefficients, cancellation=1e18)[:, 0]
        lengths = np.sqrt(np.square(directions.high).sum(axis=1))
        values = values.times_exact(
            np.abs(values.high) > _OWN_ROUNDING * solution.gross_length * lengths
        )

        variances = (solution.under(self.errors, directions.high) * directions.high).sum(axis=1)
        errors = np.sqrt(np.maximum(variances, 0))
        errors[errors <= tolerances.VANISHING_ERROR * lengths] = 0

        strays = np.abs(rows.high @ solution.null_space)
        sizes = gross.max(axis=1, keepdims=True) * np.abs(solution.null_space).max(axis=0)
        is_determined = (strays <= tolerances.REDUNDANCY * sizes).all(axis=1)
        if solution.design.absorption:  # A mean would need the effects; a difference does not.
            is_determined &= ~are_means
        fragile = gross * solution.design.fragility[:-1]
        used = gross.any(axis=0)
        reaches = fragile[:, used] @ np.abs(solution.transform.high[used])
        slip = np.sqrt(np.square(reaches).sum(axis=1))
        from_outcome = math.sqrt(self._inflation) * solution.gross_length
        drift = lengths * (from_outcome + self._condition * residual) + slip * residual
        drift += fragile @ np.abs(solution.coefficients.high[:, 0])
        floor = np.maximum(errors, tolerances.VANISHING_ERROR * lengths) + np.finfo(float).tiny
        squaring = self._inflation * (self._largest_error * lengths) ** 2 / floor
        spread = self.rounding * np.maximum(lengths, errors) + ROUNDING * (slip + squaring)
        ignored = 4 * residual if solution.is_perfect else 0.0
        return Linear(
            rows=rows.high,
            is_determined=is_determined,
            values=values * Wide.of(solution.units[-1]) + Wide(np.array(0.0)),
            directions=directions,
            std_errors=errors * (solution.sigma * unit),
            leeway=(ROUNDING * drift + ignored * lengths) * unit,
            error_leeway=spread * self._robust_fragility * (solution.sigma * unit),
        )


def _product(rows: Wide, matrix: Wide, *, cancellation: float) -> Wide:
    """Return `accurate_product`, from only those coefficients that the rows use."""
    is_used = rows.high != 0
    if (is_used.sum(axis=1) <= 1).all():
        chosen = is_used.argmax(axis=1)
        return rows[np.arange(len(chosen)), chosen][:, None] * matrix[chosen]
    used = is_used.any(axis=0)
    return accurate_product(rows[:, used], matrix[used], cancellation=cancellation)


def gaps_from_null(combinations: Sequence[Combination], linear: Linear) -> Wide:
    """Return each value less its null; 0.1 - 0.1 is 0, though neither is a binary number."""
    exact = {null: Wide.of(Fraction(repr(float(null)))) for null in {c.null for c in combinations}}
    nulls = stacked([exact[each.null] for each in combinations])[:, 0]
    gaps = linear.values - nulls
    return gaps.times_exact(np.abs(gaps.high) > 100 * _OWN_ROUNDING * np.abs(nulls.high))
