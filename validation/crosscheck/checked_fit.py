"""A least-squares fit that puts every question to both engines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import LeastSquaresSummary, Predictions, SquaresTest
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import JointHypothesis, Point, coefficient
from twicefit.formulas.model.records import DesignColumn, Model, NewRows
from twicefit.formulas.statsmodels_engine.engine import StatsmodelsEngine
from twicefit.validation.reference.engine import ReferenceEngine
from twicefit.validation.reference.linear import Linear

from .agreement import Agreement
from .checked import Checked
from .robust_limits import require_existence
from .solutions import Solutions, solve
from .together import together


class CheckedFit(Checked[Solutions]):
    """Implements `LeastSquaresFit`."""

    first: StatsmodelsEngine
    reference: ReferenceEngine
    family = "gaussian"

    def __init__(
        self, solutions: Solutions, errors: Covariance, level: float, agreement: Agreement
    ) -> None:
        super().__init__(solutions, errors, level, agreement)
        self.first = StatsmodelsEngine(solutions.first, errors, level)
        self.reference = ReferenceEngine(solutions.reference, errors, level)
        self.is_perfect = solutions.reference.is_perfect
        if not errors.is_classical and not self.is_perfect:
            require_existence(solutions, errors)

    @staticmethod
    def _solve(model: Model) -> Solutions:
        return solve(model)

    @property
    def _linear(self) -> Solutions:
        return self._solutions

    def least_squares(self) -> CheckedFit:
        return self.with_errors(CLASSICAL)

    @property
    def is_on_rows(self) -> bool:
        """Whether statsmodels was given the rows themselves, rather than their condensed form."""
        return self._solutions.first.is_on_rows

    def summary(self) -> LeastSquaresSummary:
        first, by_reference = self._both("summary", self.first.summary, self.reference.summary)
        reference, rounding = by_reference
        self.agreement.summary(first, reference, self.reference.rounding, robust_rounding=rounding)
        return self._pick(first, reference)

    def joint(self, hypothesis: JointHypothesis) -> SquaresTest:
        first, reference = self._both(
            hypothesis,
            lambda: self.first.joint(hypothesis),
            lambda: self.reference.joint(hypothesis),
        )
        return self._compared_test(first, *reference)

    def column_tests(self, columns: Sequence[DesignColumn]) -> tuple[SquaresTest, ...]:
        if not columns:
            return ()
        alone = [JointHypothesis(name=each.name, tested=(coefficient(each),)) for each in columns]
        firsts, references = self._both(
            tuple(columns),
            lambda: [self.first.joint(hypothesis) for hypothesis in alone],
            lambda: self.reference.column_tests(columns),
        )
        pairs = zip(firsts, references, strict=True)
        return tuple(self._compared_test(first, *reference) for first, reference in pairs)

    def predict(self, rows: NewRows) -> Predictions:
        first, linear = together(
            self.model, lambda: self.first.predictions(rows), lambda: self.reference.at(rows)
        )
        return self._compared_predictions(first, linear, rows.weights)

    def predict_at(self, points: Sequence[Point]) -> Predictions:
        first, linear = together(
            self.model, lambda: self.first.predictions_at(points), lambda: self.reference.at(points)
        )
        return self._compared_predictions(first, linear, None)

    def _compared_test(
        self, first: SquaresTest, reference: SquaresTest, robust_rounding: float
    ) -> SquaresTest:
        # Only its sums of squares are needed, so the robust test of the whole model is spared.
        plain = replace(self.reference, errors=CLASSICAL)
        summary, _ = self._solutions.remembered("sums of squares", plain.summary)
        self.agreement.joint(
            first, reference, self.reference.rounding, summary, robust_rounding=robust_rounding
        )
        return self._pick(first, reference)

    def _compared_predictions(
        self, first: Predictions, linear: Linear, weights: Floats | None
    ) -> Predictions:
        reference = self.reference.predictions(linear, weights)
        relative = linear.error_leeway / np.where(linear.std_errors > 0, linear.std_errors, np.inf)
        leeway = linear.leeway + np.where(linear.std_errors > 0, 0, 100 * linear.error_leeway)
        self.agreement.predictions(
            first, reference, leeway, relative + self.reference.rounding, linear.is_determined
        )
        chosen = vars(self._pick(first, reference))
        return Predictions(
            **{name: np.where(linear.is_determined, each, np.nan) for name, each in chosen.items()}
        )
