"""What can be asked of a fitted model, in terms that commit neither engine to any arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.model.records import DesignColumn, Model, NewRows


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
    vanishes: bool = False
    """It is known to be 0 but for rounding, so it has digits only beside its standard error."""


@dataclass(frozen=True, kw_only=True)
class JointHypothesis:
    """That every `tested` combination equals its null value, in the model where `given` hold.

    A type II test gives the columns of the terms that contain the tested one; a type I test
    gives those of all later terms. Combinations that repeat earlier ones add no df.
    """

    name: str
    tested: tuple[Combination, ...]
    given: tuple[Combination, ...] = ()
    is_of_terms: bool = True
    """It compares nested models, so a fit by likelihood tests it by their ratio if it can."""


@dataclass(frozen=True)
class Family:
    """A correction of p values and intervals for the number of comparisons."""

    method: Literal["tukey", "holm"]
    """Holm's method has no intervals, so they are Bonferroni's."""
    size: int
    """The number of means (Tukey) or of comparisons (Holm)."""


@dataclass(frozen=True, kw_only=True, eq=False)
class AverageRisks:
    """The mean predicted probability of the analysed rows, were they changed in each way."""

    names: tuple[str, ...]
    part: Model
    """Only the terms that the changes touch."""
    observed: NewRows
    changed: tuple[NewRows, ...]
    scale: Literal["log odds", "difference", "log ratio"]
    """A difference or ratio is of each later change to the first, so there is one name fewer."""


@dataclass(frozen=True, kw_only=True, eq=False)
class AverageSlope:
    """The mean over the analysed rows of the probability's derivative by one predictor."""

    name: str
    part: Model
    """Only the terms that hold the predictor."""
    below: NewRows
    above: NewRows
    widths: Floats
    """The design's derivative is its difference between those rows, over these."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)


def coefficient(column: DesignColumn) -> Combination:
    return Combination(name=column.name, coefficients=((column.name, Fraction(1)),))
