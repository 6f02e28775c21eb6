"""Tail probabilities and quantiles, as a printed table would give them."""

import math
from dataclasses import dataclass

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.distributions.central import Distribution

from .arguments import MOST_CASES, refuse_unused, within
from .options import DistOptions, Tail


@dataclass(frozen=True, kw_only=True)
class Lookup:
    distribution: Distribution
    is_quantile: bool
    value: float
    """As given, or the quantile; for two tails, the upper of the pair."""
    tail: Tail
    p: float
    """The probability in `tail`."""
    lower_tail: float
    upper_tail: float
    two_sided: float | None
    """None for F."""
    log_lower_tail: float
    log_upper_tail: float
    log_two_sided: float | None


def look_up(options: DistOptions) -> Lookup:
    distribution = _distribution(options)
    is_f = distribution.symbol == "F"
    tail = options.tail or ("upper" if is_f else "two-sided")
    if is_f and tail == "two-sided":
        raise InputError("F is not symmetric, so it has no two-sided tail. Use upper or lower.")
    if options.value is not None:
        if options.p is not None:
            raise InputError(
                "Give either a value, for its tails, or p, for its quantile; not both."
            )
        if is_f and options.value < 0:
            raise InputError(f"F cannot be {options.value:g}. Give a value of 0 or more.")
        value = within("value", options.value, -1e150, 1e150)
    elif options.p is None:
        raise InputError("There is nothing to look up. Give a value, or p for its quantile.")
    elif not (options.tail or is_f):
        raise InputError("p could lie in either tail. Set tail to lower, upper or two-sided.")
    else:
        value = _quantile(distribution, options.p, tail)
    lower, log_lower = distribution.lower_tail(value)
    upper, log_upper = distribution.upper_tail(value)
    both, log_both = (None, None) if is_f else distribution.p_value(value, "two-sided")
    return Lookup(
        distribution=distribution,
        is_quantile=options.value is None,
        value=value,
        tail=tail,
        p=options.p or {"lower": lower, "upper": upper, "two-sided": both or 0.0}[tail],
        lower_tail=lower,
        upper_tail=upper,
        two_sided=both,
        log_lower_tail=log_lower,
        log_upper_tail=log_upper,
        log_two_sided=log_both,
    )


def _distribution(options: DistOptions) -> Distribution:
    names = {"t": ["df"], "f": ["df1", "df2"]}.get(options.distribution.lower(), [])
    used = " ".join(["distribution value p tail", *names])
    takes = " and ".join(names) or "no degrees of freedom"
    refuse_unused(options, used, f"the {options.distribution} distribution, which takes {takes}")
    df = tuple(within(name, getattr(options, name), 1, MOST_CASES) for name in names)
    return Distribution("F" if len(df) == 2 else "t" if df else "z", df)


def _quantile(distribution: Distribution, p: float, tail: Tail) -> float:
    if not 1e-300 <= p < 1:
        raise InputError(f"p cannot be {p:g}. Give a probability from 1e-300 to just below 1.")
    if tail == "lower":
        value = distribution.lower_quantile(p)
    else:
        value = distribution.upper_quantile(p / 2 if tail == "two-sided" else p)
    if not math.isfinite(value) or (distribution.symbol == "F" and value < 1e-300):
        raise InputError(f"The quantile for p = {p:g} is too extreme to hold. Give a larger p.")
    return value
