"""HTML: one page that loads nothing, parts for notebooks, and the markup that PDF is set from."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path

from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Page,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Words, printable, runs

from . import tables, wording
from .direction import RIGHT_TO_LEFT
from .gallery import Gallery, data_url
from .tables import Cell, TableColumn
from .ties import tied

_LEADING_POINT = re.compile(r"(?<= )[−(\[]?\.\d+")
"""Pango would end a line between such a point and its digits."""
_TAGS = {"code": "code", "sub": "sub", "sup": "sup", "italic": "i", "bold": "b"}


def files(document: Document, gallery: Gallery, path: Path) -> dict[Path, bytes]:
    script = asset("copy.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        f"<style>\n{asset('apa.css')}{asset('screen.css')}</style>\n"
    )
    return {path: page(document, gallery, head, f"<script>{script}</script>\n").encode()}


def fragment(blocks: Sequence[Block]) -> str:
    gallery = Gallery(blocks)
    body = "\n".join(_blocks(blocks, gallery, 3, None))
    gallery.warn()
    # The last two classes stop MathJax from taking a user's dollar signs for mathematics.
    return (
        f"<style>\n{asset('apa.css')}</style>\n"
        f'<div class="twicefit tex2jax_ignore mathjax_ignore">\n{body}\n</div>'
    )


def page(
    document: Document, gallery: Gallery, head: str = "", tail: str = "", *, is_paged: bool = False
) -> str:
    subtitle = f'<p class="subtitle">{_inline(document.subtitle)}</p>' if document.subtitle else ""
    paper = document.page if is_paged else None
    body = "\n".join(_blocks(document.blocks, gallery, 2, paper))
    size = f"<style>@page {{ size: {document.page}; }}</style>\n"
    kind = "twicefit manuscript" if document.is_manuscript else "twicefit"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f"{head}{size}<title>{escape(printable(str(document.title)))}</title>\n</head>\n"
        f'<body>\n<main class="{kind}">\n'
        f"<header><h1>{_inline(document.title)}</h1>{subtitle}</header>\n"
        f"{body}\n</main>\n{tail}</body>\n</html>\n"
    )


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _inline(words: Words) -> str:
    pieces = []
    is_unbroken = False
    for span in runs(words):
        if is_unbroken != ("nobreak" in span.styles):
            is_unbroken = not is_unbroken
            pieces.append('<span class="nobreak">' if is_unbroken else "</span>")
        # Isolated, a right-to-left label cannot turn round the numbers that follow it.
        markup = RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", escape(span.text, quote=False))
        if not is_unbroken:
            markup = _LEADING_POINT.sub(r'<span class="nobreak">\g<0></span>', markup)
        for style, tag in _TAGS.items():
            markup = f"<{tag}>{markup}</{tag}>" if style in span.styles else markup
        pieces.append(markup)
    return "".join(pieces) + ("</span>" if is_unbroken else "")


def _blocks(
    blocks: Sequence[Block], gallery: Gallery, level: int, paper: Page | None
) -> Iterator[str]:
    is_paged = paper is not None
    for block in blocks:
        match block:
            case Section():
                tag, kind = f"h{min(level, 6)}", " class=new-page" if block.starts_page else ""
                yield f"<{tag}{kind}>{_inline(block.title)}</{tag}>"
                yield from _blocks(block.blocks, gallery, level + 1, paper)
            case Paragraph():
                text = tied(block.text) if is_paged else block.text
                yield f'<p class="{block.role}">{_inline(text)}</p>'
            case Verdict():
                yield f'<p class="verdict {block.tone}">{_inline(wording.prose(block))}</p>'
            case Bullets():
                yield f"<ul>{''.join(f'<li>{_inline(item)}</li>' for item in block.items)}</ul>"
            case Code():
                code = "\n".join(map(printable, block.text.split("\n")))
                yield f"<pre>{escape(code, quote=False)}</pre>"
            case Table():
                yield from _exhibits(block, _tables(block, paper), is_paged=is_paged)
            case Figure():
                images = [
                    f'<img alt="{escape(alt)}" width="{picture.width * 96:.0f}" '
                    f'height="{picture.height * 96:.0f}" src="{data_url(picture)}">'
                    for picture, alt in gallery.pictures(block)
                ]
                parts = images if is_paged else ["\n".join(images)]
                yield from _exhibits(block, parts, is_paged=is_paged)


def _exhibits(block: Table | Figure, parts: list[str], *, is_paged: bool) -> Iterator[str]:
    """Put the number and title over the first part, and the notes under the last."""
    is_long = is_paged and isinstance(block, Table) and not tables.is_short(block.rows)
    for index, part in enumerate(parts):
        yield '<div class="exhibit long">' if is_long else '<div class="exhibit">'
        yield f'<p class="label">{_inline(wording.label(block, continued=index > 0))}</p>'
        if index == 0:
            yield f'<p class="title">{_inline(wording.title(block))}</p>'
        yield part
        if index == len(parts) - 1:
            notes = (tied(each) if is_paged else each for each in wording.notes(block))
            yield from (f'<p class="note">{_inline(note)}</p>' for note in notes)
        yield "</div>"


def _tables(table: Table, paper: Page | None) -> list[str]:
    if paper is None:
        name = escape(printable(str(table.title)))
        rows = _rows(table, tables.columns(table), is_paged=False)
        return [f'<div class="scroll"><table aria-label="{name}">\n{rows}</table></div>']
    size, parts = tables.on_page(table, paper)
    return [
        f'<table style="font-size:{size}pt">'
        + "".join(f'<col style="width:{column.width * size:.2f}pt">' for column in part)
        + f"{_rows(table, part, is_paged=True)}</table>"
        for part in parts
    ]


def _rows(table: Table, part: list[TableColumn], *, is_paged: bool) -> str:
    groups = tables.spanners(part)
    has_spanners = any(spanner for spanner, _ in groups)
    upper, lower = "", ""
    for spanner, group in groups:
        if spanner:
            upper += (
                f'<th colspan="{len(group)}" class="spanner"><div>{_inline(spanner)}</div></th>'
            )
            lower += "".join(f'<th scope="col">{_inline(c.heading.text)}</th>' for c in group)
        else:
            rowspan = ' rowspan="2"' if has_spanners else ""
            upper += f'<th scope="col"{rowspan}>{_inline(group[0].heading.text)}</th>'
    head = f"<tr>{upper}</tr><tr>{lower}</tr>" if has_spanners else f"<tr>{upper}</tr>"
    lines = [f"<thead>{head}</thead>", "<tbody>"]
    for index, row in enumerate(table.rows):
        stub = _cell(part[0], part[0].cells[index], row.indent, is_paged=is_paged)
        # A label wraps into the blank under it, so that it does not part an estimate from its SE.
        if is_paged and index and tables.is_continued(table.rows, index - 1):
            stub = ""
        elif is_paged and tables.is_continued(table.rows, index):
            stub = stub.replace(
                "<td", f'<td rowspan="{tables.rows_of_label(table.rows, index)}"', 1
            )
        cells = [stub, *(_cell(c, c.cells[index], 0, is_paged=is_paged) for c in part[1:])]
        is_kept = is_paged and tables.keeps_with_next(table.rows, index)
        kinds = " ".join(k for k, holds in [("kept", is_kept), ("ruled", row.has_rule)] if holds)
        lines.append((f'<tr class="{kinds}">' if kinds else "<tr>") + "".join(cells) + "</tr>")
    return "\n".join([*lines, "</tbody>"])


def _cell(column: TableColumn, cell: Cell, indent: int, *, is_paged: bool) -> str:
    text = _inline(cell.text)
    if not text:
        return "<td></td>"
    if cell.whole is not None:
        after = column.fraction - cell.fraction
        if is_paged:
            after += (column.width - column.whole - column.fraction) / 2
            return f'<td class="number" style="padding-right:{after:.2f}em">{text}</td>'
        style = f"min-width:{_length(column.whole + cell.fraction - cell.suffix, cell.suffix)}"
        if after > 0.001 or cell.suffix > 0.001:
            style += f";margin-right:{_length(after + cell.suffix, -cell.suffix)}"
        return f'<td><span class="number" style="{style}">{text}</span></td>'
    hanging = tables.HANGING if is_paged and column.is_left and column.wraps else 0
    inset = tables.INDENT * indent + column.inset + hanging
    styles = [f"padding-left:{tables.GAP / 2 + inset:.2f}em"] if inset else []
    if hanging:
        styles.append(f"text-indent:-{hanging}em")
    if not is_paged and len(str(cell.text)) > 12:
        styles.append(f"min-width:{column.least - tables.GAP:.0f}em")
    style = f' style="{";".join(styles)}"' if styles else ""
    return ('<td class="left"' if column.is_left else "<td") + f"{style}>{text}</td>"


def _length(of_digits: float, of_others: float) -> str:
    """A ch is a digit's width, half an em in Times; with it points line up in any font."""
    digits = f"{2 * of_digits:.2f}ch"
    return f"calc({digits} + {of_others:.2f}em)" if abs(of_others) > 0.001 else digits
