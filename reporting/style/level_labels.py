"""An author's labels for a column's levels: in full for a sentence, and short for a table."""

import re
from collections.abc import Sequence

from .meanings import FOLLOWS_A_NOUN, had_or_not, share_a_preposition
from .nouns import head, is_a

_ARTICLE = re.compile("^(the|an?) ")
_RELATIVE = re.compile("^((who|that|which)( (were|are|was|is)(?= .{4}))?|whose) ")


def for_a_sentence(label: str, labels: Sequence[str], cases: str) -> str:
    """Make a label stand without the others, which a sentence may name later or not at all.

    >>> for_a_sentence("without one", ["with a pool", "without one"], "inns")
    'without a pool'
    >>> for_a_sentence("inns that were not", ["inns that were open", "inns that were not"], "inns")
    'that were not open'
    """
    noun = f"({re.escape(cases)}|those) "
    if all(is_a(f"({noun})?(?:{FOLLOWS_A_NOUN}|without)", each) for each in labels):
        label, *labels = (re.sub(f"^{noun}", "", each) for each in (label, *labels))
    if len(labels) != 2:
        return label
    other = labels[labels[0] == label]
    if is_a("without( (one|it|them|any))?", label) and other.startswith("with "):
        return other.replace("with", "without", 1)
    if is_a(r"(who|that) (were|are) not", label) and other.startswith(opening := label[:-3]):
        return f"{label} {other.removeprefix(opening)}"
    return label


def for_a_table(level: str, levels: Sequence[str], name: str) -> str:
    """Leave out the words that only join a level to a sentence.

    >>> for_a_table("who were retired", ["who were retired", "who had a job"], "work")
    'retired'
    >>> for_a_table("with a pool", ["with a pool", "without a pool"], "swimming pool")
    'yes'
    """
    if (thing := had_or_not(levels)) and _is_the_same(_ARTICLE.sub("", thing), name):
        return "no" if level.startswith("without") else "yes"
    if share_a_preposition(levels):
        level = level.partition(" ")[2]
    short = [_RELATIVE.sub("", each) for each in levels]
    if len(set(short)) == len(short):
        level = _RELATIVE.sub("", level)
    return _ARTICLE.sub("", level)


def _is_the_same(thing: str, name: str) -> bool:
    """Say whether a "yes" under the name means having the thing: one only adds an adjective."""
    short, long = sorted((thing.casefold(), name.casefold()), key=len)
    is_negated = is_a(r"(no|non|not)\b.*", long.removesuffix(short))
    return f" {long}".endswith(f" {short}") and head(short) == head(long) and not is_negated
