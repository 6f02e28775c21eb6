"""Check computed power against the share of simulated studies that reject.

    python benchmarks/power_calibration.py

Exits 1 if any case is off by more than four Monte Carlo errors. The seed is fixed.
"""

import math
import sys
from collections.abc import Iterator

import numpy as np
from scipy import stats

import twicefit

COUNT = 100_000
RANDOM = np.random.default_rng(2027)


def rejection_rate(effect: float, n: int, predictors: int, tested: int, side: str = "") -> float:
    """Fit studies on fixed, uncorrelated predictors, the first of which has Cohen's f `effect`."""
    design = np.column_stack([np.ones(n), RANDOM.normal(size=(n, predictors))])
    basis, df = np.linalg.qr(design).Q, n - predictors - 1
    y = effect * math.sqrt(n) * basis[:, 1] + RANDOM.normal(size=(COUNT, n))
    scores = y @ basis
    variance = ((y - scores @ basis.T) ** 2).sum(axis=1) / df
    if side:
        return float(np.mean(scores[:, 1] / np.sqrt(variance) > stats.t.isf(0.05, df)))
    f = (scores[:, 1 : tested + 1] ** 2).mean(axis=1) / variance
    return float(np.mean(f > stats.f.isf(0.05, tested, df)))


def cases() -> Iterator[tuple[dict[str, object], float]]:
    """Yield the arguments of `power`, each with its simulated rate."""
    for n in (6, 25, 100):
        for r in (0.0, 0.3, 0.6):
            f = r / math.sqrt(1 - r * r)
            sampled = twicefit.simulate(slope=f, sigma=1, sd_x=1, n=n, count=COUNT).to_dict()
            yield {"r": r, "n": n}, sampled["sizes"][0]["rejection_rate"]["share"]
            slope = {"slope": 1.5 * r, "sd_x": 2, "sd_y": 3, "n": n}
            yield slope, rejection_rate(f, n, 1, 1)
            yield slope | {"alternative": "greater"}, rejection_rate(f, n, 1, 1, "greater")
            yield {"r2": r * r, "predictors": 3, "n": n}, rejection_rate(f, n, 3, 3)
            increase = {"delta_r2": r * r / 2, "base_r2": 0.5, "predictors": 4, "tested": 2, "n": n}
            yield increase, rejection_rate(f, n, 4, 2)


def main() -> int:
    worst = 0.0
    print("computed  simulated  errors off  case")
    for given, simulated in cases():
        computed = twicefit.power(**given).to_dict()["power"]
        # The added 1 / COUNT keeps a single miss from counting for much where power is nearly 1.
        error = math.sqrt((computed * (1 - computed) + 1 / COUNT) / COUNT)
        off = (simulated - computed) / error
        worst = max(worst, abs(off))
        print(f"{computed:8.4f}  {simulated:9.4f}  {off:10.1f}  {given}")
    print(f"The largest gap is {worst:.1f} Monte Carlo errors.")
    return int(worst > 4)


if __name__ == "__main__":
    sys.exit(main())
