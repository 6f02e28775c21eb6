"""Whether a manuscript's words name the variables of a term."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

Words: TypeAlias = frozenset[str]
Name: TypeAlias = frozenset[Words]
"""The ways to spell one column or level."""

_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])|(?<![\d.])\d+(?![\d.]\d)")
_OPERATORS = re.compile(r"[:|,\[\]()*+^~`]|=(?:-?[\d.]+(?!\w))?| [-/] |->")
_FUNCTIONS = frozenset({"I", "C", "factor", "scale", "center", "poly", "all"})
_COVARIATES = re.compile(
    r"(?i)\b(?:(?:adjust|controll|account)(?:ing|ed|ment) for(?! \d)|holding|over and above|"
    r"independent(?:ly)? of|net of|regardless of)\b"
    r"(?:[^,;]{0,60},(?: [\w ]{1,25},){0,8} and [^,;]{1,40}|[^,;]{0,120})"
    r"|\bwith [^;]{1,80} at (?:its|their) (?:geometric )?mean"
)
_STEM = 5


@lru_cache(maxsize=4096)
def words_of(text: str) -> Words:
    """
    >>> sorted(words_of("sleepHours_2")), words_of("Smokers") == words_of("smoke")
    (['2', 'hour', 'sleep'], True)
    """
    lowered = (word.lower() for word in _WORD.findall(text))
    return frozenset((w.removesuffix("s") if len(w) > 3 else w)[:_STEM] for w in lowered)


def subject_words(text: str) -> Words:
    """Leave out the variables that a sentence only holds constant.

    >>> sorted(subject_words("Adjusting for age, sex, and rank, sleep was"))
    ['sleep', 'was']
    """
    return words_of(_COVARIATES.sub(" ", text))


def names_in(term: str, labels: Mapping[str, Any]) -> frozenset[Name]:
    names = set()
    for piece in map(str.strip, _OPERATORS.split(term)):
        if piece in _FUNCTIONS or not re.search(r"[^\W\d]", piece):
            continue
        spellings = [piece, "constant"] if piece == "Intercept" else [piece]
        if isinstance(label := labels.get(piece), str):
            spellings.append(label.partition(" (")[0])
        names.add(frozenset(filter(None, map(words_of, spellings))))
    return frozenset(filter(None, names))


def is_named(name: Name, words: Words) -> bool:
    return any(spelling <= words for spelling in name)
