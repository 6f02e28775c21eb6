"""Orders, signs and case counts: one row for each resample of a batch."""

import numpy as np
from numpy.random import Generator

from twicefit.formulas.common.arrays import Floats, Integers

from .batches import generator

_PART_CELLS = 2**15
"""Counting in parts this small keeps positions within 16 bits, and temporaries in the cache."""
_FEW_CASES = 2**12
"""Up to this many, 16 random bits choose a case and are seldom rejected."""


def random_orders(n: int, batch: range, seed: int) -> Integers:
    """Sort random keys that carry the row in their low bits, which is quicker than shuffling."""
    low_bits = (1 << (n - 1).bit_length()) - 1
    keys = generator(seed, batch).bit_generator.random_raw((len(batch), n)).view(np.int64)
    keys &= ~low_bits
    keys |= np.arange(n)
    keys.sort(axis=1)
    keys &= low_bits
    return keys


def listed_orders(n: int, batch: range) -> Integers:
    """Return the orders with these numbers among all n!, reading each number as a list of swaps.

    >>> listed_orders(3, range(6)).tolist()
    [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]]
    """
    numbers, each = np.arange(batch.start, batch.stop), np.arange(len(batch))
    orders = np.tile(np.arange(n), (len(batch), 1))
    for i in range(n - 1):
        numbers, step = np.divmod(numbers, n - i)
        orders[each, i], orders[each, i + step] = orders[each, i + step], orders[each, i]
    return orders


def random_signs(n: int, batch: range, seed: int) -> Floats:
    return 1.0 - 2.0 * generator(seed, batch).integers(2, size=(len(batch), n), dtype=np.bool_)


def listed_signs(n: int, batch: range) -> Floats:
    return 1.0 - 2.0 * (np.arange(batch.start, batch.stop)[:, None] >> np.arange(n) & 1)


def case_counts(n: int, batch: range, seed: int) -> Floats:
    """Return how often each of n cases occurs among n that are drawn with replacement."""
    cases = _uniform(n, len(batch) * n, generator(seed, batch)).reshape(-1, n)
    counts, step = np.zeros(cases.shape), max(_PART_CELLS // n, 1)
    offsets = np.arange(0, step * n, n, dtype=cases.dtype)[:, None]
    for start in range(0, len(batch), step):
        part = cases[start : start + step]
        part += offsets[: len(part)]
        np.add.at(counts[start : start + step].ravel(), part.ravel().astype(np.intp), 1.0)
    return counts


def _uniform(n: int, size: int, random: Generator) -> np.ndarray:
    """Like `random.integers`, but with four draws from each random word where n allows."""
    if n > _FEW_CASES:
        return random.integers(n, size=size)
    values = random.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size]
    values //= 2**16 // n
    rejected = np.flatnonzero(values >= n)
    values[rejected] = random.integers(n, size=len(rejected))
    return values
