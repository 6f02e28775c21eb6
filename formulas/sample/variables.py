"""An expression's values in the analysed rows: numbers, or the codes of a factor."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.language.syntax import Expression


@dataclass(frozen=True, kw_only=True, eq=False)
class NumericVariable:
    name: str
    """As R would print it, without backticks around a bare column: "log(wage)", "I(x^2)"."""
    expression: Expression
    sources: tuple[str, ...]
    """The data columns that it is computed from."""
    values: Floats
    """n x width, in float64; only `poly()` and `bs()` are wider than one."""

    @cached_property
    def mean(self) -> float:
        """Of the first column, unweighted."""
        return float(self.values[:, 0].mean())

    @cached_property
    def extreme_rows(self) -> tuple[int, int]:
        """Where the first column is least, and where it is greatest."""
        return int(self.values[:, 0].argmin()), int(self.values[:, 0].argmax())

    @property
    def limits(self) -> tuple[float, float]:
        least, greatest = self.values[self.extreme_rows, 0].tolist()
        return least, greatest


@dataclass(frozen=True, kw_only=True, eq=False)
class FactorVariable:
    name: str
    expression: Expression
    sources: tuple[str, ...]
    levels: tuple[str, ...]
    """Those that occur in the analysed rows, the reference first."""
    codes: Integers
    shown_levels: tuple[str, ...] | None = None
    """The same levels as tables and figures show them, where that is another order."""

    @property
    def display_order(self) -> tuple[int, ...]:
        """Positions in `levels`, in the order for tables and figures: 5 mg before 10 mg."""
        places = {level: place for place, level in enumerate(self.levels)}
        return tuple(places[level] for level in self.shown_levels or self.levels)


Variable: TypeAlias = NumericVariable | FactorVariable
