"""The values of an expression in rows that may have gaps, with R's meaning of missing values.

A value can also be undefined, as log(0) is. That is no gap: it is refused if its row is analysed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import FormulaError
from twicefit.formulas.data.rows import at_rows, is_missing, without
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn

from . import syntax as s
from .evaluation import Evaluator, numbers
from .trees import expression_text, is_na, operands, sources, variable_name, with_operands


@dataclass(frozen=True, eq=False)
class RowValues:
    column: Column
    is_undefined: Flags
    """The column has a gap in these rows."""

    @classmethod
    def of(cls, column: Column) -> "RowValues":
        if isinstance(column, FactorColumn):
            return cls(column, np.zeros(len(column.codes), dtype=bool))
        is_infinite = np.isinf(column.values)
        return cls(without(column, is_infinite), is_infinite)

    @property
    def is_absent(self) -> Flags:
        """Truly missing, as against undefined."""
        return is_missing(self.column) & ~self.is_undefined


class RowEvaluator:
    """Evaluates at one set of rows. Means and SDs are of those `among` them that have a value.

    `statistics` gathers those values; handed on, it gives new rows the same means and SDs.
    """

    def __init__(
        self,
        columns: Mapping[str, RowValues],
        among: Flags,
        statistics: dict[s.Expression, Mapping[str, Column]] | None = None,
    ) -> None:
        self._columns, self._among, self._n = columns, among, len(among)
        self.statistics = {} if statistics is None else statistics

    def values(self, expression: s.Expression) -> RowValues:
        name = variable_name(expression)
        match expression:
            case s.Name(column):
                return self._columns[column]
            case s.Number(value):
                return RowValues.of(NumericColumn(name=name, values=np.full(self._n, value)))
            case s.String(text):
                codes = np.zeros(self._n, dtype=np.int32)
                return RowValues.of(FactorColumn(name=name, codes=codes, levels=(text,)))
            case s.IsMissing(operand):
                found = self.values(operand)
                return _logical(name, found.is_absent.astype(float), found.is_undefined)
            case s.IfElse():
                return self._choice(name, expression)
            case s.Cut(operand):
                return _intervals(name, expression, self.values(operand))
            case s.RowSummary():
                return _summary(name, expression, [*map(self.values, operands(expression))])
            case s.Condition("&" | "|" as operator, parts):
                return _connected(name, operator, [*map(self.truth, parts)])
        return self._ordinary(name, expression)

    def truth(self, expression: s.Expression) -> RowValues:
        """Evaluate what must be true or false: a comparison, a logical column, or 0 and 1."""
        found = self.values(expression)
        is_text = isinstance(found.column, FactorColumn) and found.column.numbers is None
        if is_text or not np.isin(numbers(found.column)[~is_missing(found.column)], (0, 1)).all():
            text = expression_text(expression)
            example = (
                f'{text} == "{found.column.levels[-1]}"'
                if isinstance(found.column, FactorColumn)
                else f"{text} > 0"
            )
            raise FormulaError(f"{text} is neither true nor false. Compare it, as in {example}.")
        return found

    def _ordinary(self, name: str, expression: s.Expression) -> RowValues:
        """Apply one operation of a formula, in the rows where each operand has a value."""
        # Each operand becomes a column of its own, so that the evaluator has one step to take.
        parts: list[s.Expression] = []
        named = {}
        for operand in operands(expression):
            if isinstance(operand, s.Number | s.String):
                parts.append(operand)
            else:
                key = expression_text(operand)
                named[key] = self.values(operand)
                parts.append(s.Name(key))
        if isinstance(expression, s.Condition):
            _refuse_time_beside_number(expression, named)
        step = with_operands(expression, parts)
        has_gap = _any([is_missing(each.column) for each in named.values()], self._n)
        is_undefined = _any([each.is_undefined for each in named.values()], self._n)
        evaluator = Evaluator({})
        if isinstance(expression, s.Statistic | s.Scale):
            evaluator = self._statistic(expression, named, has_gap)
        if isinstance(expression, s.Statistic):
            has_gap = is_undefined = np.zeros(self._n, dtype=bool)
        values, rows = np.full(self._n, np.nan), np.flatnonzero(~has_gap)
        known = {key: at_rows(each.column, rows) for key, each in named.items()}
        values[rows] = evaluator.unchecked(step, known)
        is_undefined = is_undefined | (~has_gap & ~np.isfinite(values))
        if not isinstance(expression, s.Condition):
            column = NumericColumn(name=name, values=values)
            return RowValues(without(column, is_undefined), is_undefined)
        if expression.operator == "%in%":  # As in R, a missing value is in no list.
            values[has_gap] = 0
        return _logical(name, values, is_undefined)

    def _statistic(
        self, expression: s.Expression, named: Mapping[str, RowValues], has_gap: Flags
    ) -> Evaluator:
        if expression not in self.statistics:
            rows = np.flatnonzero(self._among & ~has_gap)
            if len(rows) < 2 or not named:
                raise FormulaError(
                    f"{expression_text(expression)} needs a column with a value in two or more "
                    "rows. Check the column, and the conditions before this one."
                )
            sample = {key: at_rows(each.column, rows) for key, each in named.items()}
            self.statistics[expression] = sample
        return Evaluator(self.statistics[expression])

    def _choice(self, name: str, choice: s.IfElse) -> RowValues:
        test, yes, no = self.truth(choice.operand), self.values(choice.yes), self.values(choice.no)
        truth = numbers(test.column)
        is_yes, is_no = truth == 1, truth == 0
        is_undefined = test.is_undefined | (is_yes & yes.is_undefined) | (is_no & no.is_undefined)
        if is_na(choice.no) or is_na(choice.yes):  # The other keeps its levels and labels.
            kept, is_kept = (yes, is_yes) if is_na(choice.no) else (no, is_no)
            column = replace(without(kept.column, ~is_kept), name=name, label=None)
            return RowValues(column, is_undefined)
        a, b = yes.column, no.column
        if isinstance(a, FactorColumn) and isinstance(b, FactorColumn):
            return RowValues(_merged(name, a, b, is_yes, is_no), is_undefined)
        if any(isinstance(each, FactorColumn) and each.numbers is None for each in (a, b)):
            raise FormulaError(
                f"{expression_text(choice)} gives text in some rows and numbers in others. Make "
                "both results numbers, or both text in quotes; NA goes with either."
            )
        values = np.select([is_yes, is_no], [numbers(a), numbers(b)], np.nan)
        is_date = all(isinstance(each, NumericColumn) and each.is_date for each in (a, b))
        is_time = all(isinstance(each, NumericColumn) and each.is_time for each in (a, b))
        column = NumericColumn(name=name, values=values, is_date=is_date, is_time=is_time)
        return RowValues(column, is_undefined)


def _refuse_time_beside_number(comparison: s.Condition, named: Mapping[str, RowValues]) -> None:
    """Without its quotes, 2024-02-01 is the number 2021; and 30 beside a duration is 30 days."""
    if all(sources(part) or isinstance(part, s.String) for part in operands(comparison)):
        return
    for name, values in named.items():
        column = values.column
        if isinstance(column, NumericColumn) and (column.is_date or column.is_time):
            kind, example = ("date", "2024-02-01") if column.is_date else ("time", "0:05:00")
            raise FormulaError(
                f"{name} holds {kind}s, and is compared with a number. Put the {kind} in quotes, "
                f'as in {name} >= "{example}".'
            )


def _any(flags: Sequence[Flags], n: int) -> Flags:
    return reduce(np.logical_or, flags, np.zeros(n, dtype=bool))


def _logical(name: str, values: Floats, is_undefined: Flags) -> RowValues:
    codes = np.where(np.isnan(values) | is_undefined, -1, values).astype(np.int8)
    column = FactorColumn(
        name=name, codes=codes, levels=("FALSE", "TRUE"), numbers=(0, 1), is_logical=True
    )
    return RowValues(column, is_undefined)


def _connected(name: str, operator: str, parts: Sequence[RowValues]) -> RowValues:
    """One false part settles "and", and one true part "or", whatever the other is."""
    settling, otherwise = (1.0, 0.0) if operator == "|" else (0.0, 1.0)
    first, second = (numbers(part.column) for part in parts)
    is_settled = (first == settling) | (second == settling)
    values = np.where(np.isnan(first) | np.isnan(second), np.nan, otherwise)
    values[is_settled] = settling
    return _logical(name, values, (parts[0].is_undefined | parts[1].is_undefined) & ~is_settled)


def _merged(name: str, a: FactorColumn, b: FactorColumn, is_a: Flags, is_b: Flags) -> FactorColumn:
    if (a.levels, a.numbers) == (b.levels, b.numbers):
        codes = np.select([is_a, is_b], [a.codes, b.codes], -1)
        return replace(a, name=name, label=None, codes=codes)
    levels = sorted({*a.levels, *b.levels}, key=lambda level: (level.casefold(), level.swapcase()))
    places = {level: place for place, level in enumerate(levels)}
    recoded = [np.array([*map(places.get, each.levels), -1])[each.codes] for each in (a, b)]
    return FactorColumn(name=name, codes=np.select([is_a, is_b], recoded, -1), levels=tuple(levels))


def _intervals(name: str, cut: s.Cut, found: RowValues) -> RowValues:
    values, last = numbers(found.column), len(cut.labels) - 1
    codes = np.searchsorted(cut.breaks, values, side="left" if cut.right else "right") - 1
    codes[codes > last] = -1
    if cut.include_lowest:
        open_end, code = (cut.breaks[0], 0) if cut.right else (cut.breaks[-1], last)
        codes[values == open_end] = code
    return RowValues(FactorColumn(name=name, codes=codes, levels=cut.labels), found.is_undefined)


def _summary(name: str, summary: s.RowSummary, parts: Sequence[RowValues]) -> RowValues:
    cells = np.array([numbers(part.column) for part in parts])
    is_undefined = _any([part.is_undefined for part in parts], cells.shape[1])
    with np.errstate(all="ignore"):
        values = np.nansum(cells, axis=0) if summary.skips_missing else cells.sum(axis=0)
        if summary.name == "rowMeans":
            values /= np.count_nonzero(~np.isnan(cells), axis=0)
    is_undefined |= np.isinf(values)
    return RowValues(without(NumericColumn(name=name, values=values), is_undefined), is_undefined)
