"""Check by simulation that tests reject true nulls 5% of the time and 95% intervals cover.

    python benchmarks/inference_calibration.py [--runs 2000]

Every sample goes through the formula parser and both engines. The exit status is 1 if a rate is
further from its target than theory and Monte Carlo error allow.
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import JointHypothesis
from twicefit.formulas.inference.correlation import correlation_test
from twicefit.formulas.model.binding import bind
from twicefit.formulas.model.hypotheses import parse_hypothesis
from twicefit.formulas.model.new_rows import new_rows
from twicefit.formulas.resampling import bootstrap, permute
from twicefit.validation.crosscheck.checked_fit import CheckedFit

ALPHA, SEED = 0.05, 1
PERMUTATIONS, RESAMPLES = 199, 999
MONTE_CARLO_ERRORS = 3.5
"""With some thirty rates, right methods all pass this about 99 times in 100."""
APPROXIMATION = 0.01
"""What a large-sample method is allowed besides."""


@dataclass(frozen=True)
class Check:
    name: str
    theory: Literal["exact", "approximate", "none"]
    """Under "none" the method is out of its depth: the rate is shown, and not judged."""


Errors = Iterator[tuple[Check, bool]]
"""Whether each test rejected its true null, or each interval missed its true value."""


def fit(formula, data, errors="classical", **options) -> CheckedFit:
    model = bind(formula, open_table(pd.DataFrame(data)), **options)[-1]
    return CheckedFit.of(model, errors=Covariance(errors))


def rejects(model: CheckedFit, hypothesis: str) -> bool:
    parts = parse_hypothesis(hypothesis, model.model)
    if len(parts) > 1:
        return model.joint(JointHypothesis(name=hypothesis, tested=parts)).p_value < ALPHA
    return model.estimates(parts)[0].p_value < ALPHA


def permuted(model: CheckedFit, term: str, random: Generator) -> bool:
    """With 199 permutations, p <= .05 has a probability of exactly .05."""
    terms = [term] if model.model.variables else []
    rows = permute(model, PERMUTATIONS, seed=random.integers(2**32), terms=terms).rows
    return rows[0].p_value <= ALPHA


def bootstrapped(
    model: CheckedFit, slope: float, setting: str, random: Generator, theory
) -> Errors:
    (row,) = bootstrap(model, RESAMPLES, seed=random.integers(2**32), terms=["x"]).rows
    for name, key in [("percentile", "conf"), ("SE method", "normal"), ("BCa", "bca")]:
        low, high = getattr(row, f"{key}_low"), getattr(row, f"{key}_high")
        yield Check(f"Bootstrap {name}, {setting}", theory), low is None or not low < slope < high


def normal_errors(random: Generator) -> Errors:
    x, z, v, noise = random.normal(size=(4, 15))
    model = fit("y ~ x + z + v", {"x": x, "z": z + x, "v": v, "y": 1 + 2 * x + noise})
    slope = model.coefficients()[1]
    new = model.predict(
        new_rows(model.model, open_table(pd.DataFrame([dict.fromkeys("xzv", 1.5)])))
    )
    for name, error in {
        "t test": rejects(model, "z = 0"),
        "One-sided t test": rejects(model, "x > 2"),
        "Test of a difference": rejects(model, "z = v"),
        "Joint F test": rejects(model, "x = 2, z = 0"),
        "Overall F test": fit("y ~ x + z", {"x": x, "z": z, "y": v}).summary().p_value < ALPHA,
        "Slope interval": not slope.conf_low < 2 < slope.conf_high,
        "Mean interval": not new.conf_low[0] < 4 < new.conf_high[0],
        "Prediction interval": not new.pred_low[0] < 4 + random.normal() < new.pred_high[0],
    }.items():
        yield Check(f"{name}, n = 15", "exact"), error


def correlation(random: Generator) -> Errors:
    x, z = random.normal(size=(2, 30))
    null, real = (correlation_test(np.corrcoef(x, y)[0, 1], 30) for y in (z, 0.6 * x + 0.8 * z))
    yield Check("Correlation t test, n = 30", "exact"), null.p_value < ALPHA
    yield Check("Fisher interval, n = 30", "approximate"), not real.conf_low < 0.6 < real.conf_high


def skewed_errors(random: Generator) -> Errors:
    x, z, noise = random.exponential(size=(3, 30))
    data = {"x": x, "z": x + z, "g": np.resize(list("abc"), 30), "e": noise, "y": x + z + noise}
    simple, multiple = fit("e ~ x", data), fit("y ~ x + z + g", data)
    yield Check("Permutation, skewed, n = 30", "exact"), permuted(simple, "x", random)
    for name, term in [("t", "x"), ("F", "g")]:
        check = Check(f"Freedman-Lane {name}, skewed, n = 30", "approximate")
        yield check, permuted(multiple, term, random)
    mean = fit("y ~ 1", {"y": random.standard_t(2, 30)})
    yield Check("Sign flips, heavy tails, n = 30", "exact"), permuted(mean, "", random)


def known_weights(random: Generator) -> Errors:
    (x, z, noise), w = random.normal(size=(3, 30)), random.uniform(0.1, 4, 30)
    model = fit("y ~ x + z", {"x": x, "z": z, "w": w, "y": 5 + z + noise / w**0.5}, weights="w")
    yield Check("Weighted t test, n = 30", "exact"), rejects(model, "x = 0")
    yield Check("Weighted permutation, n = 30", "approximate"), permuted(model, "x", random)


def unequal_variance(random: Generator) -> Errors:
    x, z, noise = random.normal(size=(3, 400))
    model = fit("y ~ x + z", {"x": x, "z": z + x / 2, "y": z + x / 2 + noise * (1 + abs(x))}, "hc3")
    setting = "unequal variance, n = 400"
    yield Check(f"Classical t, {setting}", "none"), rejects(model.with_errors(CLASSICAL), "x = 0")
    yield Check(f"HC3 t, {setting}", "approximate"), rejects(model, "x = 0")
    yield Check(f"HC3 F, {setting}", "approximate"), rejects(model, "x = 0, z = 1")
    yield Check(f"HC3 permutation, {setting}", "approximate"), permuted(model, "x", random)
    yield from bootstrapped(model, 0, setting, random, "approximate")


def clustered(groups: int, random: Generator) -> CheckedFit:
    site = np.arange(5 * groups) // 5
    x, y = random.normal(size=(2, groups))[:, site] + random.normal(size=(2, len(site)))
    return fit("y ~ x", {"x": x, "y": y, "site": site}, "cr1", cluster="site")


def many_clusters(random: Generator) -> Errors:
    model, setting = clustered(200, random), "200 clusters"
    yield Check(f"Classical t, {setting}", "none"), rejects(model.with_errors(CLASSICAL), "x = 0")
    yield Check(f"Clustered t, {setting}", "approximate"), rejects(model, "x = 0")
    yield Check(f"Sign flips, {setting}", "approximate"), permuted(model, "x", random)
    yield from bootstrapped(model, 0, setting, random, "approximate")


def small_samples(random: Generator) -> Errors:
    model, (x, noise) = clustered(12, random), random.normal(size=(2, 20))
    yield Check("Clustered t, 12 clusters", "none"), rejects(model, "x = 0")
    yield Check("Sign flips, 12 clusters", "approximate"), permuted(model, "x", random)
    yield from bootstrapped(model, 0, "12 clusters", random, "none")
    yield from bootstrapped(fit("y ~ x", {"x": x, "y": x + noise}), 1, "n = 20", random, "none")


SCENARIOS: list[Callable[[Generator], Errors]] = [
    normal_errors,
    correlation,
    skewed_errors,
    known_weights,
    unequal_variance,
    many_clusters,
    small_samples,
]


def main(runs: int) -> int:
    error, failures = math.sqrt(ALPHA * (1 - ALPHA) / runs), 0
    print(f"False rejections or misses in {runs:,} samples; target 5%, Monte Carlo SE {error:.2%}")
    for number, scenario in enumerate(SCENARIOS):
        random, counts = np.random.default_rng([SEED, number]), Counter()
        for _ in range(runs):
            for check, erred in scenario(random):
                counts[check] += bool(erred)
        for check, count in counts.items():
            allowed = MONTE_CARLO_ERRORS * error + APPROXIMATION * (check.theory == "approximate")
            verdict = "ok" if abs(count / runs - ALPHA) <= allowed else "FAILED"
            verdict = (
                "not expected to hold" if check.theory == "none" else f"{check.theory}, {verdict}"
            )
            failures += "FAILED" in verdict
            print(f"{check.name:52}{count / runs:6.1%}  {verdict}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="samples for each rate")
    sys.exit(main(parser.parse_args().runs))
