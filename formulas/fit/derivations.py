"""Functions of answers that have been checked. Each engine works them out in its own way."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import NumericVariable

from .answers import Estimate, LeastSquaresSummary, Predictions, SquaresTest

_Answer_co = TypeVar("_Answer_co", covariant=True)

SizeScale: TypeAlias = Literal[
    "outcome",
    "standard deviations",
    "percent",
    "percentage points",
    "geometric mean",
    "ratio",
    "probability",
]
"""A ratio is of odds or of risks, and a probability, from log odds, is in percent."""


class Derivation(Generic[_Answer_co]):
    """A request whose answer is a record of numbers, arrays and labels."""

    @property
    def name(self) -> str:
        """What a failed cross-check calls it."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Size:
    """An estimate and its limits as the text gives them."""

    scale: SizeScale
    value: float
    low: float | None
    high: float | None
    std_error: float
    """By the delta method, where the scale is not linear."""

    def as_multiple(self) -> "Size":
        """Restate a percentage change: 150% more is 2.5 times as much."""
        low, high = (None if end is None else 1 + end / 100 for end in (self.low, self.high))
        value, error = 1 + self.value / 100, self.std_error / 100
        return Size(scale="ratio", value=value, low=low, high=high, std_error=error)


@dataclass(frozen=True)
class Rescaling(Derivation[Size]):
    """`step` times an estimate, on the scale on which a reader thinks."""

    row: Estimate
    scale: SizeScale
    step: float = 1.0
    logarithm: str | None = None
    """The function that a percentage, a ratio or a geometric mean undoes: log, log2 or log10."""

    @property
    def name(self) -> str:
        return f"{self.row.term} on the {self.scale} scale"


@dataclass(frozen=True)
class Unlogging(Derivation[Predictions]):
    """Predictions of a logarithm on the outcome's own scale, where they have no SE."""

    predictions: Predictions
    logarithm: str

    @property
    def name(self) -> str:
        return "a back-transformed prediction"


@dataclass(frozen=True, kw_only=True)
class Shares:
    """Of the outcome's variance. A perfect fit has only the first."""

    sr_squared: float
    partial_eta_squared: float | None
    f_squared: float | None


@dataclass(frozen=True)
class SharesOfTest(Derivation[Shares]):
    test: SquaresTest
    summary: LeastSquaresSummary

    @property
    def name(self) -> str:
        return f"the effect size of {self.test.term}"


@dataclass(frozen=True)
class SharesOfCoefficient(Derivation[Shares]):
    classical_t: float
    summary: LeastSquaresSummary
    term: str

    @property
    def name(self) -> str:
        return f"the effect size of {self.term}"


@dataclass(frozen=True, kw_only=True)
class Beta:
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Standardising(Derivation[Beta]):
    """The coefficient of a main effect, times its column's SD over the outcome's."""

    column: DesignColumn
    row: Estimate

    @property
    def name(self) -> str:
        return f"β of {self.row.term}"


@dataclass(frozen=True, kw_only=True)
class Root:
    estimate: float
    std_error: float
    conf_low: float | None
    conf_high: float | None


@dataclass(frozen=True)
class Solving(Derivation[Root]):
    """Where an estimated function is 0, by the delta method, from its height and slope close by."""

    near: float
    height: Estimate
    slope: Estimate

    @property
    def name(self) -> str:
        return f"the root of {self.height.term}"


@dataclass(frozen=True, kw_only=True)
class Product:
    estimate: float
    std_error: float
    """Sobel's, as if no two paths were correlated: the size beside which rounding is judged."""


@dataclass(frozen=True, kw_only=True)
class Multiplying(Derivation[Product]):
    """A sum of products of paths, such as an indirect effect or the difference of two."""

    term: str
    added: tuple[tuple[Estimate, ...], ...]
    subtracted: tuple[tuple[Estimate, ...], ...] = ()
    is_standardised: bool = False
    """Give it in SDs of the fit's outcome."""
    per_sd_of: NumericVariable | None = None
    """And for one SD of this predictor of the fit."""

    @property
    def name(self) -> str:
        return f"the {'standardized ' if self.is_standardised else ''}effect {self.term}"
