"""Measure by simulation how often a mediation's 95% percentile intervals cover the truth.

    python benchmarks/mediation_coverage.py [--runs 1000]

Every sample goes through the formula parser and both engines. The exit status is 1 if a rate is
further below 95% than a large-sample method and Monte Carlo error allow. Where both paths are 0
the interval is known to be too wide, so a higher rate is no failure.
"""

import argparse
import math
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from twicefit.formulas.fit.covariance import Covariance, textbook_kind
from twicefit.formulas.inference.mediation import decompose
from twicefit.formulas.resampling.indirect import resample_paths
from twicefit.options import Options
from twicefit.problem import Problem
from twicefit.validation.crosscheck.checked_fit import CheckedFit

LEVEL, RESAMPLES, SEED = 0.95, 2_000, 1
MONTE_CARLO_ERRORS, APPROXIMATION = 3, 0.015


@dataclass(frozen=True)
class Scenario:
    name: str
    n: int
    a: float = 0.4
    b: float = 0.4
    interaction: float = 0.0
    """Of the predictor and the moderator, on the mediator."""
    is_uneven: bool = False
    """The errors are skewed, and their spread grows with the predictor."""
    clusters: int = 0
    term: str = "m"
    options: dict[str, Any] = field(default_factory=lambda: {"mediator": ("m",)})

    @property
    def truth(self) -> float:
        return self.b * {"m": self.a, "index: m": self.interaction, "k -> m": 0.5 * 0.5}[self.term]


SCENARIOS = [
    Scenario("simple", 50),
    Scenario("simple", 200),
    Scenario("first path 0", 200, a=0),
    Scenario("both paths 0", 200, a=0, b=0),
    Scenario("skewed, unequal errors", 200, is_uneven=True),
    Scenario("serial", 200, term="k -> m", options={"mediator": ("k", "m ~ x + k")}),
    Scenario("index", 200, interaction=0.3, term="index: m", options={"mediator": ("m ~ x * w",)}),
    Scenario("50 clusters", 400, clusters=50, options={"mediator": ("m",), "cluster": ("g",)}),
    Scenario("15 clusters", 120, clusters=15, options={"mediator": ("m",), "cluster": ("g",)}),
]
TOO_FEW_CLUSTERS = 30
"""Below this the report warns that the interval may be too narrow, and no rate is required."""


def covers(scenario: Scenario, random: np.random.Generator) -> bool:
    n = scenario.n
    x, w, d, e, f = noise = random.normal(size=(5, n))
    group = np.arange(n) % (scenario.clusters or n)
    if scenario.clusters:
        noise += random.normal(size=(5, scenario.clusters))[:, group]
    if scenario.is_uneven:
        e, f = (random.exponential(size=(2, n)) - 1) * np.exp(0.3 * x)
    k = 0.5 * x + d
    m = (scenario.a + scenario.interaction * w) * x + e
    if scenario.term == "k -> m":
        m += 0.5 * k
    data = {"x": x, "w": w, "k": k, "m": m, "y": 0.2 * x + scenario.b * m + f, "g": group}
    problem = Problem.of("y ~ x", data, Options(focal=("x",), as_is=True, **scenario.options))
    errors = Covariance(textbook_kind(bool(scenario.clusters)))
    fit = CheckedFit.of(problem.models[-1], errors=errors)
    found = decompose(fit, problem.paths, fit.refit)
    rows = resample_paths(found, RESAMPLES, seed=int(random.integers(2**31))).rows.values()
    row = next(row for row in rows if row.term == scenario.term)
    return row.conf_low <= scenario.truth <= row.conf_high


def main(runs: int) -> int:
    error = math.sqrt(LEVEL * (1 - LEVEL) / runs)
    print(f"{runs:,} samples each, {RESAMPLES:,} resamples; Monte Carlo SE {error:.1%}")
    failures = 0
    for place, scenario in enumerate(SCENARIOS):
        random = np.random.default_rng([SEED, place])
        rate = sum(covers(scenario, random) for _ in range(runs)) / runs
        is_low = rate < LEVEL - APPROXIMATION - MONTE_CARLO_ERRORS * error
        failures += is_low and not 0 < scenario.clusters < TOO_FEW_CLUSTERS
        print(
            f"{scenario.name:24} n = {scenario.n:<4} {rate:.1%}",
            "low" if is_low else "",
            flush=True,
        )
    return 1 if failures else 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    sys.exit(main(parser.parse_args().runs))
