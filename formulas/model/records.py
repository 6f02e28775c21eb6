"""A formula bound to its rows: all that the two engines share, and where each starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.choices import ModelFamily
from twicefit.formulas.data.table import Column
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .fixed_effects import FixedEffects

INTERCEPT = "(Intercept)"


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
    family: ModelFamily = "gaussian"
    """A binomial model's outcome is 1 for the event and else 0."""
    absorbed: FixedEffects | None = None
    """They stand in for the intercept, so factors have contrasts and means are not estimable."""

    @property
    def absorbed_factors(self) -> tuple[FactorVariable, ...]:
        return self.absorbed.factors if self.absorbed else ()

    @property
    def has_intercept(self) -> bool:
        return not self.terms[0].variables

    @property
    def is_centred(self) -> bool:
        """Its sums of squares are about the mean, as an intercept or fixed effects make them."""
        return self.has_intercept or self.absorbed is not None

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The predictors, once each, in order of appearance."""
        return tuple(dict.fromkeys(v for term in self.terms for v in term.variables))

    @property
    def cluster_terms(self) -> tuple[Term, ...]:
        """The terms that give each cluster coefficients of its own, as in a panel."""
        ways = {clusters.sources for clusters in self.sample.clusterings}
        own = [v for v in self.variables if v.sources in ways]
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
