"""What every fitted model answers, and what only one kind of model does."""

from collections.abc import Sequence
from typing import Protocol, Self, TypeGuard, TypeVar

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.choices import ModelFamily
from twicefit.formulas.model.records import DesignColumn, Model, NewRows

from .answers import (
    Estimate,
    JointTest,
    LeastSquaresSummary,
    LogisticSummary,
    Predictions,
    Rows,
    SquaresTest,
    Summary,
)
from .covariance import Covariance
from .derivations import Derivation
from .requests import AverageRisks, AverageSlope, Combination, Family, JointHypothesis, Point

_Answer = TypeVar("_Answer")


class Inference(Protocol):
    """A fitted model of any kind. Every answer uses its standard errors and confidence level."""

    @property
    def model(self) -> Model: ...

    @property
    def family(self) -> ModelFamily: ...

    @property
    def errors(self) -> Covariance: ...

    @property
    def level(self) -> float: ...

    @property
    def estimable(self) -> tuple[DesignColumn, ...]:
        """The model's columns, less the aliased ones."""
        ...

    @property
    def is_perfect(self) -> bool:
        """The model fits every row exactly, so there are estimates but no tests."""
        ...

    def summary(self) -> Summary: ...

    def rows(self) -> Rows: ...

    def least_squares(self) -> "LeastSquaresFit":
        """The linear model of the same rows and terms under classical errors, for their layout."""
        ...

    def coefficients(self) -> tuple[Estimate, ...]:
        """One for each estimable column."""
        ...

    def covariance(self) -> Floats: ...

    def estimates(
        self, combinations: Sequence[Combination], *, family: Family | None = None
    ) -> tuple[Estimate | None, ...]:
        """None for a combination that the data cannot estimate. Ask for many at once."""
        ...

    def joint(self, hypothesis: JointHypothesis) -> JointTest: ...

    def column_tests(self, columns: Sequence[DesignColumn]) -> Sequence[JointTest]:
        """The joint test of each column alone. Ask for many at once."""
        ...

    def are_determined(self, columns: Sequence[DesignColumn]) -> tuple[bool, ...]:
        """Whether each coefficient would be the same whichever aliased columns were dropped."""
        ...

    def predict(self, rows: NewRows) -> Predictions: ...

    def predict_at(self, points: Sequence[Point]) -> Predictions: ...

    def derive(self, request: Derivation[_Answer]) -> _Answer: ...

    def with_errors(self, errors: Covariance) -> Self:
        """The same fit under other standard errors; a ModelError says why some cannot be had."""
        ...

    def without(self, positions: Integers) -> Self:
        """The fit without a few rows, counted from 0; a ModelError if it would lose rank."""
        ...

    def refit(self, model: Model) -> Self:
        """Another model, such as this one under sum coding, with the same errors and level."""
        ...


class LeastSquaresFit(Inference, Protocol):
    """Adds sums of squares."""

    def summary(self) -> LeastSquaresSummary: ...

    def joint(self, hypothesis: JointHypothesis) -> SquaresTest: ...

    def column_tests(self, columns: Sequence[DesignColumn]) -> Sequence[SquaresTest]: ...


class LogisticFit(Inference, Protocol):
    """Its estimates are log odds. It adds averages of probabilities, by the delta method."""

    def summary(self) -> LogisticSummary: ...

    def averages(self, request: AverageRisks | AverageSlope) -> tuple[Estimate, ...]: ...


def is_logistic(fit: Inference) -> TypeGuard[LogisticFit]:
    return fit.family == "binomial"


def is_least_squares(fit: Inference) -> TypeGuard[LeastSquaresFit]:
    return fit.family == "gaussian"
