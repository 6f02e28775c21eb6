"""Orders, signs and case counts: one row for each resample of a batch."""

import numpy as np

from ..arrays import Floats, Integers
from .plan import generator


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
    cases = generator(seed, batch).integers(n, size=(len(batch), n))
    cases += n * np.arange(len(batch))[:, None]
    return np.bincount(cases.ravel(), minlength=cases.size).reshape(-1, n).astype(np.float64)
