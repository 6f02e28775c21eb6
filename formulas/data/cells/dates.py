"""Dates and times as people write them, read as days."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import Choice
from twicefit.formulas.data.arrow import among, flags, matches, select, strings, to_numpy
from twicefit.formulas.data.settings import DateOrder

from .untyped import Cells, Request, excerpt

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_CLOCK = (
    r"(?P<hour>\d{1,6}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r"[ \x{a0}\x{202f}]?(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
_GAP = r"(?:[-/]|[.,]? |\.|)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    rf"(?P<first>\d{{4}}|{_DAY}|{MONTH}){_GAP}(?P<middle>\b{_DAY}\b|{MONTH}){_GAP}"
    rf"(?P<last>\d{{4}}|\d\d?)(?:(?:[t:]|,? +){_CLOCK}{_ZONE})?"
)
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def are_dates(texts: pa.Array) -> Flags:
    """Say which texts are shaped like dates, whether or not such a day exists."""
    numbered = r"\d\d?[-/. ]+\d\d?[-/. ]+\d"  # 1.2.3 and 1-2-3 are codes, not dates
    return matches(texts, _DATE) & ~matches(texts, numbered)


def are_times(texts: pa.Array) -> Flags:
    return matches(texts, f"-?{_CLOCK}")


def read_dates(cells: Cells) -> tuple[Floats, list[str]]:
    """Return days since 1970-01-01 for each text, and remarks on how they were read."""
    parts = _parts(cells.texts, _DATE)
    first, middle, last = (_number(parts[name]) for name in ("first", "middle", "last"))
    year_first = matches(parts["first"], r"\d{4}")
    month_first = matches(parts["first"], MONTH)
    day_first = matches(parts["middle"], MONTH) & ~year_first
    short_year = ~year_first & ~matches(parts["last"], r"\d{4}")
    open_order = ~(year_first | month_first | day_first)

    def days_if(order: DateOrder) -> Floats:
        ymd = year_first | ((open_order | day_first) & short_year & (order == "ymd"))
        mdy = month_first | (open_order & (order == "mdy"))
        year = np.where(ymd, first, last)
        year[short_year] += np.where(year[short_year] < 30, 2000, 1900)
        day = np.where(ymd, last, np.where(mdy, middle, first))
        return _days(year, np.where(mdy, first, middle), day)

    given = cells.request.settings.dates
    orders: tuple[DateOrder, ...] = (given or "dmy",)
    if open_order.any() and not given:
        orders = ("dmy", "mdy", "ymd") if (open_order & short_year).any() else ("dmy", "mdy")
    readings = {order: days_if(order) for order in orders}
    order = min(readings, key=lambda order: np.isnan(readings[order]).sum())
    days = readings[order]
    impossible = np.isnan(days) | (_number(parts["hour"]) > 24)
    if impossible.any():
        how = f" when read {_ORDERS[order]}" if (impossible & open_order).any() else ""
        raise cells.refusal(
            f"has {cells.first(impossible)}, which is no date{how}. "
            "Correct it, or declare it with --missing."
        )
    possible = {each: found for each, found in readings.items() if not np.isnan(found).any()}
    differing = np.logical_or.reduce([found != days for found in possible.values()])
    if differing.any():
        cells.request.ask(
            f"has {cells.first(differing)}, and no date in it shows the order. Which comes first?",
            *(Choice(f"dates are written {_ORDERS[each]}", {"dates": each}) for each in possible),
        )
    zone = 60 * _number(parts["zone_hour"]) + _number(parts["zone_minute"])
    zone *= np.where(among(parts["east"], ["-"]), -60, 60)
    remarks = {
        _ORDERS[order]: open_order.any(),
        "two-digit years as 1930 to 2029": short_year.any(),
        "in UTC": zone.any(),
    }
    moments = (days * 86_400 + _seconds(parts) - zone) / 86_400
    return moments, [remark for remark, applies in remarks.items() if applies]


def read_times(cells: Cells) -> Floats:
    """Return times of day, or durations, as days."""
    parts = _parts(cells.texts, f"-?{_CLOCK}")
    unclear = among(parts["second"], [""]) & among(parts["half"], [""])
    seconds, read_as = _seconds(parts), cells.request.settings.read_as
    if "m:ss" in read_as:
        seconds[unclear] /= 60
    elif unclear.any() and "h:mm" not in read_as:
        cells.request.ask_how(
            f"has {cells.first(unclear)}. Is that hours and minutes or minutes and seconds?",
            {
                "h:mm": "it is hours and minutes",
                "m:ss": "it is minutes and seconds",
                "categories": "it is a name, such as a dilution",
            },
        )
    return np.where(flags(pc.starts_with(cells.texts, "-")), -1, 1) * seconds / 86_400


def across_midnight(days: Floats, request: Request) -> tuple[Floats, list[str]]:
    """Put 1 am after 11 pm if told to, and ask if the times gather around midnight."""
    settings = request.settings
    if "overnight" in settings.read_as:
        return np.where(days < 0.5, days + 1, days), ["times before noon on the next day"]
    early, late = 24 * days[days < 0.5], 24 * days[days >= 0.5]
    if settings.as_is or "same-day" in settings.read_as or not (len(early) and len(late)):
        return days, []
    are_on_a_clock = early.min() >= 0 and late.max() < 24
    if are_on_a_clock and late.min() - early.max() >= 8 and early.min() + 24 - late.max() <= 4:
        request.ask_how(
            f"has times on both sides of midnight ({len(late):,} before it, {len(early):,} after) "
            "and none around noon. Is 1:00 later than 23:00?",
            {"overnight": "it is later, as with bedtimes", "same-day": "it is earlier, or shorter"},
        )
    return days, []


def check_not_half_converted(objects: Sequence[object], request: Request) -> None:
    """Refuse dates of which a spreadsheet converted just those that it could read the wrong way."""
    stored = [cell for cell in objects if isinstance(cell, date)]
    typed = [
        found
        for cell in objects
        if isinstance(cell, str) and (found := re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d", cell))
    ]
    if (
        typed
        and all(max(int(found[1]), int(found[2])) > 12 for found in typed)
        and all(day.day <= 12 for day in stored)
        and any(day.day != day.month for day in stored)
    ):
        raise DataError(
            f"Column {request.name!r} holds {len(stored):,} dates, all up to the 12th of a month, "
            f"and {len(typed):,} later ones as text, such as {excerpt(typed[0].string)}. A "
            "spreadsheet has probably swapped day and month wherever it could. Use the original "
            "file, or import it again with this column as text."
        )


def _parts(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(pc.ascii_lower(texts), f"^{pattern}$")
    return {field.name: found.field(field.name) for field in found.type}


def _number(texts: pa.Array) -> Floats:
    """Read digits as they stand, a month's name as its number, and an absent part as 0."""
    months = pc.index_in(pc.utf8_slice_codeunits(texts, 0, 3), value_set=strings(_MONTHS))
    values: Floats = to_numpy(months, np.float64, null=-1) + 1
    written = matches(texts, r"\d.*")
    digits = pc.ascii_rtrim(select(texts, written), "stndrh")
    values[written] = to_numpy(digits.cast(pa.float64()), np.float64, null=0)
    return values


def _seconds(parts: dict[str, pa.Array]) -> Floats:
    hour = _number(parts["hour"])
    hour[among(parts["half"], ["a", "p"])] %= 12
    hour[among(parts["half"], ["p"])] += 12
    return 3600 * hour + 60 * _number(parts["minute"]) + _number(parts["second"])


def _days(year: Floats, month: Floats, day: Floats) -> Floats:
    months = (12 * (year - 1970) + month - 1).astype(np.int64)
    start, end = (
        each.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        for each in (months, months + 1)
    )
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)
