"""Factors: their levels, from the analysed rows, and the order of those levels."""

from collections.abc import Mapping, Sequence

import numpy as np

from twicefit.formulas.common.arrays import Integers
from twicefit.formulas.common.errors import FormulaError, ModelError, nearest, some
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn
from twicefit.formulas.language.evaluation import Evaluator
from twicefit.formulas.language.levels import level_names, level_of
from twicefit.formulas.language.limits import MAX_COLUMNS
from twicefit.formulas.language.syntax import AsFactor, Condition, Expression, Name
from twicefit.formulas.language.trees import sources, variable_name

from .level_order import natural_order
from .variables import FactorVariable


def is_factor(expression: Expression, columns: Mapping[str, Column]) -> bool:
    if isinstance(expression, Name):
        return isinstance(columns[expression.column], FactorColumn)
    return isinstance(expression, AsFactor | Condition)


def grouping(expression: Expression, evaluator: Evaluator, columns: Mapping[str, Column]) -> Column:
    """Return the column whose different values are a factor's levels."""
    operand = expression.operand if isinstance(expression, AsFactor) else expression
    if isinstance(operand, Name):
        column = columns[operand.column]
        if isinstance(column, NumericColumn):
            evaluator.values(operand, columns)  # Refuses infinite values.
        return column
    name, values = variable_name(operand), evaluator.values(operand, columns)
    if isinstance(operand, Condition):
        codes, levels = values.astype(np.int8), ("FALSE", "TRUE")
        return FactorColumn(name=name, codes=codes, levels=levels, numbers=(0, 1), is_logical=True)
    return NumericColumn(name=name, values=values)


def observed(column: Column, *, most: int | None = None) -> tuple[Sequence[str], Integers]:
    """Return the levels that occur in a complete column, and each row's position among them."""
    if isinstance(column, FactorColumn):
        present = np.flatnonzero(np.bincount(column.codes))
        _check_count(column, len(present), most)
        levels = [column.levels[code] for code in present]
        return levels, recode(column.codes, column.levels, levels)
    values = np.unique(column.values)
    _check_count(column, len(values), most)
    names = level_names(column, values.tolist())
    levels = list(dict.fromkeys(names))
    return levels, recode(np.searchsorted(values, column.values), names, levels)


def recode(codes: Integers, old: Sequence[str], new: Sequence[str]) -> Integers:
    """Turn positions among `old` levels into positions among `new` ones, -1 for none."""
    if list(old) == list(new):
        return codes
    places = {level: place for place, level in enumerate(new)}
    return np.array([places.get(level, -1) for level in old], dtype=np.int32)[codes]


def factor_variable(
    name: str,
    expression: Expression,
    evaluator: Evaluator,
    labelled: Mapping[str, Sequence[str]] = {},
) -> FactorVariable:
    """`labelled` lists, by column, the levels in the order in which the user labelled them."""
    column = grouping(expression, evaluator, evaluator.sample)
    found, codes = observed(column, most=MAX_COLUMNS)
    if len(found) == 1:
        raise ModelError(
            f"{name!r} has only one level, {found[0]!r}, in the analysed rows, so there is nothing "
            "to compare. Remove it from the formula."
        )
    levels = _ordered(found, expression, column) if isinstance(expression, AsFactor) else found
    return FactorVariable(
        name=name,
        expression=expression,
        sources=sources(expression),
        levels=tuple(levels),
        codes=recode(codes, found, levels),
        shown_levels=_shown(found, expression, column, labelled.get(column.name, ())),
    )


def _shown(
    found: Sequence[str], expression: Expression, column: Column, labelled: Sequence[str]
) -> tuple[str, ...] | None:
    """Improve on the alphabet, but not on an order that the user or the file chose."""
    if isinstance(expression, AsFactor) and expression.levels is not None:
        return None
    if isinstance(column, NumericColumn):
        return None
    alphabetical = sorted(found, key=str.lower)
    chosen = [level for level in labelled if level in found]
    # Labels in the alphabet's order were probably copied from a listing.
    if len(chosen) == len(found) > 2 and chosen != alphabetical:
        return tuple(chosen)
    if list(found) != alphabetical:
        return None
    if column.numbers is None:
        natural = natural_order(found)
    else:
        numbers = dict(zip(column.levels, column.numbers, strict=True))
        natural = tuple(sorted(found, key=numbers.__getitem__))
    return None if natural == tuple(found) else natural


def _ordered(found: Sequence[str], factor: AsFactor, column: Column) -> Sequence[str]:
    levels = list(found)
    if factor.levels is not None:
        listed = dict.fromkeys(level_of(column, level) for level in factor.levels)
        if unlisted := [level for level in found if level not in listed]:
            raise FormulaError(
                f"The levels listed for {column.name!r} leave out {some(map(repr, unlisted))}. "
                "List every level, or remove those rows from the data."
            )
        levels = [level for level in listed if level in found]
    if factor.reference is not None:
        if (reference := level_of(column, factor.reference)) not in levels:
            raise FormulaError(
                f"{column.name!r} has no level {factor.reference!r} in the analysed rows to serve "
                f"as its reference. {nearest(factor.reference, levels, kind='levels')}"
            )
        levels.sort(key=lambda level: level != reference)
    return levels


def _check_count(column: Column, count: int, most: int | None) -> None:
    if most is not None and count > most:
        raise ModelError(
            f"As a factor, {column.name!r} has {count:,} levels, and the limit is {most:,} design "
            "columns. If it identifies groups, absorb it, as in y ~ x | group, or cluster the "
            "errors by it; if it identifies cases, leave it out."
        )
