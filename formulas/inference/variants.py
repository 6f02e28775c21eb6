"""The other analyses that are valid for a fit's design: other errors, and fewer rows."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.covariance import CLASSICAL, FEW_CLUSTERS, Covariance, CovarianceKind
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.sample.variables import FactorVariable

from .influence import influence, largest

Variant: TypeAlias = CovarianceKind | Literal["stretches", "without"]

STRETCHES = 5
"""A series cut into so few clusters allows for dependence that lasts longer than any lags."""

_MOST_ROWS = 5
_ROWS_PER_OMITTED = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Variants:
    fits: dict[Variant, Inference]
    """The reported fit first."""
    omitted_rows: tuple[int, ...] = ()
    omitted_cluster: int | None = None


def variants_of(fit: Inference) -> Variants:
    fits: dict[Variant, Inference] = {fit.errors.kind: fit}
    for errors in _other_errors(fit):
        with suppress(ModelError):
            fits.setdefault(errors.kind, fit.with_errors(errors))
    if fit.errors.kind == "hac":
        with suppress(ModelError):
            fits["stretches"] = in_stretches(fit)
    sample = fit.model.sample
    for positions in _omissions(fit):
        with suppress(ModelError):
            # A perfect fit has no tests; it arises when the rows were a rare outcome's only events.
            if not (rest := fit.without(positions)).is_perfect:
                fits["without"], numbers = rest, sample.row_numbers[np.sort(positions)]
                if sample.clusters:
                    return Variants(fits=fits, omitted_cluster=int(numbers[0]))
                return Variants(fits=fits, omitted_rows=tuple(numbers.tolist()))
    return Variants(fits=fits)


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


def _omissions(fit: Inference) -> Iterator[Integers]:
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
        shifts = np.zeros(len(clusters.levels))
        for column in slopes:
            shifts += np.bincount(clusters.codes, column * rows.weighted_residuals) ** 2
        code = int(largest(shifts / (shifts.max() or 1))[0])
        yield np.flatnonzero(clusters.codes == code)
