"""Markdown that pandoc and GitHub both read back as the same text."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Words, join, printable, runs
from twicefit.reporting.drawing import Picture

from . import tables, wording
from .direction import fenced
from .gallery import Gallery, data_url

_MARKUP = re.compile(
    r"(?P<interval>\[[−\d.∞][^][a-zA-Z\\*_`<&|$~^@]*, [−\d.∞ ×⁻⁰¹²³⁴-⁹,%]+\](?![(\[{:]))"
    r"|(?P<entity>[][]|:(?=[\w+-]+:|//)|(?<=www)\.)"  # Jupyter reads \[ as mathematics.
    r"|[\\`*_{}#|~^$&@'\"]|<(?! )|(?<=-)-|(?<=\.)\."
)
_BLOCK_OPENER = re.compile(r"^(?:[-+>:%=(]|\w{1,9}[.)](?= |$))")


def files(document: Document, gallery: Gallery, path: Path) -> dict[Path, bytes]:
    head = [f"# {_line(document.title)}", _line(document.subtitle)]
    body = _blocks(document.blocks, gallery, gallery.links(path).__getitem__, 2)
    text = "\n\n".join(filter(None, [*head, *body]))
    return {**gallery.beside(path), path: f"{text}\n".encode()}


def fragment(blocks: Sequence[Block]) -> str:
    gallery = Gallery(blocks)
    text = "\n\n".join(_blocks(blocks, gallery, data_url, 2))
    gallery.warn()
    return text


def _blocks(
    blocks: Sequence[Block], gallery: Gallery, link: Callable[[Picture], str], level: int
) -> Iterator[str]:
    for block in blocks:
        match block:
            case Section():
                yield f"{'#' * min(level, 6)} {_line(block.title)}"
                yield from _blocks(block.blocks, gallery, link, level + 1)
            case Paragraph() if block.role == "prompt":
                yield f"> {_line(block.text)}"
            case Paragraph() | Verdict():
                yield _line(wording.prose(block))
            case Bullets():
                yield "\n".join(f"- {_line(item)}" for item in block.items)
            case Code():
                fence = _fence(block.text, 3)
                yield "\n".join([fence, *map(printable, block.text.split("\n")), fence])
            case Table() | Figure():
                yield from (_line(wording.label(block)), _line(wording.title(block)))
                if isinstance(block, Table):
                    yield _table(block)
                else:
                    # With anything after it, pandoc does not repeat the alt text as a caption.
                    for picture, alt in gallery.pictures(block):
                        yield f"![{_escaped(alt)}]({link(picture)})&nbsp;"
                yield from map(_line, wording.notes(block))


def _table(table: Table) -> str:
    """Pipe tables have no spanners, so each heading carries its own."""
    columns = tables.columns(table)
    lines = [[_inline(join([c.heading.spanner, c.heading.text]), in_table=True) for c in columns]]
    for index, row in enumerate(table.rows):
        stub, *rest = (_inline(column.cells[index].text, in_table=True) for column in columns)
        lines.append(["&emsp;" * row.indent + stub, *rest])
    widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
    sides = ["<" if c.is_left else ">" if c.whole + c.fraction else "^" for c in columns]
    specs = list(zip(sides, widths, strict=True))
    padded = [
        [f"{cell:{side}{width}}" for cell, (side, width) in zip(line, specs, strict=True)]
        for line in lines
    ]
    rule = [
        f"{'-' if s == '>' else ':'}{'-' * (w - 2)}{'-' if s == '<' else ':'}" for s, w in specs
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in [padded[0], rule, *padded[1:]])


def _line(words: Words) -> str:
    return _BLOCK_OPENER.sub(lambda m: f"{m[0][:-1]}\\{m[0][-1]}", _inline(words).strip())


def _inline(words: Words, *, in_table: bool = False) -> str:
    spans = runs(words, ignoring="nobreak")
    markup = ""
    for index, span in enumerate(spans):
        text = span.text.strip(" ")
        if not text:
            markup += span.text
            continue
        before, after = span.text.split(text, 1)
        markup += before
        if "code" not in span.styles:
            inner = fenced(_escaped(text))
        elif in_table and "|" in text:
            inner = f"<code>{_escaped(text)}</code>"
        else:
            fence = _fence(text, 1)
            space = " " if "`" in text else ""
            inner = f"{fence}{space}{text}{space}{fence}"
        for tag in sorted(span.styles & {"sup", "sub"}):
            inner = f"<{tag}>{inner}</{tag}>"
        following = after or (spans[index + 1].text if index + 1 < len(spans) else " ")
        markup += _emphasised(inner, span.styles, markup[-1:] or " ", following[0]) + after
    return markup


def _emphasised(inner: str, styles: frozenset[str], before: str, after: str) -> str:
    """Use asterisks where every reader takes them for emphasis, and tags elsewhere."""
    opens = before != "*" and (inner[0].isalnum() or before in " (")
    closes = inner[-1].isalnum() or after in " ,.;:)"
    for style, stars, tag in (("italic", "*", "em"), ("bold", "**", "strong")):
        if style in styles:
            inner = f"{stars}{inner}{stars}" if opens and closes else f"<{tag}>{inner}</{tag}>"
    return inner


def _escaped(text: str) -> str:
    return _MARKUP.sub(
        lambda m: m["interval"] or (f"&#{ord(m[0])};" if m["entity"] else f"\\{m[0]}"), text
    )


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
