"""The normal equations, solved in 240-bit fixed point: far more than squaring the design costs."""

import math
from dataclasses import dataclass, replace
from operator import mul

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.progress import announce

from .slicing import BigIntegers
from .wide import Wide

BITS = 240
_ONE = 1 << BITS


@dataclass(frozen=True, kw_only=True)
class Projection:
    """One column regressed on the columns kept before it."""

    effects: list[int]
    """Its coordinates in their orthonormal basis."""
    coefficients: list[int]
    residual_square: int


@dataclass(frozen=True, kw_only=True)
class Factorisation:
    lengths: list[float]
    """Each column's length times its fragility: what rounding acts on."""
    kept: list[int]
    transform: list[list[int]]
    """The columns of the upper triangular T that makes the kept columns orthonormal."""
    projections: dict[int, Projection]
    """Of the columns that were not kept; the last is the outcome's."""

    def gross_length(self, j: int, coefficients: list[int]) -> float:
        """Add up the lengths of everything that cancels to leave a column's residual."""
        pairs = zip(coefficients, self.kept, strict=False)
        return self.lengths[j] + sum(abs(c) / _ONE * self.lengths[k] for c, k in pairs)

    def independence(self, j: int) -> float:
        """Return a residual beside what rounding acts on: near 1e-16 if its column adds nothing."""
        if j in self.projections:
            found = self.projections[j]
            gross = self.gross_length(j, found.coefficients)
            return math.sqrt(found.residual_square / _ONE) / (gross or math.inf)
        column = self.transform[self.kept.index(j)]
        return 1 / (self.gross_length(j, column) - self.lengths[j])


def equilibrated(gram: BigIntegers) -> tuple[list[list[int]], list[int]]:
    """Divide each column by 2**exponent, to a length near 1; return the matrix and exponents."""
    exponents = [(int(square).bit_length() + 1) // 2 for square in gram.diagonal()]
    shifts = np.add.outer(exponents, exponents).astype(object)
    return ((gram << BITS) >> shifts).tolist(), exponents


def factorise(gram: list[list[int]], fragility: Floats, tolerance: float) -> Factorisation:
    """Orthonormalise the columns in order, passing over each that the earlier ones explain."""
    lengths = [math.sqrt(row[j] / _ONE) * fragility[j] for j, row in enumerate(gram)]
    found = Factorisation(lengths=lengths, kept=[], transform=[], projections={})
    rows: list[list[int]] = []  # T again, each row from its diagonal on
    for j, products in enumerate(gram):
        announce("Recomputing the fit", (j / len(gram)) ** 3)
        overlap = [products[k] for k in found.kept]
        effects = [_dot(column, overlap) for column in found.transform]
        coefficients = [_dot(row, effects[i:]) for i, row in enumerate(rows)]
        square = max(0, products[j] - _dot(effects, effects))
        found.projections[j] = Projection(
            effects=effects, coefficients=coefficients, residual_square=square
        )
        if j < len(gram) - 1 and found.independence(j) > tolerance:
            del found.projections[j]
            residual = math.isqrt(square << BITS)
            found.kept.append(j)
            found.transform.append([(-c << BITS) // residual for c in [*coefficients, -_ONE]])
            rows.append([])
            for row, entry in zip(rows, found.transform[-1], strict=True):
                row.append(entry)
    return found


def downdated(found: Factorisation, case: Wide) -> Factorisation | None:
    """Take one row out in O(columns²); None if a kept column needs it."""
    parts = [case.high] if case.low is None else [case.high, case.low]
    row = [sum(int(math.ldexp(x, BITS)) for x in entry) for entry in zip(*parts, strict=True)]
    x, last = [row[j] for j in found.kept], len(row) - 1
    outcome = found.projections[last]
    # Running sums over the columns so far: 1 - leverage, the row's residual, and (X'X)^-1 x.
    share, residual = _ONE, row[last]
    pull: list[int] = []
    transform, effects = [], []
    for column, effect in zip(found.transform, outcome.effects, strict=True):
        u, before = _dot(column, x), share
        share -= u * u >> BITS
        if share <= 0:
            return None
        norm, pull = math.isqrt(before * share), [*pull, 0]
        transform.append([(t * before + u * a) // norm for t, a in zip(column, pull, strict=True)])
        effects.append((effect * before - u * residual) // norm)
        pull = [a + (u * t >> BITS) for t, a in zip(column, pull, strict=True)]
        residual -= u * effect >> BITS
    pairs = zip(outcome.coefficients, pull, strict=True)
    outcome = Projection(
        effects=effects,
        coefficients=[b - a * residual // share for b, a in pairs],
        residual_square=max(0, outcome.residual_square - residual * residual // share),
    )
    return replace(found, transform=transform, projections=found.projections | {last: outcome})


def widened(columns: list[list[int]], positions: list[int], height: int) -> Wide:
    """Lay out fixed-point columns as a matrix; entry i of each goes to row `positions[i]`."""
    high, low = np.zeros((2, height, len(columns)))
    for j, column in enumerate(columns):
        leading = [float(entry) for entry in column]
        rows = positions[: len(column)]
        high[rows, j] = leading
        low[rows, j] = [float(a - int(b)) for a, b in zip(column, leading, strict=True)]
    return Wide(high, low).times_exact(2.0**-BITS)


def _dot(a: list[int], b: list[int]) -> int:
    return int(sum(map(mul, a, b))) >> BITS
