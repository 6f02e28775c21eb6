"""The reference engine's tests, predictions and averages for a logistic model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Estimate, LikelihoodTest, LogisticSummary, Predictions
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import (
    AverageRisks,
    AverageSlope,
    Combination,
    Family,
    JointHypothesis,
    Point,
    coefficient,
)
from twicefit.formulas.model.records import NewRows

from .design import Design
from .distributions import f_tail, t_quantiles
from .irls import Irls, risk, variance
from .linear import Linear, LinearFunctions, gaps_from_null
from .t_tests import t_tests
from .whitening import independent_rows, whitened
from .wide import Wide

_THROUGH_ITERATIONS = 16


@dataclass(frozen=True, eq=False)
class ReferenceLogistic:
    """Its `Linear` functions are log odds, whose directions are in whitened coordinates."""

    fit: Irls
    errors: Covariance
    level: float

    @property
    def rounding(self) -> float:
        """The relative error that rounding could leave in a float64 fit's SEs."""
        return self._design.rounding * self._amplification

    @property
    def deviance_leeway(self) -> float:
        """statsmodels subtracts a probability from 1, which a confident miss leaves few digits."""
        fit = self.fit
        misses = np.exp(np.minimum(fit.log_odds[fit.signs < 0], 50)).sum()
        return float(self.rounding * fit.n + 8 * np.finfo(float).eps * misses)

    def summary(self) -> LogisticSummary:
        fit, model = self.fit, self.fit.model
        n, events = fit.n, int(np.count_nonzero(fit.signs > 0))
        slopes = [model.columns[j] for j in fit.linear.kept[1 if model.has_intercept else 0 :]]
        overall = self.joint(JointHypothesis(name="model", tested=tuple(map(coefficient, slopes))))
        null = 2 * n * math.log(2)
        if model.has_intercept:
            null = -2 * sum(count * math.log(count / n) for count in (events, n - events))
        deviance = min(fit.deviance, null) if slopes else null
        return LogisticSummary(
            n=n,
            n_events=events,
            rank=fit.rank,
            df_model=len(slopes),
            df_residual=n - fit.rank,
            statistic=overall.statistic,
            df_error=overall.df_error,
            p_value=overall.p_value,
            log_p=overall.log_p,
            method=overall.method,
            deviance=deviance,
            null_deviance=null,
            log_likelihood=-deviance / 2,
            aic=deviance + 2 * fit.rank,
            bic=deviance + math.log(n) * fit.rank,
            nagelkerke_r_squared=abs(math.expm1((deviance - null) / n) / math.expm1(-null / n)),
            mcfadden_r_squared=1 - deviance / null,
            auc=self._concordance(),
        )

    def covariance(self) -> Floats:
        directions = self.fit.to_coefficients @ self.fit.root
        return np.asarray(directions @ self.fit.meat(self.errors) @ directions.T)

    def combine(self, combinations: Sequence[Combination]) -> Linear:
        return self._of_log_odds(self._design.combine(combinations))

    def at(self, cases: NewRows | Sequence[Point]) -> Linear:
        return self._of_log_odds(self._design.at(cases))

    def estimates(
        self, combinations: Sequence[Combination], linear: Linear, family: Family | None
    ) -> list[Estimate]:
        gaps = gaps_from_null(combinations, linear).high
        answers = linear.values.high, gaps, linear.std_errors, self._degrees(linear)
        return t_tests(combinations, *answers, level=self.level, family=family)

    def predictions(self, linear: Linear) -> Predictions:
        log_odds, errors = linear.values.high, linear.std_errors
        tail = float(1 - Fraction(repr(self.level))) / 2
        margins = errors * t_quantiles(tail, np.array(self._degrees(linear)))
        return Predictions(
            estimate=risk(log_odds),
            std_error=variance(log_odds) * errors,
            conf_low=risk(log_odds - margins),
            conf_high=risk(log_odds + margins),
            pred_low=np.full(len(errors), np.nan),
            pred_high=np.full(len(errors), np.nan),
        )

    def joint(self, hypothesis: JointHypothesis) -> LikelihoodTest:
        combinations = hypothesis.given + hypothesis.tested
        drops_terms = hypothesis.is_of_terms and all(
            each.null == 0 and not each.points for each in combinations
        )
        test = LikelihoodTest(
            term=hypothesis.name,
            df=0,
            df_error=math.inf,
            statistic=None,
            p_value=None,
            log_p=None,
            method="likelihood ratio" if drops_terms and self.errors.is_classical else "Wald",
        )
        if not hypothesis.tested:
            return test
        linear = self.combine(combinations)
        chosen = independent_rows(linear.rows[:, self.fit.linear.kept])
        if not (df := sum(position >= len(hypothesis.given) for position in chosen)):
            return test
        rows = np.column_stack([linear.directions.high, gaps_from_null(combinations, linear).high])
        rows = rows[chosen] / np.sqrt(np.square(rows[chosen, :-1]).sum(axis=1, keepdims=True))
        plain = whitened(Wide(rows), lambda directions: directions, floor=0.0)
        assert plain is not None
        test = replace(test, df=df)
        if test.method == "Wald":
            return self.with_tail(self._wald(test, plain))
        without, within = map(self.fit.deviance_under, (plain.high[:, :-1], plain.high[:-df, :-1]))
        return self.with_tail(replace(test, statistic=max(without - within, 0.0)))

    @staticmethod
    def with_tail(test: LikelihoodTest) -> LikelihoodTest:
        if test.statistic is None:
            return test
        divisor = test.df if test.distribution == "χ²" else 1
        p, log_p = f_tail(test.statistic / divisor, test.df, test.df_error)
        return replace(test, p_value=p, log_p=log_p)

    def averaged(self, request: AverageRisks | AverageSlope) -> Linear:
        """Return the averages as functions that are linear near the estimates."""
        fit, design = self.fit, Design(request.part)
        places = {fit.model.columns[j]: place for place, j in enumerate(fit.linear.kept)}
        mapping = fit.to_coefficients[[places[column] for column in request.part.columns]]
        slopes, units = mapping @ fit.coordinates, [Fraction(1)] * len(mapping)

        def between(one: NewRows, other: NewRows) -> Floats:
            return (design.at_coded(one, units) - design.at_coded(other, units)).high

        if isinstance(request, AverageSlope):
            tangents = between(request.above, request.below).T / request.widths
            weights = variance(fit.log_odds)
            own = weights * (slopes @ tangents)
            turn = fit.basis @ (own * (1 - 2 * risk(fit.log_odds)))
            gradient = (tangents @ weights @ mapping + turn) / fit.n
            return self._near(np.array([own.mean()]), gradient[None])
        found = []
        for rows in request.changed:
            change = between(rows, request.observed)
            log_odds = fit.log_odds + change @ slopes
            weights, share = variance(log_odds), risk(log_odds).mean()
            gradient = (fit.basis @ weights + weights @ change @ mapping) / fit.n
            if request.scale == "difference":
                found.append(np.append(gradient, share))
                continue
            logs = np.append(gradient / share, math.log(share))
            if request.scale == "log odds":
                rest = risk(-log_odds).mean()
                logs -= np.append(-gradient / rest, math.log(rest))
            found.append(logs)
        table = np.array(found) if request.scale == "log odds" else np.array(found[1:]) - found[0]
        return self._near(table[:, -1], table[:, :-1])

    @property
    def _design(self) -> LinearFunctions:
        return LinearFunctions(self.fit.linear, CLASSICAL)

    @property
    def _amplification(self) -> float:
        """How much more rounding can do here than in least squares. See docs/rounding.md."""
        fit = self.fit
        condition = np.square(fit.root).sum(axis=1).max() * variance(fit.log_odds).max()
        factor = _THROUGH_ITERATIONS * condition * (1 + np.sqrt(np.square(fit.log_odds).mean()))
        if self.errors.is_classical:
            return float(factor)
        share = fit.residual_shares.min() if self.errors.divides_by_leverage else 1.0
        share = fit.cr2.least_residual_share if self.errors.kind == "cr2" else share
        return float(factor * math.sqrt(fit.n) / max(share, tolerances.FULL_LEVERAGE))

    def _of_log_odds(self, plain: Linear) -> Linear:
        """Take the least-squares directions, and their rounding in units of their SEs."""
        gradients = plain.directions.high
        sizes = np.where(plain.std_errors > 0, plain.std_errors, np.inf)
        linear = self._near(
            gradients @ self.fit.coordinates,
            gradients,
            np.maximum(plain.leeway / math.sqrt(self.fit.n), plain.error_leeway) / sizes,
        )
        return replace(linear, rows=plain.rows, is_determined=plain.is_determined)

    def _near(self, values: Floats, gradients: Floats, rounding: Floats | None = None) -> Linear:
        fit = self.fit
        directions = gradients @ fit.root
        lengths = np.sqrt(np.square(directions).sum(axis=1))
        variances = (directions @ fit.meat(self.errors) * directions).sum(axis=1)
        errors = np.sqrt(np.maximum(variances, 0))
        errors[errors <= tolerances.VANISHING_ERROR * lengths] = 0
        if rounding is None:
            rounding = np.full(len(values), self._design.rounding + tolerances.DIFFERENCING)
        slip = rounding * self._amplification * np.maximum(lengths, errors)
        return Linear(
            rows=gradients,
            is_determined=np.full(len(values), True),
            values=Wide(values),
            directions=Wide(directions),
            std_errors=errors,
            leeway=slip * math.sqrt(fit.n),
            error_leeway=slip * np.maximum(lengths / np.where(errors > 0, errors, np.inf), 1),
        )

    def _degrees(self, linear: Linear) -> list[float]:
        if self.errors.kind != "cr2":
            return [math.inf] * len(linear.std_errors)
        directions = linear.directions.high
        lengths = np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
        found = self.fit.cr2.df_of_each(directions / np.where(lengths > 0, lengths, 1))
        return list(np.where(linear.std_errors > 0, found, math.inf).tolist())

    def _wald(self, test: LikelihoodTest, plain: Wide) -> LikelihoodTest:
        if not self.errors.reweights_terms:
            plain = plain[-test.df :]
        if self.errors.is_clustered and len(plain.high) > self.fit.clusters - 1:
            return test
        meat = self.fit.meat(self.errors)
        robust = whitened(plain, lambda rows: rows @ meat, floor=tolerances.VANISHING_ERROR)
        if robust is None:
            return test
        tested = robust.high[-test.df :]
        statistic = math.fsum(np.square(tested[:, -1]))
        if self.errors.kind != "cr2":
            return replace(test, statistic=statistic)
        wishart_df = self.fit.cr2.df_of_all(tested[:, :-1])
        if (df_error := wishart_df - (test.df - 1)) <= tolerances.LEAST_DF:
            return test
        return replace(
            test, statistic=statistic / test.df * df_error / wishart_df, df_error=df_error
        )

    def _concordance(self) -> float:
        """Count the pairs of an event and a non-event that the model puts in the right order."""
        log_odds, is_event = self.fit.log_odds, self.fit.signs > 0
        ordered = np.sort(log_odds)
        edges = ordered[1:][np.diff(ordered) > tolerances.TIED_LOG_ODDS]
        events, others = (
            np.bincount(
                np.searchsorted(edges, np.sort(log_odds[own]), "right"), None, len(edges) + 1
            )
            for own in (is_event, ~is_event)
        )
        doubled = int(events @ (2 * np.cumsum(others) - others))
        return doubled / (2 * int(events.sum()) * int(others.sum()))
