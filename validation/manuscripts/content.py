"""What every reader makes of a file: passages and grids, with their places."""

import re
from dataclasses import dataclass
from typing import TypeAlias

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿ"
_RAISED = str.maketrans("0123456789-−–+abcdefghijklmn", SUPERSCRIPTS)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060-\u2063\ufeff\u0302]")
CAPTION = re.compile(
    r"\s{0,9}((?:Supplement\w{0,3} |Appendix )?(?:Tab(?:le|ela|la|elle|leau)|TABLE)\s"
    r"[A-Z]?-?[\dIVX][\d.]{0,5})"
)


@dataclass(frozen=True, kw_only=True)
class Place:
    name: str = ""
    """Such as "page 4" or "Results, paragraph 2"."""
    line: int | None = None
    paragraph: int | None = None
    """In a Word file, the position among all paragraphs, to which a comment can be tied."""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, f"line {self.line}" if self.line else ""]))


@dataclass(frozen=True)
class Prose:
    """Superscripts are Unicode's, so that 1.7 with note 4 is not 1.74. Subscripts are flat."""

    text: str
    place: Place


@dataclass(frozen=True)
class GridRow:
    cells: tuple[str, ...]
    """A cell that spans columns is followed by a `SPANNED` for each further one."""
    place: Place
    position: int = 0
    """Filled in where rows are regrouped."""


SPANNED = "\x1f"
MOST_COLUMNS = 100
LONGEST_HEADING = 60
"""Of a heading that names a place."""


@dataclass(frozen=True, kw_only=True)
class CellGrid:
    rows: tuple[GridRow, ...]
    caption: str = ""
    note: str = ""
    is_from_layout: bool = False
    """The columns were worked out from where the words stand, and may be wrong."""


Part: TypeAlias = Prose | CellGrid


def raised(text: str) -> str:
    """
    >>> "R" + raised("2"), "10" + raised("-6")
    ('R²', '10⁻⁶')
    """
    return text.strip().translate(_RAISED)


def tidy(text: str) -> str:
    """Make each run of spaces one plain space, and drop what cannot be seen."""
    return _SPACES.sub(" ", _INVISIBLE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def spanning(text: str, columns: str | None) -> list[str]:
    """Return a cell and its fillers, given the number of its columns as the file states it."""
    count = int(columns) if columns and columns.isdecimal() and len(columns) < 3 else 1
    return [one_line(text), *[SPANNED] * (count - 1)]
