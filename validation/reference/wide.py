"""Arrays of about 32 significant digits, each number held as the sum of two floats."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twicefit.formulas.common.arrays import Floats

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, eq=False)
class Wide:
    high: Floats
    low: Floats | None = None
    """None where `high` is exact, which spares most of the work."""

    @staticmethod
    def of(value: Fraction) -> Wide:
        high = float(value)
        low = float(value - Fraction(high))
        return Wide(np.array(high), np.array(low) if low else None)

    def __getitem__(self, index: Any) -> Wide:
        return Wide(self.high[index], None if self.low is None else self.low[index])

    def __neg__(self) -> Wide:
        return self.times_exact(-1.0)

    def __add__(self, other: Wide) -> Wide:
        total, error = two_sum(self.high, other.high)
        for low in (self.low, other.low):
            if low is not None:
                error = error + low
        return _normalised(total, error)

    def __sub__(self, other: Wide) -> Wide:
        return self + -other

    def __mul__(self, other: Wide) -> Wide:
        product, error = _two_product(self.high, other.high)
        if self.low is not None:
            error = error + self.low * other.high
        if other.low is not None:
            error = error + other.low * self.high
        return _normalised(product, error)

    def __truediv__(self, other: Wide) -> Wide:
        guess = self.high / other.high
        return _normalised(guess, (self - other * Wide(guess)).high / other.high)

    def times_exact(self, factor: NDArray[Any] | float) -> Wide:
        """Multiply by zeros, ones or powers of two, which cannot round."""
        return Wide(self.high * factor, None if self.low is None else self.low * factor)

    def sqrt(self) -> Wide:
        guess = Wide(np.sqrt(self.high))
        return _normalised(guess.high, (self - guess * guess).high / (2 * guess.high))

    def transposed(self) -> Wide:
        return Wide(self.high.T, None if self.low is None else self.low.T)


def stacked(parts: list[Wide]) -> Wide:
    """Put vectors, or matrices, one under another."""
    if len(parts) == 1 and parts[0].high.ndim == 1:
        return parts[0][None]
    high = np.vstack([part.high for part in parts])
    if all(part.low is None for part in parts):
        return Wide(high)
    return Wide(high, np.vstack([np.zeros_like(p.high) if p.low is None else p.low for p in parts]))


def two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the rounded sum and its rounding error (Knuth)."""
    total = a + b
    part_of_b = total - a
    return total, (a - (total - part_of_b)) + (b - part_of_b)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the rounded product and its rounding error (Dekker)."""
    product = a * b
    (a_top, a_rest), (b_top, b_rest) = _halves(a), _halves(b)
    return product, ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest


def _halves(a: Floats) -> tuple[Floats, Floats]:
    spread = a * _SPLITTER
    top = spread - (spread - a)
    return top, a - top


def _normalised(high: Floats, low: Floats) -> Wide:
    return Wide(*two_sum(high, low)) if low.any() else Wide(high)
