"""The Latin names of species, which are set in italics and on one line.

Names pass through sentences as plain strings, so the no-break space within one is what marks it.
"""

import re
from collections.abc import Sequence

_GAP = "\N{NO-BREAK SPACE}"
_GENUS = r"[A-Z][a-z]+(?:a|us|um|is|er|x|on|o|es|ys)"
_EPITHET = r"[a-z]{2,}(?:a|us|um|is|ae|i|ens|ans|x|or|es|ale|are|ense|er|o)\b"
_ABBREVIATED = re.compile(rf"(?<![\w.])([A-Z]\.) (?={_EPITHET})(?!after|under|over|other|versus)")
SPECIES = re.compile(rf"((?:[A-Z]\.|{_GENUS}){_GAP}{_EPITHET})")


def with_species_marked(label: str) -> str:
    """Mark each name with an abbreviated genus, such as "E. coli"."""
    return _ABBREVIATED.sub(rf"\1{_GAP}", label)


def could_be_latin(name: str) -> bool:
    return bool(SPECIES.fullmatch(name.replace(" ", _GAP)))


def as_a_species(level: str, levels: Sequence[str], *, are_species: bool) -> str:
    """Mark a level if all the levels look like Latin, in full or abbreviated.

    Two English words can look so too, so the column's name or an abbreviated genus must confirm it.
    """
    are_latin = all(map(could_be_latin, levels))
    is_confirmed = are_species or any(_GAP in with_species_marked(each) for each in levels)
    return level.replace(" ", _GAP) if are_latin and is_confirmed else level
