"""The columns that an analysis uses, over all rows: the first step from a table to a sample."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.common.errors import FormulaError, nearest
from twicefit.formulas.data.table import Column, Source, Table
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import operands, sources


def used_columns(
    table: Table,
    expressions: Sequence[s.Expression],
    *,
    weights: str | None,
    clusters: Sequence[str],
) -> tuple[dict[str, Column], Source]:
    """Read each column once. A model sees no column that has not passed through here."""
    for role, name in [("weights", weights), *(("clusters", name) for name in clusters)]:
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
    return table.read(names, categorical=[name for name in names if name not in counted])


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
