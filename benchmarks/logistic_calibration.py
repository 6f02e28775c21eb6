"""How often a logistic model's tests and checks cry wolf, by simulation.

python benchmarks/logistic_calibration.py [SAMPLES]
"""

import sys
from collections import Counter

import numpy as np
from scipy.special import expit

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.binding import bind_to_sample
from twicefit.formulas.model.specification import specify
from twicefit.formulas.sample.selection import select_sample
from twicefit.validation.crosscheck.checked_logistic import CheckedLogistic

CLUSTER_SIZES = (5, 60)
CHECKS = ("linearity", "calibration", "influence")


def clustered(rng, count):
    """Randomise unequal clusters to two arms that do not differ."""
    cluster = np.repeat(np.arange(count), rng.integers(*CLUSTER_SIZES, count))
    x = rng.normal(size=len(cluster))
    risk = expit(-0.8 + 0.5 * x + rng.normal(0, 0.7, count)[cluster])
    return {"y": (rng.random(len(x)) < risk) * 1, "x": x, "arm": cluster % 2, "site": cluster}


def rejections(samples):
    specification = specify("y ~ arm + x", ["y", "arm", "x"], family="binomial")
    print("A true null rejected at .05:\nclusters    CR1    CR2")
    for count in (6, 12, 20, 30, 60):
        rng, rejected = np.random.default_rng(count), Counter()
        for data in (clustered(rng, count) for _ in range(samples)):
            sample = select_sample(open_table(data), specification.expressions, clusters=["site"])
            fit = CheckedLogistic.of(*bind_to_sample(specification, sample))
            for kind in ("cr1", "cr2"):
                rejected[kind] += fit.with_errors(Covariance(kind)).coefficients()[1].p_value < 0.05
        print(
            f"{count:8} {rejected['cr1'] / samples:6.1%} {rejected['cr2'] / samples:6.1%}",
            flush=True,
        )


def verdicts(samples):
    print(f"Caution or problem / problem:\n  rows intercept bend  {'  '.join(CHECKS)}")
    for rows, intercept, bend in [(150, 0, 0), (1000, 0, 0), (1000, -3, 0), (1000, 0, 0.3)]:
        rng, seen = np.random.default_rng(rows), Counter()
        for _ in range(samples):
            x, z, w = rng.normal(size=rows), rng.lognormal(0, 0.6, rows), rng.random(rows)
            y = rng.random(rows) < expit(intercept + 0.8 * x - 0.3 * z + bend * (x * x - 1))
            fit = twicefit.fit("y ~ x + z + w", {"y": y, "x": x, "z": z, "w": w}, family="binomial")
            seen.update(fit.analysis.assessment.verdicts.items())
        shares = (
            f"{(seen[c, 'caution'] + seen[c, 'problem']) / samples:.1%}"
            f"/{seen[c, 'problem'] / samples:.1%}"
            for c in CHECKS
        )
        print(f"{rows:6} {intercept:9} {bend:4}  {'  '.join(shares)}", flush=True)


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1000
    rejections(size)
    verdicts(size // 5)
