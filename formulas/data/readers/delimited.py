"""CSV and TSV files."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import pyarrow as pa

from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.arrow import strings
from twicefit.formulas.data.cells.columns import column_of_cells
from twicefit.formulas.data.cells.numerals import is_numeral, marks_shown
from twicefit.formulas.data.cells.untyped import Request, from_texts
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column

from .base import BaseTable
from .bulk import read_in_bulk
from .content import Content
from .dialect import NO_DELIMITER, Dialect, file_rows, find_dialect
from .foot import FootRow, data_rows
from .layout import Layout, TextRow, find_layout, is_empty

BULK_BYTES = 2**17
"""Larger files are read by Arrow, if their rows are regular."""
_BATCH_CELLS = 200_000
_EUROSTAT = re.compile(r"[\w,]+\\(time|time_period|geo)", re.IGNORECASE)
_NO_QUOTE = "\x1d"
_LOCATED_ROWS = 500_000
"""A message gives the line of a row up to this one; finding later lines takes too long."""


class DelimitedTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings) -> None:
        dialect = find_dialect(content, settings)
        layout = find_layout(file_rows(content, dialect), content.name, settings, unit="line")
        if not settings.delimiter and _is_one_column_with_commas(content, dialect, layout):
            dialect = replace(dialect, delimiter=NO_DELIMITER)
            layout = find_layout(file_rows(content, dialect), content.name, settings, unit="line")
        elif _has_row_names(content, dialect, layout):
            notes = [*layout.notes, "first cell of each row taken as its name"]
            layout = replace(layout, header=[None, *layout.header], notes=notes)
        elif dialect.delimiter == NO_DELIMITER and _is_spaced(layout):
            raise DataError(
                f"{content.name} seems to have spaces between its columns. Give --delimiter "
                "space, or --delimiter tab if it is one column."
            )
        super().__init__(content, layout.header, settings, dialect.notes + layout.notes)
        self._content, self._dialect, self._layout = content, dialect, layout
        self.labels = layout.labels

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        delimiter = self._dialect.delimiter
        marks = marks_shown(set(chain.from_iterable(self._layout.sample)))
        # Between commas, a quoted "1,2" is as likely a list of answers as a number.
        is_clear = len(marks) == 1 and not (delimiter == "," and "comma" in marks)
        has_flags = bool(_EUROSTAT.fullmatch(self._layout.header[0] or ""))
        requests = {
            position: replace(
                request,
                file_mark=next(iter(marks)) if is_clear else None,
                trusts_points=delimiter not in (";", NO_DELIMITER) and marks != {"comma"},
                has_points="point" in marks,
                has_flags=has_flags and position > 0,
                place=self._place,
            )
            for position, request in requests.items()
        }
        if self._content.size > BULK_BYTES and not self.settings.rows:
            columns = read_in_bulk(self._content, self._dialect, self._layout, requests, self.foot)
            if columns is not None:
                return columns
        return self._read_by_row(requests)

    def _read_by_row(self, requests: dict[int, Request]) -> Iterator[Column]:
        chunks: dict[int, list[pa.Array]] = {position: [] for position in requests}
        rows = self._rows(self.foot, self.non_cases)
        batch_size = 1 + _BATCH_CELLS // len(self._layout.header)
        while batch := [cells for _, cells in islice(rows, batch_size)]:
            for position, column in chunks.items():
                column.append(strings([cells[position] for cells in batch]))
        for position, request in requests.items():
            texts = pa.chunked_array(chunks.pop(position), pa.large_string())
            yield column_of_cells(from_texts(texts, request))

    def _rows(self, foot: list[FootRow], non_cases: Counter[str]) -> Iterator[TextRow]:
        header, rows = self._layout.header, file_rows(self._content, self._dialect)
        width = max(at for at, name in enumerate(header, 1) if name)
        for line, cells in data_rows(rows, self._layout, self.settings.rows, foot, non_cases):
            if len(cells) < width or not is_empty(cells[len(header) :]):
                noun = "cell" if len(cells) == 1 else "cells"
                raise DataError(
                    f"Line {line:,} of {self._content.name} has {len(cells):,} "
                    f"{noun}, but the header (line {self._layout.line}) "
                    f"has {width:,}. Give every row one cell for each column, with quotes around "
                    "a cell that holds the separator; or set --header, --delimiter or --rows."
                )
            yield line, cells

    def _place(self, index: int) -> str | None:
        if index >= _LOCATED_ROWS:
            return None
        return f"line {next(islice(self._rows([], Counter()), index, None))[0]:,}"


def _is_one_column_with_commas(content: Content, dialect: Dialect, layout: Layout) -> bool:
    return (
        dialect.delimiter == ","
        and len(layout.header) == 1
        and any(len(cells) > 1 and cells[-1] for cells in layout.sample)
        and not _starts_quoted(content, dialect, layout)
    )


def _is_spaced(layout: Layout) -> bool:
    width, rows = len((layout.header[0] or "").split()), [row[0].split() for row in layout.sample]
    return width > 1 and all(len(row) >= width and any(map(is_numeral, row)) for row in rows)


def _has_row_names(content: Content, dialect: Dialect, layout: Layout) -> bool:
    """Recognise R's write.table, whose header has no cell for the row names."""
    firsts = [cells[0] for cells in layout.sample]
    return (
        all(len(cells) == len(layout.header) + 1 for cells in layout.sample)
        and any(cells[-1] for cells in layout.sample)
        and len(set(firsts)) == len(firsts)
        and (
            _starts_quoted(content, dialect, layout)
            # Unquoted, the extra cell may be the tail of a decimal comma, or a column of remarks.
            or (
                dialect.delimiter != ","
                and all(cells[-1] for cells in layout.sample)
                and (firsts[0] == "1" or not any(map(is_numeral, firsts)))
            )
        )
    )


def _starts_quoted(content: Content, dialect: Dialect, layout: Layout) -> bool:
    unquoted = file_rows(content, replace(dialect, quote=_NO_QUOTE))
    first = next(cells for line, cells in unquoted if line >= layout.start and not is_empty(cells))
    return bool(first[0].startswith(dialect.quote))
