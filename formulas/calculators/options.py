"""Each calculator's options, defined once for the command line, Python and analysis files."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from twicefit.formulas.common.choices import DEFAULT_SEED, Alternative

Tail: TypeAlias = Literal["lower", "upper", "two-sided"]


@dataclass(frozen=True)
class DistOptions:
    distribution: Literal["t", "f", "F", "normal", "z"]
    """The distribution to look up."""
    value: float | None = None
    """The value whose tail probabilities you want."""
    _: KW_ONLY
    df: float | None = None
    """Degrees of freedom of t."""
    df1: float | None = None
    """Numerator degrees of freedom of F."""
    df2: float | None = None
    """Denominator degrees of freedom of F."""
    p: float | None = None
    """A tail probability whose quantile you want, in place of a value."""
    tail: Tail | None = None
    """The tail that p refers to, or that is shaded beyond the value."""


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    n: int | None = None
    """The number of cases."""
    b: float | None = None
    """A regression coefficient."""
    se: float | None = None
    """The coefficient's standard error."""
    predictors: int | None = None
    """The number of slopes in the coefficient's model: 1 unless given, 0 for a mean."""
    null: float | None = None
    """The coefficient's value under the null hypothesis: 0 unless given."""
    normal: bool = False
    """Test the coefficient against the normal distribution, where n is not known."""
    r: float | None = None
    """A correlation."""
    outcome: str | None = None
    """The variable of the table to regress on all the others."""
    formula: str | None = None
    """A model of the table's variables, such as "y ~ a + b", in place of outcome."""
    alternative: Alternative = "two-sided"
    """The direction of the test of b or r."""
    level: float = 0.95
    """The confidence level; alpha is 1 minus this."""


@dataclass(frozen=True, kw_only=True)
class PowerOptions:
    n: int | None = None
    """The sample size. Leave out one of n, power and the effect, and it is solved for."""
    power: float | None = None
    """The power that you want."""
    slope: float | None = None
    """The effect as a slope, with sd_x and sd_y or with se."""
    sd_x: float | None = None
    """The SD of the predictor."""
    sd_y: float | None = None
    """The SD of the outcome (not of the residuals)."""
    se: float | None = None
    """The slope's standard error at n, or at pilot_n if that is given."""
    pilot_n: int | None = None
    """The sample size that gave se; the error is scaled by the square root of n."""
    r: float | None = None
    """The effect as a correlation."""
    r2: float | None = None
    """The effect as the R² of the whole model."""
    delta_r2: float | None = None
    """The effect as an increase in R² over base_r2."""
    base_r2: float | None = None
    """The R² of the model without the tested predictors."""
    f2: float | None = None
    """The effect as Cohen's f²."""
    predictors: int | None = None
    """The number of slopes in the full model."""
    tested: int | None = None
    """How many of the predictors are tested together, for an increase in R²."""
    alpha: float = 0.05
    """The significance level."""
    alternative: Alternative = "two-sided"
    """The direction of the test of a slope or correlation."""


@dataclass(frozen=True, kw_only=True)
class SimulateOptions:
    n: tuple[int, ...] = ()
    """The sample size; give several to compare them."""
    count: int = 10_000
    """The number of samples of each size."""
    slope: float | None = None
    """The true slope of a stated model."""
    intercept: float | None = None
    """Its true intercept: 0 unless given."""
    sigma: float | None = None
    """The SD of its normal errors."""
    mean_x: float | None = None
    """The mean of a normal predictor: 0 unless given."""
    sd_x: float | None = None
    """The SD of a normal predictor."""
    min_x: float | None = None
    """The lower end of a uniform predictor."""
    max_x: float | None = None
    """The upper end of a uniform predictor."""
    decimals: int | None = None
    """Round x and y to this many decimals, as a measurement would."""
    beyond: float | None = None
    """Count the slopes that are at least this, at most this, and at least this in size."""
    null: float = 0.0
    """The slope under the null hypothesis of each sample's two-sided test."""
    level: float = 0.95
    """The confidence level; alpha is 1 minus this."""
    seed: int = DEFAULT_SEED
    """The seed of the random numbers."""
