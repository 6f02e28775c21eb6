"""Capitals, and counts in words."""

import re

from .numbers import count

_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MINOR_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "but", "by", "for", "if", "in", "nor", "of", "on", "or"}
    | {"per", "the", "to", "via", "vs."}
)


def spelled(number: int) -> str:
    """Write zero to nine as words and larger counts as numerals."""
    return _SMALL_NUMBERS[number] if 0 <= number < 10 else count(number)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(3, "row"), counted(1200, "analysis", "analyses")
    ('one row', 'three rows', '1,200 analyses')
    """
    return f"{spelled(number)} {noun if number == 1 else plural or noun + 's'}"


def capitalized(words: str) -> str:
    """Open a sentence or heading, leaving alone a first word such as "pH" or "x1"."""
    first = re.match(r"[^\s,;:]*", words)
    if first and re.sub(r"^base-\d+$|[-–'’]", "a", first[0]).isalpha():
        is_lower = re.sub("^non-.*", "non", first[0]).islower()
        return words[0].upper() + words[1:] if is_lower and words[0].isascii() else words
    return words


def title_case(words: str) -> str:
    """
    >>> title_case("regression of birth weight on pH and x1 (weeks)")
    'Regression of Birth Weight on pH and x1 (Weeks)'
    """

    def cased(word: re.Match[str]) -> str:
        # The end of "opt-in" is part of a major word, unlike the middle of "day-to-day".
        ends_compound = words[: word.start()].endswith("-") and words[word.end() :][:1] != "-"
        minor = word.start() > 0 and word[0] in _MINOR_WORDS and not ends_compound
        # A unit's symbol after a number keeps its case.
        after_number = re.search(r"\d[- ]$", words[max(word.start() - 2, 0) : word.start()])
        is_symbol = after_number and not re.search("[aeiou]", word[0])
        return word[0] if minor or is_symbol else capitalized(word[0])

    # What is written as a formula, such as "exp(x + 1)", stays as it is, and so does a question.
    return re.sub(r"“[^”]*[?.!]”|[^\s(]+\([^()]*\)|(?:[^\s()“”–-]|\xa0)+", cased, words)
