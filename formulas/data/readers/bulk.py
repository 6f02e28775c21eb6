"""Large text files with regular rows, read by Arrow outside the interpreter's lock."""

import codecs
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.arrow import among, matches, select, strings, to_numpy
from twicefit.formulas.data.cells.answers import may_be_ticked_boxes
from twicefit.formulas.data.cells.columns import column_of_cells, numeric_column
from twicefit.formulas.data.cells.missing import missing_codes
from twicefit.formulas.data.cells.numerals import are_bare, marks_shown
from twicefit.formulas.data.cells.untyped import Request, from_texts
from twicefit.formulas.data.settings import DecimalMark
from twicefit.formulas.data.table import Column

from .content import Content
from .dialect import Dialect, file_rows, split_rows
from .foot import FootRow, data_rows
from .layout import Layout

_Array: TypeAlias = Floats | pa.ChunkedArray
"""A column's numbers, with NaN for blanks and codes, or else its texts."""


def read_in_bulk(
    content: Content,
    dialect: Dialect,
    layout: Layout,
    requests: dict[int, Request],
    foot: list[FootRow],
) -> Iterator[Column] | None:
    """Read the columns, or return None if some row needs a closer look."""
    quote = dialect.quote.encode()
    quotes = sum(_count(block, quote) for block in content.blocks() if quote in block)
    above = b"".join(content.head(2**16).splitlines()[: layout.start - 1])
    has_quotes = quotes > above.count(quote)  # Many programs quote only the header.
    width, *other_widths = {len(cells) for cells in layout.sample}
    if quotes % 2 or other_widths or any(layout.header[width:]):
        return None
    if layout.preview_marks:  # Previews can stand anywhere, and questions can span lines.
        return None
    size = _size_without_foot(content, dialect, layout, foot)
    if size is None:
        return None
    reader = _Reader(content, dialect, layout, width=width, size=size, has_quotes=has_quotes)
    marks = {at: mark for at in requests if (mark := _bare_mark(layout, at, requests[at]))}
    mark = Counter(marks.values()).most_common(1)[0][0] if marks else "point"
    floats = {at for at in marks if marks[at] == mark}
    # A code that holds for only some of the columns is dropped later.
    each = [missing_codes(request.settings, among_numbers=True) for request in requests.values()]
    codes = [code for code in each[0] if all(code in others for others in each)]
    unnamed = range(len(layout.header), width)
    for attempt in range(3):
        try:
            arrays = reader.read([*requests, *unnamed], floats, mark, codes)
            if not all(_are_blank(arrays.pop(at)).all() for at in unnamed):
                return None
            if _repeats_header(arrays, layout):
                return None
            if has_quotes and _has_padded_quotes(arrays, dialect):
                return None
            kept = reader.filled_rows(arrays)
        except (pa.ArrowInvalid, UnicodeError) as error:
            culprit = re.match(r"In CSV column #(\d+).*conversion error to double", str(error))
            if not culprit:
                return None
            floats = floats - {int(culprit[1])} if attempt == 0 else set()
        else:
            if has_quotes and _line_count(content) > layout.start - 1 + len(arrays[min(arrays)]):
                deque(file_rows(content, dialect), 0)  # Refuses quotes that swallow rows.
            return (_column(arrays.pop(at), kept, mark, requests[at]) for at in requests)
    return None


class _Reader:
    def __init__(
        self,
        content: Content,
        dialect: Dialect,
        layout: Layout,
        *,
        width: int,
        size: int,
        has_quotes: bool,
    ) -> None:
        self._content, self._size = content, size
        self._names = [str(at) for at in range(width)]
        self._read_options = csv.ReadOptions(
            skip_rows=layout.start - 1,
            column_names=self._names,
            block_size=max(2**19, 2000 * width),  # Arrow holds 32 blocks in readiness.
            encoding=dialect.encoding,
            use_threads=False,  # Threads cost more processor time and memory than they save.
        )
        self._parse_options = csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=has_quotes,
        )

    def read(
        self, positions: list[int], floats: set[int], mark: DecimalMark, codes: list[str]
    ) -> dict[int, _Array]:
        types = {str(at): pa.float64() if at in floats else pa.large_string() for at in positions}
        options = csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=codes,
            decimal_point="," if mark == "comma" else ".",
        )
        # A bytearray grows in place, so that no column is ever held twice.
        numbers = {at: bytearray() for at in floats}
        texts: dict[int, list[pa.Array]] = {at: [] for at in positions if at not in floats}
        with self._stream() as stream:
            batches = csv.open_csv(stream, self._read_options, self._parse_options, options)
            while run := list(islice(batches, 16)):
                table = pa.Table.from_batches(run)
                for at, held in numbers.items():
                    held += to_numpy(table[str(at)], np.float64, null=np.nan).data
                for at, chunks in texts.items():
                    chunks.append(table[str(at)].combine_chunks())
        pa.default_memory_pool().release_unused()
        return {
            at: np.frombuffer(numbers[at]) if at in floats else pa.chunked_array(texts[at])
            for at in positions
        }

    def filled_rows(self, arrays: dict[int, _Array]) -> Flags | None:
        """Mark the rows that have something in any column; None if all of them do."""
        empty = np.ones(len(next(iter(arrays.values()))), dtype=bool)
        for array in sorted(arrays.values(), key=_is_text):
            empty &= _are_blank(array)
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
        file = pa.OSFile(str(self._content.path)) if held is None else pa.BufferReader(held)
        return file.get_stream(0, self._size)


def _column(array: _Array, kept: Flags | None, mark: DecimalMark, request: Request) -> Column:
    if _is_text(array):
        return column_of_cells(from_texts(array if kept is None else select(array, kept), request))
    values = array if kept is None else array[kept]
    remarks = ["decimal commas"] if mark == "comma" else []
    if n_blank := np.count_nonzero(_are_blank(values)):
        remarks.append(f"{n_blank:,} blank or coded as missing")
    return numeric_column(values, request, remarks)


def _bare_mark(layout: Layout, position: int, request: Request) -> DecimalMark | None:
    """Return the decimal mark, if it is certain and the column starts as bare numbers."""
    codes = set(missing_codes(request.settings, among_numbers=True))
    cells = {row[position] for row in layout.sample} - codes
    shown = next(iter(marks_shown(cells)), None)
    default: DecimalMark | None = "point" if request.trusts_points else None
    mark = request.settings.decimal or shown or request.file_mark or default
    if mark is None or request.is_group or "categories" in request.settings.read_as:
        return None
    texts = strings(cells)
    if mark == "comma" and may_be_ticked_boxes(texts, request):
        return None
    return mark if are_bare(texts, mark).all() else None


def _repeats_header(arrays: dict[int, _Array], layout: Layout) -> bool:
    """Say whether some row may be the header again. No column of floats can have such a row."""
    if not all(map(_is_text, arrays.values())):
        return False
    return any(
        all(
            among(pc.utf8_trim(pc.unique(array), '\ufeff" '), [heading[at]]).any()
            for at, array in arrays.items()
            if at < len(heading)
        )
        for heading in layout.headings
    )


def _has_padded_quotes(arrays: dict[int, _Array], dialect: Dialect) -> bool:
    """Arrow keeps the quotes of a cell that starts with a space."""
    return any(
        pc.any(pc.starts_with(array, " ")).as_py()
        and matches(array, f"(?s) +{dialect.quote}.*").any()
        for array in arrays.values()
        if _is_text(array)
    )


def _line_count(content: Content) -> int:
    return sum(_count(block, b"\n") or _count(block, b"\r") for block in content.blocks())


def _count(block: bytes, byte: bytes) -> int:
    """Count several times faster than `bytes.count`, and outside the interpreter's lock."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte)))


def _is_text(array: _Array) -> bool:
    return not isinstance(array, np.ndarray)


def _are_blank(array: _Array) -> Flags:
    return matches(array, r"[\s\pZ]*") if _is_text(array) else np.isnan(array)


def _size_without_foot(
    content: Content, dialect: Dialect, layout: Layout, foot: list[FootRow]
) -> int | None:
    """Count the bytes up to the last row of data; None if the file's end does not show it."""
    with content.open() as stream:
        order_mark = stream.read(2) if codecs.lookup(dialect.encoding).name == "utf-16" else b""
        stream.seek(max(2, content.size - 2**16) // 2 * 2)
        tail = (order_mark + stream.read()).decode(dialect.encoding, errors="ignore")
    if dialect.delimiter == " " or f"{dialect.delimiter} {dialect.quote}" in tail:
        return None
    lines = io.StringIO(tail, newline="").readlines()[1:][-200:]
    while "".join(lines).count(dialect.quote) % 2:
        del lines[0]
    non_cases = Counter[str]()
    try:
        rows = list(split_rows(iter(lines), dialect))
        kept = list(data_rows(rows, replace(layout, start=1), None, foot, non_cases))
    except DataError:
        return None
    if len(kept) < 2 or non_cases:
        return None
    end = next((line for line, _ in rows if line > kept[-1][0]), len(lines) + 1)
    preamble = len("".encode(dialect.encoding))
    return content.size - len("".join(lines[end - 1 :]).encode(dialect.encoding)) + preamble
