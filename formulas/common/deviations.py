"""Sums of squares and products, without a copy of any long column."""

import math
from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Integers, runs


def deviation_products(
    columns: Sequence[Floats | Integers],
    weights: Floats | None = None,
    centres: Sequence[float] | None = None,
) -> Floats:
    """Return the sums of products of each two columns' deviations, by default from their means."""
    centres = centres or [float(np.average(column, weights=weights)) for column in columns]
    products = np.zeros((len(columns), len(columns)))
    for rows in runs(len(columns[0])):
        block = [column[rows] - centre for column, centre in zip(columns, centres, strict=True)]
        weighted = block if weights is None else [each * weights[rows] for each in block]
        if len(block) > 2:
            stack = np.array(block)
            products += (stack if weights is None else np.array(weighted)) @ stack.T
        else:  # So thin a matrix is multiplied slowly.
            products += [[one @ other for other in block] for one in weighted]
    return products


def standard_deviation(values: Floats, weights: Floats | None = None) -> float:
    """Weights are taken at a mean of 1."""
    squares = deviation_products([values], weights)[0, 0]
    return math.sqrt(squares / (1 if weights is None else weights.mean()) / (len(values) - 1))
