"""How a column's values are named as levels, and how a typed level finds its value."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn

from .arguments import TRUTH

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)


def level_names(column: NumericColumn, values: Iterable[float]) -> list[str]:
    """Name values by their label, date or digits; like R, to 15 significant digits."""
    uses = Counter(column.value_labels.values())

    def name(value: float) -> str:
        digits = str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
        if (label := column.value_labels.get(value)) is not None:
            is_clear = uses[label] == 1 and _number(label) in (None, value)
            return label if is_clear else f"{label} ({digits})"
        if column.is_date and -719_162 <= value < 2_932_896:
            moment = (_EPOCH + value * _DAY).replace(tzinfo=None)
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        return digits

    return [name(float(value)) for value in values]


def value_of(column: NumericColumn, text: str) -> float | None:
    """Return the number that a label, an ISO date, a time or digits stand for."""
    names = level_names(column, column.value_labels)
    if text in names:
        return list(column.value_labels)[names.index(text)]
    if column.is_time:
        return _time(text)
    if not column.is_date:
        return _number(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / _DAY


def level_of(column: Column, text: str) -> str:
    """Return the level that `text` names, perhaps by its code; or else `text` itself."""
    if isinstance(column, NumericColumn):
        value = value_of(column, text)
        return text if value is None else level_names(column, [value])[0]
    if text in column.levels:
        return text
    if text in column.spellings:
        return column.spellings[text]
    value = TRUTH.get(text.upper(), _number(text)) if column.is_logical else _number(text)
    codes = column.numbers or map(_number, column.levels)
    matches = [level for level, code in zip(column.levels, codes, strict=True) if code == value]
    return matches[0] if value is not None and len(matches) == 1 else text


def known_levels(column: Column) -> Iterable[str]:
    return column.levels if isinstance(column, FactorColumn) else column.value_labels.values()


def _time(text: str) -> float | None:
    """Read h:mm:ss as days."""
    if not (clock := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)", text)):
        return None
    hours, minutes, seconds = map(float, clock.groups())
    return (3600 * hours + 60 * minutes + seconds) / 86_400


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
