"""Plain text, in which a table is a matter of alignment."""

import math
import re
from functools import partial

from charset_normalizer import from_bytes

from twicefit.formulas.common.errors import InputError
from twicefit.validation.manuscripts.content import Part, Place

from .layout import TextLine, Word, parts_of

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decoded(raw: bytes) -> str:
    # With no threshold, the library tells which encodings fit instead of how tidy the text looks.
    fitting = from_bytes(raw, steps=1, threshold=math.inf, cp_isolation=_ENCODINGS)
    texts = (
        str(fit) for each in _ENCODINGS for fit in fitting if each in fit.could_be_from_charset
    )
    text = next(texts, "\0")
    if "\0" in text:
        raise InputError("It is not text, or is damaged. Save it again, as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def read_plain(raw: bytes) -> list[Part]:
    return read_aligned(decoded(raw), first_line=1)


def read_aligned(text: str, *, first_line: int) -> list[Part]:
    rows = [row.replace("|", " ") if row.startswith("|") else row for row in text.split("\n")]
    return parts_of(
        [
            TextLine(row, Place(line=number), partial(_words, row))
            for number, row in enumerate(rows, first_line)
        ]
    )


def _words(row: str) -> list[Word]:
    found = re.finditer(r"\S+", row.expandtabs(32))
    return [Word(each[0], each.start(), each.end(), widest_space=1) for each in found]
