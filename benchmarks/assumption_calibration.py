"""How often the assumption checks cry wolf, and how often they find a planted fault.

    python benchmarks/assumption_calibration.py [--runs 400] [--speed]

Every data set is seeded, so the tables in docs/assumptions.md can be reproduced exactly.
"""

import argparse
import sys
import time
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.reporting.sections.assumptions import assumptions_section
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions import assess
from twicefit.validation.crosscheck.checked_fit import CheckedFit

SIZES = (30, 100, 1_000, 10_000, 100_000)
MOST_FALSE_ALARMS = 0.05
DESIGNS = {
    "one predictor": "y ~ x1",
    "three predictors and a factor": "y ~ x1 + x2 + x3 + g",
    "skewed predictors": "y ~ s1 + s2",
    "product and square": "y ~ u * x2 + I(u^2)",
    "groups only": "y ~ g",
    "up to 50 small groups": "y ~ x1 + factor(pair)",
    "weighted": "y ~ x1 + x2",
    "time order and an identifier": "y ~ x1 + x2",
}
FAULTS = {
    "curvature": "linearity",
    "unequal variance": "equal_variance",
    "one outlier": "influence",
    "three outliers": "influence",
}


def simulate(design: str, n: int, seed: int, fault: str | None = None) -> dict[str, str]:
    """Return the verdicts on one data set, which satisfies every assumption but the planted one."""
    rng = np.random.default_rng([seed, n, list(DESIGNS).index(design)])
    x1, x2, x3, errors = rng.normal(size=(4, n))
    s1, s2 = rng.lognormal(size=(2, n))
    u, weights, group = rng.uniform(20, 60, n), rng.uniform(0.2, 5, n), np.arange(n) % 3
    mean = {
        "one predictor": x1,
        "three predictors and a factor": x1 + 0.5 * x2 + 0.5 * group,
        "skewed predictors": 0.5 * s1 + 0.2 * s2,
        "product and square": 0.002 * u**2 + 0.02 * u * x2,
        "groups only": 0.5 * group,
    }.get(design, x1 + 0.5 * x2)
    if fault == "curvature":
        mean = mean + 0.75 * x1**2
    elif fault == "unequal variance":
        errors *= np.exp(0.6 * x1)
    elif fault:
        errors[: 1 if fault == "one outlier" else 3] = 8
    if design == "weighted":
        errors /= np.sqrt(weights)
    columns = {"x1": x1, "x2": x2, "x3": x3, "s1": s1, "s2": s2, "u": u, "w": weights}
    columns["pair"] = np.arange(n) // 2 % 50
    frame = pd.DataFrame(columns | {"y": mean + errors})
    frame["g"] = pd.Categorical.from_codes(group, ["a", "b", "c"])
    is_ordered = design == "time order and an identifier"
    if is_ordered:
        frame["subject_id"] = rng.permutation(n) // 3
    table = open_table(frame)
    model = bind(DESIGNS[design], table, weights="w" if design == "weighted" else None)[-1]
    return dict(assess(CheckedFit.of(model), table=table, ordered=is_ordered).verdicts)


def runs_at(n: int, runs: int) -> int:
    return runs if n <= 1_000 else max(runs // (4 if n <= 10_000 else 20), 1)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(first: str) -> None:
    print_row(first, *(f"n = {n:,}" for n in SIZES))
    print_row("---", *["--:"] * len(SIZES))


def false_alarms(runs: int) -> float:
    """Print the share of sound models that get any "problem", and return the worst by size."""
    print_head("Design")
    alarms: Counter[int] = Counter()
    for design in DESIGNS:
        found = {
            n: sum("problem" in simulate(design, n, s).values() for s in range(runs_at(n, runs)))
            for n in SIZES
        }
        alarms.update(found)
        print_row(design, *(f"{found[n] / runs_at(n, runs):.1%}" for n in SIZES))
    overall = [alarms[n] / runs_at(n, runs) / len(DESIGNS) for n in SIZES]
    print_row("all", *(f"{share:.1%}" for share in overall))
    return max(overall)


def detections(runs: int) -> None:
    print_head("Planted fault: found (called a problem)")
    for fault, check in FAULTS.items():
        cells = []
        for n in SIZES:
            total = runs_at(n, runs)
            design = "three predictors and a factor"
            grades = Counter(simulate(design, n, seed, fault)[check] for seed in range(total))
            problems = grades["problem"] / total
            cells.append(f"{problems + grades['caution'] / total:.0%} ({problems:.0%})")
        print_row(fault, *cells)


def speed() -> None:
    """Time the checks and their section, for eight numbers and a factor of four levels."""
    for n in (1_000, 1_000_000):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.normal(size=(n, 8)), columns=[f"x{j}" for j in range(8)])
        frame["y"] = frame.sum(axis=1) + rng.normal(size=n)
        frame["g"] = pd.Categorical.from_codes(rng.integers(4, size=n), list("abcd"))
        model, times = bind("y ~ .", open_table(frame))[-1], []
        for is_traced in (False, False, False, True):
            fit = CheckedFit.of(model)
            fit.rows(), fit.summary(), fit.coefficients()
            if is_traced:
                tracemalloc.start()
            start = time.process_time()
            assumptions_section(assess(fit), Names())
            times.append(time.process_time() - start)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{n:>9,} rows: {min(times):.3f} s of CPU, {peak / 1e6:.1f} MB at the peak")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=400, help="data sets a cell, at small n")
    parser.add_argument("--speed", action="store_true", help="time the checks instead")
    options = parser.parse_args()
    if options.speed:
        speed()
        return 0
    worst = false_alarms(options.runs)
    print()
    detections(options.runs)
    return int(worst > MOST_FALSE_ALARMS)


if __name__ == "__main__":
    sys.exit(main())
