"""The normal equations of a wide design: solved in float64, and refined to about 30 digits.

Fixed point takes half a minute for 900 columns, and this under a second. It declines a design that
is so nearly singular, or fits so closely, that 30 digits might not be enough.
"""

from fractions import Fraction

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers

from .factors import Factors
from .slicing import BigIntegers, accurate_product
from .whitening import inverse_cholesky
from .wide import Wide

_LEAST_INDEPENDENCE = 1e-6
"""Squaring this costs 12 of the digits."""
_SETTLED = 1e-11
"""Newton's method converges quadratically, so one step past this leaves 1e-22."""
_MOST_STEPS = 5
_PANEL_COLUMNS = 256
_EVERY_DIGIT = 1e18


def refined(gram: BigIntegers, exponents: Integers, lengths: Floats) -> Factors | None:
    products = _widened(gram, exponents)
    among = products[:-1, :-1]
    mixing, kept = inverse_cholesky(among.high, floor=_LEAST_INDEPENDENCE)
    if not kept or (transform := _orthonormalising(among, Wide(mixing.T))) is None:
        return None
    others = sorted(set(range(len(gram))) - set(kept))
    is_earlier = np.less.outer(kept, others)
    overlaps = products[:-1, others]
    effects = _exactly(transform.transposed(), overlaps).times_exact(is_earlier)
    regressions = _exactly(transform, effects)
    unexplained = (overlaps - _exactly(among, regressions)).high
    regressions += Wide(transform.high @ (transform.high.T @ unexplained * is_earlier))

    # As a quadratic form, a residual square has only the square of its coefficients' error.
    padded = _with_minus_ones(regressions, others)
    squares = _exactly(padded.transposed(), _exactly(products, padded))
    found = Factors(
        kept=kept,
        transform=transform,
        regressions=regressions,
        residual_squares=[max(_fraction(squares[j, j]), Fraction(0)) for j in range(len(others))],
        effects=[_fraction(effects[i, -1]) for i in range(len(kept))],
    )
    independence = found.independence(lengths)
    is_clear = (independence[others[:-1]] < tolerances.ALIASING / 8).all()
    return (
        found if is_clear and independence[[*kept, -1]].min() > _LEAST_INDEPENDENCE / 10 else None
    )


def _orthonormalising(products: Wide, transform: Wide) -> Wide | None:
    for _ in range(_MOST_STEPS):
        gap = _upper_gap(products, transform)
        transform += Wide(transform.high @ (gap - np.diag(gap.diagonal()) / 2))
        if np.abs(gap).max() < _SETTLED:
            return transform
    return None


def _upper_gap(products: Wide, transform: Wide) -> Floats:
    """Return the upper triangle of I - T'PT, in panels that leave out T's zeros."""
    gap = np.eye(transform.high.shape[1])
    cancellation = 1e6 * float(np.abs(transform.high).max()) ** 2
    for start in range(0, len(gap), _PANEL_COLUMNS):
        end = start + _PANEL_COLUMNS
        used = slice(np.flatnonzero(transform.high[:, start:end].any(axis=1))[-1] + 1)
        panel, so_far = transform[used, start:end], transform[used, :end].transposed()
        image = accurate_product(products[used, used], panel, cancellation=cancellation)
        square = accurate_product(so_far, image, cancellation=cancellation)
        gap[:end, start:end] = (Wide(gap[:end, start:end]) - square).high
    return np.triu(gap)


def _widened(gram: BigIntegers, exponents: Integers) -> Wide:
    high, low = np.zeros((2, *gram.shape))
    entries = gram[places := gram.nonzero()]
    high[places] = leading = entries.astype(float)
    low[places] = [float(whole - int(part)) for whole, part in zip(entries, leading, strict=True)]
    return Wide(high, low).times_exact(np.ldexp(1.0, -np.add.outer(exponents, exponents)))


def _with_minus_ones(regressions: Wide, others: list[int]) -> Wide:
    """Turn each column of coefficients into the combination that is its residual."""
    extra = np.zeros((1, len(others)))
    high = np.vstack([regressions.high, extra])
    high[others, range(len(others))] = -1
    return Wide(high, None if regressions.low is None else np.vstack([regressions.low, extra]))


def _exactly(left: Wide, right: Wide) -> Wide:
    return accurate_product(left, right, cancellation=_EVERY_DIGIT)


def _fraction(value: Wide) -> Fraction:
    return Fraction(float(value.high)) + Fraction(0 if value.low is None else float(value.low))
