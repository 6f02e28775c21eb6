"""Sentences, lists and shares."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.reporting.document.text import Text, Words, join, series

from . import apa
from .marks import marked
from .nouns import the as the


def sentence(*clauses: Words | None) -> Text:
    """Join clauses by commas, and give them a capital and a full stop."""
    text = join(clauses, ", ")
    return capitalized(text) + "." if text else text


def capitalized(text: Text) -> Text:
    first, *rest = text.spans
    if first.styles <= {"nobreak"}:
        first = replace(first, text=apa.capitalized(first.text))
    return Text((first, *rest))


def interaction(names: Sequence[str]) -> str:
    """
    >>> interaction(["dose", "sex"]), interaction(["a", "b", "c"])
    ('the interaction between dose and sex', 'the interaction among a, b, and c')
    """
    return f"the interaction {'between' if len(names) == 2 else 'among'} {series(map(the, names))}"


def semicolons(parts: Sequence[Words], conjunction: str = "and") -> Text:
    """List parts that hold commas of their own."""
    if not any(", " in str(part) for part in parts):
        return series(parts, conjunction)
    if len(parts) < 3:
        return join(parts, f", {conjunction} ")
    return join(parts[:-1], "; ") + f"; {conjunction} " + parts[-1]


def some_of(names: Sequence[Words], noun: str, most: int = 6, conjunction: str = "and") -> Text:
    """Name a few items, and count the rest."""
    if len(names) > most:
        names = [*names[: most - 2], apa.counted(len(names) - most + 2, f"other {noun}")]
    return series(names, conjunction)


def share(value: float, decimals: int = 0) -> str:
    """Show a share of the variance or of the cases; only the whole is 100%, and only none 0%.

    >>> share(0.0254), share(0.0254, 1), share(0.003), share(0.9971)
    ('3%', '2.5%', 'less than 1%', 'more than 99%')
    """
    shown, step = apa.proportion(value, decimals + 2), 10.0 ** -(decimals + 2)
    if shown.startswith("<"):
        return marked(f"less than {apa.percent(step, decimals)}", value)
    if shown.startswith(">"):
        return marked(f"more than {apa.percent(1 - step, decimals)}", value)
    return apa.percent(value, decimals)
