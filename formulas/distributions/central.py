"""The t, F, χ² and normal distributions behind one interface, for tests and their pictures."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.choices import Alternative

from . import tails


@dataclass(frozen=True)
class Distribution:
    symbol: Literal["t", "F", "z", "χ²"]
    df: tuple[float, ...] = ()

    @property
    def is_positive(self) -> bool:
        return self.symbol in ("F", "χ²")

    def upper_tail(self, value: float) -> tuple[float, float]:
        """Return the probability above `value`, and its log."""
        if self.symbol == "z":
            return float(special.ndtr(-value)), float(special.log_ndtr(-value))
        if self.symbol == "t":
            return tails.t_tail(value, *self.df)
        if self.symbol == "χ²":
            return tails.f_tail(value / self.df[0], self.df[0], math.inf)
        return tails.f_tail(value, *self.df)

    def lower_tail(self, value: float) -> tuple[float, float]:
        if self.symbol == "χ²":
            p = float(special.chdtr(self.df[0], max(value, 0)))
            return p, math.log(p) if p else -math.inf
        if self.symbol != "F":
            return self.upper_tail(-value)
        return tails.f_tail(1 / value if value > 0 else math.inf, *self.df[::-1])

    def upper_quantile(self, tail: float) -> float:
        if self.symbol == "z":
            return 0.0 - float(special.ndtri(tail))
        if self.symbol == "t":
            return tails.t_quantile(tail, *self.df)
        if self.symbol == "χ²":
            return float(special.chdtri(self.df[0], tail))
        return tails.f_quantile(tail, *self.df)

    def lower_quantile(self, tail: float) -> float:
        if self.symbol == "χ²":
            return 2 * float(special.gammaincinv(self.df[0] / 2, tail))
        if self.symbol != "F":
            return 0.0 - self.upper_quantile(tail)
        return 1 / tails.f_quantile(tail, *self.df[::-1])

    def p_value(self, statistic: float, alternative: Alternative) -> tuple[float, float]:
        """Return p and its log. An F test's alternative is "greater"."""
        if alternative == "two-sided":
            p, log_p = self.upper_tail(abs(statistic))
            return 2 * p, log_p + math.log(2)
        return self.lower_tail(statistic) if alternative == "less" else self.upper_tail(statistic)

    def critical_value(self, alpha: float, alternative: Alternative) -> float:
        """Return where rejection starts; for a two-sided test, the upper of the two values."""
        if alternative == "less":
            return self.lower_quantile(alpha)
        return self.upper_quantile(alpha / 2 if alternative == "two-sided" else alpha)

    def density(self, values: Floats) -> Floats:
        if self.symbol == "z":
            return np.exp(-(values**2) / 2) / math.sqrt(2 * math.pi)
        size = np.maximum(np.abs(values), 1e-100)
        if self.symbol == "t":
            return np.exp(tails.log_density_of_log_f(2 * np.log(size), 1, *self.df)) / size
        if self.symbol == "χ²":
            (df,) = self.df
            return np.exp(tails.log_density_of_log_f(np.log(size / df), df, math.inf)) / size
        return np.exp(tails.log_density_of_log_f(np.log(size), *self.df)) / size
