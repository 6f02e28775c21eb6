"""Put each request about a logistic model to statsmodels' results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit
from statsmodels.stats.contrast import ContrastResults

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.distributions import tails
from twicefit.formulas.fit.answers import Estimate, LikelihoodTest, LogisticSummary, Predictions
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.requests import (
    AverageRisks,
    AverageSlope,
    Combination,
    Family,
    JointHypothesis,
    Point,
    coefficient,
)
from twicefit.formulas.model.new_rows import rows_at
from twicefit.formulas.model.records import Model, NewRows

from .cr2 import hotelling_f
from .design import combination_rows, design_at
from .glm import Glm
from .least_squares import Results
from .rank import distinct_constraints
from .sandwich import fewest_clusters
from .t_tests import read_estimates


@dataclass(frozen=True, eq=False)
class StatsmodelsLogistic:
    glm: Glm
    errors: Covariance
    level: float

    @property
    def model(self) -> Model:
        return self.glm.model

    @property
    def results(self) -> Results:
        return self.glm.results(self.errors)

    def summary(self) -> LogisticSummary:
        glm, results = self.glm, self.glm.results()
        columns = [self.model.columns[j] for j in glm.linear.kept]
        slopes = tuple(coefficient(column) for column in columns if column.term.variables)
        overall = self.joint(JointHypothesis(name="model", tested=slopes))
        base_rate = glm.outcome.mean() if self.model.has_intercept else 0.5
        null = float(results.family.deviance(glm.outcome, np.full(glm.n, base_rate)))
        gain = max(null - glm.deviance, 0.0) if slopes else 0.0
        return LogisticSummary(
            n=glm.n,
            n_events=int(glm.outcome.sum()),
            rank=glm.rank,
            df_model=len(slopes),
            df_residual=int(results.df_resid),
            statistic=overall.statistic,
            df_error=overall.df_error,
            p_value=overall.p_value,
            log_p=overall.log_p,
            method=overall.method,
            deviance=glm.deviance,
            null_deviance=null,
            log_likelihood=float(results.llf),
            aic=float(results.aic),
            bic=float(results.bic_llf),
            nagelkerke_r_squared=math.expm1(-gain / glm.n) / math.expm1(-null / glm.n),
            mcfadden_r_squared=gain / null,
            auc=_area_under_curve(glm.log_odds, glm.outcome),
        )

    def covariance(self) -> Floats:
        return np.asarray(self.results.cov_params(r_matrix=self.glm.to_coefficients))

    def estimates(
        self, combinations: Sequence[Combination], family: Family | None
    ) -> list[Estimate]:
        restrictions = self.glm.restrictions(combination_rows(self.model, combinations))
        return self._tested(combinations, restrictions, restrictions @ self.glm.params, family)

    def predictions(self, new: NewRows) -> Predictions:
        restrictions = self.glm.restrictions(design_at(self.model, new))
        log_odds, errors = restrictions @ self.glm.params, self._std_errors(restrictions)
        low, high = self._contrast(log_odds, errors, restrictions).conf_int(1 - self.level).T
        no_interval = np.full(new.n, np.nan)
        return Predictions(
            estimate=expit(log_odds),
            std_error=errors * expit(log_odds) * expit(-log_odds),
            conf_low=expit(low),
            conf_high=expit(high),
            pred_low=no_interval,
            pred_high=no_interval,
        )

    def predictions_at(self, points: Sequence[Point]) -> Predictions:
        return self.predictions(rows_at(self.model, points))

    def joint(self, hypothesis: JointHypothesis) -> LikelihoodTest:
        combinations = hypothesis.given + hypothesis.tested
        is_nested = hypothesis.is_of_terms and not any(c.points or c.null for c in combinations)
        by_ratio = is_nested and self.errors.is_classical
        rows, nulls, df = self._constraints(hypothesis)
        test = LikelihoodTest(
            term=hypothesis.name,
            df=df,
            df_error=math.inf,
            statistic=None,
            p_value=None,
            log_p=None,
            method="likelihood ratio" if by_ratio else "Wald",
        )
        if not df:
            return test
        if by_ratio:
            gain = self.glm.deviance_under(rows) - self.glm.deviance_under(rows[:-df])
            test = replace(test, statistic=max(gain, 0.0))
        else:
            test = self._wald(test, rows, nulls)
        if test.statistic is None:
            return test
        f = test.statistic / df if math.isinf(test.df_error) else test.statistic
        p, log_p = tails.f_tail(f, df, test.df_error)
        return replace(test, p_value=p, log_p=log_p)

    def averages(self, request: AverageRisks | AverageSlope) -> list[Estimate]:
        estimable = [self.model.columns[j] for j in self.glm.linear.kept]
        to_part = self.glm.to_coefficients[[estimable.index(c) for c in request.part.columns]]
        if isinstance(request, AverageSlope):
            values, gradients = self._slope(request, to_part)
        else:
            values, gradients = self._risks(request, to_part)
        return self._tested([Combination(name=name) for name in request.names], gradients, values)

    def _slope(self, request: AverageSlope, to_part: Floats) -> tuple[Floats, Floats]:
        glm, link = self.glm, self.results.family.link
        rise = design_at(request.part, request.above) - design_at(request.part, request.below)
        derivatives = rise / request.widths[:, None]
        slopes = derivatives @ (to_part @ glm.params)
        steepness = link.inverse_deriv(-np.abs(glm.log_odds)) / glm.n
        bend = -steepness * np.tanh(glm.log_odds / 2)
        gradient = steepness @ derivatives @ to_part + (bend * slopes) @ glm.columns
        return np.array([steepness @ slopes]), gradient[None]

    def _risks(self, request: AverageRisks, to_part: Floats) -> tuple[Floats, Floats]:
        glm, observed = self.glm, design_at(request.part, request.observed)
        risks, complements = np.empty((2, len(request.changed)))
        gradients = np.empty((len(request.changed), glm.rank))
        for i, rows in enumerate(request.changed):
            shift = design_at(request.part, rows) - observed
            log_odds = glm.log_odds + shift @ (to_part @ glm.params)
            # Near 1, a probability has too few digits left to give its complement.
            events, others = expit(log_odds), expit(-log_odds)
            steepness = events * others / glm.n
            risks[i], complements[i] = events.mean(), others.mean()
            gradients[i] = steepness @ glm.columns + steepness @ shift @ to_part
        if request.scale == "log odds":
            return np.log(risks) - np.log(complements), gradients / (risks * complements)[:, None]
        if request.scale == "log ratio":
            risks, gradients = np.log(risks), gradients / risks[:, None]
        return risks[1:] - risks[0], gradients[1:] - gradients[0]

    def _tested(
        self,
        asked: Sequence[Combination],
        gradients: Floats,
        values: Floats,
        family: Family | None = None,
    ) -> list[Estimate]:
        errors, nulls = self._std_errors(gradients), np.array([each.null for each in asked])
        test = self._contrast(values, errors, gradients, nulls)
        return read_estimates(test, asked, errors > 0, level=self.level, family=family)

    def _contrast(
        self, values: Floats, errors: Floats, gradients: Floats, nulls: Floats | float = 0.0
    ) -> Any:
        df = np.full(len(values), np.inf)
        if self.errors.kind == "cr2":
            df = np.where(errors > 0, self.glm.cr2.satterthwaite_df(gradients @ self.glm.root), df)
        statistics = (values - nulls) / np.where(errors > 0, errors, np.inf)
        return ContrastResults(effect=values, t=statistics, sd=errors, df_denom=df)

    def _std_errors(self, gradients: Floats) -> Floats:
        variances = np.einsum("ij,ij->i", gradients @ self.results.cov_params(), gradients)
        classical = np.square(gradients @ self.glm.root).sum(axis=1)
        return np.sqrt(
            np.where(variances > tolerances.VANISHING_ERROR**2 * classical, variances, 0)
        )

    def _constraints(self, hypothesis: JointHypothesis) -> tuple[Floats, Floats, int]:
        """Return the distinct constraints, their null values, and how many are tested."""
        combinations = hypothesis.given + hypothesis.tested
        if not hypothesis.tested:
            return np.empty(0), np.empty(0), 0
        rows = combination_rows(self.model, combinations)
        nulls = [each.null for each in combinations]
        chosen = distinct_constraints(hypothesis.name, rows[:, self.glm.linear.kept], nulls)
        df = sum(position >= len(hypothesis.given) for position in chosen)
        return self.glm.restrictions(rows[chosen]), np.array(nulls)[chosen], df

    def _wald(self, test: LikelihoodTest, rows: Floats, nulls: Floats) -> LikelihoodTest:
        """Make the rows uncorrelated, so that the last ones test what the `given` leave."""
        glm, df = self.glm, test.df
        triangle = np.linalg.qr((rows @ glm.root).T[::-1], mode="r")
        both = solve_triangular(triangle, np.column_stack([rows, nulls]), trans="T")
        if not self.errors.reweights_terms:
            both = both[-df:]
        if self.errors.is_clustered and len(both) >= fewest_clusters(glm.model.sample, glm.omitted):
            return test
        try:
            root = np.linalg.cholesky(self.results.cov_params(r_matrix=both[:, :-1]))
        except np.linalg.LinAlgError:
            return test
        if not root.diagonal().min() > tolerances.VANISHING_ERROR:
            return test
        both = solve_triangular(root, both, lower=True)[-df:]
        found = self.results.wald_test((both[:, :-1], both[:, -1]), use_f=False, scalar=True)
        if self.errors.kind != "cr2":
            return replace(test, statistic=float(found.statistic))
        wishart_df = glm.cr2.hotelling_df(both[:, :-1] @ glm.root)
        scaled = hotelling_f(float(found.statistic) / df, df, wishart_df)
        return replace(test, statistic=scaled[0], df_error=scaled[1]) if scaled else test


def _area_under_curve(log_odds: Floats, outcome: Floats) -> float:
    """From the events' ranks, as in the Mann-Whitney test."""
    order = np.argsort(log_odds)
    ties = np.cumsum(np.diff(log_odds[order], prepend=-np.inf) > tolerances.TIED_LOG_ODDS) - 1
    sizes = np.bincount(ties)
    ranks = (np.cumsum(sizes) - (sizes - 1) / 2)[ties]
    events = outcome.sum()
    wins = ranks @ outcome[order] - events * (events + 1) / 2
    return float(wins / (events * (len(outcome) - events)))
