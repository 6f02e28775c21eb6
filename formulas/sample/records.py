"""The analysed rows, which several models can share."""

from collections.abc import Mapping
from dataclasses import dataclass

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.data.table import Column, Source

from .variables import FactorVariable, NumericVariable


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """The analysed rows, and what became of the rest."""

    source: Source
    columns: Mapping[str, Column]
    """Every column used, cut to the analysed rows."""
    row_numbers: Integers
    weights: NumericVariable | None
    clusters: FactorVariable | None
    n_read: int
    missing: Mapping[str, int]
    """Missing values by column, for columns that have any."""
    n_missing: int
    """Rows dropped for lacking at least one value."""
    n_zero_weight: int
    excluded_outcome: Floats
    """The outcome in those dropped rows where it can be computed."""

    @property
    def n(self) -> int:
        return len(self.row_numbers)
