"""Arithmetic on everything that a rounded number could have been."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

_NOISE = 1e-9
"""Relative. It keeps a value that lies on a tie from falling off it in floating point."""


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    def meets(self, other: "Interval") -> bool:
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low <= high or low - high <= _NOISE * min(abs(low), abs(high)) < math.inf

    def __abs__(self) -> "Interval":
        ends = abs(self.low), abs(self.high)
        return Interval(0 if self.low <= 0 <= self.high else min(ends), max(ends))

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def clipped(self, low: float, high: float = math.inf) -> "Interval":
        return Interval(min(max(self.low, low), high), min(max(self.high, low), high))

    def widened(self, margin: float) -> "Interval":
        return Interval(self.low - margin, self.high + margin)


def exactly(value: float) -> Interval:
    return Interval(value, value)


def hull(intervals: Iterable[Interval]) -> Interval:
    listed = list(intervals)
    return Interval(min(each.low for each in listed), max(each.high for each in listed))


def image(function: Callable[..., float], *arguments: Interval) -> Interval:
    """Return every value of a function that is monotone in each of its arguments.

    >>> image(lambda b, se: b / se, Interval(2.5, 3.5), Interval(0.5, 1.25))
    Interval(low=2.0, high=7.0)
    """
    try:
        values = [function(*corner) for corner in product(*({a.low, a.high} for a in arguments))]
    except (OverflowError, ZeroDivisionError):
        values = [math.nan]
    if any(map(math.isnan, values)):
        return Interval(-math.inf, math.inf)
    return Interval(min(values), max(values))
