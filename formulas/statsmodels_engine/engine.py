"""Tests, intervals and predictions from the statsmodels fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.distributions import tails
from twicefit.formulas.fit.answers import Estimate, LeastSquaresSummary, Predictions, SquaresTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.requests import Combination, Family, JointHypothesis, coefficient
from twicefit.formulas.model.new_rows import rows_at
from twicefit.formulas.model.records import NewRows

from .design import design_at
from .least_squares import LeastSquares


@dataclass(frozen=True, eq=False)
class StatsmodelsEngine:
    solution: LeastSquares
    errors: Covariance
    level: float

    @property
    def df_error(self) -> int:
        if self.errors.is_clustered:
            return self.solution.clusters - 1
        return self.solution.n - self.solution.rank

    def summary(self) -> LeastSquaresSummary:
        solution, model = self.solution, self.solution.design.model
        n, rank, constant = solution.n, solution.rank, int(model.has_intercept)
        ss_error = self._sigma**2 * (n - rank)
        ss_model = float(
            solution.squared_effects[constant:].sum() * solution.design.scales[-1] ** 2
        )
        r_squared = ss_model / (ss_model + ss_error) if ss_error else 1.0
        slopes = tuple(coefficient(model.columns[j]) for j in solution.kept[constant:])
        overall = self.joint(JointHypothesis(name="model", tested=slopes)) if slopes else None
        deviance = None
        if ss_error:
            deviance = n * (math.log(2 * math.pi * ss_error / n) + 1)
            if model.sample.weights:
                deviance -= float(
                    np.log(np.delete(model.sample.weights.values, solution.omitted)).sum()
                )
        return LeastSquaresSummary(
            n=n,
            rank=rank,
            r_squared=r_squared,
            adj_r_squared=r_squared - (1 - r_squared) * (rank - constant) / (n - rank),
            sigma=self._sigma,
            f_statistic=overall.statistic if overall else None,
            df_model=rank - constant,
            df_residual=n - rank,
            df_error=self.df_error,
            p_value=overall.p_value if overall else None,
            log_p=overall.log_p if overall else None,
            ss_model=ss_model,
            ss_error=ss_error,
            ss_total=ss_model + ss_error,
            log_likelihood=None if deviance is None else -deviance / 2,
            aic=None if deviance is None else deviance + 2 * (rank + 1),
            bic=None if deviance is None else deviance + math.log(n) * (rank + 1),
        )

    def covariance(self) -> Floats:
        solution = self.solution
        rows = np.eye(len(solution.design.model.columns))[solution.kept]
        root = solution.standardised(rows) @ solution.transform * self._sigma
        return root @ solution.meat(self.errors) @ root.T

    def estimates(
        self, combinations: Sequence[Combination], family: Family | None
    ) -> list[Estimate]:
        rows, df = self._rows(combinations), self.df_error
        values, errors = self._values(rows).tolist(), self._std_errors(rows).tolist()
        return [
            t_test(each, value, error, df=df, level=self.level, family=family)
            for each, value, error in zip(combinations, values, errors, strict=True)
        ]

    def predictions(self, new: NewRows) -> Predictions:
        rows = design_at(self.solution.design.model, new)
        estimate, error = self._values(rows), self._std_errors(rows)
        critical = tails.t_quantile((1 - self.level) / 2, self.df_error)
        noise = self._sigma if new.weights is None else self._sigma / np.sqrt(new.weights)
        return Predictions(
            estimate=estimate,
            std_error=error,
            conf_low=estimate - critical * error,
            conf_high=estimate + critical * error,
            pred_low=estimate - critical * np.hypot(error, noise),
            pred_high=estimate + critical * np.hypot(error, noise),
        )

    def joint(self, hypothesis: JointHypothesis) -> SquaresTest:
        solution, combinations = self.solution, hypothesis.given + hypothesis.tested
        rows = self._rows(combinations)
        chosen = _distinct(hypothesis.name, rows[:, solution.kept], [c.null for c in combinations])
        df = len([i for i in chosen if i >= len(hypothesis.given)])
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
        gaps = self._values(rows[chosen]) - [combinations[i].null for i in chosen]
        basis, triangle = np.linalg.qr((solution.standardised(rows[chosen]) @ solution.transform).T)
        effects = solve_triangular(triangle, gaps, trans="T")
        test = replace(test, sum_sq=float(effects[-df:] @ effects[-df:]))
        covariance = basis.T @ solution.meat(self.errors) @ basis
        if solution.is_perfect or (self.errors.is_clustered and len(chosen) > test.df_error):
            return test
        try:
            root = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            return test
        if root.diagonal().min() <= tolerances.VANISHING_ERROR:
            return test
        scores = solve_triangular(root, effects, lower=True)[-df:] / self._sigma
        statistic = float(scores @ scores) / df
        p, log_p = tails.f_tail(statistic, df, test.df_error)
        return replace(test, statistic=statistic, p_value=p, log_p=log_p)

    @property
    def _sigma(self) -> float:
        return math.sqrt(self.solution.variance) * float(self.solution.design.scales[-1])

    def _rows(self, combinations: Sequence[Combination]) -> Floats:
        model = self.solution.design.model
        positions = {column.name: j for j, column in enumerate(model.columns)}
        points = list(dict.fromkeys(point for each in combinations for point, _ in each.points))
        at = (
            dict(zip(points, design_at(model, rows_at(model, points)), strict=True))
            if points
            else {}
        )
        rows = np.zeros((len(combinations), len(positions)))
        for row, each in zip(rows, combinations, strict=True):
            for name, weight in each.coefficients:
                row[positions[name]] += float(weight)
            for point, weight in each.points:
                row += float(weight) * at[point]
            if each.points and model.has_intercept:
                # Weights such as thirds must cancel exactly, or the centres leak into a contrast.
                own = dict(each.coefficients).get(model.columns[0].name, 0)
                row[0] = float(own + sum(weight for _, weight in each.points))
        return rows

    def _values(self, rows: Floats) -> Floats:
        solution, design = self.solution, self.solution.design
        centred = solution.standardised(rows) @ solution.coefficients * design.scales[-1]
        return np.asarray(centred + rows[:, 0] * design.centres[-1])

    def _std_errors(self, rows: Floats) -> Floats:
        directions = self.solution.standardised(rows) @ self.solution.transform
        classical = np.sum(directions**2, axis=1)
        variance = np.sum(directions @ self.solution.meat(self.errors) * directions, axis=1)
        vanishes = variance <= tolerances.VANISHING_ERROR**2 * classical
        return np.asarray(np.sqrt(np.where(vanishes, 0, variance)) * self._sigma)


def t_test(
    asked: Combination,
    estimate: float,
    std_error: float,
    *,
    df: int,
    level: float,
    family: Family | None = None,
) -> Estimate:
    """Test an estimate against the null value, and give its confidence interval."""
    untested = Estimate(
        term=asked.name,
        estimate=estimate,
        std_error=std_error,
        statistic=None,
        df=df,
        p_value=None,
        log_p=None,
        conf_low=None,
        conf_high=None,
        null=asked.null,
        alternative=asked.alternative,
    )
    if std_error == 0:
        return untested
    t = (estimate - asked.null) / std_error
    if family and family.method == "tukey":
        p, log_p = tails.range_tail(math.sqrt(2) * abs(t), family.size, df)
        margin = std_error * tails.range_quantile(1 - level, family.size, df) / math.sqrt(2)
    else:
        sides = (2 if asked.alternative == "two-sided" else 1) * (family.size if family else 1)
        one_p, one_log_p = tails.t_tail(
            {"two-sided": abs(t), "greater": t, "less": -t}[asked.alternative], df
        )
        p, log_p = min(sides * one_p, 1.0), min(one_log_p + math.log(sides), 0.0)
        margin = std_error * tails.t_quantile((1 - level) / sides, df)
    return replace(
        untested,
        statistic=t,
        p_value=p,
        log_p=log_p,
        conf_low=estimate - margin if asked.alternative != "less" else None,
        conf_high=estimate + margin if asked.alternative != "greater" else None,
    )


def _distinct(name: str, rows: Floats, nulls: Sequence[float]) -> list[int]:
    """Return the positions of the constraints that earlier ones do not imply."""
    sizes = np.abs(rows).max(axis=0)
    rows = rows / np.where(sizes > 0, sizes, 1)
    basis = np.zeros((len(rows), rows.shape[1] + 1))
    chosen: list[int] = []
    for i, row in enumerate(rows):
        earlier = basis[: len(chosen)]
        rest = np.append(row, nulls[i]) / (np.abs(row).max() or 1)
        null_size = abs(rest[-1]) + np.abs(earlier[:, -1]).sum()
        for _ in range(2):
            rest -= (earlier[:, :-1] @ rest[:-1]) @ earlier
        length = np.linalg.norm(rest[:-1])
        if length > tolerances.REDUNDANCY:
            basis[len(chosen)] = rest / length
            chosen.append(i)
        elif abs(rest[-1]) > tolerances.REDUNDANCY * null_size:
            raise ModelError(
                f"The parts of the hypothesis {name!r} contradict one another. Remove one of them."
            )
    return chosen
