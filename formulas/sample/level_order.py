"""The order in which a reader expects a factor's levels."""

import re
from collections.abc import Sequence

from .ladders import ladder_of

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_CALENDARS = tuple(
    {name[:length]: place for place, name in enumerate(names.split()) for length in (3, 4, 9)}
    for names in (_MONTHS, _WEEKDAYS)
)
_AMOUNT = re.compile(r"(\D*?)((?:(?<!\S)-)?\d+(?:,\d{3}\b)*(?:[.,]\d+)?)(.*)", re.DOTALL)
_BELOW = re.compile(r"<|≤|(under|below|less than|fewer than|up to)\b")
_NOTHING = ("none", "placebo", "control", "vehicle", "baseline")


def natural_order(levels: Sequence[str]) -> tuple[str, ...]:
    """Order answers, months, weekdays and amounts as a reader expects; leave other levels be.

    >>> natural_order(["10 mg", "5 mg", "Placebo"]), natural_order(["Apr", "Feb", "Mar"])
    (('Placebo', '5 mg', '10 mg'), ('Feb', 'Mar', 'Apr'))
    """
    if ladder := ladder_of(levels):
        return tuple(sorted(levels, key=ladder.scores.__getitem__))
    for calendar in _CALENDARS:
        if all(level.casefold() in calendar for level in levels):
            return tuple(sorted(levels, key=lambda level: calendar[level.casefold()]))
    parts = {
        level: _AMOUNT.fullmatch(level.casefold())
        for level in levels
        if level.casefold() not in _NOTHING
    }
    amounts = {level: found for level, found in parts.items() if found}
    if len(amounts) < max(2, len(parts)) or not _share_a_unit(list(amounts.values())):
        return tuple(levels)
    first = [level for level in levels if level not in amounts]
    return (*first, *sorted(amounts, key=lambda level: _size(amounts[level])))


def _share_a_unit(amounts: list[re.Match[str]]) -> bool:
    """Say whether the same words stand around each number, apart from those of a range."""
    ranging = r"under|below|less|fewer|up|to|over|above|more|than|or|and|older|plus"
    words = {
        tuple(
            word.removesuffix("s")
            for word in re.findall(r"[^\W\d]+", amount[0])
            if not re.fullmatch(ranging, word)
        )
        for amount in amounts
    }
    return len(words - {()}) <= 1


def _size(amount: re.Match[str]) -> tuple[float, bool]:
    number = re.sub(r"(?<!\b0),(?=\d{3}\b)", "", amount[2]).replace(",", ".")
    whole, _, fraction = number.partition(".")
    return float(f"{whole}.{fraction.replace('.', '')}"), not _BELOW.match(amount[1])
