"""A copy of somebody's Word file with comments added, and its text as it was."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from io import BytesIO
from itertools import accumulate
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.run import Run
from lxml import etree

from twicefit.formulas.common.errors import OutputError
from twicefit.reporting.document.text import Words, printable, runs
from twicefit.validation.manuscripts.readers.word import text_of

_MOST_UNPACKED = 500_000_000


@dataclass(frozen=True, kw_only=True)
class Comment:
    paragraph: int
    """The position among all the paragraphs of the body."""
    quote: str
    text: Words


def commented(original: bytes, comments: Sequence[Comment]) -> bytes:
    try:
        with zipfile.ZipFile(BytesIO(original)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED:
                raise ValueError("it unpacks to more than 500 MB")
        document = docx.Document(BytesIO(original))
    except (OpcError, KeyError, ValueError, zipfile.BadZipFile, zlib.error, etree.LxmlError):
        raise OutputError(
            "The manuscript cannot be copied: it is damaged, or unpacks to more than 500 MB. Save "
            "it again from Word, or write the findings as a report with -o."
        ) from None
    paragraphs = list(document.element.iter(qn("w:p")))
    for comment in comments:
        ends = _anchors(paragraphs[comment.paragraph], comment.quote)
        added = document.add_comment(
            [Run(end, document) for end in ends], author="twicefit", initials="tf"
        )
        added.paragraphs[0].add_run(f"“{printable(comment.quote)}”")
        body = added.add_paragraph()
        for span in runs(comment.text):
            body.add_run(span.text).italic = "italic" in span.styles or None
    # The copy's seal takes this place, of which a file may have only one.
    properties = document.core_properties._element
    for identifier in properties.findall(qn("dc:identifier")):
        properties.remove(identifier)
    saved = BytesIO()
    document.save(saved)
    return saved.getvalue()


def _anchors(paragraph: Any, quote: str) -> tuple[Any, Any]:
    """Put an empty run before and after the quoted words or, failing that, the paragraph."""
    text = "".join(map(text_of, paragraph))
    found = re.search(r"\W{0,3}?".join(map(re.escape, quote.split())), text)
    start, end = found.span() if found else (0, len(text))
    first, last = OxmlElement("w:r"), OxmlElement("w:r")
    paragraph.insert(_cut(paragraph, start, is_end=False), first)
    paragraph.insert(max(_cut(paragraph, end, is_end=True), paragraph.index(first) + 1), last)
    return first, last


def _cut(paragraph: Any, offset: int, *, is_end: bool) -> int:
    """Return the position of the child at an offset in the text, splitting a plain run there."""
    lengths = [len(text_of(child)) for child in paragraph]
    for position, (child, end) in enumerate(zip(paragraph, accumulate(lengths), strict=True)):
        if end <= offset:
            continue
        inside = offset - (end - lengths[position])
        content = [each for each in child if each.tag != qn("w:rPr")]
        is_plain = child.tag == qn("w:r") and [each.tag for each in content] == [qn("w:t")]
        if inside and is_plain and len(content[0].text) == lengths[position]:
            content[0].set(qn("xml:space"), "preserve")
            rest = deepcopy(child)
            rest[-1].text, content[0].text = content[0].text[inside:], content[0].text[:inside]
            child.addnext(rest)
            return position + 1
        return position + 1 if inside and is_end else position
    return len(paragraph)
