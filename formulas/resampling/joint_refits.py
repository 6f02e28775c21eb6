"""Several models of one sample, refitted to the same resamples in one pass over the counts."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from twicefit.formulas.common.arrays import Floats

from . import batches, draws
from .refits import Refits

_MOST_BATCHES_SOLVED_TOGETHER = 16


class JointRefits:
    """`extra` has a row for each further total that is wanted, and a column for each case."""

    def __init__(self, refits: Sequence[Refits], extra: Floats) -> None:
        self._refits, self._extra = refits, extra
        self._ends = np.cumsum([each.n_sums for each in refits])
        self._width, self._cases = int(self._ends[-1]) + len(extra), extra.shape[1]
        tables = [each.table for each in refits if each.table is not None]
        fits = len(tables) == len(refits) and self._width * self._cases <= batches.TABLE_CELLS
        self._table = np.vstack([*tables, extra]).T.copy() if fits else None

    def run(self, count: int, seed: int, activity: str) -> Floats:
        """Return each model's shifts and then the extra totals, with a column for each resample."""
        every = batches.split(count, self._cases)
        # Solving a few small systems costs less than the call does, so narrow batches join up.
        room = len(batches.split(count, self._width)[0]) // len(every[0])
        together = min(max(room, 1), _MOST_BATCHES_SOLVED_TOGETHER)

        def compute(places: range) -> Floats:
            sums, solved = self._sums(every[places.start : places.stop], seed), []
            while some := list(islice(sums, together)):
                solved.append(self._solved(np.vstack(some)))
            return np.hstack(solved)

        bundles = [range(start, start + together) for start in range(0, len(every), together)]
        return batches.run(bundles, compute, activity)

    def _sums(self, drawn: Sequence[range], seed: int) -> Iterator[Floats]:
        for batch in drawn:
            counts = draws.case_counts(self._cases, batch, seed)
            for part in batches.split(len(batch), self._width):
                own = counts[part.start : part.stop]
                if self._table is None:
                    yield np.hstack(
                        [*(each.sums(own) for each in self._refits), own @ self._extra.T]
                    )
                else:
                    yield own @ self._table

    def _solved(self, sums: Floats) -> Floats:
        *by_model, extra = np.split(sums, self._ends, axis=1)
        pairs = zip(self._refits, by_model, strict=True)
        return np.vstack([*(each.where_estimable(own) for each, own in pairs), extra.T])
