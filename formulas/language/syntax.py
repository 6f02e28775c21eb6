"""Expression trees: what a variable in a formula may be, whichever spelling was typed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

FunctionName: TypeAlias = Literal[
    "log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos"
]


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class String:
    value: str


@dataclass(frozen=True)
class Name:
    """A column of the data."""

    column: str


@dataclass(frozen=True)
class Negation:
    operand: Expression


@dataclass(frozen=True)
class Arithmetic:
    operator: Literal["+", "-", "*", "/", "^"]
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Function:
    name: FunctionName
    operand: Expression


@dataclass(frozen=True)
class Statistic:
    """`mean(x)` or `sd(x)`, always of the analysed rows."""

    name: Literal["mean", "sd"]
    operand: Expression


@dataclass(frozen=True)
class Scale:
    """R's `scale()`. Without centring it divides by the root mean square on n - 1, as R does."""

    operand: Expression
    center: bool = True
    scale: bool = True


@dataclass(frozen=True)
class Condition:
    """A comparison or a logical combination: a two-level factor alone, 0 or 1 in arithmetic."""

    operator: Literal["<", "<=", ">", ">=", "==", "!=", "&", "|", "!", "%in%"]
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Polynomial:
    """R's `poly()`: orthonormal columns, or plain powers when `raw`."""

    operand: Expression
    degree: int
    raw: bool = False


@dataclass(frozen=True)
class Spline:
    """R's `bs()`, without the intercept column and bounded by the analysed range."""

    operand: Expression
    degree: int
    knots: tuple[float, ...]
    """Inner knots; those that `df` implies are filled in when the model is built."""
    df: int | None = None


@dataclass(frozen=True)
class AsFactor:
    """`factor()`, `C()` or `relevel()`."""

    operand: Expression
    reference: str | None = None
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class IfElse:
    """R's `ifelse()`: `operand` is the test."""

    operand: Expression
    yes: Expression
    no: Expression


@dataclass(frozen=True)
class Cut:
    """R's `cut()`, with a label for each interval."""

    operand: Expression
    breaks: tuple[float, ...]
    labels: tuple[str, ...]
    right: bool = True
    include_lowest: bool = False


@dataclass(frozen=True)
class IsMissing:
    operand: Expression


@dataclass(frozen=True)
class RowSummary:
    """`rowMeans()` or `rowSums()` of `operand` and the `others`."""

    name: Literal["rowMeans", "rowSums"]
    operand: Expression
    others: tuple[Expression, ...]
    skips_missing: bool = False


Recoding: TypeAlias = IfElse | Cut | IsMissing | RowSummary
"""What only a definition or a condition on rows may hold, as may NA: a Number that is NaN."""

Expression: TypeAlias = (
    Number
    | String
    | Name
    | Negation
    | Arithmetic
    | Function
    | Statistic
    | Scale
    | Condition
    | Polynomial
    | Spline
    | AsFactor
    | Recoding
)
