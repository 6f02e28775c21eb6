"""The reference engine's own dummies and products, built a block of rows at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, reduce
from itertools import groupby

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.fit.requests import Point
from twicefit.formulas.model.records import Model, NewRows, Term
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable

from .absorption import ReferenceAbsorption, Within
from .cases import hypothetical_rows
from .slicing import BLOCK_ROWS
from .values import ExactEvaluator, Values
from .wide import Wide, stacked


class Design:
    """The weighted design with the outcome as its last column, each scaled to at most 1.

    Blocks are transposed: one row of a block is one column of the design.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._evaluator = ExactEvaluator(model.sample.columns)
        self._bases = self._bases_from(self._evaluator)
        read = {v.name: v.codes for v in model.variables if isinstance(v, FactorVariable)}
        self.codes = self._with_computed(read, self._evaluator)
        self.outcome = self._evaluator.basis(model.outcome.expression)[0]
        self._parts = {
            term: np.array([column.parts for column in columns], dtype=np.intp)
            for term, columns in groupby(model.columns, key=lambda column: column.term)
        }
        """For each term: its columns by its variables."""
        factors = [*self._numeric_parts(self._bases), [self.outcome]]
        self._own_units = [_unit_of(parts) for parts in factors]
        self._own_fragility = [sum(part.fragility for part in parts) or 1.0 for parts in factors]
        self.fragility = np.array(self._own_fragility)
        self.absorption: ReferenceAbsorption | None = None
        self._within: list[Within] = []
        if model.absorbed:
            self.absorption = ReferenceAbsorption(model.absorbed, self._weights())
            columns = (term[j] for term in self._raw(slice(None)) for j in range(len(term.high)))
            self._take_within([self.absorption.within(each) for each in columns])
        else:
            exponents = {part: part.exponent() for part in set().union(*factors)}
            self._scale([sum(exponents[part] for part in parts) for parts in factors])

    def without(self, omitted: Integers) -> Design:
        """Estimate the fixed effects afresh, from what the earlier ones left of the columns."""
        assert self.model.absorbed
        weights, other = self._weights(), copy(self)
        weights[omitted] = 0
        other.absorption = absorption = ReferenceAbsorption(self.model.absorbed, weights)
        other._take_within([absorption.within(c.values, c.raw_squares) for c in self._within])
        return other

    @cached_property
    def root_weights(self) -> Values | None:
        weights = self.model.sample.weights
        if weights is None:
            return None
        return Values(self._evaluator.basis(weights.expression)[0].in_unit(Fraction(1)).sqrt())

    def blocks(self, omitted: Integers, share: slice = slice(None)) -> Iterator[tuple[slice, Wide]]:
        """Yield the sample, or a share of its blocks, with zeros in place of the omitted rows."""
        for start in range(0, self.model.sample.n, BLOCK_ROWS)[share]:
            rows = slice(start, start + BLOCK_ROWS)
            block = self.block(rows)
            if len(absent := inside(omitted, rows)):
                block = block.times_exact(1.0 - np.isin(np.arange(block.high.shape[1]), absent))
            yield rows, block

    def block(self, rows: slice | Integers) -> Wide:
        block = stacked([column.values[rows] for column in self._within] or list(self._raw(rows)))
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

    def _raw(self, rows: slice | Integers) -> Iterator[Wide]:
        """Yield each term's columns, and then the outcome."""
        outcome = self.outcome.wide[rows]
        for term in self._parts:
            yield self._term(term, self._bases, self.codes, rows, len(outcome.high))
        yield outcome[None]

    def _weights(self) -> Floats:
        roots = self.root_weights
        return np.ones(self.model.sample.n) if roots is None else np.square(roots.floats())

    def _take_within(self, columns: list[Within]) -> None:
        self._within = columns
        self.fragility = np.array([each.cancellation for each in columns]) * self._own_fragility
        self._scale([Values(each.values).exponent() for each in columns])

    def _scale(self, exponents: list[int]) -> None:
        """Each column is under 2**exponent, until it is weighted."""
        of_weights = 0 if self.root_weights is None else self.root_weights.exponent()
        powers = [exponent + of_weights for exponent in exponents]
        self._shrinking = np.ldexp(1.0, -np.array(powers))[:, None]
        pairs = zip(self._own_units, powers, strict=True)
        self.units = [unit * Fraction(2) ** power for unit, power in pairs]
        """What each row of a block is multiplied by to give the column's true values."""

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
        terms = [self._term(t, bases, codes, slice(None), n, may_average=True) for t in self._parts]
        pairs = zip(self._numeric_parts(bases), units, strict=True)
        conversions = stacked([Wide.of(_unit_of(parts) / unit) for parts, unit in pairs])
        return (stacked(terms) * conversions).transposed()

    def _bases_from(self, evaluator: ExactEvaluator) -> dict[str, list[Values]]:
        numeric = (v for v in self.model.variables if isinstance(v, NumericVariable))
        return {variable.name: evaluator.basis(variable.expression) for variable in numeric}

    def _numeric_parts(self, bases: Mapping[str, list[Values]]) -> Iterator[list[Values]]:
        """Yield, for each column, the numbers that are multiplied in it."""
        for column in self.model.columns:
            pairs = zip(column.term.variables, column.parts, strict=True)
            yield [bases[v.name][part] for v, part in pairs if isinstance(v, NumericVariable)]

    def _term(
        self,
        term: Term,
        bases: Mapping[str, list[Values]],
        codes: Mapping[str, Integers],
        rows: slice | Integers,
        n: int,
        *,
        may_average: bool = False,
    ) -> Wide:
        """Return a term's columns, transposed."""
        members = list(zip(term.variables, self._parts[term].T, term.every_level, strict=True))
        numbers = [
            stacked([bases[variable.name][part].wide[rows] for part in parts])
            for variable, parts, _ in members
            if isinstance(variable, NumericVariable)
        ]
        product = reduce(Wide.__mul__, numbers) if numbers else Wide(np.ones((1, n)))
        for variable, levels, is_full in members:
            if not isinstance(variable, FactorVariable):
                continue
            own = codes[variable.name][rows]
            dummies = own == levels[:, None]
            if self.model.coding == "sum" and not is_full:
                product = product.times_exact(dummies.astype(float) - (own == 0))
            elif may_average and (averaged := own == len(variable.levels)).any():
                share = Wide.of(Fraction(1, len(variable.levels))).times_exact(averaged)
                product = product * (share + Wide(dummies.astype(float)))
            elif len(members) == 1:
                product = Wide(dummies.astype(float))
            else:
                product = product.times_exact(dummies)
        return product


def inside(positions: Integers, rows: slice) -> Integers:
    """Return those positions that fall in a block, counted from its start."""
    return np.asarray(positions[(positions >= rows.start) & (positions < rows.stop)] - rows.start)


def _unit_of(parts: list[Values]) -> Fraction:
    return math.prod((part.unit for part in parts), start=Fraction(1))
