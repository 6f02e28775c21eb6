"""The order in which a reader expects a factor's levels."""

import re
from collections.abc import Sequence

from .ladders import ladder_of

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SERIES = (
    "before/pre/pretest/pre-test during/mid after/post/posttest/post-test follow-up/followup",
    "no/never low/lo/light/small/short/young/early/lower/weak/slow/easy/cold "
    "medium/med/mid/middle/moderate/intermediate/normal/average/warm "
    "high/hi/heavy/large/long/tall/old/late/upper/strong/fast/hard/hot",
    "first second third fourth fifth sixth",
    "freshman sophomore junior senior",
    "spring summer autumn/fall winter",
    "morning noon/midday afternoon evening night",
    "never former/past/ex current",
)
"""Steps are parted by a space, and other wordings of one step by "/"."""
_RANKINGS = (
    *(
        {name[:length]: place for place, name in enumerate(names.split()) for length in (3, 4, 9)}
        for names in (_MONTHS, _WEEKDAYS)
    ),
    *(
        {name: place for place, step in enumerate(steps.split()) for name in step.split("/")}
        for steps in _SERIES
    ),
)
_AMOUNT = re.compile(r"(\D*?)((?:(?<!\S)-)?\d+(?:,\d{3}\b)*(?:[.,]\d+)?)(.*)", re.DOTALL)
_BELOW = re.compile(r"<|≤|(under|below|less than|fewer than|up to)\b")
_NOTHING = ("none", "placebo", "control", "vehicle", "baseline")
_REMAINDERS = ("other", "others", "unknown")


def natural_order(levels: Sequence[str]) -> tuple[str, ...]:
    """Order answers, times and amounts as a reader expects. A control leads and "other" ends.

    >>> natural_order(["10 mg", "5 mg", "Placebo"]), natural_order(["Apr", "Feb", "Mar"])
    (('Placebo', '5 mg', '10 mg'), ('Feb', 'Mar', 'Apr'))
    """
    if ladder := ladder_of(levels):
        return tuple(sorted(levels, key=ladder.scores.__getitem__))
    first = [level for level in levels if level.casefold() in _NOTHING]
    last = [level for level in levels if level.casefold() in _REMAINDERS]
    rest = [level for level in levels if level.casefold() not in (*_NOTHING, *_REMAINDERS)]
    return (*first, *_ranked(rest), *last)


def _ranked(levels: list[str]) -> list[str]:
    for places in _RANKINGS:
        if all(level.casefold() in places for level in levels):
            return sorted(levels, key=lambda level: places[level.casefold()])
    amounts = {level: found for level in levels if (found := _AMOUNT.fullmatch(level.casefold()))}
    if len(amounts) < len(levels) or not _share_a_unit(list(amounts.values())):
        return levels
    return sorted(amounts, key=lambda level: _size(amounts[level]))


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
