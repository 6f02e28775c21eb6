"""Where a line of a paragraph or a note should not end, beyond the statistics that say so."""

import re
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, join, runs, styled

# A definition in a note, a range of pages, an amount with the symbol of its unit, and a step such
# as "1-year". Each takes whole words, since a PDF's line may end wherever a tie begins or ends.
_TIED = re.compile(
    r"( = \S*|\bpp\. \S+|(?<!\S)\S*\d(?: (?:°[CF]|[b-df-hj-np-tv-xzLµ]{1,3})\b|-[a-z]+))"
)


def tied(words: Words) -> Text:
    pieces = []
    for span in runs(words):
        parts = [span.text] if span.styles & {"code", "nobreak"} else _TIED.split(span.text)
        for index, part in enumerate(parts):
            piece = Text((replace(span, text=part),))
            pieces.append(styled(piece, "nobreak") if index % 2 else piece)
    return join(pieces, "")
