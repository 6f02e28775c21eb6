"""Compare the sentences and rows that were pasted from an analysis's own report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from twicefit.validation.manuscripts.notation import Numeral

from .lines import Statement, letters, lines_of
from .sources import Difference, KnownAnalysis, Match

_ENDING = 14
"""Sentences are looked up by their last letters, since in a PDF a heading may run into one."""
_SHORTEST = 4
_MOST_TWINS = 200


@dataclass(frozen=True)
class Twin:
    match: Match
    is_certain: bool
    """Most of its numbers agree, or nearly. Otherwise it may be another model's, worded alike."""


class OwnWording:
    def __init__(self, sources: Sequence[KnownAnalysis]) -> None:
        self._lines = defaultdict[tuple[bool, str], list[tuple[str, Statement]]](list)
        for source in sources:
            for line in lines_of(source.report):
                if line.numbers and (line.table is not None or len(line.wording) >= _SHORTEST):
                    self._lines[_key(line)].append((source.name, line))

    def twin(self, line: Statement) -> Twin | None:
        return min(
            self._twins(line),
            key=lambda twin: (not twin.is_certain, len(twin.match.differences), _distance(twin)),
            default=None,
        )

    def _twins(self, line: Statement) -> Iterator[Twin]:
        for name, own in self._lines.get(_key(line), [])[:_MOST_TWINS]:
            if not line.wording.endswith(own.wording):
                continue
            pairs = list(zip(line.numbers[-len(own.numbers) :], own.numbers, strict=True))
            wrong = [(typed, right) for typed, right in pairs if _differs(typed, right)]
            if not wrong and any(typed.unit < right.unit for typed, right in pairs):
                continue  # It has digits that the report cannot vouch for.
            far = sum(not typed.span.meets(right.span) for typed, right in wrong)
            is_certain = 3 * far <= len(pairs) > 1
            if own.table is not None:
                is_reordered = len(wrong) > 1 and any(t in own.numbers for t, _ in wrong)
                if is_reordered or not (is_certain or _has_title(line, own)):
                    continue
            differences = tuple(Difference("unnamed", *pair) for pair in wrong)
            source = f"the same {'sentence' if own.table is None else 'row'} in the report"
            match = Match(
                source=f"{source} of “{name}”" if name else source, differences=differences
            )
            yield Twin(match, is_certain or not wrong)


def _differs(typed: Numeral, right: Numeral) -> bool:
    """The spans of 0.17 and 0.18 touch, but the report printed only one of them."""
    if typed.relation == right.relation == "=" and typed.unit == right.unit:
        return typed.value != right.value
    return not typed.span.meets(right.span)


def _key(line: Statement) -> tuple[bool, str]:
    is_row = line.table is not None
    return is_row, line.wording if is_row else line.wording[-_ENDING:]


def _has_title(line: Statement, own: Statement) -> bool:
    return letters(own.table or "")[:40] in letters(f"{line.table} {line.heading}")


def _distance(twin: Twin) -> float:
    return sum(
        abs(each.printed.value - each.right.value)
        for each in twin.match.differences
        if isinstance(each.right, Numeral)
    )
