"""statsmodels' GLM of a yes-or-no outcome, and its results under each kind of standard error."""

from __future__ import annotations

import math
import warnings
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.fit.answers import Rows
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance

from .cr2 import Cr2
from .least_squares import LeastSquares, Results
from .sandwich import Blocks, streamed_meat

_SMALL_STEP = 1e-7
"""Newton's method squares its error, so the step after this one is rounding."""
_SMALL_SCORE = 1e-7
"""Times the root of the rows. The deviance is then within the score's square of its least."""


class Glm:
    """statsmodels sees uncorrelated combinations of the columns, each with a mean square of 1."""

    def __init__(
        self, linear: LeastSquares, omitted: Integers, start: Floats | None = None
    ) -> None:
        self.linear, self.omitted = linear, omitted
        self.model, self.rank = linear.design.model, linear.rank
        self.positions = np.delete(np.arange(linear.n), omitted)
        self.n, self._unit = len(self.positions), math.sqrt(linear.n)
        self.columns: Floats = linear.rows().basis[self.positions] * self._unit
        self.outcome: Floats = self.model.outcome.values[self.positions, 0]
        glm = GLM(self.outcome, self.columns, family=Binomial(), hasconst=False)
        rough = _fitted(glm, start, tol=_SMALL_STEP, tol_criterion="params")
        # The covariance is that of the last iteration but one, so one more settles it.
        plain = _fitted(glm, rough.params, tol=1.0)
        self._results = {CLASSICAL: plain}
        self.params: Floats = plain.params
        self.log_odds: Floats = self.columns @ self.params
        self.deviance = float(plain.deviance)
        self.root: Floats = np.linalg.cholesky(plain.normalized_cov_params[::-1, ::-1])[::-1, ::-1]
        """An upper triangular root of the model-based covariance."""

    def restrictions(self, rows: Floats) -> Floats:
        """Carry rows of the raw design over to the columns that statsmodels sees."""
        return np.asarray(self.linear.restrictions(rows) @ self.linear.root * self._unit)

    @cached_property
    def to_coefficients(self) -> Floats:
        return self.restrictions(np.eye(len(self.model.columns))[self.linear.kept])

    def results(self, errors: Covariance = CLASSICAL) -> Results:
        if errors not in self._results:
            plain = self._results[CLASSICAL]
            results = GLMResults(plain.model, self.params, plain.normalized_cov_params, 1.0)
            results.cov_params_default = self.root @ self._meat(errors) @ self.root.T
            self._results[errors] = results
        return self._results[errors]

    @cached_property
    def cr2(self) -> Cr2:
        return Cr2(self._blocks(), self.model.sample.clusterings[0].codes, self.rank)

    def deviance_under(self, constraints: Floats) -> float:
        """Return the deviance of the best fit at which these combinations are 0."""
        if not len(constraints):
            return self.deviance
        if len(constraints) == self.rank:
            return float(Binomial().deviance(self.outcome, np.full(self.n, 0.5)))
        directions, glm = (constraints @ self.root).T, self._results[CLASSICAL].model
        free = np.linalg.qr(directions[::-1], mode="complete")[0][::-1, len(constraints) :]
        mapping = self.root @ free

        def objective(whitened: Floats) -> tuple[float, Floats]:
            params = mapping @ whitened
            fitted = glm.predict(params)
            halved = glm.family.deviance(self.outcome, fitted) / 2
            return halved, (fitted - self.outcome) @ self.columns @ mapping

        # The Hessian is near the identity here, so BFGS is spared a factorisation at each step.
        with np.errstate(over="ignore"):
            start = solve_triangular(self.root, self.params) @ free
            if objective(start)[0] > self.n * math.log(2):
                start = np.zeros_like(start)
            found = minimize(
                objective, start, jac=True, method="BFGS", tol=_SMALL_SCORE * self._unit
            )
        return 2 * float(found.fun)

    @cached_property
    def rows(self) -> Rows:
        """Omitted rows are 0 throughout."""
        size, plain = self.linear.n, self._results[CLASSICAL]
        basis, (fitted, residuals, pearson) = (
            np.zeros((size, self.rank), order="F"),
            np.zeros((3, size)),
        )
        roots = np.sqrt(plain.model.weights)
        basis[self.positions] = self.columns @ self.root * roots[:, None]
        fitted[self.positions], residuals[self.positions] = plain.mu, plain.resid_response
        pearson[self.positions] = plain.resid_response / roots
        return Rows(
            basis_at=basis,
            to_coefficients=self.to_coefficients @ self.root,
            fitted=fitted,
            residuals=residuals,
            weighted_residuals=pearson,
            leverage=np.einsum("ij,ij->i", basis, basis),
            variance=1.0,
        )

    def _blocks(self) -> Blocks:
        return [(slice(None), self.rows.basis, self.rows.weighted_residuals)]

    def _meat(self, errors: Covariance) -> Floats:
        """statsmodels gives a GLM HC0 under every name, so the least-squares sandwich serves."""
        if errors.kind == "cr2":
            return self.cr2.meat
        meat = streamed_meat(errors, self._blocks(), self.rank, self.model.sample, self.omitted)
        # As in R's vcovCL and in Stata, only a linear model's CR1 counts the coefficients.
        return meat * (self.n - self.rank) / (self.n - 1) if errors.is_clustered else meat


def _fitted(glm: Any, start: Floats | None, **criterion: Any) -> Results:
    # The reference engine has ruled out separation, and odds may overflow harmlessly.
    with warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.simplefilter("ignore", PerfectSeparationWarning)
        results = glm.fit(start, **criterion)
        results.mu  # noqa: B018 - computed here, where the overflow is quiet.
    if results.converged:
        return results
    if start is not None:
        return _fitted(glm, None, **criterion)
    raise ModelError(
        "statsmodels did not converge on the logistic model, as when a predictor has extreme "
        "values. Check those values, take that predictor's logarithm, or use fewer terms."
    )
