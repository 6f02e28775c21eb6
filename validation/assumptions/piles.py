"""Do many cases sit at the floor or the ceiling of an outcome that is otherwise continuous?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .residuals import NEGLIGIBLE, Residuals

_LEAST_SHARE, _FEWEST_CASES = 0.15, 10
_LEAST_JUMP = 3
"""Over the count of the next value. Counts that just tail off from 0 have no such jump."""
_MOST_RATINGS, _WIDEST_SMALL_COUNT = 11, 20


@dataclass(frozen=True, kw_only=True)
class Pile:
    end: Literal["minimum", "maximum"]
    value: float
    share: float
    is_passed: bool
    """Some fitted values lie beyond it."""


def find_piles(residuals: Residuals) -> Iterator[Pile]:
    outcome = residuals.model.outcome
    values, (low, high) = outcome.values[:, 0], outcome.limits
    least = max(_FEWEST_CASES, _LEAST_SHARE * len(values))
    if all(np.count_nonzero(values == end) < least for end in (low, high)):  # Spares the sort.
        return
    distinct, counts = np.unique(values, return_counts=True)
    is_small_count = high - low <= _WIDEST_SMALL_COUNT and not (distinct % 1).any()
    if len(distinct) <= _MOST_RATINGS or is_small_count:
        return
    fitted, slack = values - residuals.rows.residuals, NEGLIGIBLE * (high - low)
    if counts[0] >= max(least, _LEAST_JUMP * counts[1]):
        share, is_passed = float(counts[0] / len(values)), bool(fitted.min() < low - slack)
        yield Pile(end="minimum", value=low, share=share, is_passed=is_passed)
    if counts[-1] >= max(least, _LEAST_JUMP * counts[-2]):
        share, is_passed = float(counts[-1] / len(values)), bool(fitted.max() > high + slack)
        yield Pile(end="maximum", value=high, share=share, is_passed=is_passed)
