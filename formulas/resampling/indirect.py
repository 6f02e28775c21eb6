"""Percentile intervals for products of paths. All the models are refitted to each resample."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.deviations import standard_deviation
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.mediation import Decomposition, PathEffect, PathEffectKind
from twicefit.formulas.inference.paths import Path, spread_of
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import NumericVariable

from . import batches, intervals, scope
from .bootstrapping import MOST_LOST, check_bootstrap
from .joint_refits import JointRefits
from .refits import Refits, refit_work

DEFAULT_RESAMPLES = 5_000

_RETESTED = ("term", "kind", "estimate", "std_error", "conf_low", "conf_high")


@dataclass(frozen=True, kw_only=True)
class MediationRow:
    term: str
    kind: PathEffectKind
    estimate: float
    std_error: float
    conf_low: float | None
    conf_high: float | None
    method: Literal["t", "percentile"]
    """Whether the error and limits are those of a model's coefficient, or of the resamples."""
    statistic: float | None = None
    df: float | None = None
    p_value: float | None = None
    conf_low_mc_error: float | None = None
    conf_high_mc_error: float | None = None
    could_cross_zero: bool = False
    """Another run could put a percentile limit on the other side of 0."""
    standardized: float
    """In SDs of the outcome, and for one SD of a predictor that is a quantity."""
    standardized_low: float | None = None
    standardized_high: float | None = None
    """Percentile limits, with the SDs taken afresh from each resample."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Mediation:
    decomposition: Decomposition
    rows: Mapping[PathEffect, MediationRow]
    count: int
    lost_rank: int
    """Resamples, among `count`, that could not estimate every path and were left out."""
    seed: int
    without_flagged: tuple[MediationRow, ...] = ()
    """The indirect and total effects and the indexes, estimated again without the flagged rows."""

    def numbers(self) -> dict[str, Any]:
        found = self.decomposition
        return {
            "mediation": tuple(self.rows.values()),
            "mediation_sensitivity": [
                {key: getattr(row, key) for key in _RETESTED} for row in self.without_flagged
            ],
            "mediation_interaction": found.interaction,
            "mediation_paths": [path.flat() for path in found.paths],
            "mediation_models": [
                {
                    "term": each.fit.model.outcome.name,
                    "formula": each.fit.model.formula,
                    "standard_errors": each.fit.errors.kind,
                    **vars(each.summary),
                    "coefficients": each.coefficients,
                }
                for each in found.equations
            ],
            "mediation_method": {
                "predictor": found.predictor.name,
                "moderator": found.moderator and found.moderator.name,
                "count": self.count,
                "lost_rank": self.lost_rank,
                "scheme": "clusters" if found.fit.model.sample.clusters else "rows",
                "seed": self.seed,
            },
        }


def mediation_numbers(mediation: Mediation | None) -> dict[str, Any]:
    if mediation:
        return mediation.numbers()
    return {
        "mediation": [],
        "mediation_sensitivity": [],
        "mediation_interaction": None,
        "mediation_paths": [],
        "mediation_models": [],
        "mediation_method": None,
    }


@one_blas_thread()
def resample_paths(
    found: Decomposition, count: int | None, *, seed: int, omitted: Sequence[int] = ()
) -> Mediation:
    """`omitted` are the positions of any unclustered rows that the fits leave out."""
    count = DEFAULT_RESAMPLES if count is None else count
    fit, sample = found.fit, found.fit.model.sample
    for checked in (fit, *found.other_errors):
        check_bootstrap(checked, count, seed)
    by_fit = {
        each.fit: [path for path in found.paths if path.fit is each.fit] for each in found.equations
    }
    paths = [path for own in by_fit.values() for path in own]
    cases = scope.n_cases(sample)
    work = sum(refit_work(cases, sample.n, len(each.estimable)) for each in by_fit)
    scope.check_size(count, statistics=len(paths), work=work, noun="bootstrap resamples")

    refits = [
        Refits(_kept(f.rows(), omitted), sample.clusters, _mapping(f, own))
        for f, own in by_fit.items()
    ]
    spreads = _Spreads(sample, fit.model.outcome, spread_of(found.predictor.variables[0]))
    table = np.delete(spreads.table, omitted, axis=1) if omitted else spreads.table

    results = JointRefits(refits, table).run(count, seed, "Bootstrapping the paths")
    results = np.vstack([results[: len(paths)], spreads.ratios(results[len(paths) :])])
    *shifts, ratios = results[:, np.isfinite(results).all(axis=0)]
    lost = int(count) - len(ratios)
    if lost > MOST_LOST * count:
        raise ModelError(
            f"{lost:,} of {count:,} bootstrap resamples could not estimate every path, because "
            f"some rest on very few {'clusters' if sample.clusters else 'rows'}. The rest would "
            "understate the uncertainty. Merge rare levels, or use fewer terms."
        )
    slopes = {path: path.row.estimate + moves for path, moves in zip(paths, shifts, strict=True)}
    return Mediation(
        decomposition=found,
        rows={effect: _row(effect, slopes, ratios, fit.level) for effect in found.effects},
        count=int(count),
        lost_rank=lost,
        seed=int(seed),
    )


def _kept(rows: Rows, omitted: Sequence[int]) -> Rows:
    """A fit holds zeros for the rows that it omits, and those must not be drawn."""
    if not omitted:
        return rows
    by_row = ("fitted", "residuals", "weighted_residuals", "leverage")
    kept: dict[str, Any] = {name: np.delete(getattr(rows, name), omitted, 0) for name in by_row}
    return replace(rows, basis_at=np.delete(rows.basis, omitted, 0), **kept)


def _mapping(fit: LeastSquaresFit, paths: Sequence[Path]) -> Floats:
    weights = [dict(path.combination.coefficients) for path in paths]
    matrix = [[float(own.get(column.name, 0)) for column in fit.estimable] for own in weights]
    return np.asarray(matrix @ fit.rows().to_coefficients)


class _Spreads:
    """Each resample's SD of the predictor, if it has one, over its SD of the outcome."""

    def __init__(
        self, sample: Sample, outcome: NumericVariable, predictor: NumericVariable | None
    ) -> None:
        weights = sample.weights.values[:, 0] if sample.weights else np.ones(sample.n)
        columns, self._units = [1 / weights, np.ones(sample.n)], []
        for variable in filter(None, (outcome, predictor)):
            values = variable.values[:, 0]
            self._units.append(standard_deviation(values, weights))
            scores = (values - np.average(values, weights=weights)) / self._units[-1]
            columns += [scores, scores**2]
        table = np.column_stack(columns)
        if sample.clusters:
            self.table = batches.cluster_totals(sample.clusters, weights, table).T
        else:
            self.table = table.T * weights

    def ratios(self, totals: Floats) -> Floats:
        n, means, squares = totals[0], totals[2::2] / totals[1], totals[3::2] / totals[1]
        with np.errstate(divide="ignore", invalid="ignore"):
            spreads = np.sqrt((squares - means**2) * n / (n - 1)) * np.array(self._units)[:, None]
            return np.asarray((spreads[1] if len(spreads) > 1 else 1) / spreads[0])


def _row(
    effect: PathEffect, slopes: Mapping[Path, Floats], ratios: Floats, level: float
) -> MediationRow:
    shared: dict[str, Any] = {
        name: getattr(effect, name) for name in ("term", "kind", "estimate", "standardized")
    }
    if effect.test:
        kept = ("std_error", "conf_low", "conf_high", "statistic", "df", "p_value")
        return MediationRow(
            **shared, **{key: getattr(effect.test, key) for key in kept}, method="t"
        )
    values = np.zeros_like(ratios)
    for sign, products in ((1, effect.added), (-1, effect.subtracted)):
        for paths in products:
            values += sign * math.prod(slopes[path] for path in paths)
    spread = intervals.standard_error(values).value
    # With discrete data a product can be exactly 0, and rounding must not give it a sign.
    values[np.abs(values) <= batches.TIE * spread] = 0
    low, high = _limits(values, level)
    standard_low, standard_high = _limits(values * ratios, level)
    return MediationRow(
        **shared,
        std_error=spread,
        conf_low=low.value,
        conf_high=high.value,
        method="percentile",
        conf_low_mc_error=low.mc_error,
        conf_high_mc_error=high.mc_error,
        could_cross_zero=any(
            abs(end.value) < batches.CROSSING * end.mc_error for end in (low, high)
        ),
        standardized_low=standard_low.value,
        standardized_high=standard_high.value,
    )


def _limits(values: Floats, level: float) -> tuple[intervals.Simulated, intervals.Simulated]:
    ordered, tail = np.sort(values), (1 - level) / 2
    return intervals.percentile(ordered, tail), intervals.percentile(ordered, 1 - tail)
