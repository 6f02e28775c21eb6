"""DOCX with real styles and native tables. Writing the XML is far quicker than cell by cell."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from pathlib import Path

from docx.document import Document as Word
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt
from docx.text.paragraph import Paragraph as WordParagraph

from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Page,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Span, Text, Words, printable, runs

from . import tables, wording
from .direction import RIGHT_TO_LEFT, fenced
from .floats import Metrics, floated
from .gallery import Gallery
from .tables import Cell, TableColumn
from .ties import tied
from .word_styles import RULE, TABLE_RULES, blank

_TWIPS = 20  # To the point.
_WIDER_FONT = 1.3  # Word breaks a number that outgrows its cell, and fonts get changed.
_ROLES = {"body": "BodyText", "reference": "Bibliography"}
_RUN_PROPERTIES = {
    "code": '<w:rStyle w:val="InlineCode"/>',
    "bold": "<w:b/>",
    "italic": "<w:i/>",
    "sup": '<w:vertAlign w:val="superscript"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
}
_KEEP = "<w:keepNext/>"
_MAY_SPLIT = '<w:keepLines w:val="0"/>'
_MOST_LINES_ABOVE_A_WHOLE_NOTE = 26  # A taller table may leave no room for all of its note.
_NEW_PAGE = "<w:pageBreakBefore/>"
_CENTRED = '<w:jc w:val="center"/>'
_SPACE_AFTER = '<w:spacing w:after="280"/>'
# As `word_styles` sets a manuscript. A line of Times is 1.15 times its size.
_METRICS = Metrics(
    size=12,
    leading=27.6,
    indent=36,
    around_heading=0,
    around_exhibit=14,
    above_exhibit=12,
    note_size=12,
    note_leading=27.6,
    above_note=4,
    row_leading=1.15,
    around_row=4.3,
    allowance=_WIDER_FONT,
)
# APA fixes the leading of the text but not of a table. Lettering stays at 8 points or more.
_TIGHT = replace(_METRICS, around_row=2.3, figure_scale=0.945)


def files(document: Document, gallery: Gallery, path: Path) -> dict[Path, bytes]:
    document, metrics = floated(document, gallery, [_METRICS, _TIGHT])
    word = blank(
        printable(str(document.title)),
        document.page,
        is_manuscript=document.is_manuscript,
        is_tight=metrics is _TIGHT,
    )
    head = _paragraph("Title", document.title)
    head += _paragraph("Subtitle", document.subtitle) if document.subtitle else ""
    markup = head + "".join(_blocks(document.blocks, 1, document.page))
    body = word.element.body
    body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{markup}</w:body>")
    _add_pictures(word, document, gallery, tables.LINE_WIDTHS[document.page] * metrics.figure_scale)
    saved = io.BytesIO()
    word.save(saved)
    return {path: saved.getvalue()}


def _add_pictures(word: Word, document: Document, gallery: Gallery, widest: float) -> None:
    places = word.element.xpath('//w:p[w:pPr/w:pStyle/@w:val="Figure"]')
    figures = [each for each in walk(document.blocks) if isinstance(each, Figure)]
    for place, figure in zip(places, figures, strict=True):
        for picture, alt in gallery.pictures(figure):
            run = WordParagraph(place, word).add_run()
            width = Pt(min(72 * picture.width, widest))
            shape = run.add_picture(io.BytesIO(picture.png), width=width)
            shape._inline.docPr.set("descr", alt)
            shape._inline.attrib.update({"distL": "0", "distR": "0"})  # Or LibreOffice indents it.


def _blocks(blocks: Sequence[Block], level: int, page: Page) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section():
                start = _NEW_PAGE if block.starts_page else ""
                yield _paragraph(f"Heading{min(level, 3)}", block.title, start)
                yield from _blocks(block.blocks, level + 1, page)
            case Paragraph():
                keep = _KEEP if str(block.text).endswith(":") else ""
                yield _paragraph(_ROLES.get(block.role, block.role.title()), tied(block.text), keep)
            case Verdict():
                yield _paragraph("BodyText", wording.prose(block))
            case Bullets():
                yield from (_paragraph("ListBullet", item) for item in block.items)
            case Code():
                lines = "<w:r><w:br/></w:r>".join(map(_runs, block.text.split("\n")))
                yield f'<w:p><w:pPr><w:pStyle w:val="Code"/></w:pPr>{lines}</w:p>'
            case Table() | Figure():
                yield from _exhibit(block, page)


def _exhibit(block: Table | Figure, page: Page) -> Iterator[str]:
    notes, splitting = wording.notes(block), ""
    yield _paragraph("Caption", wording.label(block))
    yield _paragraph("ExhibitTitle", wording.title(block))
    if isinstance(block, Figure):
        yield _paragraph("Figure", "", _KEEP if notes else _SPACE_AFTER)
    else:
        size, parts = tables.on_page(block, page, allowance=_WIDER_FONT)
        continued = _paragraph("Caption", wording.label(block, continued=True))
        yield continued.join(_table(block, part, size, part is parts[-1]) for part in parts)
        notes = notes or [""]  # Word has no other way to leave space under a table.
        if sum(tables.lines_by_row(parts[-1])) > _MOST_LINES_ABOVE_A_WHOLE_NOTE:
            splitting = _MAY_SPLIT
    for index, note in enumerate(notes, 1):
        closing = splitting + (_SPACE_AFTER if note else "")
        yield _paragraph("Note", tied(note), _KEEP + splitting if index < len(notes) else closing)


def _paragraph(style: str, words: Words, properties: str = "", size: int | None = None) -> str:
    if size:  # An empty cell is as tall as its paragraph mark.
        properties += f'<w:rPr><w:sz w:val="{2 * size}"/></w:rPr>'
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{_runs(words, size)}</w:p>'


def _runs(words: Words, size: int | None = None) -> str:
    markup = ""
    for span in runs(_bound(words), ignoring="nobreak"):
        chosen = [xml for style, xml in _RUN_PROPERTIES.items() if style in span.styles]
        if size:  # The schema puts the size before any vertical alignment.
            chosen.insert(len(span.styles - {"sup", "sub"}), f'<w:sz w:val="{2 * size}"/>')
        # Code is left unmarked, since it gets copied. Word orders a phrase's words by w:rtl.
        parts = [span.text] if "code" in span.styles else RIGHT_TO_LEFT.split(fenced(span.text))
        for index, part in enumerate(parts):
            properties = "".join(chosen) + ("<w:rtl/>" if index % 2 else "")
            text = f'<w:t xml:space="preserve">{escape(part)}</w:t>'
            markup += f"<w:r><w:rPr>{properties}</w:rPr>{text}</w:r>"
    return markup


def _bound(words: Words) -> Text:
    """Keep a statistic on one line by no-break spaces, which are Word's only means."""
    spans: list[Span] = []
    for is_whole, group in groupby(runs(words), lambda span: "nobreak" in span.styles):
        own = list(group)
        text = "".join(span.text for span in own)
        if is_whole and not RIGHT_TO_LEFT.search(text):
            own = [replace(span, text=span.text.replace(" ", "\N{NO-BREAK SPACE}")) for span in own]
        spans += own
    return Text(tuple(spans))


def _table(table: Table, part: list[TableColumn], size: int, is_last: bool) -> str:
    em = size * _TWIPS
    smaller = size if size < tables.FONT_SIZES[0] else None

    def cell(
        group: Sequence[TableColumn], words: Words, paragraph: str, properties: str = ""
    ) -> str:
        width = f'<w:tcW w:w="{sum(c.width for c in group) * em:.0f}" w:type="dxa"/>'
        text = _paragraph("TableText", words, paragraph, smaller)
        return f"<w:tc><w:tcPr>{width}{properties}</w:tcPr>{text}</w:tc>"

    def heading(column: TableColumn) -> str:
        look = f'<w:tcBorders><w:bottom {RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>'
        return cell([column], column.heading.text, _KEEP + _CENTRED, look)

    def spanner(words: Words | None, group: Sequence[TableColumn]) -> str:
        # The paragraph's rule, unlike the cell's, stops short of the next spanner's.
        rule = f'<w:pBdr><w:bottom {RULE} w:space="2"/></w:pBdr>' if words else ""
        span = f'<w:gridSpan w:val="{len(group)}"/><w:vAlign w:val="bottom"/>'
        return cell(group, words or "", _KEEP + rule + _CENTRED, span)

    groups = tables.spanners(part)
    heads = ["".join(map(heading, part))]
    if any(words for words, _ in groups):
        heads.insert(0, "".join(spanner(*group) for group in groups))
    rows = [f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{cells}</w:tr>" for cells in heads]
    for index, row in enumerate(table.rows):
        is_end = index == len(table.rows) - 1 and not (is_last and wording.notes(table))
        keep = _KEEP if tables.keeps_with_next(table.rows, index) and not is_end else ""
        cells, rule = "", f"<w:tcBorders><w:top {RULE}/></w:tcBorders>" if row.has_rule else ""
        for column in part:
            place = _placing(
                column, column.cells[index], row.indent if column is part[0] else 0, em
            )
            merge = _merging(table.rows, index) if column is part[0] else ""
            cells += cell([column], column.cells[index].text, keep + place, merge + rule)
        rows.append(f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{cells}</w:tr>")
    margin = f'w:w="{tables.GAP / 4 * em:.0f}" w:type="dxa"'
    grid = "".join(f'<w:gridCol w:w="{column.width * em:.0f}"/>' for column in part)
    return (
        '<w:tbl><w:tblPr><w:tblStyle w:val="APATable"/>'
        f'<w:tblW w:w="{sum(column.width for column in part) * em:.0f}" w:type="dxa"/>'
        f"{TABLE_RULES}"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/>'
        f"</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _merging(rows: Sequence[Row], index: int) -> str:
    """A label wraps into the blank under it, so that it does not part an estimate from its SE."""
    if index and tables.is_continued(rows, index - 1):
        return "<w:vMerge/>"
    return '<w:vMerge w:val="restart"/>' if tables.is_continued(rows, index) else ""


def _placing(column: TableColumn, cell: Cell, indent: int, em: int) -> str:
    """Line points up by indents: a decimal tab looks for a comma on many people's computers."""
    if cell.whole is not None:
        room, needed = column.width - tables.GAP / 2, column.whole + column.fraction
        inset = max(0, min((room - needed) / 2, room - needed * _WIDER_FONT))
        after = inset + column.fraction - cell.fraction
        return f'<w:ind w:right="{after * em:.0f}"/><w:jc w:val="right"/>'
    if not column.is_left:
        return _CENTRED
    hanging = tables.HANGING if column.wraps else 0
    left = tables.INDENT * indent + column.inset + hanging
    return f'<w:ind w:left="{left * em:.0f}" w:hanging="{hanging * em:.0f}"/>' if left else ""
