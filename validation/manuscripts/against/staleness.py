"""Find an old snapshot's numbers where no symbol marks them, as in "31% of the variance"."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from twicefit.validation import json_paths
from twicefit.validation.manuscripts.intervals import Interval, exactly
from twicefit.validation.manuscripts.notation import Numeral

from .comparison import digits
from .descriptions import described
from .lines import Statement
from .names import Name, Words, is_named, names_in, words_of
from .sources import Difference, KnownAnalysis, Match

_SAMPLE = (
    "n participants cases rows observations respondents subjects patients students sample "
    "studied recruited enrolled surveyed"
)
# What a sentence must mention for a number of the whole model to be meant.
_TOPICS = {
    "n": _SAMPLE,
    "n_read": _SAMPLE,
    "n_dropped": "excluded missing dropped removed incomplete",
    "r_squared": "variance variation variability r",
    "adj_r_squared": "variance variation variability adjusted",
    "sigma": "residual rmse",
    "aic": "aic",
    "bic": "bic",
}
_FEWEST_DIGITS = 1.5


@dataclass(frozen=True)
class _Moved:
    description: str
    then: float
    now: float
    names: frozenset[Name]
    is_count: bool


class OldNumbers:
    def __init__(self, sources: Sequence[KnownAnalysis]) -> None:
        self._moved = sorted(
            (moved for source in sources for moved in _moved(source)), key=lambda m: abs(m.then)
        )
        self._sizes = [abs(moved.then) for moved in self._moved]

    def stale(self, line: Statement, numbers: Sequence[Numeral]) -> Match | None:
        words = words_of(line.text) if self._moved else frozenset()
        found = [stale for number in numbers if (stale := self._stale(number, words))]
        source = "; ".join(dict.fromkeys(description for description, _ in found))
        differences = tuple(difference for _, difference in found)
        return Match(source=source, differences=differences, is_stale=True) if found else None

    def _stale(self, number: Numeral, words: Words) -> tuple[str, Difference] | None:
        if number.relation != "=" or (number.text in ("90%", "95%", "99%") and "ci" in words):
            return None
        for scale in (100, 1) if number.text.endswith("%") else (1,):
            size = abs(number.span)
            named = [
                moved
                for moved in self._within(Interval(size.low / scale, size.high / scale))
                if any(is_named(name, words) for name in moved.names)
                and (number.unit == 1 if moved.is_count else digits(number) >= _FEWEST_DIGITS)
                and (moved.is_count or scale > 1 or number.unit < 1 or abs(number.value) >= 100)
            ]
            if named and not any(size.meets(exactly(abs(m.now) * scale)) for m in named):
                moved = named[0]
                sign = -1 if moved.then * number.value < 0 else 1  # The sign may be in a word.
                return moved.description, Difference("unnamed", number, sign * moved.now * scale)
        return None

    def _within(self, span: Interval) -> Sequence[_Moved]:
        return self._moved[
            bisect_left(self._sizes, span.low) : bisect_right(self._sizes, span.high)
        ]


def _moved(source: KnownAnalysis) -> Iterator[_Moved]:
    labels = (source.numbers.get("options") or {}).get("label") or {}
    for path, then, now in source.moved:
        *above, last = json_paths.split(path)
        if len(above) > 1:
            names = names_in(":".join(above[1:]), labels)
        else:
            names = frozenset({frozenset(map(words_of, _TOPICS.get(last, "").split()))})
        name = described(above, labels, source.name)
        yield _Moved(name, then, now, names, is_count=re.fullmatch(r"n(_\w+)?", last) is not None)
