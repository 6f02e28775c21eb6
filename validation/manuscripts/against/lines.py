"""A text as sentences and rows, each with every number in it, whether or not it has a symbol."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from twicefit.validation.manuscripts.content import (
    CAPTION,
    SPANNED,
    CellGrid,
    Part,
    Place,
    Prose,
    one_line,
)
from twicefit.validation.manuscripts.notation import NUMBER, Numeral, number, plain
from twicefit.validation.manuscripts.tables import row_place, table_name, with_brackets_joined

_SENTENCE_END = re.compile(r"(?<!vs)(?<! al)[.!?][”\")]? (?=[A-Z(“\"*χβη])| ¶ ")
_TOKEN = re.compile(
    r"(?:Tables?|Figures?|Step|Model|Study) [A-Z]?\d{1,3}|(?<![A-Za-z]{2})(?<=[Rrηχfp]) ?2(?![\d.])"
    rf"|(?<![\w.])(?P<relation>[<>] ?)?(?P<number>(?!-? )(?!- ){NUMBER})"
)
_NOT_LETTERS = re.compile(r"[\W\d_²³¹⁰-⁹ᵃ-ᶻʰ-ʸⁿ]+")
_LONGEST = 2_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Statement:
    text: str
    place: Place
    part: int
    start: int
    """Its offset in a passage, or its row in a grid."""
    wording: str
    """Its letters, with # for each number."""
    numbers: tuple[Numeral, ...]
    table: str | None = None
    """The caption of a row's table."""
    heading: str = ""
    """Its first rows, which may hold the caption."""


def lines_of(parts: Sequence[Part]) -> Iterator[Statement]:
    for position, part in enumerate(parts):
        yield from (
            _rows(part, position) if isinstance(part, CellGrid) else _sentences(part, position)
        )


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _sentences(passage: Prose, part: int) -> Iterator[Statement]:
    text, start, line = plain(passage.text), 0, passage.place.line
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        wording, numbers = _read(text[start:end])
        yield Statement(
            text=one_line(passage.text[start:end][:_LONGEST]),
            place=replace(passage.place, line=line),
            part=part,
            start=start,
            wording=wording,
            numbers=numbers,
        )
        line, start = line and line + passage.text.count("\n", start, end), end


def _rows(grid: CellGrid, part: int) -> Iterator[Statement]:
    heading = " ".join(row.cells[0][:200] for row in grid.rows[:3] if row.cells)
    placed = [replace(row, position=position) for position, row in enumerate(grid.rows)]
    for row in with_brackets_joined(placed):
        cells = [cell for cell in row.cells if cell not in ("", SPANNED)]
        wording, numbers = _read(" | ".join(map(plain, cells)))
        yield Statement(
            text=" | ".join(cells)[:_LONGEST],
            place=row_place(
                row,
                table_name(grid.caption if CAPTION.match(grid.caption) else heading),
                row.cells[0] if row.cells else "",
            ),
            part=part,
            start=row.position,
            wording=wording,
            numbers=numbers,
            table=grid.caption[:_LONGEST],
            heading=heading,
        )


def _read(text: str) -> tuple[str, tuple[Numeral, ...]]:
    pieces, numbers, done = [], [], 0
    for found in _TOKEN.finditer(text[:_LONGEST]):
        pieces.append(letters(text[done : found.start()]))
        done = found.end()
        if found["number"]:
            pieces.append("#")
            numbers.append(number(found["number"], found["relation"] or "="))
    return "".join(pieces) + letters(text[done:_LONGEST]), tuple(numbers)
