"""Lay out a table for any format: where decimal points fall, and how columns share a line."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeAlias

from twicefit.reporting.document.blocks import Heading, Page, Row, Table
from twicefit.reporting.document.text import Span, Text, Words, as_text, runs

Measure: TypeAlias = Callable[[Span], float]

LINE_WIDTHS: dict[Page, int] = {"letter": 468, "a4": 451}
"""The points between APA's margins."""
GAP = 0.8  # Ems between columns.
INDENT = 1.0
HANGING = 0.6  # Of a label's later lines, so that they do not pass for rows.
FONT_SIZES = (11, 10, 9)
_LEAST_ALLOWANCE = 1.04  # With the gap, it keeps numbers whole in a wider font.
_FAIR_ALLOWANCE = 1.1  # More is not worth smaller type.
_NARROWEST_LABEL, _NARROWEST_PROSE = 9, 13  # Ems to which they may wrap.
_LONGEST_NUMBER = 32
_MOST_LINES_ON_A_PAGE = 36  # With the title, the headings and a note of several lines.
_UP_TO_POINT = re.compile(r"[<>≤≥(]? ?[−+±-]?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?=(\.\d+)?)")
_AFTER_BREAK = re.compile(r"(?<=[ –-])")
# Widths in Times, which STIX and Liberation Serif follow. The rest of ASCII is half an em.
_TIMES = {
    character: width
    for characters, width in {
        " ,.": 0.25,
        "/:;\\ijlt": 0.278,
        "²³¹⁰⁴⁵⁶⁷⁸⁹⁻": 0.32,
        "!()-I[]`fr‘’": 0.333,
        "Js": 0.389,
        "?acez“”": 0.444,
        "–αβηχ": 0.52,
        "FPS": 0.556,
        "ELTZ": 0.611,
        "BCR+<=>−×±": 0.675,
        "ADGHKNOQUVXYw": 0.722,
        "&m": 0.778,
        "%": 0.833,
        "M@W—∞": 0.93,
    }.items()
    for character in characters
}


@dataclass(frozen=True)
class Cell:
    text: Text
    whole: float | None = None
    """The width before the decimal point, if this is a number."""
    fraction: float = 0
    """The width from the point on."""
    suffix: float = 0
    """The part of that which follows the digits: asterisks, say."""


@dataclass(frozen=True)
class TableColumn:
    heading: Heading
    cells: tuple[Cell, ...]
    is_left: bool
    whole: float
    fraction: float
    """The room that the column's numbers need on either side of the point."""
    least: float
    most: float
    """The widths, with the gap, at which text wraps as far as is readable and does not wrap."""
    width: float = 0

    @property
    def wraps(self) -> bool:
        return self.width < self.most - 0.01

    @property
    def inset(self) -> float:
        """The margin that puts flush-left text under its centred heading in a wide column."""
        return max(0, self.width - self.most) / 2 if self.is_left else 0


def times_width(span: Span) -> float:
    """Estimate the width of a span in ems."""
    if "code" in span.styles:
        return 0.6 * len(span.text)
    width = sum(_TIMES.get(c) or (0.5 if c.isascii() else _other_width(c)) for c in span.text)
    return width * (0.7 if span.styles & {"sup", "sub"} else 1.06 if "bold" in span.styles else 1)


def _other_width(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    return 1 if unicodedata.east_asian_width(character) in "WF" else 0.62


def columns(table: Table, measure: Measure = times_width, em: float = 1) -> list[TableColumn]:
    """Measure each column; `em` is the size of an em in the units of `measure`."""
    if any(len(row.cells) > len(table.headings) for row in table.rows):
        raise ValueError(f"table {table.key!r} has a row with more cells than headings")
    found = [_column(table, index, measure, em) for index in range(len(table.headings))]
    widened: list[TableColumn] = []
    for spanner, group in spanners(found):
        word, line = _extents(spanner or "", measure, em)
        short = max(0, word + GAP * em - sum(column.least for column in group)) / len(group)
        spare = max(0, line + GAP * em - sum(column.most for column in group)) / len(group)
        widened += [
            replace(c, least=c.least + short, most=max(c.most + spare, c.least + short))
            for c in group
        ]
    return widened


def spanners(part: Sequence[TableColumn]) -> list[tuple[Words | None, list[TableColumn]]]:
    """Group neighbours under their spanner; a column without one stands alone."""
    groups = groupby(enumerate(part), lambda item: str(item[1].heading.spanner or "") or item[0])
    listed = [[column for _, column in group] for _, group in groups]
    return [(group[0].heading.spanner or None, group) for group in listed]


def on_page(
    table: Table, page: Page = "letter", *, allowance: float = 1
) -> tuple[int, list[list[TableColumn]]]:
    """Return the font size and the parts of a table: it wraps, shrinks, tightens, then splits.

    Columns leave room for a font up to `allowance` times as wide, if that costs no extra part.
    """
    measured, line = columns(table), LINE_WIDTHS[page]
    large, middle, small = FONT_SIZES
    if _least(measured) * small > line:
        tight = columns(_breakable(table))
        measured = tight if _least(tight) * small <= line else measured
    least, most = _least(measured), sum(column.most for column in measured)
    is_tight = least * small <= line < least * min(allowance, _LEAST_ALLOWANCE) * middle
    size = small if is_tight else middle
    if most * large <= line and least * min(allowance, _FAIR_ALLOWANCE) * large <= line:
        size = large
    room = line / size
    parts = []
    for part in fitted(measured, room):
        # Labels wrap for the least allowance only, unless they wrap in any case.
        unwrapped = room / sum(column.most for column in part)
        wanted = _LEAST_ALLOWANCE if unwrapped >= 1 else _FAIR_ALLOWANCE
        wider = max(1, min(allowance, room / _least(part), max(unwrapped, wanted)))
        roomy = [replace(c, least=c.least * wider, most=c.most * wider) for c in part]
        parts.append(_stretched(_widths(roomy, room), room))
    return size, parts


def _breakable(table: Table) -> Table:
    """Let an interval take two lines, a limit on each."""

    def loosened(cell: Words) -> Text:
        spans = as_text(cell).spans
        return Text(tuple(replace(span, styles=span.styles - {"nobreak"}) for span in spans))

    rows = (replace(row, cells=tuple(map(loosened, row.cells))) for row in table.rows)
    return replace(table, rows=tuple(rows))


def fitted(measured: list[TableColumn], room: float) -> list[list[TableColumn]]:
    """Split into as few parts as fit, each with the first column, and set the widths."""
    stub, *rest = measured
    free = room - stub.least
    units: list[list[TableColumn]] = []
    for _, group in spanners(rest):
        units += [group] if _least(group) <= free / 2 else [[column] for column in group]
    parts = _packed(units, free)
    for share in (1, 1.1, 1.25):  # Prefer parts of even width to a last part with one column.
        even = _packed(units, min(free, share * _least(rest) / len(parts)))
        if len(even) == len(parts):
            parts = even
            break
    return [_widths([stub, *part], room) for part in parts]


def keeps_with_next(rows: Sequence[Row], index: int) -> bool:
    """Say whether a page must not end after this row."""
    if is_short(rows) or index < 2 or index >= len(rows) - 2:
        return True
    has_members = rows[index + 1].indent > rows[index].indent
    return rows[index].has_rule or is_continued(rows, index) or has_members


def is_continued(rows: Sequence[Row], index: int) -> bool:
    """Say whether the next row shares this one's label, as standard errors do an estimate's."""
    following = rows[index + 1 : index + 2]
    return any(not str(row.cells[0]) and not row.has_rule for row in following)


def rows_of_label(rows: Sequence[Row], index: int) -> int:
    last = next(i for i in range(index, len(rows)) if not is_continued(rows, i))
    return last - index + 1


def is_short(rows: Sequence[Row]) -> bool:
    length = sum(1 + max((len(str(c)) for c in row.cells), default=0) // 40 for row in rows)
    return length <= _MOST_LINES_ON_A_PAGE


def fits_a_page(part: Sequence[TableColumn]) -> bool:
    """Unlike `is_short`, allow for the cells that wrap at their columns' widths."""
    return sum(lines_by_row(part)[-len(part[0].cells) :]) <= _MOST_LINES_ON_A_PAGE


def lines_by_row(part: Sequence[TableColumn]) -> list[int]:
    """Count the lines of each row, beginning with those of the spanners and the headings."""

    def lines(words: Words, group: Sequence[TableColumn]) -> int:
        return line_count(words, max(sum(column.width for column in group) - GAP, 1))

    spanned = [lines(words, group) for words, group in spanners(part) if words]
    columns = (
        [lines(c.heading.text, [c]), *(lines(cell.text, [c]) for cell in c.cells)] for c in part
    )
    return [*([max(spanned)] if spanned else []), *map(max, zip(*columns, strict=True))]


def line_count(words: Words, room: float, indent: float = 0) -> int:
    """Estimate how many lines of `room` ems the words take."""
    widths = [0.0]
    for span in runs(words):
        pieces = [span.text] if "nobreak" in span.styles else _AFTER_BREAK.split(span.text)
        for index, piece in enumerate(pieces):
            widths += [0.0] if index else []
            widths[-1] += times_width(Span(piece, span.styles))
    count, used = 1, indent
    for width in widths:
        if used and used + width > room + _TIMES[" "]:
            count, used = count + 1, 0
        used += width
    return count


def _column(table: Table, index: int, measure: Measure, em: float) -> TableColumn:
    heading = table.headings[index]
    texts = [as_text(row.cells[index] if index < len(row.cells) else "") for row in table.rows]
    # Flush left, short codes would stand far from the middle of their heading.
    are_codes = 2 * max((len(str(text)) for text in texts), default=0) < len(str(heading.text))
    is_left = index == 0 or (heading.align == "left" and not are_codes)
    is_decimal = not is_left and heading.align == "decimal"
    cells = tuple(
        _number(text, measure) if is_decimal and not row.is_centred else Cell(text)
        for text, row in zip(texts, table.rows, strict=True)
    )
    whole = max((cell.whole or 0 for cell in cells), default=0)
    fraction = max((cell.fraction for cell in cells), default=0)
    word, line = _extents(heading.text, measure, em)
    least, most = max(word, whole + fraction), max(line, whole + fraction)
    for row, cell in zip(table.rows, cells, strict=True):
        if cell.whole is None:
            indent = INDENT * em * row.indent if index == 0 else 0
            word, line = _extents(cell.text, measure, em)
            needed = _NARROWEST_PROSE if line >= 40 * em else _NARROWEST_LABEL if is_left else 0
            wrapped = max(word, min(line, needed * em))
            least, most = max(least, indent + wrapped), max(most, indent + line)
    return TableColumn(heading, cells, is_left, whole, fraction, least + GAP * em, most + GAP * em)


def _number(text: Text, measure: Measure) -> Cell:
    spans = runs(text)
    shown = "".join(span.text for span in spans)
    match = _UP_TO_POINT.match(shown)
    if not match or len(shown) > _LONGEST_NUMBER:
        return Cell(text)
    whole = measure(Span(match[0], spans[0].styles))
    fraction = max(0, sum(map(measure, spans)) - whole)
    return Cell(text, whole, fraction, fraction - measure(Span(match[1] or "", spans[0].styles)))


def _extents(words: Words, measure: Measure, em: float) -> tuple[float, float]:
    """Return the width of the longest word, up to a length worth breaking, and of the whole."""
    longest = current = total = 0.0
    for span in runs(words):
        total += measure(span)
        is_unbroken = "nobreak" in span.styles
        for index, word in enumerate([span.text] if is_unbroken else span.text.split(" ")):
            current = measure(Span(word, span.styles)) + (0 if index else current)
            longest = max(longest, min(current, (25 if is_unbroken else 14) * em))
    slack = 1.04 if measure is times_width else 1
    return longest * slack, total * slack


def _least(part: Sequence[TableColumn]) -> float:
    return sum(column.least for column in part)


def _packed(units: list[list[TableColumn]], room: float) -> list[list[TableColumn]]:
    parts: list[list[TableColumn]] = [[]]
    for unit in units:
        if parts[-1] and _least(parts[-1] + unit) > room + 1e-9:
            parts.append([])
        parts[-1] += unit
    return parts


def _widths(part: list[TableColumn], room: float) -> list[TableColumn]:
    """Give spare room first to the columns that need little of it to stop wrapping."""
    spare = max(0, room - _least(part))
    widths: dict[int, float] = {}
    for index in sorted(range(len(part)), key=lambda i: part[i].most - part[i].least):
        extra = min(part[index].most - part[index].least, spare / (len(part) - len(widths)))
        widths[index] = part[index].least + extra
        spare -= extra
    return [replace(column, width=widths[index]) for index, column in enumerate(part)]


def _stretched(part: list[TableColumn], room: float) -> list[TableColumn]:
    """Fill the line. The first column keeps its width, and so its heading stays over its text."""
    spare = room - sum(column.width for column in part)
    kept = 1 if len(part) > 1 else 0
    return part[:kept] + [replace(c, width=c.width + spare / len(part[kept:])) for c in part[kept:]]
