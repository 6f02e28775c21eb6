"""Put each request to statsmodels' results, and fill the records from what it returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from statsmodels.stats.contrast import ContrastResults

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.distributions import tails
from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary, Predictions, SquaresTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.requests import Combination, Family, JointHypothesis, Point, coefficient
from twicefit.formulas.model.new_rows import rows_at
from twicefit.formulas.model.records import Model, NewRows

from .cr2 import hotelling_f
from .design import combination_rows, design_at
from .least_squares import LeastSquares, Results
from .rank import distinct_constraints
from .t_tests import LEAST_TRUSTED_P, read_estimates


@dataclass(frozen=True, eq=False)
class StatsmodelsEngine:
    solution: LeastSquares
    errors: Covariance
    level: float

    @property
    def model(self) -> Model:
        return self.solution.design.model

    @property
    def results(self) -> Results:
        return self.solution.results(self.errors)

    @property
    def df_error(self) -> int:
        """What every test uses, unless each has its own."""
        if self.errors.is_clustered and self.solution.is_perfect:
            return self.solution.n_clusters - 1
        return int(getattr(self.results, "df_resid_inference", self.results.df_resid))

    def summary(self) -> LeastSquaresSummary:
        solution, results = self.solution, self.solution.results()
        columns = [self.model.columns[j] for j in solution.kept]
        slopes = tuple(coefficient(column) for column in columns if column.term.variables)
        overall = self.joint(JointHypothesis(name="model", tested=slopes))
        ss_error = float(results.scale * results.df_resid)
        ss_total, within = overall.sum_sq + ss_error, None
        r_squared, adjusted, log_likelihood = self._goodness(overall, ss_error)
        if absorption := solution.design.absorption:
            ss_total = absorption.centred_squares(self.model.outcome.values[:, 0])
            within, r_squared = r_squared, 1 - ss_error / ss_total
            adjusted = 1 - ss_error / ss_total * (solution.n - 1) / results.df_resid
        # Like R, count the residual variance among the parameters.
        parameters = solution.rank + solution.absorbed_rank + 1
        deviance = None if log_likelihood is None else -2 * log_likelihood
        return LeastSquaresSummary(
            n=solution.n,
            rank=int(results.model.rank) + solution.absorbed_rank,
            r_squared=r_squared,
            adj_r_squared=adjusted,
            within_r_squared=within,
            sigma=math.sqrt(results.scale),
            f_statistic=overall.statistic,
            df_model=len(slopes),
            df_residual=int(results.df_resid),
            df_error=overall.df_error,
            p_value=overall.p_value,
            log_p=overall.log_p,
            ss_model=overall.sum_sq,
            ss_error=ss_error,
            ss_total=ss_total,
            log_likelihood=log_likelihood,
            aic=None if deviance is None else deviance + 2 * parameters,
            bic=None if deviance is None else deviance + math.log(solution.n) * parameters,
        )

    def covariance(self) -> Floats:
        columns = np.eye(len(self.model.columns))[self.solution.kept]
        return np.asarray(self.results.cov_params(r_matrix=self.solution.restrictions(columns)))

    def estimates(
        self, combinations: Sequence[Combination], family: Family | None
    ) -> list[Estimate]:
        restrictions = self.solution.restrictions(combination_rows(self.model, combinations))
        nulls = np.array([each.null for each in combinations])
        # A variance that vanishes can round to less than 0.
        with np.errstate(invalid="ignore"):
            test = self.results.t_test((restrictions, nulls))
        has_error = self._has_error(restrictions, np.ravel(test.sd))
        if self.errors.has_own_df or self.solution.is_perfect:
            effect, t, sd = (np.ravel(each) for each in (test.effect, test.tvalue, test.sd))
            df = self._df(restrictions, has_error)
            test = ContrastResults(effect=effect, t=t, sd=sd, df_denom=df)
        return read_estimates(test, combinations, has_error, level=self.level, family=family)

    def predictions(self, new: NewRows) -> Predictions:
        restrictions = self.solution.restrictions(design_at(self.model, new))
        found = self.results.get_prediction(restrictions)
        with np.errstate(invalid="ignore"):
            has_error = self._has_error(restrictions, found.se_mean)
        found.var_pred = np.where(has_error, found.var_pred_mean, 0)
        # statsmodels would use n - rank df even with clusters, and refuses as many weights as the
        # model has columns.
        found.dist_args = (self._df(restrictions, has_error),)
        found.var_resid = found.var_resid / (1 if new.weights is None else new.weights)
        of_mean, of_case = (found.conf_int(obs=obs, alpha=1 - self.level) for obs in (False, True))
        return Predictions(
            estimate=found.predicted_mean,
            std_error=found.se_mean,
            conf_low=of_mean[:, 0],
            conf_high=of_mean[:, 1],
            pred_low=of_case[:, 0],
            pred_high=of_case[:, 1],
        )

    def predictions_at(self, points: Sequence[Point]) -> Predictions:
        return self.predictions(rows_at(self.model, points))

    def joint(self, hypothesis: JointHypothesis) -> SquaresTest:
        constraints, df = self._orthonormal_constraints(hypothesis)
        test = SquaresTest(
            term=hypothesis.name,
            sum_sq=0.0,
            df=df,
            df_error=self.df_error,
            statistic=None,
            p_value=None,
            log_p=None,
        )
        if df == 0:
            return test
        effects = constraints[-df:] @ np.append(self.results.params, -1)
        test = replace(test, sum_sq=float(effects @ effects))
        if self.solution.is_perfect:
            return test
        if not self.errors.reweights_terms:
            constraints = constraints[-df:]
        if not self.errors.is_classical:
            if (whitened := self._whitened(constraints)) is None:
                return test
            constraints = whitened
        tested, nulls = constraints[-df:, :-1], constraints[-df:, -1]
        # The rows are uncorrelated, so statsmodels' own pseudo-inverse would only cost time.
        inverse = np.linalg.inv(self.results.cov_params(r_matrix=tested))
        found = self.results.f_test((tested, nulls), invcov=inverse)
        statistic, p = float(found.fvalue), float(found.pvalue)
        if self.errors.has_own_df:
            directions = constraints[-df:, :-1] @ self.solution.root
            wishart_df = self.solution.degrees(self.errors).hotelling_df(directions)
            if not (scaled := hotelling_f(statistic, df, wishart_df)):
                return test
            statistic, test = scaled[0], replace(test, df_error=scaled[1])
        if p < LEAST_TRUSTED_P or self.errors.has_own_df:
            p, log_p = tails.f_tail(statistic, df, test.df_error)
        else:
            log_p = math.log(p)
        return replace(test, statistic=statistic, p_value=p, log_p=log_p)

    def _orthonormal_constraints(self, hypothesis: JointHypothesis) -> tuple[Floats, int]:
        """Restate the hypothesis in rows, each ending in its null value, and count the tested ones.

        The rows are uncorrelated under classical errors, so the last ones test what the `given`
        leave, as in statsmodels' own `anova_lm`.
        """
        solution, combinations = self.solution, hypothesis.given + hypothesis.tested
        if not hypothesis.tested:
            return np.empty(0), 0
        rows = combination_rows(self.model, combinations)
        nulls = np.array([each.null for each in combinations])
        chosen = distinct_constraints(hypothesis.name, rows[:, solution.kept], nulls.tolist())
        df = sum(position >= len(hypothesis.given) for position in chosen)
        if df == 0:
            return np.empty(0), 0
        directions = solution.restrictions(rows[chosen]) @ solution.root
        # Backwards, the zeros of a triangular root stay exact, so the mean leaks into no slope.
        basis, triangle = np.linalg.qr(directions.T[::-1])
        values = solve_triangular(triangle, nulls[chosen], trans="T")
        return np.column_stack([basis[::-1].T @ solution.inverse_root, values]), df

    def _whitened(self, constraints: Floats) -> Floats | None:
        """Make the rows uncorrelated under the robust errors too; None if those are singular."""
        if self.errors.is_clustered and len(constraints) > self.df_error:
            return None
        covariance = self.results.cov_params(r_matrix=constraints[:, :-1]) / self.results.scale
        try:
            root = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            return None
        if not root.diagonal().min() > tolerances.VANISHING_ERROR:
            return None
        return np.asarray(solve_triangular(root, constraints, lower=True))

    def _df(self, restrictions: Floats, has_error: Flags) -> Floats | int:
        if not self.errors.has_own_df or self.solution.is_perfect:
            return self.df_error
        df = self.solution.degrees(self.errors).satterthwaite_df(restrictions @ self.solution.root)
        return np.where(has_error, df, self.df_error)

    def _has_error(self, restrictions: Floats, std_errors: Floats) -> Flags:
        lengths = np.linalg.norm(restrictions @ self.solution.root, axis=1)
        classical = lengths * math.sqrt(self.results.scale)
        return np.asarray(std_errors > tolerances.VANISHING_ERROR * classical)

    def _goodness(self, overall: SquaresTest, ss_error: float) -> tuple[float, float, float | None]:
        """Return R², adjusted R² and the log-likelihood."""
        solution, results = self.solution, self.solution.results()
        if solution.is_perfect:
            return 1.0, 1.0, None
        if solution.is_on_rows and overall.df and results.ssr:
            return (
                max(float(results.rsquared), 0.0),
                float(results.rsquared_adj),
                float(results.llf),
            )
        # Condensed rows are not cases, and a lone mean's R² is 0 rather than nearly 0.
        n, weights = solution.n, solution.design.weights
        r_squared = overall.sum_sq / (overall.sum_sq + ss_error)
        deviance = n * (math.log(2 * math.pi * ss_error / n) + 1)
        if weights is not None:
            deviance -= float(np.log(np.delete(weights, solution.omitted)).sum())
        adjusted = r_squared - (1 - r_squared) * overall.df / results.df_resid
        return r_squared, adjusted, -deviance / 2
