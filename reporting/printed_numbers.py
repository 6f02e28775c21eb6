"""Each statistic that a report prints, with its unrounded value and its path in the JSON."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.reporting.document.blocks import (
    Block,
    Bullets,
    Document,
    Figure,
    Paragraph,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Words
from twicefit.validation import json_paths

from .style import marks

_MARKED_NUMBER = re.compile(
    r"(?P<text>(?:[<>] |less than |more than )?−?(?:[A-Z]{0,2}[$€£¥₹])?"
    r"(?:\d[\d,]*(?:\.\d+)?|\.\d+)(?: × 10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?%?)" + marks.MARK.pattern
)


@dataclass(frozen=True, kw_only=True)
class PrintedNumber:
    text: str
    """As the reader sees it: "−1,234.50", "< .001", "15%"."""
    value: float
    """What was rounded. That of "15%" is the share, and that of "0.3 lower" may lack its sign."""
    section: str | None
    key: str | None
    """The keys of the innermost section, and of the passage, table or figure."""
    paths: tuple[str, ...]
    """Every place where the JSON holds this very value, in the JSON's order."""

    @property
    def path(self) -> str | None:
        return self.paths[0] if self.paths else None


def printed_numbers(
    compose: Callable[[], Document], numbers: Mapping[str, Any]
) -> Iterator[PrintedNumber]:
    """Yield the rounded statistics of a report's prose, tables and notes, in reading order.

    `compose` must word the report afresh and keep nothing, since this copy has marks in it.
    `numbers` is the report's JSON. Counts, whole degrees of freedom, values that the user gave,
    and labels inside plots are not included.
    """
    with marks.marking():
        document = compose()
    paths = defaultdict[float, list[str]](list)
    for steps, value in _leaves(numbers, ()):
        paths[value].append(json_paths.spelled(steps))
    for section, key, words in _passages(document.blocks, None):
        for found in _MARKED_NUMBER.finditer(str(words)):
            value = float(found["value"])
            # A sentence may put the sign into a word, such as "lower".
            held = paths.get(value) or paths.get(-value, [])
            yield PrintedNumber(
                text=found["text"], value=value, section=section, key=key, paths=tuple(held)
            )


def _leaves(part: Any, steps: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(part, Mapping):
        for key, item in part.items():
            yield from _leaves(item, (*steps, key))
    elif isinstance(part, list):
        for name, item in zip(json_paths.row_names(part), part, strict=True):
            yield from _leaves(item, (*steps, name))
    elif isinstance(part, int | float) and not isinstance(part, bool):
        yield steps, part


def _passages(
    blocks: Iterable[Block], section: str | None
) -> Iterator[tuple[str | None, str | None, Words]]:
    for block in blocks:
        if isinstance(block, Section):
            yield from _passages(block.blocks, block.key or section)
        else:
            for words in _words(block):
                yield section, getattr(block, "key", None), words


def _words(block: Block) -> Iterable[Words]:
    match block:
        case Paragraph() | Verdict():
            return [block.text]
        case Bullets():
            return block.items
        case Table():
            headings = [heading.text for heading in block.headings]
            cells = [cell for row in block.rows for cell in row.cells]
            return [block.title, *headings, *cells, block.note, *block.specific_notes]
        case Figure():
            return [block.title, block.note]
    return []
