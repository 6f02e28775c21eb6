"""The other analyses that are valid for a fit's design: other errors, and fewer rows."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.covariance import CLASSICAL, FEW_CLUSTERS, Covariance, CovarianceKind
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable

from .influence import influence, largest

Variant: TypeAlias = CovarianceKind | Literal["stretches", "without", "flagged", "curved"]
"""The fit "flagged" omits the rows that the diagnostics single out, and "without" the most
influential cluster or, where no row is flagged, the most influential rows. "curved" is another
model, with a square added, and so is never among the `Variants`."""

STRETCHES = 5
"""A series cut into so few clusters allows for dependence that lasts longer than any lags."""

_MOST_ROWS = 5
_ROWS_PER_OMITTED = 20
_LARGE_FALL = 0.75
"""In a test statistic. Some ordinary row can always tip a result that is barely significant."""
_LEEWAY = 0.3
"""For the error of estimating that fall without a refit."""
_LEAST_LEVERAGE, _LEAST_SHIFT = 0.05, 0.25
"""A row below both, with its shift in standard errors, is no candidate for such a fall."""
_MOST_PIVOTS = 3
_LEAST_SHARE = 0.01
"""A cluster with less of the slopes' squared scores moves them by under 0.1 standard errors."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Variants:
    fits: dict[Variant, Inference]
    """The reported fit first."""
    omitted_rows: tuple[int, ...] = ()
    omitted_cluster: int | None = None
    is_pivotal: bool = False
    """A row was chosen for its effect on a test, and not by Cook's distance."""

    def applied(self, analysis: Variant, step: Inference) -> Inference:
        """Give an earlier step of the model other errors, or omit the flagged rows from it."""
        if analysis != "flagged":
            return step.with_errors(self.fits[analysis].errors)
        numbers = step.model.sample.row_numbers
        return step.without(np.flatnonzero(np.isin(numbers, self.omitted_rows)))


def variants_of(fit: Inference, flagged: Sequence[int] = (), *, legacy: bool = False) -> Variants:
    """At most one set of single rows is omitted: the `flagged` positions, if there are any."""
    fits: dict[Variant, Inference] = {fit.errors.kind: fit}
    for errors in _other_errors(fit):
        with suppress(ModelError):
            fits.setdefault(errors.kind, fit.with_errors(errors))
    if fit.errors.kind == "hac":
        # Newey-West errors shrink where a few neighbouring rows have a coefficient to themselves.
        if not legacy:
            fits["classical"] = fit.with_errors(CLASSICAL)
        with suppress(ModelError):
            fits["stretches"] = in_stretches(fit)
    rows: tuple[int, ...] = ()
    if flagged and (rest := _without(fit, flagged)):
        fits["flagged"], rows = rest, _numbers(fit, flagged)
    clusters = fit.model.sample.clusters
    for positions in _omissions(fit, legacy=legacy) if clusters or not rows else ():
        if rest := _without(fit, positions):
            fits["without"], numbers = rest, _numbers(fit, positions)
            if clusters:
                return Variants(fits=fits, omitted_rows=rows, omitted_cluster=numbers[0])
            return Variants(fits=fits, omitted_rows=numbers)
    return Variants(fits=fits, omitted_rows=rows)


def without_pivotal_rows(
    fit: Inference, variants: Variants, columns: Sequence[DesignColumn], flagged: Sequence[int]
) -> Iterator[Variants]:
    """Yield the variants again, each time without one row on which a column's test may turn.

    A far row that lies on the line has a small Cook's distance, yet it narrows the interval.
    It joins any flagged rows.
    """
    if fit.model.sample.clusters:
        return
    analysis: Variant = "flagged" if "flagged" in variants.fits else "without"
    others = flagged if analysis == "flagged" else ()
    for position in _pivotal_rows(fit, columns):
        if position not in others and (rest := _without(fit, [*others, position])):
            yield Variants(
                fits={**variants.fits, analysis: rest},
                omitted_rows=_numbers(fit, [*others, position]),
                is_pivotal=True,
            )


def _without(fit: Inference, positions: Sequence[int] | Integers) -> Inference | None:
    try:
        rest = fit.without(np.sort(positions))
    except ModelError:
        return None
    # A perfect fit has no tests; it arises when the rows were a rare outcome's only events.
    return None if rest.is_perfect else rest


def _numbers(fit: Inference, positions: Sequence[int] | Integers) -> tuple[int, ...]:
    return tuple(fit.model.sample.row_numbers[np.sort(positions)].tolist())


def _pivotal_rows(fit: Inference, columns: Sequence[DesignColumn]) -> list[int]:
    """Find the rows whose loss would take most from a coefficient's statistic, and decide it."""
    rows, measures = fit.rows(), influence(fit.rows())
    could_shift = measures.cooks_distance > _LEAST_SHIFT**2 / len(fit.estimable)
    candidates = np.flatnonzero(could_shift | (rows.leverage > _LEAST_LEVERAGE))
    candidates = candidates[~np.isnan(measures.standardized[candidates])]
    if not len(candidates):
        return []
    basis = rows.basis_at[candidates] / np.sqrt(1 - rows.leverage[candidates, None])
    critical = special.ndtri((1 + fit.level) / 2)
    falls, wanted = np.zeros(len(candidates)), set(columns)
    for column, direction, row in zip(
        fit.estimable, rows.to_coefficients, fit.coefficients(), strict=True
    ):
        if column not in wanted or not row.statistic or abs(row.statistic) < critical:
            continue
        # Without a row the estimate moves by its DFBETAS, and the SE grows with its pull.
        pulls = basis @ (direction / np.linalg.norm(direction))
        after = (row.statistic - pulls * measures.standardized[candidates]) / np.hypot(1, pulls)
        after *= np.sign(row.statistic)
        fall = np.where(after < critical + _LEEWAY, abs(row.statistic) - after, 0)
        falls = np.maximum(falls, fall)
    return [int(candidates[j]) for j in largest(falls, _MOST_PIVOTS) if falls[j] >= _LARGE_FALL]


def in_stretches(fit: Inference) -> Inference:
    """Return the fit with CR2 errors, clustered on equally long stretches of its rows."""
    sample, name = fit.model.sample, "stretch of time"
    count = min(STRETCHES, sample.n)
    stretches = FactorVariable(
        name=name,
        expression=Name(name),
        sources=(),
        levels=tuple(map(str, range(1, count + 1))),
        codes=np.arange(sample.n) * count // sample.n,
    )
    clustered = replace(fit.model, sample=replace(sample, clusterings=(stretches,)))
    return fit.with_errors(CLASSICAL).refit(clustered).with_errors(Covariance("cr2"))


def _other_errors(fit: Inference) -> list[Covariance]:
    """Errors that take the rows as independent say nothing about a design in which they are not."""
    if not fit.errors.allows_dependence:
        # Probabilities fix their own variances, and with few events a sandwich is too small.
        return [CLASSICAL] if is_logistic(fit) else [CLASSICAL, Covariance("hc3")]
    clusterings = fit.model.sample.clusterings
    if len(clusterings) == 1 and len(clusterings[0].levels) < FEW_CLUSTERS:
        return [Covariance("cr2")]
    return []


def _omissions(fit: Inference, *, legacy: bool) -> Iterator[Integers]:
    """Yield the rows to leave out; a later choice is for when one fails."""
    rows, clusters = fit.rows(), fit.model.sample.clusters
    if clusters is None:
        # The rows of largest Cook's distance: 1 in 20, and at most 5.
        distances = np.nan_to_num(influence(rows).cooks_distance)
        size = min(_MOST_ROWS, math.ceil(len(distances) / _ROWS_PER_OMITTED))
        size = min(size, fit.summary().df_residual - 1)
        # A logistic model's are all of the rarer outcome, so omitting several would bias it.
        size = min(size, 1) if is_logistic(fit) else size
        if size > 0:
            ranked = largest(distances, size)
            yield ranked
            yield ranked[:1]
    elif not fit.model.cluster_terms:
        # To first order, leaving a cluster out moves the orthonormal coefficients by its scores.
        slopes = rows.basis.T[1:] if fit.model.has_intercept else rows.basis.T
        shifts, shares = np.zeros((2, len(clusters.levels)))
        for column in slopes:
            squares = np.bincount(clusters.codes, column * rows.weighted_residuals) ** 2
            shifts += squares
            shares += squares / (squares.sum() or 1)
        if legacy or shares.max() >= _LEAST_SHARE or _has_far_cluster(slopes, clusters.codes):
            code = int(largest(shifts / (shifts.max() or 1))[0])
            yield np.flatnonzero(clusters.codes == code)


def _has_far_cluster(slopes: Floats, codes: Integers) -> bool:
    """A cluster of high leverage draws the fit to itself, which keeps its scores small."""
    return any(np.bincount(codes, column * column).max() >= _LEAST_SHARE for column in slopes)
