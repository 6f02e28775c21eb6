"""Solve for power, sample size or the smallest detectable effect."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError, some
from twicefit.formulas.distributions.noncentral import crossing

from .arguments import MOST_CASES, within
from .options import PowerOptions
from .planned_effects import PlannedEffect, stated_effect

_CURVE_POINTS = 60
_LARGEST_F = 1e6


@dataclass(frozen=True, kw_only=True)
class PowerAnalysis:
    options: PowerOptions
    effect: PlannedEffect
    solved_for: Literal["power", "n", "effect"]
    n: int
    f: float
    size: float
    """The effect in the terms in which it was stated."""
    power: float
    """What `n` achieves, which can exceed the target."""
    type_ii_rate: float

    @property
    def varies_n(self) -> bool:
        """Whether the power curve runs over n; a standard error alone speaks for one n only."""
        return self.solved_for != "effect" and bool(
            self.f and (self.options.se is None or self.options.pilot_n)
        )

    def curve(self) -> tuple[Floats, Floats]:
        """Return sample sizes or effects, and the power at each."""
        test = self.effect.test
        if self.varies_n:
            strong = _smallest_n(self.effect, self.f, 0.99) or self.n
            last = max(min(strong, 4 * self.n), 1.25 * self.n, test.predictors + 10)
            sizes = np.unique(np.linspace(test.predictors + 2, last, _CURVE_POINTS).round())
            sizes = np.union1d(sizes, [self.n])
            return sizes, np.array([test.chances(self.f, int(n))[1] for n in sizes])
        last = max(abs(_smallest_f(self.effect, self.n, 0.99)), 1.25 * abs(self.f))
        sign = -1 if self.f < 0 or test.alternative == "less" else 1
        fs = (sign * np.union1d(np.linspace(0, last, _CURVE_POINTS), [abs(self.f)])).tolist()
        powers = [test.chances(f, self.n)[1] for f in fs]
        return np.array([self.effect.from_f(f) for f in fs]), np.array(powers)


def solve(options: PowerOptions) -> PowerAnalysis:
    within("alpha", options.alpha, 1e-10, 0.5, ", such as 0.05")
    effect = stated_effect(options)
    f, n, target = effect.f, options.n, options.power
    _check_one_unknown({"n": n, "power": target, f"the effect ({effect.name})": f})
    if n is not None:
        within("n", n, effect.test.predictors + 2, MOST_CASES, ", to leave an error df")
    if target is not None and not options.alpha + 1e-10 <= target <= 1 - 1e-10:
        raise InputError(
            f"power cannot be {target:.12g}. Give a proportion, such as 0.8, that is below 1 and "
            f"above alpha ({options.alpha:g}), the rate at which a test rejects with no effect."
        )
    if f is not None:
        _check_effect(effect, f)
    solved_for: Literal["power", "n", "effect"] = "power"
    if target and n:
        solved_for, f = "effect", _smallest_f(effect, n, target)
    elif target and f is not None:
        solved_for, n = "n", _smallest_n(effect, f, target)
    if f is None or n is None:
        raise InputError(
            f"No sample of up to {MOST_CASES:,} cases has that power. Give a larger {effect.name}."
        )
    type_ii_rate, power = effect.test.chances(f, n)
    return PowerAnalysis(
        options=options,
        effect=effect,
        solved_for=solved_for,
        n=n,
        f=f,
        size=effect.from_f(f) if effect.f is None else getattr(options, effect.name),
        power=power,
        type_ii_rate=type_ii_rate,
    )


def _check_one_unknown(values: dict[str, float | None]) -> None:
    unknown = [name for name, value in values.items() if value is None]
    if len(unknown) != 1:
        fault = f"{some(unknown)} are missing" if unknown else "nothing is left to solve for"
        raise InputError(f"Give exactly two of n, power and an effect; as it is, {fault}.")


def _check_effect(effect: PlannedEffect, f: float) -> None:
    if abs(f) > _LARGEST_F:
        raise InputError(f"{effect.name} is millions of times its error. Check the units of both.")
    if f * {"less": 1, "greater": -1, "two-sided": 0}[effect.test.alternative] > 0:
        raise InputError(
            f"The alternative {effect.test.alternative!r} points away from this {effect.name}, so "
            "the test could never detect it. Change the sign or the alternative."
        )


def _surplus(effect: PlannedEffect, f: float, n: int, target: float) -> float:
    """Return power less its target, from whichever of the two chances has more digits."""
    missed, found = effect.test.chances(f, n)
    return found - target if target < 0.5 else (1 - target) - missed


def _smallest_n(effect: PlannedEffect, f: float, target: float) -> int | None:
    sizes = range(effect.test.predictors + 2, MOST_CASES + 1)
    position = bisect_left(sizes, True, key=lambda n: _surplus(effect, f, n, target) >= 0)
    return sizes[position] if position < len(sizes) else None


def _smallest_f(effect: PlannedEffect, n: int, target: float) -> float:
    size = crossing(lambda f: _surplus(effect, f, n, target), 3 / math.sqrt(n))
    return -size if effect.test.alternative == "less" else size
