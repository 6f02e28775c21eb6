"""The analysed rows, which several models can share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.questions import Question
from twicefit.formulas.data.table import Column, Source
from twicefit.formulas.language.syntax import Expression
from twicefit.formulas.language.trees import expression_text

from .preparation import Criterion, Definition, Preparation
from .scales import ScoredScale
from .variables import FactorVariable, NumericVariable
from .worded import AnswerScores

Reason: TypeAlias = Literal[
    "duplicate", "not met", "unknown", "missing values", "zero weight", "singleton"
]


@dataclass(frozen=True, kw_only=True, eq=False)
class Exclusion:
    """The rows that one rule removed, of those that earlier rules had left."""

    reason: Reason
    row_numbers: Integers
    criterion: Criterion | None = None
    """The one that was "not met" or "unknown"."""

    @property
    def n(self) -> int:
        return len(self.row_numbers)

    def numbers(self) -> dict[str, Any]:
        if self.criterion is None:
            return {"reason": self.reason, "n": self.n}
        condition = expression_text(self.criterion.condition)
        reason = self.criterion.reason or f"not {condition}"
        if self.reason == "unknown":
            reason = f"unknown whether {condition}"
        return {"reason": reason, "n": self.n, "condition": condition}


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
    """In the order applied; each other row is in just one. Only a criterion's can be empty."""
    excluded_columns: Mapping[str, Column]
    """Every column used, cut to the rows that met the criteria but were then excluded."""
    missing: Mapping[str, int]
    """Missing values by column, for columns that have any."""
    preparation: Preparation
    statistics: Mapping[Expression, Mapping[str, Column]]
    """For each mean or SD in a definition, the values that it was taken of."""
    every_column: Mapping[str, Column]
    """Whatever was read or defined, in all the rows of the data."""
    scales: tuple[ScoredScale, ...]
    wordings: Mapping[str, AnswerScores]
    """For the columns of answers in words that serve as numbers outside any scale."""
    questions: tuple[Question, ...]
    """About the scales."""
    labelled_levels: Mapping[str, Sequence[str]]
    """By column, in the order of the user's labels."""

    @property
    def derived(self) -> Mapping[str, Definition]:
        """The defined columns and scales."""
        return self.preparation.definitions

    @property
    def duplicates(self) -> Literal["drop", "keep"] | None:
        return self.preparation.duplicates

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
    def n_eligible(self) -> int:
        """Rows that met the criteria, complete or not."""
        return self.n + self.n_missing + self.n_zero_weight + self.n_singletons

    @property
    def n_missing(self) -> int:
        """Rows dropped for lacking at least one value."""
        return self._n_excluded("missing values")

    @property
    def n_zero_weight(self) -> int:
        return self._n_excluded("zero weight")

    @property
    def n_singletons(self) -> int:
        """Rows dropped for being alone in a group whose effect is absorbed."""
        return self._n_excluded("singleton")

    def _n_excluded(self, reason: Reason) -> int:
        return sum(exclusion.n for exclusion in self.exclusions if exclusion.reason == reason)
