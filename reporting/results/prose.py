"""Sentences, lists and shares."""

from collections.abc import Sequence
from dataclasses import replace

from .. import apa
from ..text import Text, Words, join, series


def sentence(*clauses: Words | None) -> Text:
    """Join clauses by commas, and give them a capital and a full stop."""
    text = join(clauses, ", ")
    if not text:
        return text
    first, *rest = text.spans
    if not first.styles:
        first = replace(first, text=apa.capitalized(first.text))
    return Text((first, *rest)) + "."


def semicolons(parts: Sequence[Words]) -> Text:
    """List parts that hold commas of their own."""
    if len(parts) < 3:
        return join(parts, ", and ")
    return join(parts[:-1], "; ") + "; and " + parts[-1]


def some_of(names: Sequence[str], noun: str, most: int = 6) -> Text:
    if len(names) <= most:
        return series(names)
    return series([*names[: most - 2], apa.counted(len(names) - most + 2, f"other {noun}")])


def share(value: float) -> str:
    """Show a share of the variance or of the cases; only the whole is 100%."""
    if 0.9995 <= value < 1 or 0 < value < 0.0005:
        return "more than 99.9%" if value > 0.5 else "less than 0.1%"
    return apa.percent(value, 0 if value in (0, 1) or 0.1 <= value < 0.99 else 1)
