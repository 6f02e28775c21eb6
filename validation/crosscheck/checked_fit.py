"""A fit that puts every question to both engines, and answers with the one that is published."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import compress
from typing import Literal, Self, TypeVar, cast

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError, some
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import (
    Estimate,
    LeastSquaresSummary,
    Predictions,
    Rows,
    SquaresTest,
)
from twicefit.formulas.fit.covariance import CLASSICAL, Covariance
from twicefit.formulas.fit.requests import Combination, Family, JointHypothesis, coefficient
from twicefit.formulas.language.evaluation import rows_text
from twicefit.formulas.model.records import DesignColumn, Model, NewRows
from twicefit.formulas.statsmodels_engine.engine import StatsmodelsEngine
from twicefit.validation.reference.engine import ReferenceEngine
from twicefit.validation.reference.linear import Linear

from .agreement import AGREEING_DIGITS, Agreement
from .solutions import Solutions, solve, together

_A = TypeVar("_A")
_B = TypeVar("_B")


class CheckedFit:
    """Implements `Fit`. Fits derived from one another share one `agreement`, and so one verdict."""

    @classmethod
    @one_blas_thread()
    def of(cls, model: Model, *, errors: Covariance = CLASSICAL, level: float = 0.95) -> Self:
        return cls(solve(model), errors, level, Agreement())

    def __init__(
        self, solutions: Solutions, errors: Covariance, level: float, agreement: Agreement
    ) -> None:
        self._solutions, self.agreement = solutions, agreement
        self.errors, self.level = errors, level
        self.first = StatsmodelsEngine(solutions.first, errors, level)
        self.reference = ReferenceEngine(solutions.reference, errors, level)
        self.model = solutions.reference.design.model
        self.is_perfect = solutions.reference.is_perfect
        self.estimable = tuple(self.model.columns[j] for j in solutions.reference.kept)
        if solutions.borderline:
            agreement.note(f"whether {solutions.borderline} is explained exactly", 0)
        if not errors.is_classical and not self.is_perfect:
            self._require_usable_errors()

    @property
    def published(self) -> Literal["statsmodels", "reference"]:
        return "statsmodels" if self.agreement.is_close else "reference"

    @property
    def aliased(self) -> tuple[DesignColumn, ...]:
        estimable = set(self.estimable)
        return tuple(column for column in self.model.columns if column not in estimable)

    @one_blas_thread()
    def settled(self, analyse: Callable[[Self], _A]) -> _A:
        """Run an analysis so that all its numbers come from one engine."""
        self.summary(), self.coefficients(), self.covariance()
        before, compared = self.published, self.agreement.compared
        outcome = analyse(self)
        if self.published == before:
            return outcome
        self.agreement.compared = compared
        return analyse(self)

    def apart(self) -> Self:
        """Return this fit with an account of its own, so that later questions alter no verdict."""
        return type(self)(self._solutions, self.errors, self.level, replace(self.agreement))

    def reference_only(self) -> Self:
        """Return this fit, still checked, but answering with the reference engine's values."""
        return type(self)(self._solutions, self.errors, self.level, Agreement(min_digits=0))

    def summary(self) -> LeastSquaresSummary:
        first, (reference, rounding) = self._summaries()
        self.agreement.summary(first, reference, self.reference.rounding, robust_rounding=rounding)
        return self._pick(first, reference)

    def coefficients(self) -> tuple[Estimate, ...]:
        return cast(tuple[Estimate, ...], self.estimates([coefficient(c) for c in self.estimable]))

    def covariance(self) -> Floats:
        first, reference = self._both(
            "covariance", self.first.covariance, self.reference.covariance
        )
        linear = self._coefficient_bounds()
        reach = linear.std_errors + linear.error_leeway
        leeway = np.outer(reach, linear.error_leeway)
        # A covariance of 0, as in a balanced design, is judged beside the two SEs.
        self.agreement.numbers(
            "a covariance", first, reference, leeway + leeway.T, np.outer(reach, reach)
        )
        return self._pick(first, reference)

    def estimates(
        self, combinations: Sequence[Combination], *, family: Family | None = None
    ) -> tuple[Estimate | None, ...]:
        if not combinations:
            return ()

        def ask() -> list[tuple[Estimate, Estimate, float, float] | None]:
            linear = self.reference.combine(combinations)
            answers = zip(
                self.first.estimates(combinations, family),
                self.reference.estimates(combinations, linear, family),
                linear.leeway.tolist(),
                linear.error_leeway.tolist(),
                strict=True,
            )
            return [a if ok else None for a, ok in zip(answers, linear.estimable, strict=True)]

        answers = self._solutions.remembered((self.errors, tuple(combinations), family), ask)
        for answer in filter(None, answers):
            self.agreement.estimate(*answer)
        return tuple(answer and self._pick(*answer[:2]) for answer in answers)

    def joint(self, hypothesis: JointHypothesis) -> SquaresTest:
        first, answer = self._both(
            hypothesis,
            lambda: self.first.joint(hypothesis),
            lambda: self.reference.joint(hypothesis),
        )
        (reference, robust), (summary, _) = answer, self._summaries()[1]
        self.agreement.joint(
            first, reference, self.reference.rounding, summary, robust_rounding=robust
        )
        return self._pick(first, reference)

    def predict(self, rows: NewRows) -> Predictions:
        linear = self.reference.at(rows)
        first, reference = (
            self.first.predictions(rows),
            self.reference.predictions(linear, rows.weights),
        )
        relative = linear.error_leeway / np.where(linear.std_errors > 0, linear.std_errors, np.inf)
        leeway = linear.leeway + np.where(linear.std_errors > 0, 0, 100 * linear.error_leeway)
        self.agreement.predictions(
            first, reference, leeway, relative + self.reference.rounding, linear.estimable
        )
        chosen = self._pick(first, reference)
        return Predictions(
            **{
                f.name: np.where(linear.estimable, getattr(chosen, f.name), np.nan)
                for f in fields(chosen)
            }
        )

    def rows(self) -> Rows:
        """Return the first engine's rows, unless rounding could have spoilt them."""
        is_sound = self.reference.rounding < 100 * 10.0**-AGREEING_DIGITS
        solution = self._solutions.first if is_sound else self._solutions.reference
        return self._solutions.remembered("rows", solution.rows)

    def with_errors(self, errors: Covariance) -> Self:
        return type(self)(self._solutions, errors, self.level, self.agreement)

    def without(self, positions: Integers) -> Self:
        solutions = self._solutions.remembered(
            positions.tobytes(), lambda: self._solutions.without(positions)
        )
        return type(self)(solutions, self.errors, self.level, self.agreement)

    def refit(self, model: Model) -> Self:
        if model is self.model:
            return self
        solutions = self._solutions.remembered(model, lambda: solve(model))
        return type(self)(solutions, self.errors, self.level, self.agreement)

    def _pick(self, first: _A, reference: _A) -> _A:
        return first if self.agreement.is_close else reference

    def _both(
        self, question: Hashable, first: Callable[[], _A], reference: Callable[[], _B]
    ) -> tuple[_A, _B]:
        return self._solutions.remembered((self.errors, question), lambda: (first(), reference()))

    def _summaries(self) -> tuple[LeastSquaresSummary, tuple[LeastSquaresSummary, float]]:
        return self._both("summary", self.first.summary, self.reference.summary)

    def _coefficient_bounds(self) -> Linear:
        return self._solutions.remembered(
            (self.errors, "bounds"),
            lambda: self.reference.combine([coefficient(column) for column in self.estimable]),
        )

    def _require_usable_errors(self) -> None:
        sample, reference = self.model.sample, self._solutions.reference
        if self.errors.is_clustered and reference.clusters < 2:
            raise ModelError(
                "All rows belong to one cluster, so clustered errors do not exist. "
                "Cluster by another column."
            )
        together(
            self.model,
            partial(self._solutions.first.meat, self.errors),
            partial(reference.meat, self.errors),
        )
        if (
            self.errors.divides_by_leverage
            and reference.least_residual_share <= tolerances.FULL_LEVERAGE
        ):
            rows = sample.row_numbers[1 - self.rows().leverage <= 2 * tolerances.FULL_LEVERAGE]
            raise ModelError(
                f"{self.errors.kind.upper()} errors do not exist here: the model fits "
                f"{rows_text(rows)} exactly (leverage 1), as it "
                "does the only case of a group. Merge or drop that group, or use classical or "
                "HC1 errors."
            )
        vanishing = self._coefficient_bounds().std_errors == 0
        if not vanishing.any():
            return
        terms = some(column.name for column in compress(self.estimable, vanishing))
        if self.errors.is_clustered and sample.clusters:
            # Slopes within clusters keep their errors, though the clusters' own means have none.
            if self.model.cluster_terms and not vanishing.all():
                return
            raise ModelError(
                f"Clustering by {sample.clusters.name!r} leaves no variation from which to "
                f"estimate the error of {terms}, as when the model gives each cluster its own "
                "mean. Drop that term, or cluster by another column."
            )
        raise ModelError(
            f"The {self.errors.kind.upper()} standard error of {terms} vanishes, as when the "
            "outcome does not vary in the reference group, or one extreme value dwarfs the rest. "
            "Choose another reference level, check the extreme values, or use classical errors."
        )
