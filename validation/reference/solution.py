"""The exact least-squares solution of one sample, and what it says about each row."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.covariance import Covariance

from .cr2 import ReferenceCr2
from .design import Design, inside
from .fixed_point import factorise
from .refinement import refined
from .row_degrees import ReferenceRowDegrees
from .slicing import (
    BLOCK_ROWS,
    GRAM_BITS,
    BigIntegers,
    accurate_product,
    accurate_square,
    exact_gram,
)
from .wide import Wide, stacked

_MOST_IN_FIXED_POINT = 50
"""Columns, unless the quicker way declines."""
_OWN_ROUNDING = Fraction(1, 2**240)
_NO_ROWS = np.empty(0, dtype=np.intp)
_HARMLESS_CANCELLATION = 256
_MOST_COLUMNS_WITH_SPARE_DIGITS = 200
_MOST_ROWS_KEPT = 4 * BLOCK_ROWS
_MOST_ROWS_ON_ONE_THREAD = 8 * BLOCK_ROWS
_VARIANCE_CANCELLATION = 1 / tolerances.VANISHING_ERROR


@dataclass(frozen=True, eq=False)
class Meat:
    """The robust covariance of the orthonormal coordinates, taking σ as 1."""

    matrix: Wide
    largest_variance: float
    """Before anything cancels."""


class Solution:
    """Its matrices refer to the design's columns divided by `units`, to lengths near 1."""

    @classmethod
    def of(cls, design: Design, omitted: Integers = _NO_ROWS) -> Solution:
        def gram_of(share: slice) -> BigIntegers:
            return exact_gram(
                (each for _, each in design.blocks(omitted, share)), len(design.units)
            )

        if design.model.sample.n <= _MOST_ROWS_ON_ONE_THREAD:
            gram = gram_of(slice(None))
        else:  # The sums are exact, so sharing them out changes no digit.
            with ThreadPoolExecutor(1) as pool:
                odd = pool.submit(gram_of, slice(1, None, 2))
                gram = gram_of(slice(0, None, 2)) + odd.result()
        return cls(design, gram, gram.diagonal(), omitted)

    def without(self, positions: Integers) -> Solution | None:
        """Leave out some rows; None if a coefficient needs them.

        The whole sample's lengths stay, as the first engine keeps its centres and their rounding.
        """
        omitted = np.union1d(self.omitted, positions)
        if self.design.absorption:
            found = Solution.of(self.design.without(omitted), omitted)
        else:
            runs = (positions[at : at + BLOCK_ROWS] for at in range(0, len(positions), BLOCK_ROWS))
            lost = exact_gram(map(self.design.block, runs), len(self._gram))
            found = Solution(self.design, self._gram - lost, self._squares, omitted)
        return found if found.kept == self.kept else None

    def __init__(
        self, design: Design, gram: BigIntegers, squares: BigIntegers, omitted: Integers
    ) -> None:
        """`squares` are the diagonal of the whole sample's `gram`."""
        self.design, self.omitted, self._gram, self._squares = design, omitted, gram, squares
        self.n = design.model.sample.n - len(omitted)
        halves = np.array([(int(square).bit_length() + 1) // 2 for square in squares])
        exponents = np.where(halves > 0, halves - GRAM_BITS, 0)
        self._shrinking = np.ldexp(1.0, -exponents)
        pairs = zip(design.units, exponents.tolist(), strict=True)
        self.units = [unit * Fraction(2) ** exponent for unit, exponent in pairs]

        lengths = np.ldexp(np.sqrt(squares.astype(float)), -halves) * design.fragility
        factors = refined(gram, halves, lengths) if len(gram) > _MOST_IN_FIXED_POINT else None
        factors = factors or factorise(gram, halves, lengths)
        self.kept, self.rank = factors.kept, len(factors.kept)
        self.absorbed_rank = design.absorption.rank if design.absorption else 0
        self.df_residual = self.n - self.rank - self.absorbed_rank
        self.independence = factors.independence(lengths)
        self.gross_length = float(factors.gross_lengths(lengths)[-1])

        slopes = factors.effects[1:] if design.model.has_intercept else factors.effects
        explained = sum((effect * effect for effect in slopes), start=Fraction(0))
        residual_square = factors.residual_squares[-1]
        self.residual_length = math.sqrt(residual_square)
        self.total_length = math.sqrt(residual_square + explained)
        unexplained = self.residual_length / (self.total_length or 1)
        self.is_perfect = tolerances.is_perfect(self.independence[-1], unexplained)
        self.ss_error = Fraction(0) if self.is_perfect else residual_square * self.units[-1] ** 2
        self.ss_model = (explained if explained > _OWN_ROUNDING else 0) * self.units[-1] ** 2

        self.transform, self.coefficients = factors.transform, factors.regressions[:, -1:]
        aliased = factors.others[:-1]
        self.null_space = factors.regressions.high[:, :-1].copy()
        self.null_space[aliased, range(len(aliased))] = -1
        self._meats: dict[Covariance, Meat] = {}
        self.least_residual_share = 1.0
        """The smallest 1 - leverage, once robust errors have been asked for."""

    @property
    def sigma(self) -> float:
        """The residual SD, in the outcome's unit."""
        return 0.0 if self.is_perfect else self.residual_length / math.sqrt(self.df_residual)

    @cached_property
    def clusters(self) -> int:
        """The number of clusters; of two ways of clustering, the smaller."""
        return min(self._count(each.codes) for each in self.design.model.sample.clusterings)

    @cached_property
    def cr2(self) -> ReferenceCr2:
        (clusters,) = self.design.model.sample.clusterings
        blocks = self._orthonormal_blocks()
        if absorption := self.design.absorption:
            blocks = (
                (rows, np.vstack([basis, absorption.across_clusters(rows)]), residuals)
                for rows, basis, residuals in blocks
            )
        return ReferenceCr2(blocks, clusters.codes, self.rank)

    def degrees(self, errors: Covariance) -> ReferenceCr2 | ReferenceRowDegrees:
        def blocks() -> Iterator[tuple[Floats, Floats]]:
            for rows, basis, _ in self._orthonormal_blocks():
                yield basis, self._leverage(basis, rows)

        return self.cr2 if errors.kind == "cr2" else ReferenceRowDegrees(blocks, self.df_residual)

    def under(self, errors: Covariance, directions: Floats) -> Floats:
        """Multiply rows of orthonormal coordinates by their covariance, taking σ as 1."""
        if errors.is_classical or self.is_perfect:
            return directions
        meat = self.meat(errors)
        images: Floats = directions @ meat.matrix.high
        gross = meat.largest_variance * np.square(directions).sum(axis=1)
        cancels = (images * directions).sum(axis=1) * _HARMLESS_CANCELLATION < gross
        if cancels.any():
            frail = Wide(directions[cancels])
            images[cancels] = accurate_product(
                frail, meat.matrix, cancellation=_VARIANCE_CANCELLATION
            ).high
        return images

    def meat(self, errors: Covariance) -> Meat:
        errors = errors.of_estimates
        if errors not in self._meats:
            self._meats[errors] = self._meat(errors)
        return self._meats[errors]

    def rows(self) -> Rows:
        basis = np.empty((self.rank, self.design.model.sample.n))
        weighted = np.empty(basis.shape[1])
        for rows, block, standardised in self._orthonormal_blocks():
            basis[:, rows], weighted[rows] = block, standardised
        weighted *= self.sigma * float(self.units[-1])
        roots = self.design.root_weights
        residuals = weighted if roots is None else weighted / roots.floats()
        units = np.array([float(self.units[j]) for j in self.kept])
        return Rows(
            basis_at=basis.T,
            to_coefficients=self.transform.high[self.kept] / units[:, None],
            fitted=self.design.outcome.floats() - residuals,
            residuals=residuals,
            weighted_residuals=weighted,
            leverage=self._leverage(basis, slice(None)),
            absorbed_rank=self.absorbed_rank,
        )

    def _leverage(self, basis: Floats, rows: slice) -> Floats:
        own: Floats = np.einsum("ij,ij->j", basis, basis)
        return own + self.design.absorption.leverage[rows] if self.design.absorption else own

    def _orthonormal_blocks(self) -> Iterable[tuple[slice, Floats, Floats]]:
        """Return the orthonormal basis, transposed, and the residuals over σ. They are shared."""
        return self._kept_blocks if self.n <= _MOST_ROWS_KEPT else self._mapped_blocks()

    @cached_property
    def _kept_blocks(self) -> list[tuple[slice, Floats, Floats]]:
        return list(self._mapped_blocks())

    def _mapped_blocks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        to_basis = stacked([self.transform, Wide(np.zeros(self.rank))]).transposed()
        to_residual = stacked([-self.coefficients, Wide(np.ones(1))]).transposed()
        mapping = stacked([to_basis, to_residual]).times_exact(self._shrinking)
        least = self.independence[self.kept + ([] if self.is_perfect else [-1])].min()
        is_small = self.n <= BLOCK_ROWS and self.rank <= _MOST_COLUMNS_WITH_SPARE_DIGITS
        # Small designs get spare digits: they cost nothing, and 1 - leverage may cancel too.
        cancellation = (2 if is_small else 1 / _HARMLESS_CANCELLATION) / least
        for rows, block in self.design.blocks(self.omitted):
            mapped = accurate_product(mapping, block, cancellation=cancellation).high
            yield rows, mapped[:-1], mapped[-1] / (self.sigma or math.inf)

    def _meat(self, errors: Covariance) -> Meat:
        meat, gross = Wide(np.zeros((self.rank, self.rank))), np.zeros(self.rank)
        for factor, parts in self._scores(errors):
            for scores in parts:
                square = accurate_square(scores)
                meat += square if factor == 1 else square * Wide.of(factor)
                gross += square.high.diagonal() * abs(float(factor))
        return Meat(meat, float(gross.max()))

    def _scores(self, errors: Covariance) -> list[tuple[Fraction, Iterable[Floats]]]:
        """Return blocks of columns whose outer products, times a factor, add up to the meat."""
        n, df = self.n, self.df_residual
        if self.design.absorption and errors.is_clustered:
            df = n - self.rank - self.design.absorption.rank_under_clusters
        if errors.kind == "cr2":
            return [(Fraction(1), [self.cr2.scores])]
        if errors.kind == "hac":
            return [(Fraction(n, df * (errors.lags + 1)), self._window_scores(errors.lags))]
        if errors.kind != "cr1":
            factor = Fraction(n, df) if errors.kind == "hc1" else Fraction(1)
            return [(factor, self._row_scores(errors))]
        signed = [(1, each.codes) for each in self.design.model.sample.clusterings]
        if len(signed) == 2:
            (_, first), (_, second) = signed
            pairs = first.astype(np.int64) + second.astype(np.int64) * (int(first.max()) + 1)
            signed.append((-1, np.searchsorted(np.unique(pairs), pairs)))
        parts: list[tuple[Fraction, Iterable[Floats]]] = []
        for sign, codes in signed:
            count = self.clusters if self.design.absorption else self._count(codes)
            factor = Fraction(sign * count * (n - 1), (count - 1) * df)
            parts.append((factor, self._cluster_scores(codes)))
        return parts

    def _count(self, codes: Integers) -> int:
        sizes = np.bincount(codes)
        np.subtract.at(sizes, codes[self.omitted], 1)
        return int(np.count_nonzero(sizes))

    def _window_scores(self, lags: int) -> Iterator[Floats]:
        """Two rows share as many windows of lags + 1 rows as Bartlett's weight gives them."""
        earlier = np.zeros((self.rank, lags))
        blocks = (
            np.delete(basis * residuals, inside(self.omitted, rows), axis=1)
            for rows, basis, residuals in self._orthonormal_blocks()
        )
        for block in chain(blocks, [np.zeros((self.rank, lags))]):
            scores = np.hstack([earlier, block])
            totals = np.cumsum(np.hstack([np.zeros((self.rank, 1)), scores]), axis=1)
            windows = totals[:, lags + 1 :] - totals[:, : block.shape[1]]
            earlier = scores[:, block.shape[1] :]
            for start in range(0, windows.shape[1], BLOCK_ROWS):
                yield windows[:, start : start + BLOCK_ROWS]

    def _row_scores(self, errors: Covariance) -> Iterator[Floats]:
        for rows, basis, residuals in self._orthonormal_blocks():
            if errors.pools_lone_rows:  # The residuals are in units of σ.
                is_lone = 1 - self._leverage(basis, rows) <= tolerances.FULL_LEVERAGE
                residuals = np.where(is_lone, 1.0, residuals)
            if errors.divides_by_leverage:
                share = 1 - self._leverage(basis, rows)
                share = np.maximum(share, tolerances.FULL_LEVERAGE / 2)
                self.least_residual_share = min(self.least_residual_share, share.min())
                residuals = residuals / (share if errors.kind == "hc3" else np.sqrt(share))
            yield basis * residuals

    def _cluster_scores(self, codes: Integers) -> Iterator[Floats]:
        totals = np.zeros((self.rank, int(codes.max()) + 1))
        for rows, basis, residuals in self._orthonormal_blocks():
            for total, scores in zip(totals, basis * residuals, strict=True):
                np.add.at(total, codes[rows], scores)
        for start in range(0, totals.shape[1], BLOCK_ROWS):
            yield totals[:, start : start + BLOCK_ROWS]
