"""Word files, as they read with every tracked change accepted.

The XML is walked here, since python-docx's text leaves out equations, insertions and fields.
"""

import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO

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

from .markup import Element, parsed_xml, tag_of

MOST_XML_BYTES = 50_000_000
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_UNREAD = frozenset({"del", "moveFrom", "Fallback", "txbxContent", "instrText", "pPr", "rPr"})
_SIGNS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# The Symbol font keeps Greek letters and signs at the codes of other characters.
_SYMBOL_FONT = str.maketrans("abcdDeghlmrstwC-£³´±", "αβχδΔεγηλμρστωΧ−≤≥×±")
_PRIVATE_CODES = {0xF000 + code: chr(code).translate(_SYMBOL_FONT) for code in range(32, 256)}
_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def read_word(raw: bytes) -> list[Part]:
    if raw.startswith(_ENCRYPTED):
        raise InputError(
            "It is encrypted, or in Word's older format. Save it as .docx, without a password."
        )
    try:
        with zipfile.ZipFile(BytesIO(raw)) as archive:
            names = [name for name in archive.namelist() if name.startswith("word/document")]
            document = _member(archive, min(names, default="word/document.xml"))
            notes = {
                kind: _member(archive, f"word/{kind}s.xml")
                for kind in ("footnote", "endnote")
                if f"word/{kind}s.xml" in archive.namelist()
            }
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise InputError("It is damaged, or is not a Word file. Save it again as .docx.") from None
    walk = _Walk(document)
    for kind, root in notes.items():
        walk.add_notes(kind, root)
    return walk.parts


def _member(archive: zipfile.ZipFile, name: str) -> Element:
    with archive.open(name) as member:
        raw = member.read(MOST_XML_BYTES + 1)
    if len(raw) > MOST_XML_BYTES:
        raise InputError(
            f"Its text unpacks to more than {MOST_XML_BYTES // 10**6} MB. Check its chapters one "
            "by one."
        )
    return parsed_xml(raw)


class _Walk:
    def __init__(self, document: Element) -> None:
        self._document = document
        self._positions = {each: n for n, each in enumerate(document.iter(f"{_W}p"))}
        self._heading, self._paragraphs = "", 0
        self.parts: list[Part] = []
        self._visit(document)

    def add_notes(self, kind: str, root: Element) -> None:
        notes = {note.get(f"{_W}id"): note for note in root}
        for number, mark in enumerate(self._document.iter(f"{_W}{kind}Reference"), 1):
            note = notes.pop(mark.get(f"{_W}id"), None)
            if note is not None and next(mark.iterancestors(f"{_W}del"), None) is None:
                position = self._positions.get(next(mark.iterancestors(f"{_W}p"), None))
                place = Place(name=f"{kind} {number}", paragraph=position)
                self.parts.append(Prose(one_line(text_of(note)), place))

    def _visit(self, element: Element) -> None:
        for child in element:
            tag = tag_of(child)
            if tag == "p":
                self._paragraph(child)
            elif tag == "tbl" and child.find(f".//{_W}tbl") is None:
                self.parts.append(CellGrid(rows=tuple(self._rows(child))))
            elif tag not in _UNREAD:
                self._visit(child)

    def _paragraph(self, paragraph: Element) -> None:
        text = tidy(text_of(paragraph))
        if text.strip():
            style = _setting(paragraph, "pPr", "pStyle") or ""
            self._paragraphs += 1
            if style.lower().startswith("heading"):
                self._heading, self._paragraphs = text.strip()[:LONGEST_HEADING], 0
            name = ", ".join(filter(None, [self._heading, f"paragraph {self._paragraphs}"]))
            self.parts.append(Prose(text, Place(name=name, paragraph=self._positions[paragraph])))
        for box in paragraph.iter(f"{_W}txbxContent"):
            is_unread = next(box.iterancestors("{*}Fallback", f"{_W}del"), None) is not None
            if not is_unread and next(box.iterancestors(f"{_W}p")) is paragraph:
                self._visit(box)

    def _rows(self, table: Element) -> Iterator[GridRow]:
        for row in table.iter(f"{_W}tr"):
            if row.find(f"{_W}trPr/{_W}del") is not None:
                continue
            skipped = _setting(row, "trPr", "gridBefore")
            cells = [""] * len(spanning("", skipped)) if skipped not in (None, "0") else []
            for cell in row.iter(f"{_W}tc"):
                cells += spanning(text_of(cell), _setting(cell, "tcPr", "gridSpan"))
            position = self._positions.get(row.find(f".//{_W}p"))
            yield GridRow(
                tuple(cells[:MOST_COLUMNS]), Place(name=self._heading, paragraph=position)
            )


def text_of(element: Element) -> str:
    tag = tag_of(element)
    if tag == "t":
        return str(element.text or "").translate(_PRIVATE_CODES)
    if tag in _UNREAD or tag.endswith("Pr"):
        return ""
    if tag in _SIGNS:
        return _SIGNS[tag]
    if tag == "sym":
        code = element.get(f"{_W}char", "")[-2:]
        is_known = element.get(f"{_W}font") == "Symbol" and not code.strip("0123456789ABCDEFabcdef")
        return _PRIVATE_CODES.get(0xF000 + int(code or "0", 16), "") if is_known else "\ufffd"
    if tag == "d":
        inside = ",".join(text_of(each) for each in element.iterchildren("{*}e"))
        return f"{_bracket(element, 'begChr', '(')}{inside}{_bracket(element, 'endChr', ')')}"
    text = "".join(map(text_of, element))
    if tag == "r":
        return _styled(text, element.find(f"{_W}rPr"))
    if tag == "sup":
        return raised(text)
    return f"{text} " if tag == "p" else text


def _styled(text: str, properties: Element) -> str:
    for each in () if properties is None else properties:
        tag, value = tag_of(each), each.get(f"{_W}val")
        if tag in ("vanish", "strike") and value not in ("0", "false"):
            return ""
        if tag == "rFonts" and each.get(f"{_W}ascii") == "Symbol":
            text = text.translate(_SYMBOL_FONT)
        if tag == "vertAlign" and value == "superscript":
            text = raised(text) + text[len(text.rstrip()) :]
    return text


def _setting(element: Element, properties: str, name: str) -> str | None:
    found = element.find(f"{_W}{properties}/{_W}{name}")
    return None if found is None else str(found.get(f"{_W}val"))


def _bracket(delimiter: Element, name: str, default: str) -> str:
    found = delimiter.find(f"{{*}}dPr/{{*}}{name}")
    return default if found is None else "".join(found.attrib.values())
