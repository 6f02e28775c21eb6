"""Asterisks for significance, which mean the same in every table."""

import re
from collections.abc import Collection, Iterable

from twicefit.reporting.document.blocks import Row
from twicefit.reporting.document.text import Text, join

from . import apa

_BOUNDS = {"***": 0.001, "**": 0.01, "*": 0.05}


def stars(p: float | None) -> str:
    return next((marks for marks, bound in _BOUNDS.items() if p is not None and p < bound), "")


def stars_note(rows: Iterable[Row]) -> tuple[Text, ...]:
    """Define the asterisks that the rows hold, as a table's specific notes."""
    used = {marks for row in rows for c in row.cells[1:] for marks in re.findall(r"\*+$", str(c))}
    return (stars_key(used),) if used else ()


def stars_key(used: Collection[str] = _BOUNDS) -> Text:
    return join(
        marks + apa.stat("*p*", f"< {apa.probability(bound)}") + "."
        for marks, bound in reversed(_BOUNDS.items())
        if marks in used
    )
