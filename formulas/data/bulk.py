"""Large text files with regular rows, read by Arrow outside the interpreter's lock."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..arrays import Flags
from .arrow import flags, matches, select, strings, to_numpy
from .cells import Request, from_texts
from .columns import column_of_cells, numeric_column
from .content import Content
from .dialect import Dialect, file_rows, split_rows
from .layout import Layout, is_foot
from .missing import missing_codes
from .numerals import are_bare, marks_shown
from .settings import DecimalMark
from .table import Column


def read_in_bulk(
    content: Content, dialect: Dialect, layout: Layout, requests: dict[int, Request]
) -> Iterator[Column] | None:
    """Read the columns, or return None if some row needs a closer look."""
    quotes = sum(
        block.count(quote)
        for block in content.blocks()
        if (quote := dialect.quote.encode()) in block
    )
    widths = {len(cells) for cells in layout.sample}
    if quotes % 2 or len(widths) > 1 or not _is_plain(content, dialect, layout):
        return None
    (width,) = widths
    if any(layout.header[width:]):
        return None
    reader = _Reader(content, dialect, layout, width, has_quotes=quotes > 0)
    marks = {at: mark for at in requests if (mark := _bare_mark(layout, at, requests[at]))}
    mark = Counter(marks.values()).most_common(1)[0][0] if marks else "point"
    floats = {at for at in marks if marks[at] == mark}
    codes = missing_codes(next(iter(requests.values())).settings, among_numbers=True)
    unnamed = range(len(layout.header), width)
    for attempt in range(3):
        try:
            arrays = reader.read([*requests, *unnamed], floats, mark, codes)
            if not all(_are_blank(arrays.pop(at)).all() for at in unnamed):
                return None
            kept = reader.filled_rows(arrays)
        except (pa.ArrowInvalid, UnicodeError) as error:
            culprit = re.match(r"In CSV column #(\d+).*conversion error to double", str(error))
            if not culprit:
                return None
            floats = floats - {int(culprit[1])} if attempt == 0 else set()
        else:
            return (_column(arrays.pop(at), kept, mark, requests[at]) for at in requests)
    return None


class _Reader:
    def __init__(
        self, content: Content, dialect: Dialect, layout: Layout, width: int, *, has_quotes: bool
    ) -> None:
        self._content, self._names = content, [str(at) for at in range(width)]
        first_line = next(line for line, _ in file_rows(content, dialect) if line > layout.line)
        self._read_options = csv.ReadOptions(
            skip_rows=first_line - 1,
            column_names=self._names,
            block_size=max(2**20, 2000 * width),
            encoding=codecs.lookup(dialect.encoding)
            .name.replace("utf-8", "utf8", 1)
            .removesuffix("-sig"),
        )
        self._parse_options = csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=has_quotes,
        )

    def read(
        self, positions: list[int], floats: set[int], mark: DecimalMark, codes: list[str]
    ) -> dict[int, pa.ChunkedArray]:
        types = {str(at): pa.float64() if at in floats else pa.large_string() for at in positions}
        options = csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=codes,
            decimal_point="," if mark == "comma" else ".",
        )
        with self._stream() as stream:
            table = csv.read_csv(stream, self._read_options, self._parse_options, options)
        return dict(zip(positions, table.columns, strict=True))

    def filled_rows(self, arrays: dict[int, pa.ChunkedArray]) -> Flags | None:
        """Mark the rows that have something in any column; None if all of them do."""
        if any(array.type == pa.float64() and not array.null_count for array in arrays.values()):
            return None
        empty = np.logical_and.reduce([_are_blank(array) for array in arrays.values()])
        if not empty.any():
            return None
        options = csv.ConvertOptions(
            column_types=dict.fromkeys(self._names, pa.string()), check_utf8=False
        )
        start = 0
        with self._stream() as stream:
            for batch in csv.open_csv(stream, self._read_options, self._parse_options, options):
                part = empty[start : start + len(batch)]
                start += len(batch)
                for array in batch.columns:
                    if not part.any():
                        break
                    part[part.copy()] = _are_blank(select(array, part))
        return ~empty if empty.any() else None

    def _stream(self) -> pa.NativeFile:
        held = self._content.held
        return pa.OSFile(str(self._content.path)) if held is None else pa.BufferReader(held)


def _column(
    array: pa.ChunkedArray, kept: Flags | None, mark: DecimalMark, request: Request
) -> Column:
    array = array if kept is None else select(array, kept)
    if array.type != pa.float64():
        return column_of_cells(from_texts(array, request))
    remarks = ["decimal commas"] if mark == "comma" else []
    if array.null_count:
        remarks.append(f"{array.null_count:,} blank or coded as missing")
    values = to_numpy(array, np.float64, null=np.nan)
    del array
    pa.default_memory_pool().release_unused()
    return numeric_column(values, request, remarks)


def _bare_mark(layout: Layout, position: int, request: Request) -> DecimalMark | None:
    """Return the decimal mark, if it is certain and the column starts as bare numbers."""
    codes = set(missing_codes(request.settings, among_numbers=True))
    cells = {row[position] for row in layout.sample} - codes
    shown = next(iter(marks_shown(cells)), None)
    default: DecimalMark | None = "point" if request.trusts_points else None
    mark = request.settings.decimal or shown or request.file_mark or default
    return mark if mark and not request.is_group and are_bare(strings(cells), mark).all() else None


def _are_blank(array: pa.Array | pa.ChunkedArray) -> Flags:
    return flags(array.is_null()) if array.type == pa.float64() else matches(array, r"[\s\pZ]*")


def _is_plain(content: Content, dialect: Dialect, layout: Layout) -> bool:
    """Say whether the file ends in data and has no spaces before quotes, which Arrow would keep."""
    with content.open() as stream:
        mark = stream.read(2) if dialect.encoding.upper() == "UTF-16" else b""
        stream.seek(max(2, content.size - 2**16) // 2 * 2)
        tail = (mark + stream.read()).decode(dialect.encoding, errors="ignore")
    if dialect.delimiter == " " or f"{dialect.delimiter} {dialect.quote}" in tail:
        return False
    last = tail.rstrip(f" \r\n{dialect.delimiter}\t").splitlines()[-1:]
    if not last or last[0].count(dialect.quote) % 2:
        return bool(last)
    cells = next(split_rows(iter(last), dialect))[1]
    cells = [*cells, *[""] * (len(layout.header) - len(cells))]
    return not is_foot(cells, layout, after_gap=True)
