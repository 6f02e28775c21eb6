"""The normal equations, solved in 240-bit fixed point: far more than squaring the design costs."""

import math
from dataclasses import dataclass
from operator import mul

import numpy as np

from twicefit.formulas.arrays import Floats
from twicefit.formulas.progress import announce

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
    gross_length: float
    """The lengths of everything that cancelled to leave the residual, times their fragility."""

    @property
    def independence(self) -> float:
        """The residual beside what rounding acts on: near 1e-16 for a column that adds nothing."""
        return math.sqrt(self.residual_square / _ONE) / (self.gross_length or math.inf)


@dataclass(frozen=True, kw_only=True)
class Factorisation:
    kept: list[int]
    projections: list[Projection]
    """For every column, kept or not; the last is the outcome's."""
    transform: list[list[int]]
    """The columns of the upper triangular T that makes the kept columns orthonormal."""


def equilibrated(gram: BigIntegers) -> tuple[list[list[int]], list[int]]:
    """Divide each column by 2**exponent, to a length near 1; return the matrix and exponents."""
    exponents = [(int(square).bit_length() + 1) // 2 for square in gram.diagonal()]
    shifts = np.add.outer(exponents, exponents).astype(object)
    return ((gram << BITS) >> shifts).tolist(), exponents


def factorise(gram: list[list[int]], fragility: Floats, tolerance: float) -> Factorisation:
    """Orthonormalise the columns in order, passing over each that the earlier ones explain."""
    lengths = [math.sqrt(row[j] / _ONE) * fragility[j] for j, row in enumerate(gram)]
    kept: list[int] = []
    columns: list[list[int]] = []
    rows: list[list[int]] = []  # T again, each row from its diagonal on
    projections = []
    for j, products in enumerate(gram):
        announce("Recomputing the fit", (j / len(gram)) ** 3)
        overlap = [products[k] for k in kept]
        effects = [_dot(column, overlap) for column in columns]
        coefficients = [_dot(row, effects[i:]) for i, row in enumerate(rows)]
        explained = sum(abs(c) / _ONE * lengths[k] for c, k in zip(coefficients, kept, strict=True))
        projection = Projection(
            effects=effects,
            coefficients=coefficients,
            residual_square=max(0, products[j] - _dot(effects, effects)),
            gross_length=lengths[j] + explained,
        )
        projections.append(projection)
        if j < len(gram) - 1 and projection.independence > tolerance:
            residual = math.isqrt(projection.residual_square << BITS)
            columns.append([(-c << BITS) // residual for c in [*coefficients, -_ONE]])
            rows.append([])
            for row, entry in zip(rows, columns[-1], strict=True):
                row.append(entry)
            kept.append(j)
    return Factorisation(kept=kept, projections=projections, transform=columns)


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
