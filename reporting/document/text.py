"""Styled text with no markup in it, so that users' words stay words in every format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .species import SPECIES

Style: TypeAlias = Literal["italic", "bold", "sup", "sub", "code", "nobreak"]


@dataclass(frozen=True)
class Procedure:
    """Something that was done, as the Method tells it."""

    account: Words
    is_refit: bool = False
    """Its account is no sentence, but one of the ways in which the analysis was repeated."""


@dataclass(frozen=True)
class Span:
    text: str
    styles: frozenset[Style] = frozenset()
    cites: str | None = None
    """The key of a table or figure; the document fills in `text` when it numbers them."""
    uses: tuple[Procedure, ...] = ()


@dataclass(frozen=True)
class Text:
    spans: tuple[Span, ...] = ()

    def __str__(self) -> str:
        return "".join(span.text for span in self.spans)

    def __bool__(self) -> bool:
        return any(span.text or span.cites for span in self.spans)

    def __add__(self, other: Words) -> Text:
        return Text(self.spans + as_text(other).spans)

    def __radd__(self, other: str) -> Text:
        return as_text(other) + self


Words: TypeAlias = Text | str

_TEMPLATE_PART = re.compile(r"\*\*(?P<bold>[^*]+)\*\*|\*(?P<italic>[^*]+)\*|\{(?P<field>\w+)\}")
_Z_OF_A_SCORE = re.compile(r"\b(z)(?=[ -][Ss]cores?\b)")
_LONGEST_UNBROKEN = 40  # Characters that fit across a phone.
_BREAKS = re.compile(r"\r\n|[\t-\r\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)


def as_text(words: Words) -> Text:
    return words if isinstance(words, Text) else Text((Span(words),) if words else ())


def styled(words: Words, style: Style) -> Text:
    return Text(tuple(replace(s, styles=s.styles | {style}) for s in as_text(words).spans))


def using(words: Words, procedure: Procedure) -> Text:
    """Mark words as reporting a procedure, so that the Method names it if they are handed in."""
    return Text(tuple(replace(s, uses=(*s.uses, procedure)) for s in as_text(words).spans))


def cite(key: str) -> Text:
    """Refer to a table or figure; it reads "Table 2" once the document is numbered."""
    return Text((Span("", frozenset({"nobreak"}), cites=key),))


def say(template: str, /, **fields: Words | int) -> Text:
    """Fill one of our own templates, where *this* is italic and **this** is bold.

    Fields are never read as markup, so anything from a user goes in a field.

    >>> str(say("*b* = {b} for {name}", b="0.28", name="a*b*c"))
    'b = 0.28 for a*b*c'
    """
    pieces: list[Words] = []
    position = 0
    for part in _TEMPLATE_PART.finditer(template):
        pieces.append(template[position : part.start()])
        position = part.end()
        if part["field"]:
            value = fields[part["field"]]
            pieces.append(value if isinstance(value, Text) else str(value))
        elif part["bold"]:
            pieces.append(styled(say(part["bold"], **fields), "bold"))
        else:
            pieces.append(styled(say(part["italic"], **fields), "italic"))
    return join([*pieces, template[position:]], "")


def join(parts: Iterable[Words | None], separator: str = " ") -> Text:
    """Join the parts that are not empty."""
    spans: list[Span] = []
    for part in filter(None, parts):
        if spans and separator:
            spans.append(Span(separator))
        spans.extend(as_text(part).spans)
    return Text(tuple(spans))


def series(parts: Iterable[Words], conjunction: str = "and") -> Text:
    """List the parts with APA's serial comma.

    >>> str(series(["age", "sleep", "shift"]))
    'age, sleep, and shift'
    """
    items = list(parts)
    if len(items) < 3:
        return join(items, f" {conjunction} ")
    return join(items[:-1], ", ") + f", {conjunction} " + items[-1]


def printable(text: str) -> str:
    """Put a user's text on one line, with a mark for each code that would steer a display.

    >>> printable("two\\nlines\\x1b[2J")
    'two lines�[2J'
    """
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text)))


def runs(words: Words, *, ignoring: Style | None = None) -> list[Span]:
    """Return printable spans for a writer, with neighbours of one style merged."""
    merged: list[Span] = []
    for span in (part for each in as_text(words).spans for part in _with_italics(each)):
        styles = span.styles - {ignoring}
        if len(span.text) > _LONGEST_UNBROKEN:
            styles -= {"nobreak"}
        if merged and merged[-1].styles == styles:
            merged[-1] = Span(merged[-1].text + printable(span.text), styles)
        elif span.text:
            merged.append(Span(printable(span.text), styles))
    return [each if "code" in each.styles else _punctuated(each) for each in merged]


def _with_italics(span: Span) -> list[Span]:
    """Set a species, and the symbol of a z score, in italics, even within a user's words."""
    has_species = "\N{NO-BREAK SPACE}" in span.text
    pattern = SPECIES if has_species else _Z_OF_A_SCORE
    if "code" in span.styles or not pattern.search(span.text):
        return [span]
    italic: frozenset[Style] = span.styles | {"italic"}
    parts = enumerate(pattern.split(span.text))
    return [Span(part, italic if i % 2 else span.styles) for i, part in parts if part]


def _punctuated(span: Span) -> Span:
    """APA sets a comma or a period inside a closing quotation mark, where "?" serves as one."""
    if "”" not in span.text:
        return span
    text = re.sub(r"(?<=[.?!])”\.(?= |$)", "”", span.text)
    return replace(span, text=re.sub(r"”([,.])(?= |$)", r"\1”", text))
