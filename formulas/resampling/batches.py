"""Resamples in seeded batches that fit the cache, and what their statistics share."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator
from scipy.sparse import csc_array

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.progress import announce
from twicefit.formulas.sample.variables import FactorVariable

TABLE_CELLS = 2**24
"""How many numbers may be worked out in advance to make each resample cheap."""
TIE = 1e-10
"""Resampled values this close, beside their spread, differ only by rounding."""
CROSSING = 3
"""Another run could cross a threshold that lies within this many Monte Carlo errors."""

_CACHED_CELLS = 2**17
_BATCH_CELLS = 2**21
_BATCHES_AT_ONCE = 256
_MOST_THREADS = 4


def cluster_totals(clusters: FactorVariable, factor: Floats, columns: Floats) -> Floats:
    """Add up `factor` times each of the columns within each cluster."""
    n = len(factor)
    adder = csc_array((factor, clusters.codes, np.arange(n + 1)), (len(clusters.levels), n))
    return np.asarray(adder @ columns)


def generator(seed: int, batch: range) -> Generator:
    """Give each batch its own stream, so that it does not matter which thread runs it."""
    return Generator(np.random.SFC64(np.random.SeedSequence(int(seed), spawn_key=(batch.start,))))


def split(count: int, cells: int) -> list[range]:
    """Split the resamples, of `cells` numbers each, so that a batch stays in the CPU's cache."""
    size = max(_CACHED_CELLS // cells, min(_BATCH_CELLS // cells, 16), 1)
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def run(parts: list[range], compute: Callable[[range], Floats], activity: str) -> Floats:
    """Compute each batch's statistics, a row for each statistic and a column for each resample."""
    results: list[Floats] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        for start in range(0, len(parts), _BATCHES_AT_ONCE):
            # Leaving `map` early, as Ctrl-C does, cancels the batches that have not begun.
            for result in pool.map(compute, parts[start : start + _BATCHES_AT_ONCE]):
                results.append(result)
                announce(activity, len(results) / len(parts))
    return np.hstack(results)
