"""The numbers behind the diagnostic plots: binned means and spreads, quantiles and counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Flags, Floats, Integers, runs
from twicefit.formulas.inference.influence import largest
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .added_powers import Bend
from .outliers import rows_to_name
from .residuals import Residuals

MOST_PREDICTORS = 11
MOST_LEVELS = 12
_CELLS = 2048
_QUANTILES, _TAIL = 200, 50
_MOST_TAGS = 3
_JITTER = (np.arange(997) * (5**0.5 - 1) / 2 % 1 - 0.5) * 0.5
"""Evenly scattered without a random generator, so that a report is the same at every run."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Summaries:
    """A statistic of the residuals at each of a few positions, with the ends of a bar."""

    positions: Floats
    centres: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class ByLevel(Summaries):
    """Each level's mean residual, and one SD to either side."""

    codes: Integers

    @cached_property
    def x(self) -> Floats:
        """Each row's place, a little to one side of its level's."""
        scattered = np.resize(_JITTER, len(self.codes))
        scattered += self.codes
        return scattered


@dataclass(frozen=True, kw_only=True, eq=False)
class Trend:
    """Mean residuals in bins of neighbouring rows."""

    x: Floats
    positions: Floats
    means: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class ResidualShape:
    """The standardized residuals beside a normal distribution."""

    expected: Floats
    observed: Floats
    low: Floats
    high: Floats
    """With `low`, a pointwise 95% band."""
    edges: Floats
    counts: Floats
    curve_x: Floats
    curve_counts: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Patterns:
    residuals: Floats
    """Times the square root of the weight, if any."""
    by_fitted: Trend
    by_row: Trend | None
    by_predictor: dict[Variable, Trend | ByLevel]
    n_predictors: int
    spread: Summaries
    """The standardized residuals' SD by fitted value, with 95% intervals."""
    shape: ResidualShape
    leverage: Floats
    standardized: Floats
    tagged: Integers
    """Positions of the rows to name."""


def find_patterns(
    residuals: Residuals, bends: Sequence[Bend], *, ordered: bool, legacy: bool
) -> Patterns:
    """`bends` choose among more than `MOST_PREDICTORS`. The standard errors play no part."""
    shown = _selection(residuals, bends)
    return residuals.rows.remembered(
        ("patterns", *shown, ordered, legacy),
        lambda: _patterns(residuals, shown, ordered=ordered, legacy=legacy),
    )


def _patterns(
    residuals: Residuals, shown: Sequence[Variable], *, ordered: bool, legacy: bool
) -> Patterns:
    rows, numbers = residuals.rows, residuals.model.sample.row_numbers
    errors, standardized = rows.weighted_residuals, residuals.standardized
    fitted = rows.fitted if residuals.fitted is not None else np.full(residuals.n, rows.fitted[0])
    positions, counts, (means, squares, usable) = _binned(
        fitted, errors, standardized * standardized, residuals.is_usable
    )
    most_influential = largest(residuals.cooks_distance, _MOST_TAGS)
    return Patterns(
        residuals=errors,
        by_fitted=Trend(x=fitted, positions=positions, means=means / counts),
        by_row=_trend(numbers.astype(float), errors) if ordered else None,
        by_predictor={
            predictor: _by_level(predictor, errors)
            if isinstance(predictor, FactorVariable)
            else _trend(predictor.values[:, 0], errors)
            for predictor in shown
        },
        n_predictors=len(residuals.predictors),
        spread=_spread(positions[usable > 0], squares[usable > 0], usable[usable > 0]),
        shape=_shape(np.sort(residuals.usable(standardized))),
        leverage=rows.leverage,
        standardized=standardized,
        tagged=np.union1d(most_influential, rows_to_name(residuals, legacy=legacy)),
    )


def _selection(residuals: Residuals, bends: Sequence[Bend]) -> list[Variable]:
    """Keep the formula's order; where there are too many, keep those that bend most."""
    drawable = [
        predictor
        for predictor in residuals.predictors.values()
        if not isinstance(predictor, FactorVariable) or len(predictor.levels) <= MOST_LEVELS
    ]
    shares = {bend.predictor: bend.share for bend in bends}
    chosen = sorted(drawable, key=lambda one: -shares.get(one.name, 0))[:MOST_PREDICTORS]
    return [predictor for predictor in drawable if predictor in chosen]


def _binned(x: Floats, *values: Floats | Flags) -> tuple[Floats, Floats, list[Floats]]:
    """Return the bins' positions, counts and totals. Merging narrow cells saves sorting x."""
    n, low = len(x), x.min()
    step = (x.max() - low) / (_CELLS - 1)
    tallies = np.zeros((1 + len(values), _CELLS))
    for rows in runs(n):
        # Shifted by an odd fraction, so that rounding never parts tied values such as midpoints.
        cells = ((x[rows] - low) * (1 / (step or 1)) + 0.4871).astype(np.intp)
        for tally, weights in zip(tallies, [None, *(v[rows] for v in values)], strict=True):
            tally += np.bincount(cells, weights, _CELLS)
    occupied = np.flatnonzero(tallies[0])
    tallies, n_bins = tallies[:, occupied], min(max(round(n ** (1 / 3)), 3), 20)
    midranks = np.cumsum(tallies[0]) - tallies[0] / 2
    # Bins hold fewer rows towards the ends, where a curve shows most.
    along = np.arccos(1 - 2 * midranks / n) / math.pi
    bins = occupied if len(occupied) <= n_bins else (along * n_bins).astype(int)
    starts = np.unique(bins, return_index=True)[1]
    counts, *totals = np.add.reduceat(tallies, starts, axis=1)
    return low + step * np.add.reduceat(tallies[0] * occupied, starts) / counts, counts, totals


def _trend(x: Floats, errors: Floats) -> Trend:
    positions, counts, (totals,) = _binned(x, errors)
    return Trend(x=x, positions=positions, means=totals / counts)


def _by_level(factor: FactorVariable, errors: Floats) -> ByLevel:
    tallies = np.zeros((3, len(factor.levels)))
    for rows in runs(len(errors)):
        codes, own = factor.codes[rows].astype(np.intp), errors[rows]
        tallies += [np.bincount(codes, each, len(factor.levels)) for each in (None, own, own * own)]
    counts, means = tallies[0], tallies[1] / tallies[0]
    squares = np.maximum(tallies[2] - counts * means**2, 0)
    sd = np.sqrt(squares / np.maximum(counts - 1, 1))
    positions = np.arange(len(counts), dtype=float)
    return ByLevel(
        positions=positions, centres=means, low=means - sd, high=means + sd, codes=factor.codes
    )


def _spread(positions: Floats, squares: Floats, counts: Floats) -> Summaries:
    low, high = (np.sqrt(squares / special.chdtri(counts, tail)) for tail in (0.025, 0.975))
    return Summaries(positions=positions, centres=np.sqrt(squares / counts), low=low, high=high)


def _shape(values: Floats) -> ResidualShape:
    """`values` are in order. The Q-Q plot keeps both tails and evenly spaced points between."""
    n = len(values)
    ranks = np.arange(1, n + 1) if n <= _QUANTILES + 2 * _TAIL else _spaced_ranks(n)
    offset = 3 / 8 if n <= 10 else 1 / 2
    # The kth smallest of n uniform values has a beta distribution.
    limits = special.betaincinv(ranks, n + 1 - ranks, np.array([[0.025], [0.975]]))
    low, high = np.asarray(special.ndtri(limits))
    reach = min(values[0], -3), max(values[-1], 3)
    edges = np.linspace(*reach, min(max(round(2.5 * n ** (1 / 3)), 8), 60) + 1)
    below = np.concatenate([[0], np.searchsorted(values, edges[1:-1]), [n]])
    # The curve is what a bin centred at x would hold. The density would pass n in a wide bin.
    half = (edges[1] - edges[0]) / 2
    curve_x = np.linspace(max(reach[0], -5 - half), min(reach[1], 5 + half), 101)
    return ResidualShape(
        expected=special.ndtri((ranks - offset) / (n + 1 - 2 * offset)),
        observed=values[ranks - 1],
        low=low,
        high=high,
        edges=edges,
        counts=np.diff(below).astype(float),
        curve_x=curve_x,
        curve_counts=n * (special.ndtr(curve_x + half) - special.ndtr(curve_x - half)),
    )


def _spaced_ranks(n: int) -> Integers:
    edge, tail = special.ndtri(_TAIL / n), np.arange(1, _TAIL + 1)
    between = np.rint(n * special.ndtr(np.linspace(edge, -edge, _QUANTILES))).astype(int)
    return np.unique(np.concatenate([tail, between, n + 1 - tail]))
