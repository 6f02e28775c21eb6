"""The analysed rows, which several models can share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.data.table import Column, Source

from .variables import FactorVariable, NumericVariable

Reason: TypeAlias = Literal["missing values", "zero weight"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Exclusion:
    """The rows that one rule removed, of those that earlier rules had left."""

    reason: Reason
    row_numbers: Integers

    @property
    def n(self) -> int:
        return len(self.row_numbers)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """The analysed rows, and what became of the rest."""

    source: Source
    columns: Mapping[str, Column]
    """Every column used, cut to the analysed rows."""
    row_numbers: Integers
    weights: NumericVariable | None
    clusterings: tuple[FactorVariable, ...]
    """Two for two-way clusters."""
    exclusions: tuple[Exclusion, ...]
    """In the order applied, without rules that removed nothing. Each other row is in just one."""
    excluded_columns: Mapping[str, Column]
    """Every column used, cut to the excluded rows, in the data's order."""
    missing: Mapping[str, int]
    """Missing values by column, for columns that have any."""

    @property
    def n(self) -> int:
        return len(self.row_numbers)

    @property
    def clusters(self) -> FactorVariable | None:
        """The first way of clustering."""
        return self.clusterings[0] if self.clusterings else None

    @property
    def n_read(self) -> int:
        return self.n + sum(exclusion.n for exclusion in self.exclusions)

    @property
    def n_missing(self) -> int:
        """Rows dropped for lacking at least one value."""
        return self._n_excluded("missing values")

    @property
    def n_zero_weight(self) -> int:
        return self._n_excluded("zero weight")

    def _n_excluded(self, reason: Reason) -> int:
        return sum(exclusion.n for exclusion in self.exclusions if exclusion.reason == reason)
