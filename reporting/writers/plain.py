"""Blocks as lines of monospaced text, for the terminal and for plain strings."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.text import Text as Line

from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Code,
    Figure,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Span, Words, as_text, printable, runs

from . import tables, wording
from .tables import Cell, TableColumn

UNLIMITED = sys.maxsize
_WIDEST_TABLE = 120
_GAP = 2
_STYLES = {"italic": "italic", "bold": "bold", "code": "cyan"}
_TONES = {"good": "green", "caution": "yellow", "bad": "red", "neutral": "none"}
_SHIFTS = {
    "sup": ("^", "0123456789−abcdefgh,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵃᵇᶜᵈᵉᶠᵍʰ,"),
    "sub": ("_", "0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
_GLUE = "\ufdd0"  # Stands for an unbreakable space while wrapping; `printable` never lets it in.
_CONSOLE = Console(width=80, color_system=None)


def fragment(blocks: Sequence[Block]) -> str:
    return "\n".join(line.plain.rstrip() for line in lines(blocks, UNLIMITED))


def lines(blocks: Sequence[Block], width: int) -> Iterator[Line]:
    for index, block in enumerate(blocks):
        if index:
            yield Line()
        match block:
            case Section():
                yield from wrapped(block.title, width, "bold underline")
                yield Line()
                yield from lines(block.blocks, width)
            case Paragraph():
                yield from wrapped(block.text, width, "dim" if block.role == "aside" else "")
            case Verdict():
                line = _line(wording.prose(block), width)
                line.stylize(_TONES[block.tone], 0, len(_line(wording.lead(block), width)))
                yield from _folded(line, width)
            case Bullets():
                for item in block.items:
                    for row, line in enumerate(wrapped(item, width - 2)):
                        yield Line("  " if row else "- ") + line
            case Code():
                yield from (Line(f"    {printable(line)}") for line in block.text.split("\n"))
            case Table() | Figure():
                yield from wrapped(wording.label(block), width)
                yield from wrapped(wording.title(block), width)
                if isinstance(block, Table):
                    yield from _table(block, min(width, _WIDEST_TABLE))
                else:
                    yield from wrapped(f"[{block.alt}]", width)
                for note in wording.notes(block):
                    yield from wrapped(note, width)


def wrapped(words: Words, width: int, style: str = "") -> list[Line]:
    line = _line(words, width)
    line.stylize(style)
    return _folded(line, width)


def flat(span: Span) -> str:
    """Raise or lower a span with Unicode's own characters, or else mark it with ^ or _."""
    for style, (mark, usual, shifted) in _SHIFTS.items():
        if style in span.styles and span.text.strip("*†"):
            is_possible = set(span.text) <= set(usual)
            return (
                span.text.translate(str.maketrans(usual, shifted))
                if is_possible
                else mark + span.text
            )
    return span.text


def _line(words: Words, width: int) -> Line:
    line = Line()
    for span in runs(words):
        is_glued = "nobreak" in span.styles and cell_len(span.text) < width - 1
        style = " ".join(style for name, style in _STYLES.items() if name in span.styles)
        line.append(flat(span).replace(" ", _GLUE) if is_glued else flat(span), style)
    return line


def _folded(line: Line, width: int, justify: JustifyMethod | None = None) -> list[Line]:
    folded = [line] if line.cell_len <= width else list(line.wrap(_CONSOLE, max(width, 2)))
    for part in folded:
        part.rstrip()
        part.plain = part.plain.replace(_GLUE, " ")
        if justify:
            spare = max(0, width - part.cell_len)
            part.pad_left(spare // 2 if justify == "center" else 0)
            part.pad_right(spare - spare // 2 if justify == "center" else spare)
    return folded


def _table(table: Table, width: int) -> Iterator[Line]:
    em = _GAP / tables.GAP
    measured = tables.columns(table, lambda span: cell_len(flat(span)), em)
    whole = [replace(c, least=math.ceil(c.least), most=math.ceil(c.most)) for c in measured]
    for index, part in enumerate(tables.fitted(whole, width + _GAP)):
        if index:
            yield from [Line(), *wrapped(wording.label(table, continued=True), width)]
        rule = Line("─" * _room(part))
        yield rule
        groups = tables.spanners(part)
        if any(spanner for spanner, _ in groups):
            yield from _row([_centred(spanner or "", _room(group)) for spanner, group in groups])
            yield from _row([[Line(("─" if s else " ") * _room(group))] for s, group in groups])
        heads = [_cell(column, Cell(as_text(column.heading.text))) for column in part]
        yield from _row(heads)
        yield rule
        for number, row in enumerate(table.rows):
            stub = _cell(part[0], part[0].cells[number], 2 * row.indent)
            yield from _row([stub, *(_cell(column, column.cells[number]) for column in part[1:])])
        yield rule


def _room(group: Sequence[TableColumn]) -> int:
    return sum(int(column.width) for column in group) - _GAP


def _centred(words: Words, room: int) -> list[Line]:
    return _folded(_line(words, room + 2), room, "center")


def _cell(column: TableColumn, cell: Cell, indent: int = 0) -> list[Line]:
    room = _room([column])
    if cell.whole is not None:
        indent = int((room - column.whole - column.fraction) // 2 + column.whole - cell.whole)
    elif not column.is_left:
        return _centred(cell.text, room)
    parts = _folded(_line(cell.text, room - indent + 2), room - indent, "left")
    return [Line(" " * indent) + part for part in parts]


def _row(cells: list[list[Line]]) -> Iterator[Line]:
    for parts in zip_longest(*cells):
        filled = (
            Line(" " * cell[0].cell_len) if part is None else part
            for part, cell in zip(parts, cells, strict=True)
        )
        line = Line(" " * _GAP).join(filled)
        line.rstrip()
        yield line
