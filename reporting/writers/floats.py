"""Place a manuscript's tables and figures so that text fills the pages around them.

Neither Word nor WeasyPrint can float a table: one that does not fit leaves the rest of its page
empty. So heights are estimated here, and each exhibit follows the first paragraph, from its
citation on, after which there is room for it. A wrong estimate costs only such a gap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import (
    Block,
    Document,
    Figure,
    Page,
    Paragraph,
    Section,
    Table,
)
from twicefit.reporting.document.text import Words, as_text, styled

from . import tables, wording
from .gallery import Gallery

_PAGE_HEIGHTS: dict[Page, int] = {"letter": 648, "a4": 698}
_SLACK = 10  # For the error of the estimates.


@dataclass(frozen=True, kw_only=True)
class Metrics:
    """How a format sets a manuscript, in points."""

    size: float
    leading: float
    indent: float
    around_heading: float
    around_exhibit: float
    """On each side. Neighbours share it."""
    note_size: float
    note_leading: float
    above_note: float
    row_leading: float
    """As a multiple of the table's font size."""
    around_row: float
    allowance: float = 1
    """See `tables.on_page`."""


def floated(document: Document, gallery: Gallery, metrics: Metrics) -> Document:
    if not document.is_manuscript:
        return document
    pages = _Pages(document.page, gallery, metrics)
    pages.add_lines(styled(document.title, "bold"))
    blocks = [
        replace(part, blocks=pages.arranged(part)) if isinstance(part, Section) else pages.add(part)
        for part in document.blocks
    ]
    return replace(document, blocks=tuple(blocks))


class _Pages:
    """Follows the text down the pages."""

    def __init__(self, page: Page, gallery: Gallery, metrics: Metrics) -> None:
        self.page, self.gallery, self.metrics = page, gallery, metrics
        self.height, self.width = _PAGE_HEIGHTS[page], tables.LINE_WIDTHS[page]
        self.used = 0.0
        self.follows_exhibit = False
        self.unplaced: list[Table | Figure] = []
        self.cited: set[str | None] = set()

    def arranged(self, section: Section) -> tuple[Block, ...]:
        """No exhibit leaves its main section."""
        self.unplaced = [each for each in walk(section.blocks) if isinstance(each, Table | Figure)]
        blocks = list(self._section(section).blocks)
        while self.unplaced:
            blocks += list(self._fitting()) or [self._place(self.unplaced[0])]
        return tuple(blocks)

    def add(self, block: Block) -> Block:
        if isinstance(block, Paragraph):
            self.add_lines(block.text, self.metrics.indent)
            self.cited.update(span.cites for span in as_text(block.text).spans)
        return block

    def add_lines(self, words: Words, indent: float = 0) -> None:
        size, leading = self.metrics.size, self.metrics.leading
        count = tables.line_count(words, self.width / size, indent / size)
        if self.follows_exhibit:
            self.used, self.follows_exhibit = self.used + self.metrics.around_exhibit, False
        room = int((self.height - self.used) // leading)
        if count <= room:
            self.used += count * leading
            return
        # No page takes just one line of a paragraph.
        kept = min(room, count - 2)
        self.used = (count - (kept if kept > 1 else 0)) * leading % self.height

    def _section(self, section: Section) -> Section:
        self.used += self.metrics.around_heading
        if section.starts_page or self.used + 3 * self.metrics.leading > self.height:
            self.used = 0
        self.add_lines(section.title)
        blocks: list[Block] = []
        for block in section.blocks:
            if isinstance(block, Table | Figure):
                self.cited.add(block.key)
            else:
                blocks.append(
                    self._section(block) if isinstance(block, Section) else self.add(block)
                )
            if isinstance(block, Paragraph) and not str(block.text).endswith(":"):
                blocks += self._fitting()
        return replace(section, blocks=tuple(blocks))

    def _fitting(self) -> Iterator[Block]:
        """Yield what has been cited and has room. A figure may pass a table, but not a figure."""
        firsts = {type(each): each for each in reversed(self.unplaced)}
        for exhibit in sorted(firsts.values(), key=self.unplaced.index):
            needed = self._height(exhibit)
            # One that needs most of a page would wait in vain for the top of one.
            is_tall = (
                needed > self.height - 6 * self.metrics.leading and self.used > self.height * 2 / 3
            )
            if exhibit.key in self.cited and (
                self.used + needed + _SLACK <= self.height or is_tall
            ):
                yield self._place(exhibit)
                yield from self._fitting()
                return

    def _place(self, exhibit: Table | Figure) -> Block:
        self.unplaced.remove(exhibit)
        needed = self._height(exhibit)
        is_pushed = self.used + needed > self.height >= needed
        self.used = ((0 if is_pushed else self.used) + needed) % self.height
        self.follows_exhibit = True
        return exhibit

    def _height(self, exhibit: Table | Figure) -> float:
        metrics = self.metrics
        title = 1 + tables.line_count(exhibit.title, self.width / metrics.size)
        notes = sum(
            metrics.above_note
            + metrics.note_leading * tables.line_count(note, self.width / metrics.note_size)
            for note in wording.notes(exhibit)
        )
        return metrics.around_exhibit + title * metrics.leading + self._body(exhibit) + notes

    def _body(self, exhibit: Table | Figure) -> float:
        if isinstance(exhibit, Figure):
            pictures = self.gallery.pictures(exhibit)
            return sum(self.width * each.height / each.width for each, _ in pictures)
        size, parts = tables.on_page(exhibit, self.page, allowance=self.metrics.allowance)
        rows: Sequence[int] = [n for part in parts for n in tables.lines_by_row(part)]
        return sum(rows) * size * self.metrics.row_leading + len(rows) * self.metrics.around_row
