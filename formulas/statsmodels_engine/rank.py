"""Which columns of a design, and which parts of a hypothesis, add nothing to the earlier ones.

statsmodels keeps a redundant column and shares its coefficient out, where R drops it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import ModelError


@dataclass(frozen=True, kw_only=True, eq=False)
class Rank:
    kept: list[int]
    is_perfect: bool
    independence: Floats
    """Each column's residual on the earlier ones, beside the columns that cancelled to give it."""


def decide_rank(factor: Floats, raw_lengths: Floats) -> Rank:
    """`factor` is the R of the design's QR factorisation, with the outcome as its last column."""
    width = len(raw_lengths)
    basis, inverse = np.zeros((width, len(factor))), np.zeros((width, width))
    independence = np.zeros(width)
    leading = _leading_inverse(factor, raw_lengths)
    start = len(leading)
    basis[:start, :start], inverse[:start, :start] = np.eye(start), leading
    independence[:start] = 1 / (raw_lengths[:start] @ np.abs(leading))
    kept = list(range(start))
    for j, column in enumerate(factor.T[start:], start):
        rank, residual = len(kept), column[: j + 1].copy()  # The rest of a column of R is 0.
        effects, earlier = np.zeros(rank), basis[:rank, : j + 1]
        for _ in range(2):  # Projecting twice restores the orthogonality that once loses.
            overlap = earlier @ residual
            residual -= overlap @ earlier
            effects += overlap
        coefficients = inverse[:rank, :rank] @ effects
        length = float(np.linalg.norm(residual))
        independence[j] = length / (raw_lengths[j] + np.abs(coefficients) @ raw_lengths[kept] or 1)
        if j < width - 1 and independence[j] > tolerances.ALIASING:
            basis[rank, : j + 1] = residual / length
            inverse[: rank + 1, rank] = np.append(-coefficients, 1) / length
            kept.append(j)
    is_perfect = tolerances.is_perfect(independence[-1], length)
    return Rank(kept=kept, is_perfect=is_perfect, independence=independence)


def _leading_inverse(factor: Floats, raw_lengths: Floats) -> Floats:
    """Invert R as far as the first aliased column: until then, no column needs projecting."""
    count = _n_leading(np.abs(factor[:, :-1].diagonal()) > 0)
    inverse = solve_triangular(factor[:count, :count], np.eye(count)) if count else np.eye(0)
    with np.errstate(over="ignore", invalid="ignore"):  # As may happen past that column.
        count = _n_leading(raw_lengths[:count] @ np.abs(inverse) < 1 / tolerances.ALIASING)
    return np.asarray(inverse[:count, :count])


def _n_leading(flags: Flags) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def distinct_constraints(name: str, rows: Floats, nulls: Sequence[float]) -> list[int]:
    """Return the positions of the constraints that earlier ones do not imply."""
    if rows.any(axis=1).all() and np.count_nonzero(rows, axis=0).max() == 1:
        return list(range(len(rows)))  # No two share a coefficient, as in the test of a term.
    sizes = np.abs(rows).max(axis=0)
    rows = rows / np.where(sizes > 0, sizes, 1)
    basis = np.zeros((len(rows), rows.shape[1] + 1))
    chosen: list[int] = []
    for i, row in enumerate(rows):
        earlier = basis[: len(chosen)]
        rest = np.append(row, nulls[i]) / (np.abs(row).max() or 1)
        null_size = abs(rest[-1]) + np.abs(earlier[:, -1]).sum()
        for _ in range(2):
            rest -= (earlier[:, :-1] @ rest[:-1]) @ earlier
        length = np.linalg.norm(rest[:-1])
        if length > tolerances.REDUNDANCY:
            basis[len(chosen)] = rest / length
            chosen.append(i)
        elif abs(rest[-1]) > tolerances.REDUNDANCY * null_size:
            raise ModelError(
                f"The parts of the hypothesis {name!r} contradict one another. Remove one of them."
            )
    return chosen
