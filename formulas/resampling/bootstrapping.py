"""The case bootstrap: rows, or whole clusters, drawn with replacement."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.model.records import Model

from . import batches, draws, intervals, scope
from .refits import Refits, refit_work

MOST_LOST = 0.25
"""The share that may lose rank. A coefficient that rests on one case loses about a third."""


@dataclass(frozen=True, kw_only=True)
class BootstrapRow:
    """The limits are None for an estimate that no resample moves."""

    term: str
    estimate: float
    std_error: float
    std_error_mc_error: float
    conf_low: float | None = None
    conf_high: float | None = None
    """The percentile interval."""
    conf_low_mc_error: float | None = None
    conf_high_mc_error: float | None = None
    normal_low: float | None = None
    normal_high: float | None = None
    """The SE method: the estimate, plus or minus a normal quantile times `std_error`."""
    normal_low_mc_error: float | None = None
    normal_high_mc_error: float | None = None
    bca_low: float | None = None
    bca_high: float | None = None
    """None also where the adjusted percentiles lie beyond the draws."""
    bca_low_mc_error: float | None = None
    bca_high_mc_error: float | None = None
    theory_std_error: float
    theory_conf_low: float | None
    theory_conf_high: float | None
    count: int
    lost_rank: int
    """Resamples, among `count`, that could not estimate every coefficient and were left out."""
    scheme: Literal["rows", "clusters"]
    seed: int
    could_cross_zero: bool
    """Another run could put a percentile limit on the other side of 0."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Bootstrap:
    rows: tuple[BootstrapRow, ...]
    draws: Mapping[str, Floats]
    """Each usable resample's estimate, by term, in the order drawn."""
    model: Model
    errors: Covariance
    level: float


@one_blas_thread()
def bootstrap(
    fit: LeastSquaresFit, count: int, *, seed: int, terms: Sequence[str] = ()
) -> Bootstrap:
    """Give each coefficient a bootstrap SE, and percentile, SE-method and BCa intervals."""
    check_bootstrap(fit, count, seed)
    fit = scope.respecting_clusters(fit)
    sample, rank = fit.model.sample, len(fit.estimable)
    places = [fit.estimable.index(column) for column in scope.chosen_columns(fit, terms)]
    cases = scope.n_cases(sample)
    work = refit_work(cases, sample.n, rank)
    scope.check_size(count, statistics=len(places), work=work, noun="bootstrap resamples")

    refits = Refits(fit.rows(), sample.clusters, fit.rows().to_coefficients[places])

    def compute(batch: range) -> Floats:
        counts = draws.case_counts(cases, batch, seed)
        parts = batches.split(len(batch), rank**2)
        return np.hstack([refits.repeating(counts[part.start : part.stop]) for part in parts])

    shifts = batches.run(batches.split(count, cases), compute, "Bootstrapping")
    shifts = shifts[:, ~np.isnan(shifts[0])]
    lost = int(count) - shifts.shape[1]
    if lost > MOST_LOST * count:
        raise _too_many_lost(fit, lost, count)
    scales = np.linalg.norm(fit.rows().to_coefficients[places], axis=1) * fit.summary().sigma
    shifts[shifts.std(axis=1) <= tolerances.VANISHING_ERROR * scales] = 0
    accelerations = intervals.accelerations(refits.omitting(), scales)

    rows, coefficients = [], fit.coefficients()
    for place, moves, acceleration in zip(places, shifts, accelerations.tolist(), strict=True):
        theory, spread = coefficients[place], intervals.standard_error(moves)
        limits = _limits(theory.estimate, moves, spread, acceleration, fit.level)
        rows.append(
            BootstrapRow(
                term=theory.term,
                estimate=theory.estimate,
                std_error=spread.value,
                std_error_mc_error=spread.mc_error,
                **limits,
                theory_std_error=theory.std_error,
                theory_conf_low=theory.conf_low,
                theory_conf_high=theory.conf_high,
                count=int(count),
                lost_rank=lost,
                scheme="clusters" if sample.clusters else "rows",
                seed=int(seed),
                could_cross_zero=any(
                    abs(limits[key]) < batches.CROSSING * limits[f"{key}_mc_error"]
                    for key in limits.keys() & {"conf_low", "conf_high"}
                ),
            )
        )
        moves += theory.estimate
    return Bootstrap(
        rows=tuple(rows),
        draws={row.term: values for row, values in zip(rows, shifts, strict=True)},
        model=fit.model,
        errors=fit.errors,
        level=fit.level,
    )


def check_bootstrap(fit: LeastSquaresFit, count: int, seed: int) -> None:
    least = math.ceil(round(2 / (1 - fit.level), 6))  # A resample for each tail.
    scope.check_request(fit, count, seed, least=least, noun="bootstrap resamples")


def _limits(
    estimate: float, moves: Floats, spread: intervals.Simulated, acceleration: float, level: float
) -> dict[str, float]:
    """Return the limits that exist, and their errors, by their names in `BootstrapRow`."""
    if not spread.value:
        return {}
    ordered, tail = np.sort(moves), (1 - level) / 2
    shares, z = (tail, 1 - tail), -NormalDist().inv_cdf(tail)
    methods: dict[str, list[intervals.Simulated | None]] = {
        "conf": [intervals.percentile(ordered, share) for share in shares],
        "normal": [intervals.Simulated(k * spread.value, z * spread.mc_error) for k in (-z, z)],
        "bca": [intervals.bca(ordered, acceleration, share) for share in shares],
    }
    limits: dict[str, float] = {}
    # With discrete data a limit can be exactly 0, and rounding must not give it a sign.
    noise = batches.TIE * spread.value
    for method, (low, high) in methods.items():
        if low and high:
            for key, limit in ((f"{method}_low", low), (f"{method}_high", high)):
                value = estimate + limit.value
                limits[key] = value if abs(value) > noise else 0.0
                limits[f"{key}_mc_error"] = limit.mc_error if limit.mc_error > noise else 0.0
    return limits


def _too_many_lost(fit: LeastSquaresFit, lost: int, count: int) -> ModelError:
    sample = fit.model.sample
    alone = sample.row_numbers[1 - fit.rows().leverage <= tolerances.FULL_LEVERAGE]
    if len(alone):
        cause = f"a coefficient rests on one row alone (see row {some(alone)})"
    else:
        cause = f"some coefficients rest on very few {'clusters' if sample.clusters else 'rows'}"
    return ModelError(
        f"{lost:,} of {count:,} bootstrap resamples could not estimate every coefficient, because "
        f"{cause}. The rest would understate the uncertainty. Merge rare levels, use fewer terms, "
        "or use a permutation test."
    )
