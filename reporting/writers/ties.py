"""Where a line of a paragraph or a note should not end, beyond the statistics that say so."""

import re
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, join, runs, styled

_SYMBOL = r"(?:°[CF]|[b-df-hj-np-tv-xzLµ]{1,3})\b"  # Of a unit: letters that make no word.
# Each takes whole words, since a PDF's line may end wherever a tie begins or ends.
_TIES = (
    r" = \S*",  # A definition in a note.
    r"\bpp\. \S+",
    rf"(?<!\S)\S*\d(?: {_SYMBOL}|-[a-z]+)",  # "4.30 kg" and "1-year".
    rf"^ (?:{_SYMBOL}|tests?\b)",  # What follows a statistic, or the italic letter of "t test".
)
_TIED = re.compile(f"({'|'.join(_TIES)})")


def tied(words: Words) -> Text:
    pieces = []
    for span in runs(words):
        parts = [span.text] if span.styles & {"code", "nobreak"} else _TIED.split(span.text)
        for index, part in enumerate(parts):
            piece = Text((replace(span, text=part),))
            pieces.append(styled(piece, "nobreak") if index % 2 else piece)
    return join(pieces, "")
