"""A logistic fit that puts every question to both engines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.memo import Remembering
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import (
    Estimate,
    LikelihoodTest,
    LogisticSummary,
    Predictions,
    Rows,
)
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import (
    AverageRisks,
    AverageSlope,
    Combination,
    JointHypothesis,
    Point,
    coefficient,
)
from twicefit.formulas.model.records import DesignColumn, Model, NewRows
from twicefit.formulas.statsmodels_engine.glm import Glm
from twicefit.formulas.statsmodels_engine.logistic import StatsmodelsLogistic
from twicefit.validation.reference.irls import DivergenceError, Irls, variance
from twicefit.validation.reference.linear import Linear
from twicefit.validation.reference.logistic import ReferenceLogistic

from .agreement import SCIPY_TAILS, Agreement
from .checked import Checked
from .checked_fit import CheckedFit
from .robust_limits import require_clusters_and_lags, require_cr2
from .separation import no_estimates
from .solutions import Solutions, solve
from .together import together

MOST_CELLS = 25_000_000
"""statsmodels' GLM holds about eight copies of the design."""


@dataclass(frozen=True, eq=False)
class LogisticSolutions(Remembering):
    linear: Solutions
    first: Glm
    reference: Irls

    def rows(self) -> Rows:
        return self.first.rows

    def without(self, positions: Integers) -> LogisticSolutions:
        omitted = np.union1d(self.reference.omitted, positions)
        try:
            reference = Irls(self.linear.reference, omitted, self.reference.coordinates)
        except DivergenceError:
            raise ModelError("Without those rows, some coefficients cannot be estimated.") from None
        first = Glm(self.linear.first, omitted, self.first.params)
        return LogisticSolutions(self.linear, first, reference)


class CheckedLogistic(Checked[LogisticSolutions]):
    """Implements `LogisticFit`."""

    first: StatsmodelsLogistic
    reference: ReferenceLogistic
    family = "binomial"
    _counts_digits_beside_errors = True

    def __init__(
        self, solutions: LogisticSolutions, errors: Covariance, level: float, agreement: Agreement
    ) -> None:
        super().__init__(solutions, errors, level, agreement)
        self.first = StatsmodelsLogistic(solutions.first, errors, level)
        self.reference = ReferenceLogistic(solutions.reference, errors, level)
        require_clusters_and_lags(solutions.reference, errors)
        if errors.kind == "cr2":
            require_cr2(solutions.reference, self.model)

    @classmethod
    @one_blas_thread()
    def after(cls, linear: CheckedFit) -> Self:
        """Start from the least-squares fit of the same model, which has settled its design."""
        return cls(_iterated(linear._linear), CLASSICAL, linear.level, Agreement())

    @staticmethod
    def _solve(model: Model) -> LogisticSolutions:
        return _iterated(solve(model))

    @property
    def _linear(self) -> Solutions:
        return self._solutions.linear

    def least_squares(self) -> CheckedFit:
        return CheckedFit(self._linear, CLASSICAL, self.level, Agreement())

    def summary(self) -> LogisticSummary:
        first, reference = self._both("summary", self.first.summary, self.reference.summary)
        for count in ("n", "n_events", "rank", "df_model", "df_residual"):
            self.agreement.exact(f"the model's {count}", vars(first)[count], vars(reference)[count])
        self._compared_test(first.overall_test, reference.overall_test)
        slip = self._deviance_leeway
        fewest = min(reference.n_events, reference.n - reference.n_events)
        for quantity, name, leeway in [
            ("the deviance", "deviance", slip),
            ("the null deviance", "null_deviance", slip),
            ("the log-likelihood", "log_likelihood", slip),
            ("AIC", "aic", slip),
            ("BIC", "bic", slip),
            ("Nagelkerke's R²", "nagelkerke_r_squared", 4 * slip / reference.null_deviance),
            ("McFadden's R²", "mcfadden_r_squared", 2 * slip / reference.null_deviance),
            # Rounding can part two rows that tie, or join two that nearly do.
            ("the AUC", "auc", 4 / (fewest * reference.n) + 1e3 * self.reference.rounding),
        ]:
            one, other = vars(first)[name], vars(reference)[name]
            self.agreement.number(quantity, one, other, leeway, least_size=1.0)
        return self._pick(first, reference)

    def joint(self, hypothesis: JointHypothesis) -> LikelihoodTest:
        def both() -> tuple[LikelihoodTest, LikelihoodTest]:
            first, reference = self.first.joint, self.reference.joint
            return together(self.model, lambda: first(hypothesis), lambda: reference(hypothesis))

        # The same test is asked for under several names, and each answer costs two fits.
        question = (self.errors, hypothesis.tested, hypothesis.given, hypothesis.is_of_terms)
        answers = self._solutions.remembered(question, both)
        return self._compared_test(*(replace(each, term=hypothesis.name) for each in answers))

    def column_tests(self, columns: Sequence[DesignColumn]) -> tuple[LikelihoodTest, ...]:
        return tuple(
            self.joint(JointHypothesis(name=each.name, tested=(coefficient(each),)))
            for each in columns
        )

    def predict(self, rows: NewRows) -> Predictions:
        return self._compared_predictions(self.first.predictions(rows), self.reference.at(rows))

    def predict_at(self, points: Sequence[Point]) -> Predictions:
        first = self.first.predictions_at(points)
        return self._compared_predictions(first, self.reference.at(points))

    def averages(self, request: AverageRisks | AverageSlope) -> tuple[Estimate, ...]:
        firsts, linear = together(
            self.model,
            lambda: self.first.averages(request),
            lambda: self.reference.averaged(request),
        )
        asked = [Combination(name=name) for name in request.names]
        references = self.reference.estimates(asked, linear, None)
        bounds = linear.leeway.tolist(), linear.error_leeway.tolist()
        for answer in zip(firsts, references, *bounds, strict=True):
            self.agreement.estimate(*answer, vanishes=True)
        return tuple(self._pick(firsts, references))

    @property
    def _deviance_leeway(self) -> float:
        return self._solutions.remembered("leeway", lambda: self.reference.deviance_leeway)

    def _compared_test(self, first: LikelihoodTest, reference: LikelihoodTest) -> LikelihoodTest:
        agreement, of, fit = self.agreement, f"of {reference.term}", self._solutions.reference
        agreement.exact(
            f"the test {of}", (first.method, first.df), (reference.method, reference.df)
        )
        statistic, rounding = reference.statistic or 0.0, self.reference.rounding
        slip = rounding * (math.sqrt(fit.n) + math.sqrt(statistic))
        leeway, least_size = slip * (2 * math.sqrt(statistic) + slip), 1.0
        if reference.method == "likelihood ratio":
            # It is a difference of deviances, and has digits only beside them.
            leeway, least_size = 2 * self._deviance_leeway, fit.deviance
        agreement.number(
            f"the {reference.distribution} statistic {of}",
            first.statistic,
            reference.statistic,
            leeway,
            least_size=least_size,
        )
        agreement.degrees(of, first.df_error, reference.df_error, rounding)
        # From one statistic, so that only the tails are compared.
        agreement.p_value(of, first, self.reference.with_tail(first), 0.0)
        return self._pick(first, reference)

    def _compared_predictions(self, first: Predictions, linear: Linear) -> Predictions:
        reference, known = self.reference.predictions(linear), linear.is_determined
        reach = linear.leeway + 100 * linear.error_leeway + 10 * SCIPY_TAILS * linear.std_errors
        for name in ("estimate", "std_error", "conf_low", "conf_high"):
            one, other = vars(first)[name], vars(reference)[name]
            leeway = reach * (other + variance(linear.values.high))
            self.agreement.numbers(
                f"a prediction's {name}",
                one[known],
                other[known],
                leeway[known],
                np.full(np.count_nonzero(known), 1e-6),
            )
        chosen = vars(self._pick(first, reference))
        return Predictions(**{name: np.where(known, each, np.nan) for name, each in chosen.items()})


AnyCheckedFit: TypeAlias = CheckedFit | CheckedLogistic


def _iterated(linear: Solutions) -> LogisticSolutions:
    """The reference engine goes first, since it tells when there are no finite estimates."""
    model = linear.reference.design.model
    if model.sample.n * len(model.columns) > MOST_CELLS:
        raise ModelError(
            f"The design has {model.sample.n:,} rows and {len(model.columns):,} columns, and a "
            f"logistic model's limit is {MOST_CELLS:,} cells. Use fewer rows or terms."
        )
    nothing = np.empty(0, dtype=np.intp)
    try:
        reference = Irls(linear.reference, nothing)
    except DivergenceError as divergence:
        raise no_estimates(linear.reference, divergence) from None
    return LogisticSolutions(linear, Glm(linear.first, nothing), reference)
