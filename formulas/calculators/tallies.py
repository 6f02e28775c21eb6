"""Running summaries of simulated values, in memory that does not grow with their number."""

import math
from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.arrays import Floats

_BINS = 50


@dataclass(frozen=True)
class Share:
    share: float
    mc_error: float


def share(hits: int, trials: int) -> Share | None:
    if not trials:
        return None
    return Share(hits / trials, math.sqrt(hits * (trials - hits) / trials**3))


@dataclass(frozen=True, kw_only=True, eq=False)
class Spread:
    """A sampling distribution. Its SD is the estimate's true standard error."""

    mean: float
    mean_mc_error: float
    sd: float
    sd_mc_error: float
    min: float
    max: float
    edges: Floats
    counts: Floats
    """The histogram, which leaves out values far from the rest."""
    outside: int


class Tally:
    """The first values fix an origin, a unit and the bins, which keeps the power sums accurate."""

    def __init__(self, first: Floats) -> None:
        low, self._origin, high = np.quantile(first, [0.25, 0.5, 0.75]).tolist()
        self._unit = max(high - low or float(np.ptp(first)), 1e-12 * abs(self._origin)) or 1.0
        reach = 3.2 * self._unit
        self._range = self._origin - reach, self._origin + reach
        self._counts = np.zeros(_BINS)
        self._sums = np.zeros(5)
        self._min, self._max = math.inf, -math.inf

    def add(self, values: Floats) -> None:
        scaled = (values - self._origin) / self._unit
        squares = scaled * scaled
        self._sums += len(values), scaled.sum(), squares.sum(), squares @ scaled, squares @ squares
        self._counts += np.histogram(values, _BINS, self._range)[0]
        self._min = values.min(initial=self._min)
        self._max = values.max(initial=self._max)

    def spread(self) -> Spread:
        count = int(self._sums[0])
        _, mean, second, third, fourth = (self._sums / count).tolist()
        variance = max(second - mean**2, 0.0)
        central_fourth = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
        kurtosis = central_fourth / variance**2 if variance else 1.0
        sd = self._unit * math.sqrt(variance * count / (count - 1))
        return Spread(
            mean=self._origin + self._unit * mean,
            mean_mc_error=sd / math.sqrt(count),
            sd=sd,
            sd_mc_error=sd * math.sqrt(max(kurtosis - 1, 0) / (4 * count)),
            min=float(self._min),
            max=float(self._max),
            edges=np.linspace(*self._range, _BINS + 1),
            counts=self._counts,
            outside=count - int(self._counts.sum()),
        )
