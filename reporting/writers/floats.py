"""Place a manuscript's tables and figures so that text fills the pages around them.

Neither Word nor WeasyPrint can float a table: one that does not fit leaves the rest of its page
empty. So heights are estimated here, and each exhibit follows the first paragraph, from its
citation on, after which there is room for it. A wrong estimate costs only such a gap.
A few ways of setting the pages are tried, and the plainest of those that cost least is taken.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf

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
from twicefit.reporting.document.text import Text, Words, as_text, styled

from . import tables, wording
from .gallery import Gallery
from .ties import tied

_PAGE_HEIGHTS: dict[Page, int] = {"letter": 648, "a4": 698}
_SLACK = 10  # For the error of the estimates.
_SMALL_GAP, _GAP, _LARGE_GAP = 0.13, 0.18, 0.3  # Shares of a page.
_UNDER_SPANNER = 3  # Its rule, and the space above that.
_GROWTHS = (40, 0)  # Of a figure's height, in points. The first suits its width better.
_COSTS = {
    "gap": 1,
    "exhibit two pages after its citation": 1,
    "lines that may spill": 1,
    "exhibit under the first subheading": 1,
    "large gap": 2,
    "few lines on a page": 3,
    "exhibit under a later subheading": 3,
    "page": 5,
}


@dataclass(frozen=True, kw_only=True)
class Metrics:
    """How a format sets a manuscript, in points."""

    size: float
    leading: float
    indent: float
    around_heading: float
    around_exhibit: float
    """On each side. Neighbours share it."""
    above_exhibit: float
    """The part of that which is dropped at the top of a page."""
    note_size: float
    note_leading: float
    above_note: float
    row_leading: float
    """As a multiple of the table's font size."""
    around_row: float
    figure_scale: float = 1
    allowance: float = 1
    """See `tables.on_page`."""


@dataclass(frozen=True, kw_only=True)
class _Liberties:
    gap: float = 0
    """The share of a page that may stay empty so that an exhibit stays by its citation."""
    strays: float = inf
    """How many of the first subheadings may come between an exhibit and its citation."""
    may_part: bool = False
    """A paragraph may be parted at its seam."""
    closes: bool = False
    """The last exhibit follows all the text, which then leaves no few lines over for a page."""
    may_pass: bool = False
    """A figure may come before a table that was cited first, and a table before a figure."""
    growth: float = 0
    """The points by which a figure of one panel is taller than usual."""


_PLAINEST_FIRST = (
    _Liberties(gap=_SMALL_GAP, strays=0),
    _Liberties(strays=0, may_pass=True),
    _Liberties(strays=1),
    _Liberties(gap=_SMALL_GAP),
    _Liberties(),
    _Liberties(may_part=True),
    _Liberties(closes=True),
    _Liberties(may_pass=True),
    _Liberties(may_part=True, may_pass=True),
)


def floated(
    document: Document, gallery: Gallery, settings: Sequence[Metrics]
) -> tuple[Document, Metrics]:
    """Return the document rearranged, and which of the `settings` to set it in.

    They share an allowance. A later one is taken where it saves a page or a fault.
    """
    if not document.is_manuscript:
        return document, settings[0]
    extent = cache(partial(_extent, document.page, gallery, settings[0].allowance))
    line_count = cache(_line_count)
    trials = [
        _Pages(document, metrics, replace(liberties, growth=growth), extent, line_count)
        for metrics in settings
        for liberties in _PLAINEST_FIRST
        for growth in _GROWTHS
    ]
    best = min(trials, key=lambda each: each.count * _COSTS["page"] + each.faults)
    return best.document, best.metrics


def _line_count(words: Words, room: float, indent: float) -> int:
    return tables.line_count(tied(words), room, indent)


def _extent(
    page: Page, gallery: Gallery, allowance: float, exhibit: Table | Figure
) -> tuple[float, int]:
    """Return a figure's full height, or that of a table's lines set solid and its rows."""
    if isinstance(exhibit, Figure):
        pictures = gallery.pictures(exhibit)
        return sum(tables.LINE_WIDTHS[page] * each.height / each.width for each, _ in pictures), 0
    size, parts = tables.on_page(exhibit, page, allowance=allowance)
    rows = [n for part in parts for n in tables.lines_by_row(part)]
    has_spanner = any(each.spanner for each in exhibit.headings)
    return sum(rows) * size + (_UNDER_SPANNER if has_spanner else 0), len(rows)


def _parted(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph) and block.seam:
            spans = as_text(block.text).spans
            yield Paragraph(Text(spans[: block.seam]))
            yield Paragraph(Text(spans[block.seam + 1 :]))  # Less the space between them.
        else:
            yield block


class _Pages:
    """Follows the text down the pages."""

    def __init__(
        self,
        document: Document,
        metrics: Metrics,
        liberties: _Liberties,
        extent: Callable[[Table | Figure], tuple[float, int]],
        line_count: Callable[[Words, float, float], int],
    ) -> None:
        self.metrics, self.liberties = metrics, liberties
        self.extent, self.line_count = extent, line_count
        self.height, self.width = _PAGE_HEIGHTS[document.page], tables.LINE_WIDTHS[document.page]
        self.count, self.faults, self.used = 1, 0, 0.0
        self.follows_exhibit, self.subheadings = False, 0
        self.unplaced: list[Table | Figure] = []
        self.cited: dict[str | None, int] = {}
        """The page on which each exhibit is first cited."""
        self.add_lines(styled(document.title, "bold"))
        blocks = [
            replace(part, blocks=self.arranged(part))
            if isinstance(part, Section)
            else self.add(part)
            for part in document.blocks
        ]
        self.document = replace(document, blocks=tuple(blocks))

    def arranged(self, section: Section) -> tuple[Block, ...]:
        """No exhibit leaves its main section."""
        self.unplaced = [each for each in walk(section.blocks) if isinstance(each, Table | Figure)]
        return (*self._section(section).blocks, *self._waiting())

    def _waiting(self) -> Iterator[Block]:
        """Yield all that has been cited, whatever gaps that leaves."""
        while self.unplaced and self.unplaced[0].key in self.cited:
            yield from list(self._fitting()) or [self._place(self.unplaced[0])]

    def add(self, block: Block) -> Block:
        if isinstance(block, Paragraph):
            self.add_lines(block.text, self.metrics.indent)
            for span in as_text(block.text).spans:
                self.cited.setdefault(span.cites, self.count)
        return block

    def add_lines(self, words: Words, indent: float = 0) -> None:
        size, leading = self.metrics.size, self.metrics.leading
        count = self.line_count(words, self.width / size, indent / size)
        if self.follows_exhibit:
            self.used, self.follows_exhibit = self.used + self.metrics.around_exhibit, False
        room = int((self.height - self.used) // leading)
        if count <= room:
            self.used += count * leading
            return
        # No page takes just one line of a paragraph.
        kept = min(room, count - 2)
        self._turn()
        self._advance((count - (kept if kept > 1 else 0)) * leading)

    def _turn(self) -> None:
        self.count, self.used = self.count + 1, 0

    def _advance(self, height: float) -> None:
        pages, self.used = divmod(self.used + height, self.height)
        self.count += int(pages)

    def _section(self, section: Section) -> Section:
        if section.starts_page and self.count > 1:
            if self.used < _SMALL_GAP * self.height:
                self.faults += _COSTS["few lines on a page"]
            elif self.used > self.height - _SLACK:
                self.faults += _COSTS["lines that may spill"]
        self.used += self.metrics.around_heading
        if section.starts_page or self.used + 3 * self.metrics.leading > self.height:
            self._turn()
        self.add_lines(section.title)
        blocks: list[Block] = []
        for block in _parted(section.blocks) if self.liberties.may_part else section.blocks:
            if isinstance(block, Section):
                blocks += self._before_subheading()
            if isinstance(block, Table | Figure):
                self.cited.setdefault(block.key, self.count)
            else:
                blocks.append(
                    self._section(block) if isinstance(block, Section) else self.add(block)
                )
            if isinstance(block, Paragraph) and not str(block.text).endswith(":"):
                blocks += self._fitting()
        return replace(section, blocks=tuple(blocks))

    def _before_subheading(self) -> Iterator[Block]:
        self.subheadings += 1
        if self.subheadings > self.liberties.strays:
            yield from self._waiting()
        # What waits at the first is Table 1, which belongs to no one hypothesis.
        which = "the first" if self.subheadings == 1 else "a later"
        waiting = [each for each in self.unplaced if each.key in self.cited]
        self.faults += len(waiting) * _COSTS[f"exhibit under {which} subheading"]

    def _fitting(self) -> Iterator[Block]:
        """Yield what has been cited and has room, or would leave little of the page empty."""
        if self.liberties.closes and len(self.unplaced) == 1:
            return
        firsts = {type(each): each for each in reversed(self.unplaced)}
        waiting = sorted(firsts.values(), key=self.unplaced.index)
        for exhibit in waiting if self.liberties.may_pass else waiting[:1]:
            needed, room = self._height(exhibit), self.height - self.used
            # One that needs most of a page would wait in vain for the top of one.
            is_tall = needed > self.height - 6 * self.metrics.leading
            gap = _LARGE_GAP if is_tall else self.liberties.gap
            if exhibit.key in self.cited and (needed + _SLACK <= room or room <= gap * self.height):
                yield self._place(exhibit)
                yield from self._fitting()
                return

    def _place(self, exhibit: Table | Figure) -> Block:
        self.unplaced.remove(exhibit)
        needed, room = self._height(exhibit), self.height - self.used
        if room < needed + _SLACK and needed <= self.height:
            if room > _LARGE_GAP * self.height:
                self.faults += _COSTS["large gap"]
            elif room > _GAP * self.height:
                self.faults += _COSTS["gap"]
            self._turn()
        if self.count > self.cited[exhibit.key] + 1:
            self.faults += _COSTS["exhibit two pages after its citation"]
        self._advance(needed if self.used else needed - self.metrics.above_exhibit)
        self.follows_exhibit = True
        if isinstance(exhibit, Figure) and (growth := self._growth(exhibit)):
            return replace(exhibit, plot=replace(exhibit.plot, growth=growth))
        return exhibit

    def _growth(self, figure: Figure) -> float:
        """The heights of diagrams, of lists of categories and of several panels are fixed."""
        panels = figure.plot.panels
        return self.liberties.growth if len(panels) == 1 and not panels[0].y.categories else 0

    def _height(self, exhibit: Table | Figure) -> float:
        metrics = self.metrics
        title = 1 + self.line_count(exhibit.title, self.width / metrics.size, 0)
        notes = sum(
            metrics.above_note
            + metrics.note_leading * self.line_count(note, self.width / metrics.note_size, 0)
            for note in wording.notes(exhibit)
        )
        height, rows = self.extent(exhibit)
        if isinstance(exhibit, Figure):
            height = (height + self._growth(exhibit)) * metrics.figure_scale
        else:
            height *= metrics.row_leading
        body = height + rows * metrics.around_row
        return metrics.around_exhibit + title * metrics.leading + body + notes
