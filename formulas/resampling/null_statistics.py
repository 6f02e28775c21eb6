"""A hypothesis's t or F after the residuals of the model without it are rearranged.

Adding back that model's fitted values would change no test, so only residuals are refitted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.term_tests import columns_by_term
from twicefit.formulas.model.records import DesignColumn

from . import batches

_LEAST_ERROR = 1e-13
"""Of the residuals' sum of squares: a resample that fits perfectly gets a huge, finite t."""


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """That the `tested` coefficients are 0, in the model without the `given` ones."""

    name: str
    tested: tuple[DesignColumn, ...]
    given: tuple[DesignColumn, ...] = ()

    @property
    def width(self) -> int:
        return len(self.tested) + len(self.given)


class _Restriction:
    def __init__(
        self, fit: LeastSquaresFit, rows: Rows, estimates: Floats, hypothesis: Hypothesis
    ) -> None:
        places = [fit.estimable.index(column) for column in hypothesis.given + hypothesis.tested]
        directions, triangle = np.linalg.qr(rows.to_coefficients[places].T)
        effects = solve_triangular(triangle, estimates[places], trans="T")
        residuals = rows.weighted_residuals + rows.basis @ (directions @ effects)
        self.length = float(np.linalg.norm(residuals))
        self.residuals: Floats = residuals / self.length
        self.directions: Floats = directions * np.sign(triangle.diagonal())
        """Orthonormal, in the basis's coordinates; the last `df` are the tested ones."""
        self.basis, self.df = rows.basis, len(hypothesis.tested)
        self.n, self.rank = rows.basis.shape
        if not fit.errors.reweights_terms:
            self.directions = self.directions[:, -self.df :]

    def _classical(self, effects: Floats) -> Floats:
        error = np.maximum(1 - np.einsum("ij,ij->i", effects, effects), _LEAST_ERROR)
        scores = effects @ self.directions[:, -self.df :]
        return self._t_or_f(scores / np.sqrt(error / (self.n - self.rank))[:, None])

    def _robust(self, effects: Floats, covariances: Floats) -> Floats:
        width = covariances.shape[1]
        sizes = np.einsum("ijj->i", covariances) + 1 / self.n
        floor = _LEAST_ERROR * sizes[:, None, None] * np.eye(width)
        roots = np.linalg.cholesky(covariances + floor)
        scores = np.linalg.solve(roots, (effects @ self.directions)[:, :, None])
        return self._t_or_f(np.asarray(scores[:, -self.df :, 0], dtype=np.float64))

    def _t_or_f(self, scores: Floats) -> Floats:
        return scores[:, 0] if self.df == 1 else np.mean(scores**2, axis=1)


class RowStatistic(_Restriction):
    def __init__(
        self, fit: LeastSquaresFit, rows: Rows, estimates: Floats, hypothesis: Hypothesis
    ) -> None:
        super().__init__(fit, rows, estimates, hypothesis)
        self._loadings: Floats | None = None
        self._pooled_rows: Integers | None = None
        if fit.errors.pools_lone_rows:
            self._pooled_rows = np.flatnonzero(1 - rows.leverage <= tolerances.FULL_LEVERAGE)
        if not fit.errors.is_classical:
            power = {"hc2": 0.5, "hc3": 1}.get(fit.errors.kind, 0)
            inflation = self.n / (self.n - self.rank) if fit.errors.kind == "hc1" else 1
            scale = inflation**0.5 / (1 - rows.leverage) ** power
            self._loadings = self.directions.T @ self.basis.T * scale

    def of(self, arrangements: np.ndarray) -> Floats:
        """Take a row of positions, or of signs, for each resample."""
        is_order = arrangements.dtype.kind == "i"
        moved = self.residuals.take(arrangements) if is_order else self.residuals * arrangements
        effects = moved @ self.basis
        if self._loadings is None:
            return self._classical(effects)
        moved -= effects @ self.basis.T
        moved *= moved
        if self._pooled_rows is not None:
            moved[:, self._pooled_rows] = moved.sum(axis=1, keepdims=True) / (self.n - self.rank)
        loadings = self._loadings
        if len(loadings) <= len(moved):
            covariances = [moved @ (loadings * each).T for each in loadings]
            return self._robust(effects, np.stack(covariances, axis=1))
        return self._robust(effects, np.stack([loadings * each @ loadings.T for each in moved]))


class ClusterStatistic(_Restriction):
    """Works from cluster totals, so that a resample costs nothing for each row."""

    def __init__(
        self, fit: LeastSquaresFit, rows: Rows, estimates: Floats, hypothesis: Hypothesis
    ) -> None:
        super().__init__(fit, rows, estimates, hypothesis)
        clusters, basis = fit.model.sample.clusters, rows.basis
        assert clusters is not None
        groups = len(clusters.levels)
        self._inflation = groups / (groups - 1) * (self.n - 1) / (self.n - self.rank)
        self._totals = batches.cluster_totals(clusters, self.residuals, basis)
        self._scores = (self._totals @ self.directions).T
        self._overlaps = np.vstack(
            [batches.cluster_totals(clusters, basis @ each, basis) for each in self.directions.T]
        )

    def of(self, arrangements: np.ndarray) -> Floats:
        effects = arrangements @ self._totals
        scores = (effects @ self._overlaps.T).reshape(len(effects), *self._scores.shape)
        scores -= arrangements[:, None] * self._scores
        return self._robust(effects, scores @ scores.mT * self._inflation)


Statistics = dict[str, RowStatistic | ClusterStatistic]


def passes(fit: LeastSquaresFit, hypotheses: Sequence[Hypothesis]) -> Iterator[Statistics]:
    """Prepare the statistics in groups whose tables fit in memory together."""
    clusters, rows = fit.model.sample.clusters, fit.rows()
    if clusters:  # Totals are taken row by row.
        rows = replace(rows, basis_at=np.ascontiguousarray(rows.basis))
    estimates = np.array([row.estimate for row in fit.coefficients()])
    group, cells = Statistics(), 0
    for each in hypotheses:
        needed = table_cells(fit, each)
        if group and cells + needed > batches.TABLE_CELLS:
            yield group
            group, cells = {}, 0
        kind = ClusterStatistic if clusters else RowStatistic
        group[each.name], cells = kind(fit, rows, estimates, each), cells + needed
    if group:
        yield group


def table_cells(fit: LeastSquaresFit, hypothesis: Hypothesis) -> int:
    sample = fit.model.sample
    if fit.errors.is_classical:
        return sample.n
    depth = len(sample.clusters.levels) * len(fit.estimable) if sample.clusters else sample.n
    return sample.n + depth * hypothesis.width


def work(fit: LeastSquaresFit, hypothesis: Hypothesis) -> int:
    """Return the cost of one resample, for each row or cluster."""
    rank, width = len(fit.estimable), hypothesis.width
    if fit.errors.is_clustered:
        return 80 + (rank + width) * (width + 1)
    return 60 + 2 * rank if fit.errors.is_classical else 120 + 4 * rank + width**2


def hypotheses_about(fit: LeastSquaresFit, columns: Sequence[DesignColumn]) -> list[Hypothesis]:
    """List each column's hypothesis, after the type II one of its term if that has several."""
    listed = []
    for term, own in columns_by_term(columns).items():
        if len(own) > 1:
            inside = set(term.variables)
            higher = tuple(c for c in fit.estimable if inside < set(c.term.variables))
            listed.append(Hypothesis(term.name, tuple(own), higher))
        listed += [Hypothesis(column.name, (column,)) for column in own]
    return listed
