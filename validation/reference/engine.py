"""The reference engine's tests, intervals and predictions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary, Predictions, SquaresTest
from twicefit.formulas.fit.requests import Combination, Family, JointHypothesis, coefficient
from twicefit.formulas.model.records import DesignColumn

from .distributions import f_tail, t_quantiles
from .linear import Linear, LinearFunctions, gaps_from_null
from .t_tests import t_tests
from .whitening import independent_rows, whitened
from .wide import Wide, stacked


@dataclass(frozen=True, eq=False)
class ReferenceEngine(LinearFunctions):
    level: float

    @property
    def df_error(self) -> int:
        solution = self.solution
        return solution.clusters - 1 if self.errors.is_clustered else solution.df_residual

    def summary(self) -> tuple[LeastSquaresSummary, float]:
        """Return the summary, and the relative rounding that its F test could suffer."""
        solution, model = self.solution, self.solution.design.model
        n, ss_model, ss_error = solution.n, solution.ss_model, solution.ss_error
        constant = 1 if model.has_intercept else 0
        df_model, df_residual = solution.rank - constant, solution.df_residual
        rank, df_total, ss_total, within = n - df_residual, n - constant, ss_model + ss_error, None
        if absorption := solution.design.absorption:
            outcome, within = solution.design.outcome, float(ss_model / ss_total)
            ss_total = Fraction(absorption.squares_about_mean(outcome.wide)) * outcome.unit**2
            df_total = n - 1
        unexplained = ss_error / ss_total if ss_error else Fraction(0)
        statistic, rounding = None, self.rounding
        df_error: float = self.df_error
        if df_model and ss_error and self.errors.is_classical:
            statistic = float(ss_model * df_residual / (ss_error * df_model))
        elif df_model:
            slopes = [coefficient(model.columns[j]) for j in solution.kept[constant:]]
            overall, rounding = self.joint(JointHypothesis(name="model", tested=tuple(slopes)))
            statistic, df_error = overall.statistic, overall.df_error
        p, log_p = (None, None) if statistic is None else f_tail(statistic, df_model, df_error)
        log_likelihood = self._log_likelihood()
        summary = LeastSquaresSummary(
            n=n,
            rank=rank,
            r_squared=float(1 - unexplained),
            adj_r_squared=float(1 - unexplained * df_total / df_residual),
            within_r_squared=within,
            sigma=math.sqrt(ss_error / df_residual),
            f_statistic=statistic,
            df_model=df_model,
            df_residual=df_residual,
            df_error=df_error,
            p_value=p,
            log_p=log_p,
            ss_model=float(ss_model),
            ss_error=float(ss_error),
            ss_total=float(ss_total),
            log_likelihood=log_likelihood,
            aic=None if log_likelihood is None else 2 * (rank + 1 - log_likelihood),
            bic=None if log_likelihood is None else math.log(n) * (rank + 1) - 2 * log_likelihood,
        )
        return summary, rounding

    def covariance(self) -> Floats:
        solution = self.solution
        sizes = np.array([float(solution.units[-1] / solution.units[j]) for j in solution.kept])
        directions = solution.transform.high[solution.kept] * (sizes * solution.sigma)[:, None]
        return np.asarray(solution.under(self.errors, directions) @ directions.T)

    def estimates(
        self, combinations: Sequence[Combination], linear: Linear, family: Family | None
    ) -> list[Estimate]:
        gaps, values = gaps_from_null(combinations, linear).high, linear.values.high
        if self.solution.is_perfect:
            # An estimate no larger than the residuals' rounding could make it is 0.
            rounding = 4 * self.solution.residual_length * float(self.solution.units[-1])
            lengths = np.sqrt(np.square(linear.directions.high).sum(axis=1))
            values = np.where(np.abs(values) > rounding * lengths, values, 0.0)
        answers = values, gaps, linear.std_errors, self._degrees(linear)
        return t_tests(combinations, *answers, level=self.level, family=family)

    def column_tests(self, columns: Sequence[DesignColumn]) -> list[tuple[SquaresTest, float]]:
        """Return what `joint` would for each column alone, in one pass."""
        linear = self.combine([coefficient(column) for column in columns])
        solution, found = self.solution, []
        sigma = solution.sigma * float(solution.units[-1])
        lengths = np.sqrt(np.square(linear.directions.high).sum(axis=1)).tolist()
        answers = zip(linear.values.high.tolist(), linear.std_errors.tolist(), lengths, strict=True)
        for column, df, (value, error, length) in zip(
            columns, self._degrees(linear), answers, strict=True
        ):
            statistic = (value / error) ** 2 if error else None
            p, log_p = (None, None) if statistic is None else f_tail(statistic, 1, df)
            test = SquaresTest(
                term=column.name,
                sum_sq=(value / length) ** 2,
                df=1,
                df_error=df,
                statistic=statistic,
                p_value=p,
                log_p=log_p,
            )
            stretch = sigma * length / error if error else 1 / tolerances.VANISHING_ERROR
            found.append((test, self.rounding_along(stretch)))
        return found

    def predictions(self, linear: Linear, weights: Floats | None) -> Predictions:
        means, errors = linear.values.high, linear.std_errors
        variance = float(self.solution.ss_error / self.solution.df_residual)
        critical = t_quantiles(self._alpha / 2, np.array(self._degrees(linear)))
        reach = critical * np.sqrt(errors**2 + variance / (1.0 if weights is None else weights))
        return Predictions(
            estimate=means,
            std_error=errors,
            conf_low=means - critical * errors,
            conf_high=means + critical * errors,
            pred_low=means - reach,
            pred_high=means + reach,
        )

    def joint(self, hypothesis: JointHypothesis) -> tuple[SquaresTest, float]:
        """Return the test, and the relative rounding that it could suffer in float64."""
        combinations = hypothesis.given + hypothesis.tested
        linear = self.combine(combinations)
        chosen = independent_rows(linear.rows[:, self.solution.kept])
        df = sum(position >= len(hypothesis.given) for position in chosen)
        test = SquaresTest(
            term=hypothesis.name,
            sum_sq=0.0,
            df=df,
            df_error=self.df_error,
            statistic=None,
            p_value=None,
            log_p=None,
        )
        if not df:
            return test, self.rounding
        rows = stacked(
            [linear.directions.transposed(), gaps_from_null(combinations, linear)]
        ).transposed()
        lengths = np.sqrt(np.square(rows.high[chosen, :-1]).sum(axis=1, keepdims=True))
        plain = whitened(rows[chosen] / Wide(lengths), lambda directions: directions, floor=0.0)
        assert plain is not None
        test = replace(test, sum_sq=math.fsum(np.square(plain.high[-df:, -1])))
        if not self.errors.reweights_terms:
            plain = plain[-df:]
        is_too_wide = self.errors.is_clustered and len(plain.high) > self.df_error
        if self.solution.is_perfect or is_too_wide:
            return test, self.rounding
        metric = partial(self.solution.under, self.errors)
        robust = (
            plain
            if self.errors.is_classical
            else whitened(plain, metric, floor=tolerances.VANISHING_ERROR)
        )
        if robust is None:
            return test, self.rounding_along(1 / tolerances.VANISHING_ERROR)
        variance = float(self.solution.ss_error / self.solution.df_residual)
        statistic = math.fsum(np.square(robust.high[-df:, -1])) / variance / df
        rounding = self.rounding_along(math.sqrt(np.square(robust.high[:, :-1]).sum(axis=1).max()))
        if self.errors.has_own_df:
            wishart_df = self.solution.degrees(self.errors).df_of_all(robust.high[-df:, :-1])
            if wishart_df - (df - 1) <= tolerances.LEAST_DF:
                return test, rounding
            test = replace(test, df_error=wishart_df - (df - 1))
            statistic *= 1 - (df - 1) / wishart_df
            rounding *= wishart_df / test.df_error
        p, log_p = f_tail(statistic, df, test.df_error)
        return replace(test, statistic=statistic, p_value=p, log_p=log_p), rounding

    def _degrees(self, linear: Linear) -> list[float]:
        """Return the df of each function's test."""
        if not self.errors.has_own_df or self.solution.is_perfect:
            return [self.df_error] * len(linear.std_errors)
        directions = linear.directions.high
        lengths = np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
        found = self.solution.degrees(self.errors).df_of_each(
            directions / np.where(lengths > 0, lengths, 1)
        )
        return list(np.where(linear.std_errors > 0, found, self.df_error).tolist())

    @property
    def _alpha(self) -> float:
        return float(1 - Fraction(repr(self.level)))

    def _log_likelihood(self) -> float | None:
        solution, roots = self.solution, self.solution.design.root_weights
        if solution.is_perfect:
            return None
        weighting = (
            0.0 if roots is None else np.log(np.delete(roots.floats(), solution.omitted)).sum()
        )
        return float(
            weighting - solution.n / 2 * (1 + math.log(math.tau * solution.ss_error / solution.n))
        )
