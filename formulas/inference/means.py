"""Adjusted means, and pairwise contrasts corrected for their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.fit.protocols import Inference
from twicefit.formulas.fit.requests import Combination, Family

from .effects import Effect, Mean, Outcome, answered, difference, mean_sizes, point
from .predictors import Groups, settings_of

Adjustment: TypeAlias = Literal["tukey", "holm"]

_MOST_COMPARED = 6
_MOST_COMPARED_IF_MAIN = 12
"""The most levels that are compared in pairs: of any factor, and of a focal or only one."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A factor of three or more levels."""

    groups: Groups
    means: tuple[Mean, ...]
    contrasts: tuple[Effect, ...] | None
    """None for too many levels. Holm's method has no intervals, so they are Bonferroni's."""
    adjustment: Adjustment


def adjusted_means(fit: Inference, outcome: Outcome, factors: Sequence[Groups]) -> tuple[Mean, ...]:
    """Return the mean of each cell that has one, with other predictors as in a `Point`."""
    cells = list(product(*map(settings_of, factors)))
    positions = np.ravel_multi_index([f.codes for f in factors], [len(f.levels) for f in factors])
    counts = np.bincount(positions, minlength=len(cells)).tolist()
    rows = fit.estimates(
        [
            Combination(name=", ".join(map(str, at)), points=((point(at), Fraction(1)),))
            for at in cells
        ]
    )
    found = [(at, n, row) for at, n, row in zip(cells, counts, rows, strict=True) if row]
    sizes = mean_sizes(fit, [row for _, _, row in found], outcome)
    return tuple(
        Mean(row=row, at=at, n=n, size=size)
        for (at, n, row), size in zip(found, sizes, strict=True)
    )


def compare(
    fit: Inference, outcome: Outcome, groups: Groups, adjustment: Adjustment, *, is_main: bool
) -> Comparison:
    contrasts: tuple[Effect, ...] | None = None
    if (size := len(groups.levels)) <= (_MOST_COMPARED_IF_MAIN if is_main else _MOST_COMPARED):
        pairs = [difference(this, that) for that, this in combinations(settings_of(groups), 2)]
        family = Family(adjustment, size if adjustment == "tukey" else len(pairs))
        contrasts = answered(fit, outcome, pairs, family)
    means = adjusted_means(fit, outcome, [groups])
    return Comparison(groups=groups, means=means, contrasts=contrasts, adjustment=adjustment)
