"""The normal equations, solved in 240-bit fixed point: far more than squaring the design costs."""

import math
from collections.abc import Iterable
from fractions import Fraction
from operator import mul

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.progress import announce

from .factors import Factors
from .slicing import BigIntegers
from .wide import Wide

_BITS = 240
_ONE = 1 << _BITS


def factorise(gram: BigIntegers, exponents: Integers, lengths: Floats) -> Factors:
    """Orthonormalise the columns in order, passing over each that the earlier ones explain.

    Each column is first divided by 2**exponent. `lengths` are what rounding then acts on.
    """
    scaled = ((gram << _BITS) >> np.add.outer(exponents, exponents).astype(object)).tolist()
    width = len(scaled) - 1
    kept: list[int] = []
    columns: list[list[int]] = []
    rows: list[list[int]] = []  # T again, each row from its diagonal on
    regressions, squares = [], []
    for j, products in enumerate(scaled):
        announce("Recomputing the fit", (j / len(scaled)) ** 3)
        overlap = [products[k] for k in kept]
        effects = [_dot(column, overlap) for column in columns]
        coefficients = [_dot(row, effects[i:]) for i, row in enumerate(rows)]
        square = max(0, products[j] - _dot(effects, effects))
        gross = lengths[j] + np.abs(np.array(coefficients, dtype=float)) @ lengths[kept] / _ONE
        if j == width or math.sqrt(square / _ONE) <= tolerances.ALIASING * gross:
            regressions.append(coefficients)
            squares.append(Fraction(square, _ONE))
            continue
        residual = math.isqrt(square << _BITS)
        kept.append(j)
        columns.append([(-c << _BITS) // residual for c in [*coefficients, -_ONE]])
        rows.append([])
        for row, entry in zip(rows, columns[-1], strict=True):
            row.append(entry)
    return Factors(
        kept=kept,
        transform=_widened(columns, kept, width),
        regressions=_widened(regressions, kept, width),
        residual_squares=squares,
        effects=[Fraction(effect, _ONE) for effect in effects],
    )


def _widened(columns: list[list[int]], positions: list[int], height: int) -> Wide:
    """Lay out fixed-point columns as a matrix; entry i of each goes to row `positions[i]`."""
    high, low = np.zeros((2, height, len(columns)))
    for j, column in enumerate(columns):
        leading = [float(entry) for entry in column]
        rows = positions[: len(column)]
        high[rows, j] = leading
        low[rows, j] = [float(a - int(b)) for a, b in zip(column, leading, strict=True)]
    return Wide(high, low).times_exact(2.0**-_BITS)


def _dot(a: Iterable[int], b: Iterable[int]) -> int:
    return int(sum(map(mul, a, b))) >> _BITS
