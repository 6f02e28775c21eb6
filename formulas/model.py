"""A formula bound to its rows: all that the two engines share, and where each starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .arrays import Floats, Integers
from .data.table import Column, Source
from .language.syntax import Expression

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, kw_only=True, eq=False)
class NumericVariable:
    name: str
    """As R would print it, without backticks around a bare column: "log(wage)", "I(x^2)"."""
    expression: Expression
    sources: tuple[str, ...]
    """The data columns that it is computed from."""
    values: Floats
    """n x width, in float64; only `poly()` and `bs()` are wider than one."""


@dataclass(frozen=True, kw_only=True, eq=False)
class FactorVariable:
    name: str
    expression: Expression
    sources: tuple[str, ...]
    levels: tuple[str, ...]
    """Those that occur in the analysed rows, the reference first."""
    codes: Integers


Variable: TypeAlias = NumericVariable | FactorVariable


@dataclass(frozen=True, kw_only=True, eq=False)
class Term:
    name: str
    variables: tuple[Variable, ...]
    """Empty for the intercept."""
    every_level: tuple[bool, ...]
    """For each variable: a factor that gets a column for every level, not a contrast."""


@dataclass(frozen=True, kw_only=True, eq=False)
class DesignColumn:
    name: str
    """Unique in a model: "(Intercept)", "habit[smoker]", "poly(x, 2)[1]", "x:g[b]"."""
    term: Term
    parts: tuple[int, ...]
    """For each of the term's variables: the position of the level, or of the basis column."""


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


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    formula: str
    """As understood: `.` and `*` expanded, spellings made R's. Parsing it gives this model."""
    sample: Sample
    outcome: NumericVariable
    terms: tuple[Term, ...]
    """The intercept first, if there is one. An earlier step's terms precede a later step's."""
    columns: tuple[DesignColumn, ...]
    """In the order of R's `model.matrix`, aliased ones included."""
    coding: Literal["treatment", "sum"] = "treatment"
    """Under "sum", a contrast column is 1 at its own level and -1 at the reference level."""

    @property
    def has_intercept(self) -> bool:
        return not self.terms[0].variables

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The predictors, once each, in order of appearance."""
        return tuple(dict.fromkeys(v for term in self.terms for v in term.variables))

    @property
    def cluster_terms(self) -> tuple[Term, ...]:
        """The terms that give each cluster coefficients of its own, as in a panel."""
        clusters = self.sample.clusters
        own = [v for v in self.variables if clusters and v.sources == clusters.sources]
        factors = {v for v in own if isinstance(v, FactorVariable)}
        return tuple(term for term in self.terms if factors.intersection(term.variables))


@dataclass(frozen=True, kw_only=True, eq=False)
class NewRows:
    """Rows at which to evaluate a model. Transforms keep what they learned from the sample."""

    n: int
    columns: Mapping[str, Column]
    """The source columns of the numeric variables."""
    codes: Mapping[str, Integers]
    """By factor variable. The code `len(levels)` averages over the levels with equal weights."""
    weights: Floats | None = None
