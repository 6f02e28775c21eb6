"""The first engine's design: weighted, centred and scaled, and built a block of rows at a time."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgeqrf

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers, runs
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.model.records import Model

from .absorption import Absorption, absorption_of
from .design import design_matrix, fill_design, has_products

MOST_CELLS_HELD = 6_000_000
_MOST_ROWS_HELD = 500_000
_MOST_COLUMNS_HELD = 250
"""The largest design that statsmodels gets row by row.

It keeps about five copies, and its robust errors are slow for many rows or columns.
"""

_MOST_COLUMNS_REBUILT = 32
_LEAST_BLOCK_ROWS = 8192
_BLOCK_CELLS = 2**18


class StandardDesign:
    """The last column, and the last entry of each vector, is the outcome."""

    def __init__(self, model: Model) -> None:
        self.model, self.n = model, model.sample.n
        self.weights = None if model.sample.weights is None else model.sample.weights.values[:, 0]
        size = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // len(model.columns))
        self.slices = runs(self.n, size)
        width = len(model.columns)
        is_short = self.n <= _MOST_ROWS_HELD and self.n * width <= MOST_CELLS_HELD
        self._is_small = is_short and width <= _MOST_COLUMNS_HELD
        self.outcome = model.outcome.values[:, 0]
        self._whole = design_matrix(model) if is_short or model.absorbed else None
        self.absorption = absorption_of(model) if model.absorbed else None
        self._unabsorbed_lengths: Floats | None = None
        if self.absorption and self._whole is not None:
            lengths = np.array([self.absorption.length(c) for c in (*self._whole.T, self.outcome)])
            self._check_lengths(lengths)
            for column in self._whole.T:
                column[:] = self.absorption.within(column)
            self.outcome, self._unabsorbed_lengths = self.absorption.outcome, lengths
        self._standardise()

    @property
    def held(self) -> Floats | None:
        """The design, without the outcome, unless it is too large to give to statsmodels."""
        return self._whole if self._is_small else None

    @property
    def is_cheap_to_rebuild(self) -> bool:
        """Say whether its rows are not held, and take little longer to build than to look up."""
        is_narrow = len(self.model.columns) <= _MOST_COLUMNS_REBUILT
        return self._whole is None and is_narrow and not has_products(self.model)

    def without(self, omitted: Integers) -> "StandardDesign":
        """Estimate any fixed effects afresh, from what the earlier ones left of the columns."""
        if self._whole is None or self._unabsorbed_lengths is None:
            return self
        other, lengths = copy(self), self._unabsorbed_lengths.tolist()
        other.absorption = absorption = Absorption(self.model, omitted)
        other._whole = np.empty_like(self._whole)
        for j, column in enumerate(self._whole.T):
            other._whole[:, j] = absorption.within(column, lengths[j])
        other.outcome = absorption.within(self.outcome, lengths[-1])
        other._standardise()
        return other

    def _standardise(self) -> None:
        model = self.model
        self.centres = np.zeros(len(model.columns) + 1)
        """Any point amid the data serves, so it is the mean of the first block."""
        if model.has_intercept:
            first = self.slices[0]
            weights = None if self.weights is None else self.weights[first]
            self.centres[1:] = np.average(self._raw(first)[:, 1:], axis=0, weights=weights)
        nothing = np.empty(0, dtype=np.intp)
        self._triangles = [triangle(self.block(rows, nothing)) for rows in self.slices]
        rows = np.vstack(self._triangles)
        raw_lengths = self._unabsorbed_lengths
        if raw_lengths is None:
            raw_lengths = np.hypot.reduce(rows + rows[:, :1] * self.centres, axis=0)
        self._check_lengths(raw_lengths)
        lengths = np.linalg.norm(rows, axis=0)
        self.scales: Floats = np.select([lengths > 0, raw_lengths > 0], [lengths, raw_lengths], 1.0)
        self.raw_lengths: Floats = raw_lengths / self.scales
        """Each column's length before centring, in its new scale: rounding acts on that."""

    def standardised(self, rows: Floats) -> Floats:
        """Centre and scale rows of the raw design, or combinations of such rows."""
        standard = rows - rows[:, :1] * self.centres[:-1]
        standard /= self.scales[:-1]
        return standard

    def condensed(self, omitted: Integers) -> Floats:
        """Return a few rows that have the same cross-products as the weighted, standard ones."""
        triangles = [
            triangle(self.block(rows, omitted)) if len(_within(omitted, rows)) else whole
            for rows, whole in zip(self.slices, self._triangles, strict=True)
        ]
        return np.vstack(triangles) / self.scales

    def block(self, rows: slice | Integers, omitted: Integers) -> Floats:
        """Return some rows, centred and weighted but not scaled, with zeros for omitted ones."""
        block = self._raw(rows)
        block -= self.centres
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows, None])
        block[_within(omitted, rows)] = 0
        return block

    def _raw(self, rows: slice | Integers) -> Floats:
        outcome = self.outcome[rows]
        block = np.empty((len(outcome), len(self.model.columns) + 1), order="F")
        if self._whole is None:
            fill_design(block[:, :-1], self.model, rows)
        else:
            block[:, :-1] = self._whole[rows]
        block[:, -1] = outcome
        return block

    def _check_lengths(self, lengths: Floats) -> None:
        names = [*(column.name for column in self.model.columns), self.model.outcome.name]
        smallest, largest = tolerances.MAGNITUDES
        for name, size in zip(names, lengths / np.sqrt(self.n), strict=True):
            if size and not smallest <= size <= largest:
                raise ModelError(
                    f"The values of {name!r} are of size {size:.0e}, outside the range from "
                    f"{smallest:.0e} to {largest:.0e} in which variances can be computed. Change "
                    "the unit."
                )


@dataclass(frozen=True, eq=False)
class MappedRows:
    """Combinations of a design's columns, worked out for the rows that are asked for."""

    design: StandardDesign
    omitted: Integers
    mapping: Floats
    """A row for each combination."""

    def __getitem__(self, rows: slice | Integers) -> Floats:
        return (self.mapping @ self.design.block(rows, self.omitted).T).T


def triangle(rows: Floats) -> Floats:
    """Return the R of a QR factorisation. NumPy's would stall the other engine's thread."""
    factored = dgeqrf(rows, lwork=64 * rows.shape[1])[0]
    return np.asarray(np.triu(factored[: rows.shape[1]]))


def _within(positions: Integers, rows: slice | Integers) -> Integers:
    if not isinstance(rows, slice):
        return np.flatnonzero(np.isin(rows, positions))
    return np.asarray(positions[(positions >= rows.start) & (positions < rows.stop)] - rows.start)
