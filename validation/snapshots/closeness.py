"""Whether two numbers of a JSON report differ by more than rounding."""

import math
import re
from collections.abc import Mapping
from typing import Any

_NOISE = 1e-12
"""A change this small beside a value's yardstick is rounding, however near to 0 the value is."""
_PROBABILITY = re.compile(r"p_value$|_tail$|^two_sided$|^p$")
_UNITLESS = re.compile(
    r"statistic|squared|correlation|skewness|kurtosis|share|cooks|^log_|^(r|beta|f2|noncentrality)$"
)
_SQUARES = re.compile(r"^(sum_sq$|ss_|ms_)")
_LOCATION = re.compile(r"estimate|_low$|_high$|^(change|value|mean|min|max|median|q1|q3)$")
_SCALES = ("std_error", "sd", "conf_high", "conf_low", "max")


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


def is_close(
    old: float, new: float, *, key: str, row: Mapping[str, Any], ss_total: float, tolerance: float
) -> bool:
    """`key` says what kind of number it is, and the `row` that holds it gives its scale."""
    if isinstance(old, int) and isinstance(new, int):
        return old == new
    yardstick = 0.0
    if _UNITLESS.search(key):
        yardstick = 1.0
    elif _PROBABILITY.search(key) and min(old, new) > 0:
        # A tiny p magnifies the rounding of its statistic by about its own logarithm.
        return math.isclose(math.log(old), math.log(new), rel_tol=tolerance, abs_tol=tolerance)
    elif _SQUARES.search(key):
        yardstick = ss_total
    elif _LOCATION.search(key):
        scales = [abs(row[name]) for name in _SCALES if isinstance(row.get(name), float)]
        yardstick = max(scales, default=0.0)
    return math.isclose(old, new, rel_tol=tolerance, abs_tol=min(_NOISE, tolerance) * yardstick)
