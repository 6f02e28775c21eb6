"""The statsmodels fit of one model, and its results under each kind of standard error."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular
from statsmodels.regression.linear_model import OLS, WLS

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance

from .cr2 import Cr2
from .rank import Rank, decide_rank
from .row_degrees import RowDegrees
from .sandwich import Blocks, fewest_clusters, is_in_statsmodels, robust_options, streamed_meat
from .standard_design import MappedRows, StandardDesign, triangle

Results: TypeAlias = Any
"""statsmodels' `RegressionResults`, which has no type annotations."""

_LEAST_SIGMA = 1e-30
"""Beside the outcome's length. Rounding can leave no residual at all in an imperfect fit."""


class LeastSquares:
    """statsmodels sees the outcome as it is, and columns that span the design's.

    They are centred and scaled and, if nearly collinear, rotated to be uncorrelated. That alters
    no answer, and spares the digits that a quadratic form in the covariance would lose.
    """

    def __init__(
        self, design: StandardDesign, omitted: Integers | None = None, rank: Rank | None = None
    ) -> None:
        """`rank` is given where the cross-check has settled a borderline column."""
        self.design = design
        self.omitted = np.empty(0, dtype=np.intp) if omitted is None else omitted
        self.n = design.n - len(self.omitted)
        condensed = design.condensed(self.omitted)
        factor = condensed if len(design.slices) == 1 else triangle(condensed)
        self.decided = rank or decide_rank(factor, design.raw_lengths)
        self.kept, self.is_perfect = self.decided.kept, self.decided.is_perfect
        self.rank = len(self.kept)
        self.absorbed_rank = design.absorption.rank if design.absorption else 0
        if design.absorption:
            _require_variation_within(design, self.rank)
        _require_residuals(self.n, self.rank + self.absorbed_rank)

        is_full = self.rank == len(design.model.columns)
        factor = factor[: self.rank, :-1] if is_full else triangle(factor[:, self.kept])
        self._factor = factor * np.sign(factor.diagonal())[:, None]
        identity = np.eye(self.rank)
        self._transform: Floats = solve_triangular(self._factor, identity)
        """Upper triangular, from the kept standard columns to an orthonormal basis."""
        inflation = np.square(self._transform).sum(axis=1).max()
        self.is_rotated = bool(inflation > tolerances.ROTATED_INFLATION)
        self.root = identity if self.is_rotated else self._transform
        """A triangular root of statsmodels' `normalized_cov_params`."""
        self.inverse_root = identity if self.is_rotated else self._factor

        model = self._model(condensed)
        model.df_resid = self.n - self.rank - self.absorbed_rank
        plain = model.fit()
        least = (_LEAST_SIGMA * design.scales[-1]) ** 2
        if self.is_perfect or plain.scale < least:
            plain = _with_scale(plain, 0.0 if self.is_perfect else least)
        self._results = {CLASSICAL: plain}
        self._rows: Rows | None = None

    @property
    def is_on_rows(self) -> bool:
        """False if the design is too large, so that statsmodels was given its condensed form."""
        return self.design.held is not None

    @property
    def n_clusters(self) -> int:
        return fewest_clusters(self.design.model.sample, self.omitted)

    @cached_property
    def cr2(self) -> Cr2:
        (clusters,) = self.design.model.sample.clusterings
        return Cr2(self._orthonormal_blocks(), clusters.codes, self.rank, self.design.absorption)

    def degrees(self, errors: Covariance) -> Cr2 | RowDegrees:
        return self.cr2 if errors.kind == "cr2" else self._row_degrees

    @cached_property
    def _row_degrees(self) -> RowDegrees:
        rows = self.rows()
        return RowDegrees(rows.basis, rows.leverage, self.n - self.rank - self.absorbed_rank)

    def results(self, errors: Covariance = CLASSICAL) -> Results:
        if self.is_perfect:
            return self._results[CLASSICAL]
        errors = errors.of_estimates
        if errors not in self._results:
            self._results[errors] = self._robust_results(errors)
        return self._results[errors]

    def restrictions(self, rows: Floats) -> Floats:
        """Carry rows of the raw design over to the columns that statsmodels sees."""
        return self._rotated(self.design.standardised(rows))

    def rows(self) -> Rows:
        self._rows = self._rows or self._row_by_row()
        return self._rows

    def _row_by_row(self) -> Rows:
        design = self.design
        basis = None if design.is_cheap_to_rebuild else np.empty((design.n, self.rank), order="F")
        weighted, leverage = np.empty(design.n), np.empty(design.n)
        for rows, block, residuals in self._orthonormal_blocks():
            weighted[rows] = 0 if self.is_perfect else residuals
            leverage[rows] = np.einsum("ij,ij->i", block, block)
            if basis is not None:
                basis[rows] = block
        residuals = weighted if design.weights is None else weighted / np.sqrt(design.weights)
        columns = np.eye(len(design.model.columns))[self.kept]
        return Rows(
            basis_at=self._mapped(slice(-1)) if basis is None else basis,
            to_coefficients=self.restrictions(columns) @ self.root,
            fitted=design.model.outcome.values[:, 0] - residuals,
            residuals=residuals,
            weighted_residuals=weighted,
            leverage=leverage + design.absorption.leverage if design.absorption else leverage,
            absorbed_rank=self.absorbed_rank,
        )

    def _model(self, condensed: Floats) -> Any:
        design = self.design
        if design.held is None:
            outcome = condensed[:, -1] * design.scales[-1]
            outcome += condensed[:, 0] * design.scales[0] * design.centres[-1]
            return OLS(outcome, self._rotated(condensed[:, :-1]), hasconst=False)
        columns = self._remaining(self.restrictions(design.held))
        outcome = self._remaining(design.outcome)
        has_constant = design.model.has_intercept
        if design.weights is None:
            return OLS(outcome, columns, hasconst=has_constant)
        return WLS(outcome, columns, self._remaining(design.weights), hasconst=has_constant)

    def _remaining(self, rows: Floats) -> Floats:
        return np.delete(rows, self.omitted, axis=0) if len(self.omitted) else rows

    def _rotated(self, standard: Floats) -> Floats:
        kept = standard if self.rank == standard.shape[1] else standard[:, self.kept]
        if not self.is_rotated:
            return kept
        # Solving is backward stable, and a product with the inverse is not.
        return np.asarray(solve_triangular(self._factor, kept.T, trans="T").T)

    def _robust_results(self, errors: Covariance) -> Results:
        plain, sample = self.results(), self.design.model.sample
        absorption = self.design.absorption
        if self.is_on_rows and is_in_statsmodels(errors, self.design.model):
            # A row of leverage 1 divides by 0, and such errors are then refused.
            with np.errstate(divide="ignore", invalid="ignore"):
                results = plain.get_robustcov_results(
                    use_t=True, **robust_options(errors, sample, self.omitted)
                )
            results.scale = plain.scale
            if absorption and errors.allows_dependence:
                # For these, statsmodels counts the columns that it was given and not the df.
                df = self.n - self.rank
                results.cov_params_default *= df / (df - absorption.n_counted(errors))
        else:
            results = _with_scale(plain, plain.scale)
            if errors.kind == "cr2":
                meat = self.cr2.meat
            else:
                blocks = self._orthonormal_blocks()
                if errors.pools_lone_rows:
                    blocks = self._with_pooled_variance(blocks)
                meat = streamed_meat(errors, blocks, self.rank, sample, self.omitted, absorption)
            results.cov_params_default = self.root @ meat @ self.root.T
            if errors.is_clustered:
                results.df_resid_inference = self.n_clusters - 1
        return results

    def _with_pooled_variance(self, blocks: Blocks) -> Iterator[tuple[slice, Floats, Floats]]:
        is_lone = 1 - self.rows().leverage <= tolerances.FULL_LEVERAGE
        sigma = np.sqrt(self.results().scale)
        for rows, basis, residuals in blocks:
            yield rows, basis, np.where(is_lone[rows], sigma, residuals)

    def _orthonormal_blocks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield the weighted rows in an orthonormal basis, and their residuals."""
        if known := self._rows:
            for rows in self.design.slices:
                yield rows, known.basis_at[rows], known.weighted_residuals[rows]
            return
        mapped = self._mapped(slice(None))
        for rows in self.design.slices:
            block = mapped[rows]
            yield rows, block[:, :-1], block[:, -1]

    def _mapped(self, columns: slice) -> MappedRows:
        """Return some columns of the orthonormal basis, after whose last stand the residuals."""
        design, estimates = self.design, self.results().params
        standard = solve_triangular(self._factor, estimates) if self.is_rotated else estimates
        mapping = np.zeros((self.rank + 1, len(design.scales)))
        mapping[:, self.kept] = np.vstack([self._transform.T, -standard])
        mapping /= design.scales
        mapping[-1, -1] = 1
        mapping[-1, 0] += design.centres[-1]
        return MappedRows(design, self.omitted, mapping[columns])


def _with_scale(results: Results, variance: float) -> Results:
    return results.get_robustcov_results("fixed scale", scale=variance, use_t=True)


def _require_variation_within(design: StandardDesign, rank: int) -> None:
    model = design.model
    groups = " and ".join(repr(factor.name) for factor in model.absorbed_factors)
    if not design.outcome.any():
        raise ModelError(
            f"The fixed effects of {groups} account for all of {model.outcome.name!r}, so there is "
            "nothing left to explain. Absorb fewer factors, or choose an outcome that varies "
            "within them."
        )
    if not rank:
        raise ModelError(
            f"The fixed effects of {groups} absorb every predictor in {model.formula}, since none "
            "varies apart from them. Add one that does (with --then, to the first step), or absorb "
            "fewer factors and use --cluster instead."
        )


def _require_residuals(n: int, rank: int) -> None:
    if not rank:
        raise ModelError(
            "Every predictor is 0 in the analysed rows. Add an intercept or another predictor."
        )
    if n <= rank:
        raise ModelError(
            f"The model has {rank:,} coefficients for {n:,} complete rows, which leaves no "
            "residual degrees of freedom. Use fewer terms or more rows."
        )
