"""Decide what a column is: numbers, dates, logicals or categories."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.arrow import (
    among,
    matches,
    to_numpy,
)
from twicefit.formulas.data.table import Column, FactorColumn, NumericColumn

from .answers import are_ticked_boxes, numbered_answers
from .dates import (
    across_midnight,
    are_dates,
    are_times,
    check_not_half_converted,
    read_dates,
    read_times,
)
from .factors import logical_column, ordered_factor, text_factor
from .missing import (
    ask_if_na_is_a_region,
    drop_codes,
    drop_dates,
    drop_numbers,
    missing_codes,
    missing_remarks,
    without_flags,
    without_missing_codes,
)
from .numerals import mixed_units, read_numerals, without_brackets
from .spellings import spelt_otherwise
from .untyped import Cells, Request, from_objects, from_texts, phrase

_TRUE, _FALSE = "true|wahr|vrai|verdadero", "false|falsch|faux|falso"
_TICKS_A_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_EXACT_INTEGERS = 2**53


def column_of_objects(objects: Sequence[object], request: Request) -> Column:
    kinds = set(map(type, objects))
    has_dates = any(issubclass(kind, date) for kind in kinds)
    if has_dates and str in kinds and not request.settings.as_is:
        check_not_half_converted(objects, request)
    if kinds <= {float, type(None)} or (kinds <= {int, float, type(None)} and not request.is_group):
        with suppress(OverflowError):
            return numeric_column(np.array(objects, dtype=np.float64), request)
    return column_of_cells(from_objects(objects, request))


def column_of_array(array: pa.Array | pa.ChunkedArray, request: Request) -> Column:
    kind, types = array.type, pa.types
    if types.is_floating(kind) or types.is_integer(kind):
        values = to_numpy(array, np.float64, null=np.nan)
        if types.is_floating(kind) or not (request.is_group and _may_merge(values)):
            return numeric_column(values, request)
    elif types.is_date(kind) or types.is_timestamp(kind):
        moments = array.cast(pa.timestamp("s")) if types.is_date(kind) else array
        return date_column(_days(moments), request, ["in UTC"] if moments.type.tz else [])
    elif types.is_duration(kind):
        return time_column(_days(array), request)
    elif types.is_dictionary(kind):
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        codes = to_numpy(whole.indices, np.int64, null=-1)
        return ordered_factor(codes, whole.dictionary.to_pylist(), request)
    elif types.is_decimal(kind):  # Through text, which rounds correctly.
        request = replace(request, settings=replace(request.settings, decimal="point"))
    try:
        texts = array.cast(pa.large_string())
    except pa.ArrowException as error:
        raise DataError(
            f"Column {request.name!r} holds {kind}. Convert it to numbers or text."
        ) from error
    return column_of_cells(from_texts(texts, request))


def column_of_cells(all_cells: Cells) -> Column:
    """Type a column of text, whether it came from a CSV file, a sheet or a frame."""
    request, settings = all_cells.request, all_cells.request.settings
    markers = missing_codes(settings, among_numbers=True)
    flag_remarks: list[str] = []
    if request.has_flags:
        all_cells, flag_remarks = without_flags(all_cells)
        markers.append(":")
    cells, tally = drop_codes(all_cells, markers)
    if "categories" in settings.read_as or (not settings.as_is and are_ticked_boxes(cells)):
        return text_factor(cells, tally)
    numerals = read_numerals(cells)
    are_numbers = ~np.isnan(numerals.values)
    if are_numbers.all():
        if request.is_group and _may_merge(numerals.values):
            return text_factor(cells, tally, numerals.values)
        if numerals.remarks:
            if mixture := mixed_units(cells):
                if request.is_group:
                    return text_factor(cells, tally)
                raise cells.refusal(mixture)
            numerals = without_brackets(cells, numerals)
        remarks = [*numerals.remarks, *flag_remarks]
        return numeric_column(cells.spread(numerals.values), request, remarks, tally)
    if (truth := _truth(cells.texts)) is not None:
        codes = np.append(truth, -1)[cells.codes]
        return logical_column(codes, request, missing_remarks(tally))
    dates, times = are_dates(cells.texts), are_times(cells.texts)
    if dates.all() and (column := _read_as_dates(cells, tally)):
        return column
    if times.all() and not request.is_group:
        return time_column(cells.spread(read_times(cells)), request, missing_remarks(tally))
    if not settings.as_is and (answers := numbered_answers(cells.texts)):
        return _answer_column(cells, answers, tally)
    if not request.is_group:
        for kind, fitting in (("numbers", are_numbers), ("dates", dates), ("times", times)):
            _refuse_strays(cells, kind, fitting)
    ask_if_na_is_a_region(all_cells)
    markers = missing_codes(settings, among_numbers=False)
    if settings.missing and not settings.as_is:
        markers += spelt_otherwise(all_cells, settings.missing)
    return text_factor(*drop_codes(all_cells, markers))


def numeric_column(
    values: Floats, request: Request, remarks: Sequence[str] = (), tally: Counter[str] | None = None
) -> NumericColumn:
    tally = drop_numbers(values, request.settings) + (tally or Counter())
    reading = phrase("numbers", *remarks, *missing_remarks(tally))
    return NumericColumn(name=request.name, values=values, reading=reading)


def time_column(days: Floats, request: Request, remarks: Sequence[str] = ()) -> NumericColumn:
    days, shift = across_midnight(days, request)
    reading = phrase("times, as days", *shift, *remarks)
    return NumericColumn(name=request.name, values=days, reading=reading, is_time=True)


def _read_as_dates(cells: Cells, tally: Counter[str]) -> Column | None:
    """Return None for groups whose dates are unclear, since any texts will do as their names."""
    request = cells.request
    trial = replace(request, questions=[]) if request.is_group else request
    try:
        days, remarks = read_dates(replace(cells, request=trial))
    except DataError:
        if request.is_group:
            return None
        raise
    if request.is_group and trial.questions:
        return None
    return date_column(cells.spread(days), request, remarks + missing_remarks(tally))


def _answer_column(
    cells: Cells, answers: list[tuple[float, str | None]], tally: Counter[str]
) -> Column:
    """Make categories of "1 - Never" and the like, or numbers if only some have words."""
    numbers = np.array([number for number, _ in answers])
    if not all(words for _, words in answers):
        column = numeric_column(cells.spread(numbers), cells.request, ["words as labels"], tally)
        labels = {number: words for number, words in answers if words}
        return replace(column, value_labels=without_missing_codes(labels, cells.request.settings))
    texts = cells.texts.to_pylist()
    by_text = dict(
        zip((unicodedata.normalize("NFC", t) for t in texts), numbers.tolist(), strict=True)
    )
    drop_numbers(numbers, cells.request.settings)  # --missing 9 names "9 - No answer" too.
    cells, coded = drop_codes(cells, [texts[at] for at in np.flatnonzero(np.isnan(numbers))])
    factor = text_factor(cells, tally + coded)
    return replace(factor, numbers=tuple(by_text[level] for level in factor.levels))


def _refuse_strays(cells: Cells, kind: str, fitting: Flags) -> None:
    """Refuse unless the other texts are the majority, both of the rows and of the values."""
    if not fitting.any():
        return
    counts = cells.counts()
    strays = int(counts[~fitting].sum())
    if strays <= counts[fitting].sum() or 2 * fitting.sum() > len(fitting):
        others = f", and {strays - 1:,} more that cannot be read as such" if strays > 1 else ""
        is_on_top = strays <= 2 and np.append(~fitting, False)[cells.codes[:strays]].all()
        units = " If units or questions stand under the header, give --start." if is_on_top else ""
        raise cells.refusal(
            f"holds {kind}, but has {cells.first(~fitting)}{others}. Correct the data, declare a "
            "code for missing values with --missing, or use factor() if these are categories."
            + units
        )


def _truth(texts: pa.Array) -> Flags | None:
    letters = among(texts, ["T", "F"]).all() and len(texts) > 1
    if letters or matches(texts, f"{_TRUE}|{_FALSE}").all():
        return matches(texts, f"t|{_TRUE}")
    return None


def date_column(days: Floats, request: Request, remarks: list[str]) -> Column:
    if not request.settings.as_is:
        remarks = remarks + missing_remarks(drop_dates(days, request.settings))
    if not request.is_group:
        reading = phrase("dates, as days since 1970-01-01", *remarks)
        return NumericColumn(name=request.name, values=days, reading=reading, is_date=True)
    known = ~np.isnan(days)
    ticks, positions = np.unique(np.round(days[known] * 86_400e3), return_inverse=True)
    codes = np.full(len(days), -1)
    codes[known] = positions
    levels = np.datetime_as_string(ticks.astype(np.int64).astype("datetime64[ms]"), unit="auto")
    return FactorColumn(
        name=request.name,
        codes=codes,
        levels=tuple(levels.tolist()),
        numbers=tuple((ticks / 86_400e3).tolist()),
        reading=phrase("dates, as categories", *remarks),
    )


def _may_merge(values: Floats) -> bool:
    """Say whether different whole numbers could have been rounded to one of these floats."""
    return bool((np.abs(values) >= _EXACT_INTEGERS).any())


def _days(array: pa.Array | pa.ChunkedArray) -> Floats:
    ticks: Floats = to_numpy(array.cast(pa.int64()), np.float64, null=np.nan)
    return ticks / _TICKS_A_DAY[array.type.unit]
