"""Keep a right-to-left label from turning round the numbers and signs beside it."""

import re

_LETTERS = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
RIGHT_TO_LEFT = re.compile(rf"({_LETTERS}(?:[ \d\u200c\u200d]+{_LETTERS})*)")
"""A phrase in Arabic, Hebrew or a script like them."""


def fenced(text: str) -> str:
    """Put an invisible left-to-right mark on each side of such phrases."""
    return text if text.isascii() else RIGHT_TO_LEFT.sub("\u200e\\1\u200e", text)
