"""What can be asked of a fitted model, in terms that commit neither engine to any arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Protocol, Self

from .arrays import Floats, Integers
from .choices import Alternative, StandardErrors
from .model import DesignColumn, Model, NewRows
from .records import Estimate, FitSummary, JointTest, Predictions, Rows


@dataclass(frozen=True)
class Point:
    """A hypothetical case.

    A numeric column that is not set stands at its mean; a factor that is not set is averaged
    over its levels with equal weights.
    """

    numbers: tuple[tuple[str, float], ...] = ()
    """(data column, value), before any transform."""
    levels: tuple[tuple[str, str], ...] = ()
    """(factor variable, level)."""


@dataclass(frozen=True, kw_only=True)
class Combination:
    """A weighted sum of coefficients and of fitted means: a slope, a mean or a contrast."""

    name: str
    coefficients: tuple[tuple[str, Fraction], ...] = ()
    """(design column, weight)."""
    points: tuple[tuple[Point, Fraction], ...] = ()
    null: float = 0.0
    alternative: Alternative = "two-sided"


@dataclass(frozen=True, kw_only=True)
class JointHypothesis:
    """That every `tested` combination equals its null value, in the model where `given` hold.

    A type II test gives the columns of the terms that contain the tested one; a type I test
    gives those of all later terms. Combinations that repeat earlier ones add no df.
    """

    name: str
    tested: tuple[Combination, ...]
    given: tuple[Combination, ...] = ()


@dataclass(frozen=True)
class Family:
    """A correction of p values and intervals for the number of comparisons."""

    method: Literal["tukey", "bonferroni"]
    size: int
    """The number of means (Tukey) or of comparisons (Bonferroni)."""


def coefficient(column: DesignColumn) -> Combination:
    return Combination(name=column.name, coefficients=((column.name, Fraction(1)),))


class Fit(Protocol):
    """A fitted model. Every answer uses its standard errors and confidence level."""

    @property
    def model(self) -> Model: ...

    @property
    def errors(self) -> StandardErrors: ...

    @property
    def level(self) -> float: ...

    @property
    def estimable(self) -> tuple[DesignColumn, ...]:
        """The model's columns, less the aliased ones."""
        ...

    @property
    def is_perfect(self) -> bool:
        """The residuals are all 0, so there are estimates but no tests."""
        ...

    def summary(self) -> FitSummary: ...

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

    def predict(self, rows: NewRows) -> Predictions: ...

    def rows(self) -> Rows: ...

    def with_errors(self, errors: StandardErrors) -> Self:
        """The same fit under other standard errors; a ModelError says why some cannot be had."""
        ...

    def without(self, positions: Integers) -> Self:
        """The fit without a few rows, counted from 0; a ModelError if it would lose rank."""
        ...

    def refit(self, model: Model) -> Self:
        """Another model, such as this one under sum coding, with the same errors and level."""
        ...
