"""Predictors as a reader sees them: `x + I(x^2)` is one quantity, a 0/1 column two groups."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats, Integers
from twicefit.formulas.common.deviations import standard_deviation
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import numbers
from twicefit.formulas.language.trees import number_text
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable

from .shapes import degree, is_logarithm_of

PERCENTILES = (16, 50, 84)
DAYS_IN_A_YEAR = 365.25

Shape: TypeAlias = Literal["linear", "log", "transformed", "polynomial", "curve"]
Probing: TypeAlias = Literal["percentiles", "sd"]
Centres: TypeAlias = tuple[tuple[str, float], ...]
"""The model's columns that do not stand at their means while others vary, and where they do."""
Shift: TypeAlias = tuple[tuple[str, Fraction], ...]
"""(design column, weight): what takes a mean from equal shares of groups to the observed ones."""
Shifts: TypeAlias = tuple[tuple[str, Shift], ...]
"""By predictor."""


@dataclass(frozen=True, kw_only=True)
class Conventions:
    probing: Probing = "percentiles"
    legacy: bool = False
    """Take codes as plain numbers, times as days, and levels in the order of their coding."""
    centres_logs: bool = True
    """Hold a logged column at its geometric mean, which is its mean on the model's scale."""
    units: tuple[tuple[str, str], ...] = ()
    """Columns and their units. Those of one unit share a step, so that their sizes compare."""
    shifts: Shifts = ()


USUAL = Conventions()


@dataclass(frozen=True)
class Increment:
    """The difference in a predictor for which a slope is worded."""

    kind: Literal["units", "percent", "sd", "variable"]
    size: float
    step: float
    """The same difference in the units of the coefficient."""


@dataclass(frozen=True, kw_only=True, eq=False)
class _Named:
    name: str
    """A data column, or a variable such as `I(x/z)` that no one column stands for."""
    centres: Centres = ()
    shifts: Shifts = ()

    @property
    def is_as_observed(self) -> bool:
        """Means average over its groups in their observed proportions."""
        return self.name in dict(self.shifts)

    @property
    def is_centred_apart(self) -> bool:
        """It stands midway between its two codes, or at its geometric mean."""
        return self.name in dict(self.centres)


@dataclass(frozen=True, kw_only=True, eq=False)
class Groups(_Named):
    variable: Variable
    levels: tuple[str, ...]
    """Of two, the reference first; more are in their natural order."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    @property
    def shown_levels(self) -> tuple[str, ...]:
        return getattr(self.variable, "shown_levels", None) or self.levels

    @property
    def reference(self) -> str:
        if isinstance(self.variable, FactorVariable):
            return self.variable.levels[0]
        return self.levels[0]

    @cached_property
    def codes(self) -> Integers:
        if isinstance(self.variable, FactorVariable):
            if self.levels == self.variable.levels:
                return self.variable.codes
            return np.argsort(self.variable.display_order)[self.variable.codes]
        return np.where(self.variable.values[:, 0] == float(self.levels[1]), 1, 0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Quantity(_Named):
    variables: tuple[NumericVariable, ...]
    values: Floats
    shape: Shape
    degree: int = 1
    is_column: bool = True
    is_date: bool = False
    is_time: bool = False
    probing: Probing = "percentiles"
    shortening: int = 1
    """By which the usual increment is divided."""
    shared_step: float | None = None

    @property
    def has_one_slope(self) -> bool:
        return self.shape not in ("polynomial", "curve")

    @property
    def is_straight(self) -> bool:
        """The fit is a straight line in the column, or in its logarithm."""
        return self.shape == "log" or (self.is_column and self.degree == 1)

    @cached_property
    def limits(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def centre(self) -> float:
        """Where it stands while others vary."""
        return dict(self.centres).get(self.name, self.mean)

    @cached_property
    def sd(self) -> float:
        return standard_deviation(self.values)

    @cached_property
    def ends(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """(column, variable) where the first variable is least, and where it is greatest."""
        first = self.variables[0]
        low, high = ((float(self.values[i]), float(first.values[i, 0])) for i in first.extreme_rows)
        return low, high

    @cached_property
    def probes(self) -> tuple[Setting, ...]:
        """Two or three values that occur, rounded so that the text can print them in full.

        Or the mean and one SD to each side, unless a transform might be undefined there.
        """
        low, high = self.limits
        if self.probing == "sd":
            around = [Setting(self, self.mean + k * self.sd, sds=k) for k in (-1, 0, 1)]
            if self.degree or all(low <= float(each.value) <= high for each in around):
                return tuple(around)
        found = np.percentile(self.values, PERCENTILES, method="inverted_cdf").tolist()
        decimals = 1 - math.floor(math.log10(found[2] - found[0] or self.sd or 1))
        decimals = 0 if self.is_date and self.sd > 1 else decimals + 1
        short = [round(v, decimals) if low <= round(v, decimals) <= high else v for v in found]
        # A percentile suggests values beyond it, which the ends of a few set doses have not.
        if len(set(short)) == 3 and (short[0] > low or short[2] < high):
            return tuple(Setting(self, v, p) for v, p in zip(short, PERCENTILES, strict=True))
        values = set(short) if len(set(short)) > 1 else {low, short[1], high}
        return tuple(Setting(self, value) for value in sorted(values))

    @property
    def usual_spread(self) -> float:
        """The SD, unless a few extreme values make it far more than ordinary cases differ by."""
        low, _, high = np.percentile(self.values, PERCENTILES)
        return float(high - low) / 2 if 0 < high - low < self.sd / 10 else self.sd

    @cached_property
    def increment(self) -> Increment:
        variable = self.variables[0]
        if self.shape not in ("linear", "log"):
            size = _round_step(standard_deviation(variable.values[:, 0])) / self.shortening
            return Increment("variable", size, size)
        if variable.expression == s.Scale(s.Name(self.name)):
            return Increment("sd", 1, 1)
        (x0, v0), (x1, v1) = self.ends
        if self.shape == "log":
            doubles = variable.expression == s.Function("log2", s.Name(self.name))
            is_wide = max(x0 / x1, x1 / x0) > 1.2 and self.shortening == 1
            size = 100 if doubles else 10 if is_wide else 1
            step = math.log1p(size / 100) * (v1 - v0) / math.log(x1 / x0)
            return Increment("percent", size, 1 if doubles else step)
        per_step = float(f"{(x1 - x0) / (v1 - v0):.12g}")
        if self.is_date:
            size = max([1 / 24] + [d for d in (1, 30, DAYS_IN_A_YEAR) if d < 2 * self.sd])
        elif self.is_time and self.sd < 1 and per_step == 1:
            size = max([1 / 86_400] + [d for d in (1 / 1440, 1 / 24) if d < 2 * self.sd])
        elif self.shared_step:
            size = self.shared_step
        elif per_step == abs(float(f"{per_step:.2g}")) and _round_step(self.sd / per_step) == 1:
            size = per_step  # The author's own unit, as in I(x/12).
        else:
            size = _round_step(self.usual_spread)
            if size < 1 and np.array_equal(self.values, np.round(self.values)):
                size = 1.0  # A count has no tenths.
        if not (self.is_date or self.is_time):
            size /= self.shortening
        return Increment("units", size, size / per_step)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tangle(_Named):
    """Variables that share a column, so that none can vary while the others stay put."""

    variables: tuple[Variable, ...]


Predictor: TypeAlias = Groups | Quantity | Tangle


@dataclass(frozen=True)
class Setting:
    predictor: Groups | Quantity
    value: float | str
    percentile: int | None = None
    sds: int | None = None
    """How many standard deviations above the mean it was chosen to be."""

    @property
    def place(self) -> float:
        """Where a display puts it: low comes before high, whichever is the reference."""
        if isinstance(self.predictor, Groups):
            return self.predictor.shown_levels.index(str(self.value))
        return float(self.value)

    def members(self) -> Flags:
        """Flag the analysed rows that are in this group."""
        assert isinstance(self.predictor, Groups)
        return np.asarray(self.predictor.codes == self.predictor.levels.index(str(self.value)))

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:.15g}"
        return f"{self.predictor.name}={value}"


def settings_of(predictor: Groups | Quantity) -> tuple[Setting, ...]:
    if isinstance(predictor, Quantity):
        return predictor.probes
    return tuple(Setting(predictor, level) for level in predictor.levels)


def predictors_of(
    variables: Sequence[Variable], sample: Sample, conventions: Conventions
) -> dict[Variable, tuple[Predictor, ...]]:
    """Give each variable its predictor; a product typed as `I(x * z)` has two."""
    found: dict[Variable, tuple[Predictor, ...]] = {}
    for family in _sharing_columns(variables):
        columns = list(dict.fromkeys(name for variable in family for name in variable.sources))
        own = {name: [v for v in family if v.sources == (name,)] for name in columns}
        if len(family) == 1 or len(columns) == 1:
            found |= dict.fromkeys(family, (_predictor(family, sample, conventions),))
        elif all(own.values()) and all(map(_is_multilinear, family)):
            parts = {name: _predictor(own[name], sample, conventions) for name in columns}
            found |= {v: tuple(parts[name] for name in v.sources) for v in family}
        else:
            found |= dict.fromkeys(family, (_tangle(family),))
    every = dict.fromkeys(p for each in found.values() for p in each)
    centres = tuple((p.name, at) for p in every if (at := _centre(p, conventions)) is not None)
    placed = {p: replace(p, centres=centres, shifts=conventions.shifts) for p in every}
    for quantity, step in _shared_steps(list(every), conventions).items():
        placed[quantity] = replace(
            quantity, centres=centres, shifts=conventions.shifts, shared_step=step
        )
    return {variable: tuple(placed[p] for p in each) for variable, each in found.items()}


def _shared_steps(
    predictors: Sequence[Predictor], conventions: Conventions
) -> dict[Quantity, float]:
    """Give one step to columns of one unit and like spread whose own steps would differ."""
    units = {} if conventions.legacy else dict(conventions.units)
    by_unit: dict[str, list[Quantity]] = {}
    for each in (each for each in predictors if isinstance(each, Quantity)):
        is_column = each.variables[0].expression == s.Name(each.name)
        if is_column and each.name in units and each.shape == "linear":
            by_unit.setdefault(units[each.name], []).append(each)
    steps: dict[Quantity, float] = {}
    for alike in (each for each in by_unit.values() if len(each) > 1):
        spreads = [each.usual_spread for each in alike]
        own = set(map(_round_step, spreads))
        if len(own) > 1 and max(spreads) < 10 * min(spreads):
            # A step below 1 would not suit a column of whole numbers.
            steps |= dict.fromkeys(alike, max(_power_of_ten(min(spreads)), min(max(own), 1)))
    return steps


def _centre(predictor: Predictor, conventions: Conventions) -> float | None:
    """Midway between two codes, their groups weigh equally, as the levels of a factor do."""
    if conventions.legacy:
        return None
    if isinstance(predictor, Groups) and isinstance(predictor.variable, NumericVariable):
        return sum(map(float, predictor.levels)) / 2
    if isinstance(predictor, Quantity) and predictor.shape == "log" and conventions.centres_logs:
        (x0, v0), (x1, v1) = predictor.ends
        mean = float(predictor.variables[0].values.mean())
        return x0 * math.exp(math.log(x1 / x0) * (mean - v0) / (v1 - v0))
    return None


def two_values(values: Floats) -> tuple[float, float] | None:
    """Return the lower and the higher, if there are just two."""
    if len(set(values[:100].tolist())) > 2:
        return None
    low, high = float(values.min()), float(values.max())
    return (low, high) if low < high and ((values == low) | (values == high)).all() else None


def is_zero_one(values: Floats) -> bool:
    return two_values(values) == (0, 1)


def _sharing_columns(variables: Sequence[Variable]) -> list[list[Variable]]:
    families: dict[str, frozenset[str]] = {}
    for variable in variables:
        joined = frozenset().union(*(families.get(name, {name}) for name in variable.sources))
        families |= dict.fromkeys(joined, joined)
    grouped: dict[frozenset[str], list[Variable]] = {}
    for variable in variables:
        grouped.setdefault(families[variable.sources[0]], []).append(variable)
    return list(grouped.values())


def _is_multilinear(variable: Variable) -> bool:
    return isinstance(variable, NumericVariable) and all(
        degree(variable.expression, s.Name(name)) == 1 for name in variable.sources
    )


def _tangle(family: Sequence[Variable]) -> Tangle:
    return Tangle(name=family[0].name, variables=tuple(family))


def _predictor(family: Sequence[Variable], sample: Sample, conventions: Conventions) -> Predictor:
    first = family[0]
    if len(family) == 1 and isinstance(first, FactorVariable):
        levels = first.levels
        if len(levels) > 2 and not conventions.legacy:
            levels = tuple(levels[place] for place in first.display_order)
        return Groups(name=first.name, variable=first, levels=levels)
    numeric = tuple(variable for variable in family if isinstance(variable, NumericVariable))
    if len(numeric) < len(family):
        return _tangle(family)
    name, own = first.sources[0], numeric[0].values[:, 0]
    column = sample.columns[name]
    is_single = len(numeric) == 1 and numeric[0].values.shape[1] == 1
    is_date = isinstance(column, NumericColumn) and column.is_date
    pair = two_values(own) if is_single and isinstance(first.expression, s.Name) else None
    if pair and (pair == (0, 1) or not (is_date or conventions.legacy)):
        return Groups(name=name, variable=first, levels=tuple(map(number_text, pair)))
    if is_single and (own[:100] == own[0]).all() and (own == own[0]).all():
        return _tangle(family)
    if len(first.sources) > 1 or not (isinstance(column, NumericColumn) or column.numbers):
        if not is_single:
            return _tangle(family)
        return Quantity(
            name=first.name, variables=numeric, values=own, shape="transformed", is_column=False
        )
    degrees = [degree(variable.expression, s.Name(name)) for variable in numeric]
    highest = max(each or 0 for each in degrees) if None not in degrees else 0
    shape: Shape = "polynomial" if highest > 1 else "curve"
    if highest == 1:
        shape = "linear"
    elif is_single:
        shape = "log" if is_logarithm_of(first.expression, name) else "transformed"
    values = numbers(column)
    least, greatest = numeric[0].extreme_rows
    # A reversed score, such as I(8 - x), is spoken of as such, so that words and signs agree.
    if is_single and values[least] > values[greatest]:
        shape = "transformed"
    return Quantity(
        name=name,
        variables=numeric,
        values=values,
        shape=shape,
        degree=highest,
        is_date=is_date,
        is_time=isinstance(column, NumericColumn) and column.is_time and not conventions.legacy,
        probing=conventions.probing,
    )


def _round_step(sd: float) -> float:
    """Return 1, or a power of ten where one unit is far too little or too much of a predictor."""
    return 1.0 if 0.3 <= sd < 50 else _power_of_ten(sd)


def _power_of_ten(sd: float) -> float:
    return float(f"1e{math.floor(math.log10(2 * sd))}")
