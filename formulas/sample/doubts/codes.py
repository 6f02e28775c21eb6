"""Numbers that may be codes: for no answer, or for a group that has lost its label."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import some
from twicefit.formulas.common.questions import Choice, Question
from twicefit.formulas.data.settings import for_one_column
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language.trees import number_text

from .no_answer import is_among

_NINES = [10**digits - 1 for digits in range(1, 10)]
_CONVENTIONAL = np.array(
    [
        *(nines - less for nines in _NINES for less in (0, 1, 2)),  # 99, 98, 97
        *(nines // 9 * digit for nines in _NINES[1:5] for digit in (6, 7, 8)),  # 66, 77, 88
        *(99.9, 99.99, 999.9, 999.99, 9999.9),
    ]
)
_CODES = np.unique([*_CONVENTIONAL, *-_CONVENTIONAL, *range(-6, 0)])
_OPEN_END = re.compile(
    r"\b(or|and) (more|older|over|above|higher|less|fewer|lower)\b|\d ?\+|[<>]", re.I
)
_LEAST_OTHERS = 8
_MOST_UNLABELLED_SHARE = 0.1
_MOST_WILD, _LEAST_ROWS_FOR_WILD = 3, 20
_WILD_GAP = 25
"""In ranges of the other values."""
_LEAST_CORE = 0.2
"""The share of that range that their middle 80% fill. With less, a long tail is to be expected."""


def far_codes(values: Floats) -> list[float]:
    """Return the conventional codes for no answer that stand far from all other values.

    >>> far_codes(np.array([*range(20, 60), -99, 999.0])), far_codes(np.arange(100.0))
    ([-99.0, 999.0], [])
    """
    if not np.isin([values.min(), values.max()], _CODES).any():
        return []
    distinct, counts = np.unique(values, return_counts=True)
    is_code = np.isin(distinct, _CODES)
    others = np.flatnonzero(~is_code)
    if not len(others):
        return []
    # The real values reach as far as the codes that follow on from them, as 7 follows 6.
    first, last = others[0], others[-1]
    while last + 1 < len(distinct) and not _is_far(distinct, counts, first, last, last + 1):
        last += 1
    while first > 0 and not _is_far(distinct, counts, first, last, first - 1):
        first -= 1
    if first == last or counts[first : last + 1].sum() < _LEAST_OTHERS:
        return []
    return [*distinct[:first].tolist(), *distinct[last + 1 :].tolist()]


def _is_far(distinct: Floats, counts: Integers, first: int, last: int, place: int) -> bool:
    low, high, code = distinct[first], distinct[last], distinct[place]
    span, gap = high - low, max(low - code, code - high)
    count, at_edge = counts[place], counts[last if code > high else first]
    if -7 < code < 0:  # These belong to many a real scale, but not to one that skips 0.
        return bool(low >= 1 and count > 1 and counts[: place + 1].sum() < counts.sum() / 4)
    if code < 0 <= low:
        return True
    if 0 < code < 10:  # Beyond a rating scale, and not merely the tail of a count.
        is_apart = (gap >= 2 and count > 2) or (gap >= 3 and at_edge > 2)
        return bool(low in (0, 1) and is_apart)
    is_heaped = gap > span / 8 and count > max(2, at_edge)
    return bool(gap >= 5 and (gap > span or is_heaped))


def wild_values(values: Floats) -> list[float]:
    """Return a few values at one end that are too far out to be of a kind with the others.

    >>> wild_values(np.array([*range(20, 60), 5555.0])), wild_values(30.0 ** np.arange(40))
    ([5555.0], [])
    """
    if len(values) < _LEAST_ROWS_FOR_WILD:
        return []
    tame = np.sort(values[:_LEAST_ROWS_FOR_WILD])[_MOST_WILD:-_MOST_WILD]
    if np.ptp(values) <= _WILD_GAP * np.ptp(tame):  # Spares most columns the sorting.
        return []
    rising = np.sort(values)
    for count in range(_MOST_WILD, 0, -1):
        for ordered in (rising, rising[::-1]):
            others, tenth = ordered[:-count], (len(values) - count) // 10
            span, core = abs(others[-1] - others[0]), abs(others[-1 - tenth] - others[tenth])
            is_apart = abs(ordered[-count] - others[-1]) > _WILD_GAP * span
            if is_apart and core > _LEAST_CORE * span:
                return list(np.unique(ordered[-count:]).tolist())
    return []


def far_codes_question(
    column: NumericColumn, counting: Floats, kept: Collection[str]
) -> Question | None:
    """Judge by the whole column, but ask only about codes among the values that are `counting`."""
    is_finite, labels = np.isfinite(column.values), column.value_labels
    values = column.values if is_finite.all() else column.values[is_finite]
    if column.is_date or column.is_time or not len(values):
        return None
    far = far_codes(values)
    wild = wild_values(values[~np.isin(values, far)] if far else values)
    far = sorted([*far, *wild])
    codes = [
        code
        for code in far
        if code in counting
        and not _is_labelled_as_amount(code, labels)
        and not is_among(code, labels.get(code), kept)
    ]
    if not codes:
        return None
    others = values[~np.isin(values, far)]
    it = "it" if len(codes) == 1 else "each"
    doubt, answer = "a code for a missing value", "stands for a missing value"
    if wild:
        doubt, answer = f"a mistake, or {doubt}", f"is a mistake, or {answer}"
    return Question(
        f"{column.name!r} has {_counted(values, codes, labels)}, far from its other values, which "
        f"run from {others.min():g} to {others.max():g}. Is {it} {doubt}?",
        (
            Choice(f"{it} {answer}", {"missing": _pairs(column, codes)}),
            Choice(f"{it} is a real value", {"keep": _pairs(column, codes)}),
        ),
    )


def _is_labelled_as_amount(code: float, labels: Mapping[float, str]) -> bool:
    """A label shows it if it is like "99 or older" or ends a scale. "Proxy" does neither."""
    if code not in labels:
        return False
    below = [other for other in labels if other < code]
    ends_a_scale = 0 < code < 10 and bool(below) and len(below) in (1, code - min(below))
    return ends_a_scale or bool(_OPEN_END.search(labels[code]))


def stray_codes_question(column: NumericColumn, kept: Collection[str]) -> Question | None:
    """Ask about a predictor that would be groups, had a few of its rows not lacked a label."""
    labels = column.value_labels
    if len(labels) < 2:
        return None
    distinct, counts = np.unique(column.values, return_counts=True)
    is_labelled = np.isin(distinct, list(labels))
    labelled, strays = distinct[is_labelled].tolist(), distinct[~is_labelled].tolist()
    if (
        not 0 < len(strays) < len(labelled)
        or counts[~is_labelled].sum() > _MOST_UNLABELLED_SHARE * counts.sum()
        or all(is_among(code, None, kept) for code in strays)
    ):
        return None
    as_amounts = {"numeric": [column.name]}
    if far := far_codes(column.values):
        as_amounts["keep"] = _pairs(column, far)
    named = some((f"{number_text(code)} = {labels[code]}" for code in labelled), most=4)
    return Question(
        f"{column.name!r} has labelled codes ({named}), but also "
        f"{_counted(column.values, strays, labels)} with no label. "
        "Are its values groups or amounts?",
        (
            Choice(
                "they are groups, and an unlabelled code is a mistake",
                {"missing": _pairs(column, strays)},
            ),
            Choice(
                "they are groups, and an unlabelled code is a further group",
                {"reference": {column.name: number_text(labelled[0])}},
            ),
            Choice("they are amounts", as_amounts),
        ),
    )


def _counted(values: Floats, codes: list[float], labels: Mapping[float, str]) -> str:
    named = {code: f" ({labels[code]})" for code in codes if code in labels}
    counts = {code: int(np.count_nonzero(values == code)) for code in codes}
    return some(
        f"{number_text(code)}{named.get(code, '')} in {count:,} {'row' if count == 1 else 'rows'}"
        for code, count in counts.items()
    )


def _pairs(column: NumericColumn, codes: list[float]) -> list[str]:
    return [for_one_column(column.name, number_text(code)) for code in codes]
