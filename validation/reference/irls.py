"""The reference engine's logistic fit, by iterated weighted least squares.

It works in the orthonormal basis of the exact least-squares solution, where float64 loses little.
"""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.covariance import Covariance

from .cr2 import ReferenceCr2
from .solution import Solution

_MOST_ITERATIONS = 100
_SMALL_STEP = 1e-8
"""In any row's log odds, beside the largest. The step after it would be rounding."""
_SMALL_GAIN = 1e-14
_LEAST_INFORMATION = 1e-11
"""With less in any direction, the rows that bear on it are all predicted with certainty."""


class DivergenceError(Exception):
    """The likelihood has no maximum within reach."""

    def __init__(self, step: Floats, moves: Floats) -> None:
        self.step = step
        """The direction in which the estimates were heading."""
        self.moves = moves
        """How far that takes each row's log odds toward its own outcome."""


class Irls:
    def __init__(self, linear: Solution, omitted: Integers, start: Floats | None = None) -> None:
        self.linear, self.omitted, self.rank = linear, omitted, linear.rank
        self.model = linear.design.model
        self.positions = np.setdiff1d(np.arange(linear.n), omitted, assume_unique=True)
        self.n, rows = len(self.positions), linear.rows()
        self.to_coefficients = rows.to_coefficients
        self.basis: Floats = rows.basis.T[:, self.positions]
        """Transposed: a row for each coordinate."""
        self.signs: Floats = np.where(
            linear.design.outcome.floats()[self.positions] > 0.5, 1.0, -1.0
        )
        first = np.zeros(self.rank) if start is None else start
        self.coordinates = _maximised(self.basis, self.signs, first)
        self.log_odds: Floats = self.coordinates @ self.basis
        self.deviance = _deviance(self.log_odds, self.signs)
        self.residuals = self.signs * risk(-self.signs * self.log_odds)
        root = _inverse_root(self.basis, self.log_odds)
        assert root is not None
        self.root: Floats = root
        """Upper triangular: times its transpose, the coordinates' model-based covariance."""
        self._meats: dict[Covariance, Floats] = {}

    def deviance_under(self, constraints: Floats) -> float:
        """Return the least deviance with these orthonormal rows of whitened coordinates at 0."""
        if not len(constraints):
            return self.deviance
        free = np.eye(self.rank) - constraints.T @ constraints
        log_odds = free @ self._whitened_estimates @ self.whitened
        if _deviance(log_odds, self.signs) > 2 * math.log(2) * self.n:
            log_odds = np.zeros(self.n)
        return _least_deviance(self.whitened, self.signs, log_odds, free)

    @cached_property
    def _whitened_estimates(self) -> Floats:
        return np.asarray(self.whitened @ (variance(self.log_odds) * self.log_odds))

    @cached_property
    def whitened(self) -> Floats:
        return np.asarray(self.root.T @ self.basis)

    @cached_property
    def residual_shares(self) -> Floats:
        """1 less each row's leverage."""
        return np.asarray(1 - variance(self.log_odds) * np.square(self.whitened).sum(axis=0))

    @cached_property
    def clusters(self) -> int:
        return min(len(np.unique(codes)) for codes in self._cluster_codes)

    @cached_property
    def cr2(self) -> ReferenceCr2:
        roots = np.sqrt(np.maximum(variance(self.log_odds), np.finfo(float).tiny))
        block = (slice(None), self.whitened * roots, self.residuals / roots)
        return ReferenceCr2([block], self._cluster_codes[0], self.rank)

    def meat(self, errors: Covariance) -> Floats:
        """Return the covariance of the whitened coordinates."""
        if errors not in self._meats:
            self._meats[errors] = np.eye(self.rank) if errors.is_classical else self._meat(errors)
        return self._meats[errors]

    @property
    def _cluster_codes(self) -> list[Integers]:
        return [each.codes[self.positions] for each in self.model.sample.clusterings]

    def _meat(self, errors: Covariance) -> Floats:
        if errors.kind == "cr2":
            return np.asarray(self.cr2.scores @ self.cr2.scores.T)
        scores = self.whitened * self.residuals
        if errors.is_clustered:
            first, *others = self._cluster_codes
            meat = _between_clusters(scores, first)
            for second in others:
                pairs = first + second.astype(np.int64) * (int(first.max()) + 1)
                meat += _between_clusters(scores, second) - _between_clusters(scores, pairs)
            return meat
        if errors.divides_by_leverage:
            shares = np.maximum(self.residual_shares, tolerances.FULL_LEVERAGE)
            scores /= shares if errors.kind == "hc3" else np.sqrt(shares)
        meat = scores @ scores.T
        for lag in range(1, errors.lags + 1):
            lagged = scores[:, lag:] @ scores[:, :-lag].T
            meat += (1 - lag / (errors.lags + 1)) * (lagged + lagged.T)
        return meat * self.n / (self.n - self.rank) if errors.kind in ("hc1", "hac") else meat


def risk(log_odds: Floats) -> Floats:
    small = np.exp(-np.abs(log_odds))
    return np.asarray(np.where(log_odds > 0, 1, small) / (1 + small))


def variance(log_odds: Floats) -> Floats:
    small = np.exp(-np.abs(log_odds))
    return np.asarray(small / np.square(1 + small))


def _deviance(log_odds: Floats, signs: Floats) -> float:
    misses = np.maximum(-signs * log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return 2 * float(misses.sum())


def _maximised(basis: Floats, signs: Floats, start: Floats) -> Floats:
    """Regress the working residuals, and halve any step that fits worse."""
    coordinates, log_odds = start, start @ basis
    deviance, step = _deviance(log_odds, signs), np.zeros_like(start)
    for _ in range(_MOST_ITERATIONS):
        if (root := _inverse_root(basis, log_odds)) is None:
            break
        step = root @ (basis @ (signs * risk(-signs * log_odds)) @ root)
        moves = step @ basis
        if np.abs(moves).max() <= _SMALL_STEP * max(1, np.abs(log_odds).max()):
            return np.asarray(coordinates + step)
        while (new := _deviance(log_odds + moves, signs)) > deviance * (1 + 1e-10):
            step, moves = step / 2, moves / 2
        coordinates, log_odds, deviance = coordinates + step, log_odds + moves, new
    raise DivergenceError(step, signs * (step @ basis))


def _inverse_root(basis: Floats, log_odds: Floats) -> Floats | None:
    """Return the inverse of the information's Cholesky factor; None if it is singular."""
    information = (basis * variance(log_odds)) @ basis.T
    root = np.zeros_like(information)
    for j, column in enumerate(information):
        overlap = column[:j] @ root[:j, :j]
        if not (left := column[j] - overlap @ overlap) > _LEAST_INFORMATION:
            return None
        root[: j + 1, j] = np.append(-root[:j, :j] @ overlap, 1) / math.sqrt(left)
    return root


def _least_deviance(basis: Floats, signs: Floats, log_odds: Floats, free: Floats) -> float:
    """Descend within the projection `free`, learning the curvature from each step as BFGS does.

    In whitened coordinates that takes a few passes over the rows, and no new regression.
    """
    inverse, deviance = free, _deviance(log_odds, signs)
    score = free @ (basis @ (signs * risk(-signs * log_odds)))
    while score @ score > _SMALL_GAIN * deviance:
        step = inverse @ score
        moves = step @ basis
        while (new := _deviance(log_odds + moves, signs)) > deviance - step @ score / 100:
            step, moves = step / 2, moves / 2
        if new >= deviance:
            break
        log_odds, deviance, before = log_odds + moves, new, score
        score = free @ (basis @ (signs * risk(-signs * log_odds)))
        if (curvature := step @ (before - score)) > 0:
            turn = np.eye(len(step)) - np.outer(step, before - score) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature
    return deviance


def _between_clusters(scores: Floats, codes: Integers) -> Floats:
    values, places = np.unique(codes, return_inverse=True)
    totals = np.array([np.bincount(places, row) for row in scores])
    return np.asarray(totals @ totals.T * len(values) / (len(values) - 1))
