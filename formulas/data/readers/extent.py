"""Refuse a workbook that is small on disk but would fill the memory once loaded."""

import re

from twicefit.formulas.common.errors import DataError

from .content import Content

MAX_CELLS = 30_000_000
"""From A1 to the last row and column with a value, since a sheet is loaded as a full rectangle."""

_FILLED_CELL = rb' r="%b"[^>]*+(?<!/)>'
_WIDE = re.compile(_FILLED_CELL % rb"([A-Z]{2,})\d+")
_LONG = re.compile(_FILLED_CELL % rb"[A-Z]+(\d{4,})")
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^>]*)?>")
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")


def check_extent(content: Content, cells: int) -> None:
    if cells > MAX_CELLS:
        raise DataError(
            f"{content.name} spans more than {MAX_CELLS:,} cells. Delete any stray cells far "
            "from the table, or export the table as CSV."
        )


def column_number(letters: bytes) -> int:
    """Count a sheet's columns from A, which is 1."""
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters[-9:]))))


def xlsx_cells(xml: bytes) -> int:
    letters = max(set(_WIDE.findall(xml)), key=lambda name: (len(name), name), default=b"Z")
    return column_number(letters) * max(map(int, set(_LONG.findall(xml))), default=999)


def ods_cells(xml: bytes) -> int:
    total = height = width = row = column = 0
    for kind, attributes in _ODS_PART.findall(xml):
        repeats = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
        if kind == b"table":
            total, height, width, row = total + height * width, 0, 0, 0
        elif kind == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                height, width = row, max(width, column)
    return total + height * width
