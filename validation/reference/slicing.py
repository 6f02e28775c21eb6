"""Matrix products without rounding error, at the speed of ordinary ones.

A number is cut into signed slices of 21 bits. Two slices multiply to at most 2**40, so the sum of
8,192 such products is an integer that float64 holds exactly, in whatever order it is added.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from twicefit.formulas.common.arrays import Floats, Integers

from .wide import Wide, two_sum

BigIntegers: TypeAlias = NDArray[Any]

BLOCK_ROWS = 8192
_SLICE_BITS = 21
_MOST_SLICES = 6
_BLOCKS_PER_TALLY = 128  # 128 blocks x 6 pairs of slices x 2**53 still fits an int64

GRAM_BITS = _SLICE_BITS * _MOST_SLICES - 1
"""`exact_gram` counts each input in units of 2**-GRAM_BITS."""


def exact_gram(blocks: Iterable[Wide], width: int) -> BigIntegers:
    """Return the sum of `block @ block.T` as integers. No entry of a block may exceed 1 in size."""
    total = np.zeros((width, width), dtype=object)
    remaining = iter(blocks)
    while tallies := _tally(islice(remaining, _BLOCKS_PER_TALLY), width):
        for depth, tally in tallies.items():
            places = tally.nonzero()  # Most products of dummies are 0.
            shift = _SLICE_BITS * (2 * _MOST_SLICES - 2 - depth)
            total[places] += tally[places].astype(object) << shift
    return total


def _tally(blocks: Iterable[Wide], width: int) -> dict[int, Integers]:
    """Add up the products of slices, by the sum of the two slices' depths."""
    tallies: dict[int, Integers] = {}
    for block in blocks:
        places, pieces = zip(*_integer_slices(block), strict=True)
        stack = np.vstack(pieces)
        products = stack @ stack.T
        ends = list(accumulate(map(len, places), initial=0))
        for first, second in product(range(len(places)), repeat=2):
            if first + second not in tallies:
                tallies[first + second] = np.zeros((width, width), dtype=np.int64)
            part = products[ends[first] : ends[first + 1], ends[second] : ends[second + 1]]
            tallies[first + second][places[first][:, None], places[second]] += part.astype(np.int64)
    return tallies


def _integer_slices(block: Wide) -> Iterator[tuple[Integers, Floats]]:
    """Yield each depth's slice of the rows that still have one: dummies end after the first."""
    rows = np.arange(len(block.high))
    rest = block.times_exact(2.0 ** (_SLICE_BITS - 1))
    for _ in range(_MOST_SLICES):
        piece = np.rint(rest.high)
        yield rows, piece
        rest = _less(rest, piece)
        unfinished = rest.high.any(axis=1)
        if not unfinished.any():
            return
        if not unfinished.all():
            rows, rest = rows[unfinished], rest[unfinished]
        rest = rest.times_exact(2.0**_SLICE_BITS)


def accurate_product(left: Wide, right: Wide, *, cancellation: float) -> Wide:
    """Return `left @ right` to float64's precision, though its terms cancel by the given factor."""
    depth = min(3, max(0, math.ceil(math.log2(max(cancellation, 1)) / _SLICE_BITS)))
    if not depth:
        return Wide(left.high @ right.high)
    left_slices, left_rests = _peeled(left, depth, axis=1)
    right_slices, right_rests = _peeled(right, depth, axis=0)
    total = np.zeros((len(left.high), right.high.shape[1]))
    # Each slice, and then the last rest, takes what its exact products leave of the other side.
    for level, piece in enumerate(left_slices + left_rests[depth:]):
        if depth - level < len(right_rests):
            total += piece @ right_rests[depth - level]
    # The products of two slices are exact, so what their sum rounds away is kept.
    lost = np.zeros_like(total)
    for level, piece in reversed(list(enumerate(left_slices))):
        for other in reversed(right_slices[: depth - level]):
            total, error = two_sum(piece @ other, total)
            lost += error
    return Wide(*two_sum(total, lost))


def accurate_square(rows: Floats) -> Wide:
    """Return `rows @ rows.T`, with one slice's digits more than float64 has."""
    leading = _slice(rows, _grid(rows, axis=1))
    rest = rows - leading
    crossed = (leading + rest / 2) @ rest.T
    return Wide(*two_sum(leading @ leading.T, crossed + crossed.T))


def _peeled(matrix: Wide, depth: int, *, axis: int) -> tuple[list[Floats], list[Floats]]:
    """Return the leading slices, and what is left after none, one, ... of them.

    Both end early once nothing is left, as in dummies.
    """
    slices, rests, grid = [], [matrix.high], _grid(matrix.high, axis=axis)
    for level in range(depth):
        slices.append(_slice(matrix.high, grid / 2 ** (_SLICE_BITS * level)))
        matrix = _less(matrix, slices[-1])
        if not matrix.high.any():
            break
        rests.append(matrix.high)
    return slices, rests


def _grid(matrix: Floats, *, axis: int) -> Floats:
    """Return the step of each row's, or column's, first slice."""
    _, exponent = np.frexp(np.abs(matrix).max(axis=axis, keepdims=True, initial=0))
    return np.asarray(np.ldexp(1.0, exponent + 1 - _SLICE_BITS))


def _slice(matrix: Floats, grid: Floats) -> Floats:
    steps: Floats = matrix / grid
    np.rint(steps, out=steps)
    steps *= grid
    return steps


def _less(values: Wide, leading_slice: Floats) -> Wide:
    rest = values.high - leading_slice
    if values.low is None:
        return Wide(rest)
    # The rest is 0 or larger than the low part, so Dekker's shorter sum is exact.
    high = rest + values.low
    rest -= high
    rest += values.low
    return Wide(high, rest)
