"""The groups that a column's values make of the rows, and how they are laid out."""

import math

import numpy as np
import pandas as pd

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.data.table import Column
from twicefit.formulas.sample.doubts.unused import keys

LEAST_GROUPS = 5


class RowGroups:
    """The rows in which a column is known, grouped by its values in ascending order."""

    def __init__(self, column: Column) -> None:
        codes = pd.factorize(keys(column), sort=True)[0]
        self.column, self.is_known = column, codes >= 0
        self.codes: Integers = codes[self.is_known]
        self.sizes = np.bincount(self.codes)
        self.n, self.count = len(self.codes), len(self.sizes)

    def totals(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values[self.is_known]).astype(np.float64)

    def n_pairs(self, other: Column) -> int:
        """Count the different pairs of a group and a value of the other column."""
        codes, distinct = pd.factorize(keys(other)[self.is_known], use_na_sentinel=False)
        return len(pd.unique(self.codes * len(distinct) + codes))

    @property
    def is_in_runs(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.codes)) < 1.1 * self.count)

    @property
    def is_balanced(self) -> bool:
        """Most groups have the same number of rows, which chance does not bring about."""
        n_of_size = np.bincount(self.sizes)
        return bool(n_of_size[2:].max(initial=0) >= max(0.6 * self.count, LEAST_GROUPS))

    @property
    def is_lopsided(self) -> bool:
        """The sizes vary as those of categories and amounts do, more than units' do."""
        return bool(self.sizes.std() > 0.75 * self.sizes.mean() or np.median(self.sizes) < 2)

    def is_a_panel_in(self, time: Column) -> bool:
        """Say whether the groups share their times, and none has any time twice."""
        n_times = len(pd.unique(keys(time)[self.is_known]))
        return self.n >= 3 * max(self.count, n_times) and self.n_pairs(time) == self.n

    def has_trend_in(self, values: Floats) -> bool:
        """Say whether neighbouring groups have like means, as those of an amount do."""
        means = self.totals(values) / self.sizes
        weights = np.minimum(self.sizes[1:], self.sizes[:-1])
        spread = weights @ (means[1:] ** 2 + means[:-1] ** 2) / 2
        least_likeness = min(0.5, 2 / math.sqrt(self.count))
        return bool(weights @ (means[1:] * means[:-1]) > least_likeness * spread)
