"""The sampling distribution of a regression line, by drawing and fitting many samples."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import InputError, ModelError
from twicefit.formulas.common.progress import announce
from twicefit.formulas.distributions.tails import t_quantile

from .arguments import confidence_level, location, within
from .options import SimulateOptions
from .populations import DataPopulation, StatedModel
from .tallies import Share, Spread, Tally, share

Population: TypeAlias = StatedModel | DataPopulation

_MOST_SIZES = 8
_MOST_PER_SAMPLE = 1_000_000
_MOST_DRAWS = 10_000_000_000
_VALUES_AT_ONCE = 2**16
_SAMPLES_AT_ONCE = 2**13
_SHOWN = slice(100)


@dataclass(frozen=True, eq=False)
class Lines:
    """Fitted samples, one entry each. The error is NaN for n = 2."""

    intercept: Floats
    slope: Floats
    std_error: Floats


@dataclass(frozen=True, eq=False)
class Shown:
    """The first samples, for a picture. There are no limits for n = 2."""

    intercept: Floats
    slope: Floats
    conf_low: Floats
    conf_high: Floats
    covers: Flags


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleSize:
    """What samples of one size gave. Every share but `undefined` is of those with a slope."""

    n: int
    n_undefined: int
    undefined: Share | None
    """Samples whose x values all tie."""
    intercept: Spread
    slope: Spread
    mean_std_error: float | None
    coverage: Share | None
    rejection_rate: Share | None
    """The type I error rate if the null value is the true slope, and otherwise the power."""
    at_least: Share | None
    at_most: Share | None
    in_size: Share | None
    first_samples: Shown


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulation:
    options: SimulateOptions
    population: Population
    sizes: tuple[SampleSize, ...]

    @property
    def null_is_true(self) -> bool:
        """A population's fitted slope may miss the null value by rounding alone."""
        return abs(self.population.slope - self.options.null) <= 1e-9 * min(
            size.slope.sd for size in self.sizes
        )


def run(population: Population, options: SimulateOptions) -> Simulation:
    sizes = list(dict.fromkeys(options.n))
    if not 1 <= len(sizes) <= _MOST_SIZES:
        raise InputError(f"Give n, the sample size: at least one and at most {_MOST_SIZES}.")
    for n in sizes:
        within("n", n, 2, _MOST_PER_SAMPLE)
    most = min(10**8, _MOST_DRAWS // sum(sizes))
    within("count", options.count, 10, most, " for samples of this size")
    within("seed", options.seed, 0, 2**64)
    within("decimals", options.decimals or 0, -15, 15)
    location("null", options.null)
    location("beyond", options.beyond or 0.0)
    confidence_level(options.level)
    results = tuple(_study(population, n, options) for n in sizes)
    return Simulation(options=options, population=population, sizes=results)


def _study(population: Population, n: int, options: SimulateOptions) -> SampleSize:
    alpha = float(1 - Decimal(repr(options.level)))
    critical = t_quantile(alpha / 2, n - 2) if n > 2 else math.nan
    beyond = math.nan if options.beyond is None else options.beyond
    hits: Counter[str] = Counter()
    defined, errors = 0, 0.0
    for lines in _batches(population, n, options):
        if not len(lines.slope):
            continue
        slopes, margins = lines.slope, critical * lines.std_error
        # Rounded or repeated data give slopes that equal a value but for float64's last digits.
        slack = 1e-12 * np.abs(slopes)
        events = {
            "coverage": np.abs(slopes - population.slope) <= margins + slack,
            "rejection": np.abs(slopes - options.null) > margins + slack,
            "at_least": slopes + slack >= beyond,
            "at_most": slopes - slack <= beyond,
            "in_size": np.abs(slopes) + slack >= abs(beyond),
        }
        hits.update({name: int(event.sum()) for name, event in events.items()})
        if not defined:
            intercept, slope = Tally(lines.intercept), Tally(slopes)
            first, margin = slopes[_SHOWN], margins[_SHOWN]
            limits = first - margin, first + margin
            shown = Shown(lines.intercept[_SHOWN], first, *limits, events["coverage"][_SHOWN])
        intercept.add(lines.intercept)
        slope.add(slopes)
        defined += len(slopes)
        errors += float(lines.std_error.sum())
    if defined < 2:
        raise ModelError(
            f"In nearly every sample of {n}, all x values tie and there is no slope. "
            "Give a larger n, or more decimals."
        )
    tested = defined if n > 2 else 0
    compared = 0 if options.beyond is None else defined
    return SampleSize(
        n=n,
        n_undefined=options.count - defined,
        undefined=share(options.count - defined, options.count),
        intercept=intercept.spread(),
        slope=slope.spread(),
        mean_std_error=errors / tested if tested else None,
        coverage=share(hits["coverage"], tested),
        rejection_rate=share(hits["rejection"], tested),
        at_least=share(hits["at_least"], compared),
        at_most=share(hits["at_most"], compared),
        in_size=share(hits["in_size"], compared),
        first_samples=shown,
    )


def _batches(population: Population, n: int, options: SimulateOptions) -> Iterator[Lines]:
    """Yield batches large enough to set a histogram's bins, drawn in chunks that fit the cache."""
    # Each size has its own stream, so adding a size leaves the others' results as they were.
    random = np.random.default_rng([n, options.seed])
    step = max(1, _VALUES_AT_ONCE // n)
    for start in range(0, options.count, _SAMPLES_AT_ONCE):
        end = min(start + _SAMPLES_AT_ONCE, options.count)
        chunks = []
        for done in range(start, end, step):
            announce(f"Drawing samples of {n:,}", done / options.count)
            x, y = population.draw(random, (min(step, end - done), n))
            if options.decimals is not None:
                x, y = x.round(options.decimals), y.round(options.decimals)
            chunks.append(_fit(x, y))
        yield Lines(*np.concatenate(chunks, axis=1))


def _fit(x: Floats, y: Floats) -> Floats:
    """Return the intercept, slope and slope's error of each row that has a slope."""
    n = x.shape[1]
    # Measured from a row's first value, ties are exactly 0, as they need not be from its mean.
    dx, dy = x - x[:, :1], y - y[:, :1]
    shift_x, shift_y = dx.mean(axis=1), dy.mean(axis=1)
    dx -= shift_x[:, None]
    dy -= shift_y[:, None]
    sxx = np.vecdot(dx, dx)
    sxx[sxx == 0] = np.nan
    slope = np.vecdot(dx, dy) / sxx
    dy -= slope[:, None] * dx
    error = np.sqrt(np.vecdot(dy, dy) / (n - 2 or np.nan) / sxx)
    intercept = y[:, 0] + shift_y - slope * (x[:, 0] + shift_x)
    return np.array([intercept, slope, error])[:, ~np.isnan(sxx)]
