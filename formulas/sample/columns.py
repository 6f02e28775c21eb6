"""The columns that an analysis uses, over all rows: the first step from a table to a sample."""

from collections.abc import Iterator, Mapping, Sequence

from twicefit.formulas.common.errors import DataError, FormulaError, nearest
from twicefit.formulas.data.rows import code_numbers
from twicefit.formulas.data.table import Column, NumericColumn, Source, Table
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import operands, sources

from .doubts.no_answer import labels_by_code, without_no_answers


def used_columns(
    table: Table,
    expressions: Sequence[s.Expression],
    *,
    weights: str | None,
    clusters: Sequence[str],
) -> tuple[dict[str, Column], Source]:
    """Read each column once. A model sees no column that has not passed through here."""
    roles = [("weights", weights), *(("clusters", name) for name in clusters)]
    for role, name in [*roles, *(("numeric columns", name) for name in table.settings.numeric)]:
        if name is not None and name not in table.names:
            raise FormulaError(
                f"{name!r}, named for the {role}, is not a column. "
                + nearest(name, table.names, kind="columns")
            )
    used = list(expressions)
    if weights is not None:
        used.append(s.Name(weights))
    used += [s.AsFactor(s.Name(name)) for name in clusters]
    names = list(dict.fromkeys(name for expression in used for name in sources(expression)))
    counted = {name for expression in used for name in _maybe_numbers(expression)}
    settings = table.settings
    columns, source = table.read(names, categorical=[name for name in names if name not in counted])
    for name in counted.intersection(settings.numeric):
        columns[name] = _as_amounts(columns[name])
    if not settings.as_is:
        for name in _numbers_among(columns, used):
            columns[name] = without_no_answers(columns[name], settings.for_column(name).keep)
    return columns, source


def amounts(expression: s.Expression) -> Iterator[str]:
    """Yield the columns whose values' sizes matter, and not only whether they are equal."""
    match expression:
        case s.Name(column):
            yield column
        case s.AsFactor(s.Name()):
            pass
        case s.Condition("==" | "!=" | "%in%", sides):
            for side in sides:
                if not isinstance(side, s.Name):
                    yield from amounts(side)
        case _:
            for operand in operands(expression):
                yield from amounts(operand)


def _numbers_among(columns: Mapping[str, Column], used: Sequence[s.Expression]) -> set[str]:
    """A labelled column that stands alone is groups, of which "Don't know" can well be one."""
    return {
        name
        for expression in used
        for name in amounts(expression)
        if isinstance(columns[name], NumericColumn) or not isinstance(expression, s.Name)
    }


def _as_amounts(column: Column) -> NumericColumn:
    if isinstance(column, NumericColumn):
        return column
    if column.numbers is None:
        raise DataError(
            f"{column.name!r} was said to be numeric, but it holds text. Leave out that option."
        )
    return NumericColumn(
        name=column.name,
        values=code_numbers(column),
        label=column.label,
        value_labels=column.value_labels or labels_by_code(column),
        reading="; ".join(["numbers", *column.reading.split("; ")[1:]]),
    )


def _maybe_numbers(expression: s.Expression) -> Iterator[str]:
    """Yield the columns that serve as more than groups."""
    match expression:
        case s.Name(column):
            yield column
        case s.AsFactor(s.Name()):
            pass
        case s.Condition("==" | "!=" | "%in%", (s.Name(), s.String(), *_)):
            pass
        case _:
            for operand in operands(expression):
                yield from _maybe_numbers(operand)
