"""A document as the passages and grids that a reader of manuscripts would make of it."""

from collections.abc import Iterable, Iterator

from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Document,
    Figure,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Words, runs
from twicefit.validation.manuscripts.content import (
    CellGrid,
    GridRow,
    Part,
    Place,
    Prose,
    one_line,
    raised,
)

# Their numbers depend on the machine or the day, and not on the data.
_NOT_RESULTS = ("cross_check", "reproduction", "references")


def parts_of(document: Document) -> list[Part]:
    return list(_parts(document.blocks))


def _parts(blocks: Iterable[Block]) -> Iterator[Part]:
    for block in blocks:
        match block:
            case Section() if (block.key or "").rpartition(".")[2] not in _NOT_RESULTS:
                yield from _parts(block.blocks)
            case Paragraph() | Verdict():
                yield from _passages([block.text])
            case Bullets():
                yield from _passages(w for w in block.items if "significant digits" not in str(w))
            case Figure():
                yield from _passages([block.note])
            case Table():
                rows = (GridRow(tuple(map(_text, row.cells)), Place()) for row in block.rows)
                yield CellGrid(rows=tuple(rows), caption=_text(block.title))
                yield from _passages([block.note, *block.specific_notes])


def _passages(texts: Iterable[Words]) -> Iterator[Prose]:
    return (Prose(_text(words), Place()) for words in texts)


def _text(words: Words) -> str:
    return one_line("".join(raised(s.text) if "sup" in s.styles else s.text for s in runs(words)))
