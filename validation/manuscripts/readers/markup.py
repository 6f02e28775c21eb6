"""HTML and JATS XML, through lxml. Entities are not expanded, and links are not followed."""

import html.entities
import re
from typing import Any, TypeAlias

from lxml import etree

from twicefit.formulas.common.errors import InputError
from twicefit.validation.manuscripts.content import (
    LONGEST_HEADING,
    MOST_COLUMNS,
    CellGrid,
    GridRow,
    Part,
    Place,
    Prose,
    one_line,
    raised,
    spanning,
    tidy,
)

from .plain import decoded, read_aligned

Element: TypeAlias = Any

_UNREAD = frozenset({
    "script", "style", "head", "svg", "template", "del", "s", "annotation", "annotation-xml",
    "ref-list", "object-id", "journal-meta", "contrib-group", "permissions", "sub-article",
})  # fmt: skip
_HEADINGS = frozenset({"title", "h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    "p", "div", "li", "dd", "dt", "section", "article", "blockquote", "figure", "figcaption",
    "caption", "body", "sec", "abstract", "list-item", "fn", "label", "fig", "disp-quote", "td",
    "th", "tr", "table-wrap-foot",
}  # fmt: skip
_TEX = re.compile(r"\\\((.{1,300}?)\\\)|\$([^$\s][^$]{0,300})(?<!\s)\$(?!\d)", re.DOTALL)


def read_html(raw: bytes) -> list[Part]:
    return parts_of_html(decoded(raw))


def parts_of_html(text: str) -> list[Part]:
    # Pictures inside the page are most of its bytes, and would pass the parser's limits.
    text = re.sub(r"data:[\w/+.-]{1,40};base64,[\w+/=]*", "", text, flags=re.ASCII)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError("The HTML cannot be read to its end. Check a PDF of it instead.")
    return [] if root is None else _Walk(root).parts


def read_jats(raw: bytes) -> list[Part]:
    return _Walk(parsed_xml(raw)).parts


def parsed_xml(raw: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True
    )
    try:
        return etree.fromstring(raw, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"Its XML is damaged: {error.msg}. Save or download it again.") from None


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def with_tex_read(text: str) -> str:
    """Turn the TeX mathematics within Markdown or HTML into text."""

    def read(found: re.Match[str]) -> str:
        from .latex import text_of_math

        return text_of_math(found[1] or found[2])

    return _TEX.sub(read, text) if "$" in text or "\\(" in text else text


class _Walk:
    def __init__(self, root: Element) -> None:
        self.parts: list[Part] = []
        self._pending: list[str] = []
        self._heading, self._paragraphs = "", 0
        self._line: int | None = None
        self._visit(root)
        self._end_passage()

    def _visit(self, element: Element) -> None:
        tag = tag_of(element)
        if tag in _UNREAD:
            return
        if tag in _BLOCKS or tag in ("table", "pre"):
            self._end_passage()
        if tag and (line := element.get("data-line", "")).isdecimal():
            self._line = int(line[:9])
        if tag == "table" and element.find(".//{*}table") is None:
            self.parts.append(self._grid(element))
        elif tag == "pre":
            first_line = self._line or element.sourceline or 0
            self.parts += read_aligned("".join(element.itertext()), first_line=first_line)
        elif tag in _HEADINGS and tag_of(element.getparent()) != "caption":
            text = one_line(_text(element))
            self._heading, self._paragraphs = text[:LONGEST_HEADING], 0
            self.parts.append(Prose(text, self._place()))
        elif not len(element) or tag in ("sup", "sub", "math", "inline-formula"):
            self._pending.append(_text(element))
        else:
            self._pending.append(element.text or "")
            for child in element:
                self._visit(child)
                self._pending.append(child.tail or "")
        if tag in _BLOCKS:
            self._end_passage()

    def _end_passage(self) -> None:
        text, self._pending = "".join(self._pending).strip(), []
        if text:
            self._paragraphs += 1
            text = with_tex_read(text)
            self.parts.append(Prose(tidy(text) if self._line else one_line(text), self._place()))

    def _place(self) -> Place:
        if self._line:
            return Place(line=self._line)
        return Place(name=", ".join(filter(None, [self._heading, f"paragraph {self._paragraphs}"])))

    def _grid(self, table: Element) -> CellGrid:
        rows = []
        rows_left: dict[int, int] = {}  # By column, for the cells that reach down from above.
        for row in table.iter("{*}tr"):
            cells: list[str] = []
            for cell in row.iterchildren("{*}td", "{*}th"):
                while rows_left.get(len(cells), 0) > 0:
                    cells.append("")
                own = spanning(with_tex_read(_text(cell)), cell.get("colspan"))
                depth = len(spanning("", cell.get("rowspan")))
                rows_left |= dict.fromkeys(range(len(cells), len(cells) + len(own)), depth)
                cells += own
                if len(cells) > MOST_COLUMNS:
                    break
            rows_left = {column: left - 1 for column, left in rows_left.items() if left > 1}
            line = row.get("data-line", "")
            place = Place(line=int(line[:9])) if line.isdecimal() else Place(name=self._heading)
            rows.append(GridRow(tuple(cells), place))
        wrap = next(table.iterancestors("{*}table-wrap"), table)
        return CellGrid(
            rows=tuple(rows),
            caption=one_line(" ".join(map(_text, wrap.iterchildren("{*}label", "{*}caption")))),
            note=one_line(" ".join(map(_text, wrap.iterchildren("{*}table-wrap-foot")))),
        )


def _text(element: Element) -> str:
    tag = tag_of(element)
    if element.tag is etree.Entity:
        return html.entities.html5.get(f"{element.name};", "\ufffd")
    if not tag or tag in _UNREAD:
        return ""
    if tag in ("br", "break"):
        return " "
    if tag == "inline-formula" and (math := element.find(".//{*}math")) is not None:
        return _text(math)
    if tag == "tex-math":
        return with_tex_read((element.text or "").rpartition("\\begin{document}")[2])
    if tag in ("msup", "msubsup") and len(element) > 1:
        return "".join(map(_text, element[:-1])) + raised(_text(element[-1]))
    if tag == "mover" and len(element):
        return _text(element[0])
    if tag == "mfenced":
        return (
            f"{element.get('open', '(')}{','.join(map(_text, element))}{element.get('close', ')')}"
        )
    pieces = [element.text or "", *(p for child in element for p in (_text(child), child.tail))]
    if tag in ("math", "mrow", "msub"):
        pieces = [piece for piece in pieces if piece and "\n" not in piece]
    text = "".join(filter(None, pieces))
    if tag == "sup" or (tag == "xref" and element.get("ref-type") in ("fn", "table-fn")):
        return raised(text)
    return f" {text} " if tag in _BLOCKS else text
