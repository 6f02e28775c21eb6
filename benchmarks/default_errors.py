"""How often the errors that twicefit chooses by default reject a true null at α = .05.

    python benchmarks/default_errors.py [spread|clusters|series ...] [--runs 2000]

Every sample is seeded and goes through both engines. The tables are those of
docs/standard-errors.md. A star marks a rate that misses its goal by more than Monte Carlo error
allows.
"""

import argparse
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import JointHypothesis, coefficient
from twicefit.formulas.inference.variants import in_stretches
from twicefit.formulas.model.binding import bind
from twicefit.validation.analysis_options import AnalysisOptions
from twicefit.validation.crosscheck.checked_fit import CheckedFit
from twicefit.validation.default_errors import with_valid_errors

ALPHA = 0.05
MOST_REJECTED = 0.09
MOST_SWITCHED_IF_SOUND = 0.05
WITH_CLUSTERS = (0.035, 0.065)
MONTE_CARLO_ERRORS = 2.5

Draw = Callable[[np.random.Generator], dict]


def default_fit(data: dict, **options) -> CheckedFit:
    formula = "y ~ " + " + ".join(name for name in data if name not in ("y", "site"))
    cluster = "site" if "site" in data else None
    (model,) = bind(formula, open_table(pd.DataFrame(data)), cluster=cluster)
    return with_valid_errors(CheckedFit.of(model), AnalysisOptions(**options)).fit


def rejects(fit: CheckedFit) -> bool:
    """Test the term x, which has no effect in any design."""
    tested = tuple(coefficient(column) for column in fit.estimable if column.term.name == "x")
    if len(tested) == 1:
        return fit.estimates(tested)[0].p_value < ALPHA
    return (fit.joint(JointHypothesis(name="x", tested=tested)).p_value or 1) < ALPHA


def rates(draw: Draw, outcomes: Callable[[dict], list[bool]], runs: int, seed: str) -> list[float]:
    random = np.random.default_rng(list(seed.encode()))
    return np.mean([outcomes(draw(random)) for _ in range(runs)], axis=0).tolist()


def is_over(rate: float, limit: float, runs: int) -> bool:
    return rate > limit + MONTE_CARLO_ERRORS * math.sqrt(limit * (1 - limit) / runs)


def show(name: str, found: list[float], *, misses: bool) -> None:
    cells = [f"{name}*" if misses else name, *(f"{rate:.1%}" for rate in found)]
    print("| " + " | ".join(cells) + " |", flush=True)


# Unequal variance


def groups(sizes: tuple[int, ...], ratio: float, random: np.random.Generator) -> dict:
    """The first group's SD is `ratio` times the others'."""
    codes = np.repeat(range(len(sizes)), sizes)
    noise = random.normal(size=len(codes)) * np.where(codes == 0, ratio, 1)
    return {"x": [f"g{code}" for code in codes], "y": noise}


def alternating(sizes: tuple[int, ...], random: np.random.Generator) -> dict:
    codes = np.repeat(range(len(sizes)), sizes)
    noise = random.normal(size=len(codes)) * np.where(codes % 2, 3, 1)
    return {"x": [f"g{code}" for code in codes], "y": noise}


def slope(n: int, spread: Callable, others: int, random: np.random.Generator) -> dict:
    x, noise, *rest = random.normal(size=(2 + others, n))
    covariates = {f"z{j}": values + x / 2 for j, values in enumerate(rest)}
    return {"x": x, **covariates, "y": sum(covariates.values()) / 2 + noise * spread(x)}


def skewed(n: int, power: float, random: np.random.Generator) -> dict:
    x = random.exponential(size=n)
    return {"x": x, "y": random.normal(size=n) * (0.5 + x) ** power}


def spread_designs() -> Iterator[tuple[str, bool, Draw]]:
    """Yield each design's name, whether its variance is equal, and how to draw it."""
    sizes = [(12, 50), (10, 60), (25, 200), (15, 30, 45)]
    for each, ratio in product(sizes, (1, 1.5, 2, 3.6)):
        name = f"Groups of {', '.join(map(str, each))}; SD ratio {ratio:g}"
        yield name, ratio == 1, partial(groups, each, ratio)
    yield "20 groups of 5, half with SD ratio 3", False, partial(alternating, (5,) * 20)
    for last in (1, 2):
        yield f"Groups of 40, 40, {last}; SD 1, 3, 1", False, partial(alternating, (40, 40, last))
    spreads = {
        "1": np.ones_like,
        "exp(0.3x)": lambda x: np.exp(0.3 * x),
        "exp(0.6x)": lambda x: np.exp(0.6 * x),
        "1 + abs(x)": lambda x: 1 + np.abs(x),
    }
    for (n, others), (name, spread) in product([(30, 0), (100, 3)], spreads.items()):
        label = f"Slope, n = {n}, {others} covariates; SD {name}"
        yield label, name == "1", partial(slope, n, spread, others)
    for power in (0, 0.5, 1):
        yield f"Skewed x, n = 100; SD (0.5 + x)^{power:g}", power == 0, partial(skewed, 100, power)


def unequal_spread(runs: int) -> None:
    def outcomes(data: dict) -> list[bool]:
        fit = default_fit(data)
        return [rejects(fit), rejects(fit.with_errors(CLASSICAL)), not fit.errors.is_classical]

    print("| Design | Default | Classical | Switched |\n|---|--:|--:|--:|")
    for name, is_sound, draw in spread_designs():
        found = rates(draw, outcomes, runs, name)
        is_needless = is_sound and is_over(found[-1], MOST_SWITCHED_IF_SOUND, runs)
        show(name, found, misses=is_needless or is_over(found[0], MOST_REJECTED, runs))


# Few clusters


def clusters(count: int, design: str, random: np.random.Generator) -> dict:
    """Half the variance lies between clusters."""
    sizes = np.resize((4, 8, 16) if "unequal" in design else 8, count)
    site = np.repeat(range(count), sizes)
    x, y = random.normal(size=(2, count))[:, site] + random.normal(size=(2, len(site)))
    if "arms" in design:
        x = [f"g{code}" for code in site % {"two": 2, "three": 3, "ten": 10}[design.split()[0]]]
    if "treated" in design:
        x = site < int(design.split()[0])
    return {"x": x, "y": y, "site": site}


def few_clusters(runs: int) -> None:
    def outcomes(data: dict) -> list[bool]:
        fit = default_fit(data)
        return [rejects(fit), rejects(fit.with_errors(Covariance("cr1")))]

    print("| Design | Default | CR1 |\n|---|--:|--:|")
    designs = ("slope", "slope, unequal sizes", "two arms", "two arms, unequal sizes", "three arms")
    least, most = WITH_CLUSTERS
    thin = [(50, "3 treated"), (50, "5 treated"), (50, "ten arms")]
    for count, design in [*product((6, 12, 30), designs), *thin]:
        name = f"{count} clusters, {design}"
        found = rates(partial(clusters, count, design), outcomes, runs, name)
        is_off = is_over(found[0], most, runs) or is_over(1 - found[0], 1 - least, runs)
        show(name, found, misses=is_off)


# Serial correlation


def series(n: int, persistence: float, is_trend: bool, random: np.random.Generator) -> dict:
    """The errors, and any x but a trend, are stationary AR(1) series."""
    x, y = lfilter([1], [1, -persistence], random.normal(size=(2, n + 200)))[:, 200:]
    return {"x": np.arange(n) if is_trend else x, "y": y}


def serial_correlation(runs: int) -> None:
    def outcomes(data: dict) -> list[bool]:
        fit = default_fit(data, ordered=True)
        found = rejects(fit)
        is_claimed = found and (fit.errors.kind != "hac" or rejects(in_stretches(fit)))
        return [is_claimed, found, rejects(fit.with_errors(CLASSICAL))]

    print("| Design | Claimed | Default | Classical |\n|---|--:|--:|--:|")
    for is_trend, n, persistence in product((False, True), (50, 200), (0.5, 0.9)):
        name = f"{'Trend' if is_trend else 'AR(1) x'}, n = {n}, autocorrelation {persistence}"
        found = rates(partial(series, n, persistence, is_trend), outcomes, runs, name)
        show(name, found, misses=is_over(found[0], MOST_REJECTED, runs))


PARTS = {"spread": unequal_spread, "clusters": few_clusters, "series": serial_correlation}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--runs", type=int, default=2000, help="samples for each rate")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.runs)
