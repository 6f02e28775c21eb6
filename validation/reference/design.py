"""The reference engine's own dummies and products, built a block of rows at a time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.model.fixed_effects import FixedEffects
from twicefit.formulas.model.records import DesignColumn, Model, NewRows
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable

from .absorption import ReferenceAbsorption
from .cases import hypothetical_rows
from .slicing import BLOCK_ROWS
from .values import ExactEvaluator, Values
from .wide import Wide, stacked


class Design:
    """The weighted design with the outcome as its last column, each scaled to at most 1.

    Blocks are transposed: one row of a block is one column of the design.
    """

    def __init__(self, model: Model, omitted: Integers | None = None) -> None:
        """Only fixed effects depend on the `omitted` rows."""
        self.model = model
        self._evaluator = ExactEvaluator(model.sample.columns)
        self._bases = self._bases_from(self._evaluator)
        read = {v.name: v.codes for v in model.variables if isinstance(v, FactorVariable)}
        self.codes = self._with_computed(read, self._evaluator)
        self.outcome = self._evaluator.basis(model.outcome.expression)[0]
        factors = [*(_numeric_parts(c, self._bases) for c in model.columns), [self.outcome]]
        weights = [] if self.root_weights is None else [self.root_weights]
        exponents = {part: part.exponent() for parts in [*factors, weights] for part in parts}
        powers = [sum(exponents[part] for part in parts + weights) for parts in factors]
        self.fragility = np.array([sum(p.fragility for p in parts) or 1.0 for parts in factors])
        self.absorption: ReferenceAbsorption | None = None
        self._within: list[Wide] = []
        if model.absorbed:
            self._absorb(model.absorbed, omitted)
            of_weights = sum(exponents[part] for part in weights)
            powers = [Values(column).exponent() + of_weights for column in self._within]
        self._shrinking = np.ldexp(1.0, -np.array(powers))[:, None]
        self.units = [
            math.prod((part.unit for part in parts), start=Fraction(2) ** power)
            for parts, power in zip(factors, powers, strict=True)
        ]
        """What each row of a block is multiplied by to give the column's true values."""

    @cached_property
    def root_weights(self) -> Values | None:
        weights = self.model.sample.weights
        if weights is None:
            return None
        return Values(self._evaluator.basis(weights.expression)[0].in_unit(Fraction(1)).sqrt())

    def blocks(self, omitted: Integers) -> Iterator[tuple[slice, Wide]]:
        """Yield the sample, with zeros in place of the omitted rows."""
        for start in range(0, self.model.sample.n, BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block = self.block(rows)
            if len(absent := inside(omitted, rows)):
                block = block.times_exact(1.0 - np.isin(np.arange(block.high.shape[1]), absent))
            yield rows, block

    def block(self, rows: slice | Integers) -> Wide:
        block = stacked([column[rows] for column in self._within] or self._raw(rows))
        if self.root_weights is not None:
            block = block * self.root_weights.wide[rows]
        return block.times_exact(self._shrinking)

    def at(self, rows: NewRows, units: Sequence[Fraction]) -> Wide:
        """Return new rows of the design, each column in the given unit; this is not transposed."""
        evaluator = ExactEvaluator(rows.columns, self._evaluator)
        return self._new_rows(evaluator, self._with_computed(rows.codes, evaluator), rows.n, units)

    def at_points(self, points: Sequence[Point], units: Sequence[Fraction]) -> Wide:
        return self.at_coded(hypothetical_rows(self.model, points, self._evaluator.rounded), units)

    def at_coded(self, rows: NewRows, units: Sequence[Fraction]) -> Wide:
        """Take every factor's codes as given, even if the columns would imply others."""
        evaluator = ExactEvaluator(rows.columns, self._evaluator)
        return self._new_rows(evaluator, rows.codes, rows.n, units)

    def basis_of(self, variable: NumericVariable) -> list[Values]:
        return [self.outcome] if variable is self.model.outcome else self._bases[variable.name]

    def _raw(self, rows: slice | Integers) -> list[Wide]:
        outcome = self.outcome.wide[rows]
        return [*self._columns(self._bases, self.codes, rows, len(outcome.high)), outcome]

    def _absorb(self, effects: FixedEffects, omitted: Integers | None) -> None:
        weights = np.ones(self.model.sample.n)
        if self.root_weights is not None:
            weights = np.square(self.root_weights.floats())
        if omitted is not None:
            weights[omitted] = 0
        self.absorption = ReferenceAbsorption(effects, weights)
        for j, column in enumerate(self._raw(slice(None))):
            rest, cancellation = self.absorption.within(column)
            self._within.append(rest)
            self.fragility[j] *= cancellation

    def _with_computed(
        self, codes: Mapping[str, Integers], evaluator: ExactEvaluator
    ) -> dict[str, Integers]:
        """Take the codes of columns as they were read, and work out those of other factors."""
        factors = (v for v in self.model.variables if isinstance(v, FactorVariable))
        own = {factor.name: evaluator.rounded.codes(factor) for factor in factors}
        return {name: codes[name] if each is None else each for name, each in own.items()}

    def _new_rows(
        self,
        evaluator: ExactEvaluator,
        codes: Mapping[str, Integers],
        n: int,
        units: Sequence[Fraction],
    ) -> Wide:
        bases = self._bases_from(evaluator)
        columns = self._columns(bases, codes, slice(None), n, may_average=True)
        own_units = [
            math.prod((part.unit for part in _numeric_parts(column, bases)), start=Fraction(1))
            for column in self.model.columns
        ]
        conversions = stacked([Wide.of(a / b) for a, b in zip(own_units, units, strict=True)])
        return (stacked(columns) * conversions).transposed()

    def _bases_from(self, evaluator: ExactEvaluator) -> dict[str, list[Values]]:
        numeric = (v for v in self.model.variables if isinstance(v, NumericVariable))
        return {variable.name: evaluator.basis(variable.expression) for variable in numeric}

    def _columns(
        self,
        bases: Mapping[str, list[Values]],
        codes: Mapping[str, Integers],
        rows: slice | Integers,
        n: int,
        *,
        may_average: bool = False,
    ) -> list[Wide]:
        columns = []
        for column in self.model.columns:
            parts = [values.wide[rows] for values in _numeric_parts(column, bases)]
            product = reduce(Wide.__mul__, parts) if parts else Wide(np.ones(n))
            term = column.term
            for variable, level, is_full in zip(
                term.variables, column.parts, term.every_level, strict=True
            ):
                if isinstance(variable, FactorVariable):
                    own = codes[variable.name][rows]
                    sums_to_zero = self.model.coding == "sum" and not is_full
                    dummy: Floats = (own == level).astype(float)
                    if sums_to_zero:
                        dummy -= own == 0
                    if may_average and not sums_to_zero:
                        averaged = own == len(variable.levels)
                        share = Wide.of(Fraction(1, len(variable.levels))).times_exact(averaged)
                        product = product * (share + Wide(dummy))
                    else:
                        product = product.times_exact(dummy)
            columns.append(product)
        return columns


def inside(positions: Integers, rows: slice) -> Integers:
    """Return those positions that fall in a block, counted from its start."""
    return np.asarray(positions[(positions >= rows.start) & (positions < rows.stop)] - rows.start)


def _numeric_parts(column: DesignColumn, bases: Mapping[str, list[Values]]) -> list[Values]:
    return [
        bases[variable.name][part]
        for variable, part in zip(column.term.variables, column.parts, strict=True)
        if isinstance(variable, NumericVariable)
    ]
