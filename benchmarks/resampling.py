"""Time resampling of a slope beside SciPy and, where it is installed, R's infer.

    python benchmarks/resampling.py [--wide]

twicefit is timed through its public API, with the fit, the cross-check and all three intervals.
The environment variable RSCRIPT names the Rscript to use; otherwise it is the one on PATH.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import timed
from scipy import stats

import twicefit

ROWS, COUNT = 1_000, 10_000
INFER = """
if (!requireNamespace("infer", quietly = TRUE)) quit()
library(infer)
arguments <- commandArgs(trailingOnly = TRUE)
model <- specify(read.csv(arguments[1]), y ~ x1)
seconds <- function(start, type) {
  system.time(calculate(generate(start, as.integer(arguments[2]), type), "slope"))[["elapsed"]]
}
cat(seconds(hypothesize(model, "independence"), "permute"), seconds(model, "bootstrap"))
"""
WIDE = [  # rows, predictors, resamples, options
    (1_000, 10, 10_000, {}),
    (1_000, 10, 10_000, {"se": "hc3"}),
    (1_000, 300, 200, {}),
    (100_000, 10, 1_000, {}),
    (100_000, 10, 1_000, {"cluster": "group"}),
    (1_000_000, 10, 200, {}),
]


def sample(rows: int, predictors: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = pd.DataFrame({f"x{j + 1}": random.normal(size=rows) for j in range(predictors)})
    return frame.assign(y=0.05 * frame.x1 + random.normal(size=rows), group=np.arange(rows) // 10)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def slope(x: np.ndarray, y: np.ndarray, axis: int = -1) -> np.ndarray:
    x = x - x.mean(axis=axis, keepdims=True)
    return np.vecdot(x, y, axis=axis) / np.vecdot(x, x, axis=axis)


def infer_seconds(frame: pd.DataFrame) -> list[float]:
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        return []
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "data.csv"), Path(folder, "infer.R")
        frame.to_csv(data, index=False)
        script.write_text(INFER)
        printed = subprocess.check_output([rscript, script, data, str(COUNT)], text=True)
    return [float(word) for word in printed.split()]


def beside_peers() -> None:
    frame = sample(ROWS, 1)
    x, y = frame.x1.to_numpy(), frame.y.to_numpy()
    common = {"n_resamples": COUNT, "vectorized": True, "rng": 1}
    permutation = partial(stats.permutation_test, permutation_type="pairings", **common)
    bootstrap = partial(stats.bootstrap, (x, y), slope, paired=True, **common)
    fit = partial(twicefit.fit, "y ~ x1", frame)
    infer = infer_seconds(frame) or [None, None]
    contests = [
        (
            "permutation",
            lambda: fit().permute(COUNT),
            partial(permutation, (y,), partial(slope, x)),
        ),
        ("bootstrap", lambda: fit().bootstrap(COUNT), partial(bootstrap, method="percentile")),
        ("bootstrap, BCa", lambda: fit().bootstrap(COUNT), partial(bootstrap, method="BCa")),
    ]
    print(f"{COUNT:,} resamples of a slope, n = {ROWS:,}: seconds elapsed (CPU), peak memory")
    for (name, ours, scipy), r_seconds in zip(contests, [*infer, None], strict=True):
        (elapsed, cpu), (peer, peer_cpu) = timed(ours, 9), timed(scipy, 9)
        print(
            f"{name:15} twicefit {elapsed:.3f} ({cpu:.3f}), {peak_megabytes(ours):.0f} MB; "
            f"SciPy {peer:.3f} ({peer_cpu:.3f}), {peak_megabytes(scipy):.0f} MB: "
            f"{peer / elapsed:.1f}x ({peer_cpu / cpu:.1f}x)"
            + (f"; infer {r_seconds:.2f}: {r_seconds / elapsed:.0f}x" if r_seconds else "")
        )


def wide() -> None:
    print("\nEvery coefficient of larger models: seconds elapsed (CPU), peak memory")
    for rows, predictors, count, options in WIDE:
        formula = "y ~ " + " + ".join(f"x{j + 1}" for j in range(predictors))
        result = twicefit.fit(formula, sample(rows, predictors), **options)
        print(f"{rows:>9,} x {predictors:<3} {count:>6,} resamples", end="")
        for method in (result.permute, result.bootstrap):
            elapsed, cpu = timed(partial(method, count), 1)
            memory = peak_megabytes(partial(method, count, seed=2))
            print(f"  {method.__name__} {elapsed:.2f} ({cpu:.2f}), {memory:.0f} MB", end="")
        print("", *(f" {key}={value}" for key, value in options.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true", help="time larger models too")
    is_wide = parser.parse_args().wide
    beside_peers()
    if is_wide:
        wide()
