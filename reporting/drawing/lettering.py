"""Measure and wrap the text of a figure, in points, without drawing it."""

import re
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font, LoadFlags

from twicefit.reporting.document.text import printable

LABEL_SIZE = 9.5
SMALL_SIZE = 8.5
LEADING = 1.25

_FONT = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
_FONT.set_size(100, 72)


@cache
def _advance(character: str) -> float:
    glyph = _FONT.get_char_index(ord(character))
    return _FONT.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance / 65536e2 if glyph else 1


def width(text: str, size: float = SMALL_SIZE) -> float:
    return size * max(sum(map(_advance, line)) for line in text.split("\n"))


def height(text: str, size: float = SMALL_SIZE) -> float:
    return size * LEADING * (text.count("\n") + 1) if text else 0


def wrapped(text: str, room: float, size: float = SMALL_SIZE, *, most_lines: int = 4) -> str:
    """Break at spaces, hyphens and underscores; a word wider than the room breaks anywhere."""
    lines = [""]
    # A unit in parentheses stays whole.
    for word in re.findall(r"\([^()]{1,16}\) ?|[^ _/-]*[ _/-]?", printable(text))[:-1]:
        for piece in word if width(word.rstrip(), size) > room else [word]:
            if lines[-1] and width((lines[-1] + piece).rstrip(), size) > room:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most_lines:
        # Long labels that share an opening differ at the end, so the middle is what goes.
        lines = [*lines[: most_lines - 2], lines[most_lines - 2][:-2] + "…", lines[-1]]
    return "\n".join(line.strip() for line in lines)


def axis_title(text: str, room: float) -> str:
    """Where two lines are needed, give the unit its own, or else make them alike in length."""
    plain = wrapped(text, room, LABEL_SIZE, most_lines=3)
    if plain.count("\n") != 1:
        return plain
    words = printable(text).split(" ")
    breaks = (f"{' '.join(words[:i])}\n{' '.join(words[i:])}" for i in range(1, len(words)))
    fitting = [each for each in breaks if width(each, LABEL_SIZE) <= room]
    return min(fitting, key=lambda each: ("\n(" not in each, width(each)), default=plain)
