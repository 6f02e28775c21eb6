"""How a text file is written: its encoding, separator and quotes."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from math import inf
from typing import Any

from charset_normalizer import from_bytes

from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.cells.numerals import is_numeral
from twicefit.formulas.data.settings import ReadSettings

from .content import Content
from .layout import TextRow

NO_DELIMITER = "\x1f"
"""A character that text does not hold, for files of one column."""

_DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "cp1252"}
_END = "\x1e"


def _own_csv_module() -> Any:
    """Load the csv parser afresh, so that its limit on a cell's length is ours alone to raise."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


_CSV = _own_csv_module()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    encoding: str
    delimiter: str
    quote: str
    escape: str | None
    declared: bool
    """The first line is Excel's sep=;"""

    @property
    def notes(self) -> list[str]:
        name = _DELIMITERS.get(self.delimiter, f"“{self.delimiter}”")
        separated = [f"{name}-separated"] if self.delimiter != NO_DELIMITER else []
        return [f"{self.encoding} text", *separated]


def find_dialect(content: Content, settings: ReadSettings) -> Dialect:
    encoding = settings.encoding or _encoding(content)
    lines, size = [], 0
    for line in islice(filter(str.strip, _lines(content, encoding, settings.header or 1)), 100):
        lines.append(line.rstrip("\r\n")[:5000])
        size += len(lines[-1])
        if size > 10_000 and len(lines) >= 10:
            break
    declared = re.fullmatch(r'"?sep=(.)"?\1*', lines[0]) if lines else None
    given = declared[1] if declared else None
    if settings.delimiter:
        given = _delimiter(settings.delimiter)
    # Commas in both names and numbers can outscore a semicolon or tab that is in every line.
    everywhere = [mark for mark in ";\t" if all(mark in line for line in lines)]
    candidates = [given] if given else everywhere or [*_DELIMITERS]
    found = _marks(lines[1:] if declared else lines, candidates)
    if not (found or given):
        raise DataError(f"The separator of {content.name} is unclear. Give it with --delimiter.")
    delimiter, quote, escape = found or ("", "", "")
    return Dialect(
        encoding=encoding,
        delimiter=given or delimiter or NO_DELIMITER,
        quote="'" if quote == "'" else '"',
        escape="\\" if escape == "\\" else None,
        declared=bool(declared),
    )


def _marks(lines: Sequence[str], delimiters: Sequence[str]) -> tuple[str, str, str] | None:
    """Return the delimiter, quote and escape. The detector is loaded only if there is a choice."""
    sample = "\n".join(lines).replace("\0", "") or " "
    present = [mark for mark in delimiters if mark in sample]
    if len(present) == 1 and all(present[0] in line for line in lines):
        starts_a_cell = rf"(?m)(^|{re.escape(present[0])}) *'"
        if "\\" not in sample and not re.search(starts_a_cell, sample):
            return present[0], '"', ""

    from clevercsv import Detector  # Its import walks all of Unicode, which takes 0.2 s.

    found = Detector().detect(sample, delimiters=delimiters)
    return (found.delimiter, found.quotechar, found.escapechar) if found else None


def split_rows(lines: Iterator[str], dialect: Dialect) -> Iterator[TextRow]:
    reader = _CSV.reader(
        chain(lines, [_END]),  # Only a quote that is never closed can swallow the last line.
        delimiter=dialect.delimiter,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    line = 1
    for cells in reader:
        if cells and cells[-1].endswith(_END):
            if cells == [_END]:
                return
            raise DataError(
                f"Line {line:,} opens a quote that is never closed. Close or remove it."
            )
        if reader.line_num > line and _are_whole_rows(cells, dialect.delimiter):
            raise DataError(
                f"A quote in line {line:,} is closed only in line {reader.line_num:,}, which "
                "makes one cell of several rows. Remove the stray quotes."
            )
        yield line, cells
        line = reader.line_num + 1


def file_rows(content: Content, dialect: Dialect) -> Iterator[TextRow]:
    rows = split_rows(_lines(content, dialect.encoding), dialect)
    return islice(rows, 1, None) if dialect.declared else rows


def _are_whole_rows(cells: list[str], delimiter: str) -> bool:
    rows = [text.split(delimiter) for text in delimiter.join(cells).splitlines() if text]
    return len(rows) > 1 and all(
        len(row) == len(cells) and any(is_numeral(cell.strip()) for cell in row) for row in rows
    )


def _lines(content: Content, encoding: str, first: int = 1) -> Iterator[str]:
    try:
        with content.open() as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
            lines = chain([text.readline().lstrip("\ufeff")], text)
            yield from islice(lines, first - 1, None)
    except UnicodeError as error:
        raise DataError(
            f"{content.name} is not {encoding} text throughout. Give its encoding with "
            "--encoding, or save it as UTF-8."
        ) from error
    except LookupError as error:
        raise DataError(f"{encoding!r} is no encoding. Try utf-8, cp1250 or the like.") from error


def _encoding(content: Content) -> str:
    # With no threshold, the library tells which encodings fit instead of how tidy the text looks.
    fitting = from_bytes(
        content.accented_block(), steps=1, threshold=inf, cp_isolation=[*_ENCODINGS]
    )
    for encoding, name in _ENCODINGS.items():
        if any(encoding in found.could_be_from_charset for found in fitting):
            return name
    raise not_text(content)


def not_text(content: Content) -> DataError:
    return DataError(
        f"{content.name} is neither text in UTF-8, UTF-16 or cp1252 nor a workbook, SPSS, Stata, "
        "SAS, R or Parquet file. Export it as CSV or, if it is text, give its --encoding."
    )


def _delimiter(given: str) -> str:
    named = {name: mark for mark, name in _DELIMITERS.items()} | {r"\t": "\t", "space": " "}
    delimiter = named.get(given.lower(), given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise DataError(f"--delimiter must be one character, tab or space, not {given!r}.")
    return delimiter
