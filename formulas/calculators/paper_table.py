"""Read a paper's table of means, SDs and correlations, with its numbering, dashes and stars."""

import math
import re

from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.table import Column, FactorColumn, Source, Table

from .arguments import within
from .moments import MOST_VARIABLES, PrintedMoments, moments

_MEAN = re.compile(r"m|means?", re.IGNORECASE)
_SD = re.compile(r"sds?|std|(std?|standard)dev(iations?)?", re.IGNORECASE)
_NUMBERING = re.compile(r"^(\(\d+\)|\d+[.)])\s*(?=\D)|^\d+\s+(?=\D)")
_NUMBER = re.compile(r"(?P<number>[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[*†‡ᵃᵇᶜ]*", re.IGNORECASE)
_BLANK = re.compile(r"[-—.]*")
_LAYOUT = (
    "Give one row for each variable: its name, columns headed M and SD, and its correlations "
    "in columns headed 1, 2, 3 or by name."
)


def read_moments(table: Table) -> tuple[PrintedMoments, Source]:
    first, *others = table.names
    if _MEAN.fullmatch(first):
        raise DataError(f"The table needs a first column headed Variable. {_LAYOUT}")
    mean, sd = (_heading(others, *kind) for kind in ((_MEAN, "M"), (_SD, "SD")))
    labels = _labels(table.read([first], categorical=[first])[0][first])
    names = [_NUMBERING.sub("", label) for label in labels]
    within("The number of variables", len(names), 2, MOST_VARIABLES)
    places = {
        heading: place
        for heading in others
        if heading not in (mean, sd) and (place := _place(heading, names)) is not None
    }
    columns, source = table.read([mean, sd, *places], categorical=places)
    cells = {heading: _cells(column) for heading, column in columns.items()}
    means, sds = ([_number(cell, heading) for cell in cells[heading]] for heading in (mean, sd))
    triangle: list[list[float | None]] = [[None] * row for row in range(len(names))]
    for heading, column in places.items():
        for row, cell in enumerate(cells[heading]):
            # The diagonal may hold a dash, a 1 or a reliability; none of them is needed.
            if row == column or (value := _number(cell, heading)) is None:
                continue
            i, j = max(row, column), min(row, column)
            if triangle[i][j] not in (None, value):
                raise DataError(
                    f"The table gives two correlations of {names[i]!r} with {names[j]!r}. "
                    "Keep only the triangle that you want to analyse."
                )
            triangle[i][j] = value
    needed = ["mean", "SD", *(f"correlation with {name!r}" for name in names)]
    for i, name in enumerate(names):
        if None in (values := [means[i], sds[i], *triangle[i]]):
            what = needed[values.index(None)]
            raise DataError(f"The row {name!r} has no {what}. {_LAYOUT} Remove any other rows.")
    return moments(names, means, sds, triangle), source


def _heading(headings: list[str], pattern: re.Pattern[str], name: str) -> str:
    found = [heading for heading in headings if pattern.fullmatch(re.sub(r"[\s._]", "", heading))]
    if len(found) != 1:
        raise DataError(f"The table needs exactly one column headed {name}. {_LAYOUT}")
    return found[0]


def _labels(column: Column) -> list[str]:
    labels = _cells(column)
    if not isinstance(column, FactorColumn) or not all(labels):
        raise DataError(f"The first column needs a heading and every variable's name. {_LAYOUT}")
    return labels


def _place(heading: str, names: list[str]) -> int | None:
    """Return the variable that a column holds correlations with, if it does."""
    if (name := _NUMBERING.sub("", heading)) in names:
        return names.index(name)
    number = re.fullmatch(r"\(?(\d{1,3})(\)|\.0?)?", heading)
    if number and not 1 <= int(number[1]) <= len(names):
        raise DataError(
            f"The table has a column headed {heading}, but {len(names)} variables. {_LAYOUT} "
            "Number the rows too, as in '3. Total', so that none is taken for a footer."
        )
    return int(number[1]) - 1 if number else None


def _cells(column: Column) -> list[str]:
    if isinstance(column, FactorColumn):
        return ["" if code < 0 else column.levels[code].strip() for code in column.codes]
    return ["" if math.isnan(value) else repr(value) for value in column.values.tolist()]


def _number(cell: str, heading: str) -> float | None:
    text = re.sub(r"\s", "", re.sub("[−–]", "-", cell))
    if _BLANK.fullmatch(text):
        return None
    # A comma in a correlation can only be a decimal mark; in a mean it might group thousands.
    text = re.sub(r"^([-+]?0?),", r"\1.", text)
    if number := _NUMBER.fullmatch(text):
        return float(number["number"])
    raise DataError(f"Column {heading!r} holds {cell!r}. Write a plain number there, such as 0.25.")
