"""Unweighted means, SDs and correlations, accurate even for values far from zero."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.deviations import deviation_products
from twicefit.formulas.sample.variables import NumericVariable

from .correlation import CorrelationTest, correlation_test

_TYPED_DIGITS = 15


@dataclass(frozen=True, kw_only=True)
class Moments:
    variable: str
    n: int
    mean: float
    sd: float | None
    min: float
    max: float


def centring(variable: NumericVariable) -> tuple[Floats, float]:
    """Return numbers and a centre whose differences are the deviations from the mean."""
    values, mean, (least, greatest) = variable.values[:, 0], variable.mean, variable.limits
    if greatest - least > 1e-5 * abs(mean):
        return values, mean
    # So far from zero, the binary form of 1000000000000.4 has lost the digits that vary.
    grid = 10.0 ** (_TYPED_DIGITS - 1 - math.floor(math.log10(abs(mean) or 1)))
    whole = np.rint(values * grid)
    is_typed = np.array_equal(whole / grid, values)
    shifted = (whole - whole[0]) / grid if is_typed else values - values[0]
    return shifted, float(shifted.mean())


def moments_of(variables: Sequence[NumericVariable]) -> tuple[tuple[Moments, ...], Floats]:
    """Return each variable's moments, and the sums of products of their deviations."""
    centrings, n = [centring(variable) for variable in variables], len(variables[0].values)
    products = deviation_products([each for each, _ in centrings], None, [c for _, c in centrings])
    moments = tuple(
        Moments(
            variable=variable.name,
            n=n,
            mean=variable.mean,
            sd=math.sqrt(square / (n - 1)) if n > 1 else None,
            min=variable.limits[0],
            max=variable.limits[1],
        )
        for variable, square in zip(variables, products.diagonal(), strict=True)
    )
    return moments, products


def moments_of_one(variable: NumericVariable) -> Moments:
    (moments,), _ = moments_of([variable])
    return moments


def correlation_of(
    products: Floats, pair: tuple[int, int], n: int, level: float
) -> CorrelationTest | None:
    """`products` are those of `moments_of`. A constant has no correlation."""
    i, j = pair
    if not (products[i, i] and products[j, j]):
        return None
    r = products[i, j] / math.sqrt(products[i, i]) / math.sqrt(products[j, j])
    return correlation_test(_unit_bounded(r), n, level=level)


def _unit_bounded(r: float) -> float:
    return math.copysign(1, r) if abs(r) > 1 - 4 * np.finfo(float).eps else float(r)
