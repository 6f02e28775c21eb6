"""Decide what a column is: numbers, dates, logicals or categories."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Flags, Floats, Integers
from ..errors import DataError
from .arrow import among, matches, to_numpy
from .cells import Cells, Request, from_objects, from_texts
from .dates import are_dates, are_times, read_dates, read_times
from .missing import (
    check_na_is_no_region,
    drop_codes,
    drop_numbers,
    missing_codes,
    missing_remarks,
)
from .numerals import check_units, read_numerals
from .table import Column, FactorColumn, NumericColumn

_TRUE, _FALSE = "true|wahr|vrai|verdadero", "false|falsch|faux|falso"
_TICKS_A_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
_EXACT_INTEGERS = 2**53


def column_of_objects(objects: Sequence[object], request: Request) -> Column:
    kinds = set(map(type, objects))
    if kinds <= {float, type(None)} or (kinds <= {int, float, type(None)} and not request.is_group):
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
        return _date_column(_days(moments), request, ["in UTC"] if moments.type.tz else [])
    elif types.is_duration(kind):
        return NumericColumn(name=request.name, values=_days(array), reading="times, as days")
    elif types.is_dictionary(kind):
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        codes = to_numpy(whole.indices, np.int64, null=-1)
        return ordered_factor(codes, whole.dictionary.to_pylist(), request)
    elif types.is_nested(kind):
        raise DataError(
            f"Column {request.name!r} holds lists or records. Give each value a column of its own."
        )
    return column_of_cells(from_texts(array.cast(pa.large_string()), request))


def column_of_cells(all_cells: Cells) -> Column:
    """Type a column of text, whether it came from a CSV file, a sheet or a frame."""
    request = all_cells.request
    cells, tally = drop_codes(all_cells, missing_codes(request.settings, among_numbers=True))
    numerals = read_numerals(cells)
    are_numbers = ~np.isnan(numerals.values)
    if are_numbers.all():
        if request.is_group and _may_merge(numerals.values):
            return _text_factor(cells, tally, numerals.values)
        if numerals.remarks:
            check_units(cells)
        return numeric_column(cells.spread(numerals.values), request, numerals.remarks, tally)
    if (truth := _truth(cells.texts)) is not None:
        codes = np.append(truth, -1)[cells.codes]
        return _logical_column(codes, request, missing_remarks(tally))
    try:
        if (dates := are_dates(cells.texts)).all():
            days, remarks = read_dates(cells)
            return _date_column(cells.spread(days), request, remarks + missing_remarks(tally))
        if (times := are_times(cells.texts)).all() and not request.is_group:
            reading = _phrase("times, as days", *missing_remarks(tally))
            values = cells.spread(read_times(cells))
            return NumericColumn(name=request.name, values=values, reading=reading)
        for kind, fitting in (("numbers", are_numbers), ("dates", dates), ("times", times)):
            _refuse_strays(cells, kind, fitting)
    except DataError:
        if not request.is_group:  # As names of groups, any texts will do.
            raise
    check_na_is_no_region(all_cells)
    return _text_factor(
        *drop_codes(all_cells, missing_codes(request.settings, among_numbers=False))
    )


def numeric_column(
    values: Floats, request: Request, remarks: Sequence[str] = (), tally: Counter[str] | None = None
) -> NumericColumn:
    tally = drop_numbers(values, request.settings) + (tally or Counter())
    reading = _phrase("numbers", *remarks, *missing_remarks(tally))
    return NumericColumn(name=request.name, values=values, reading=reading)


def ordered_factor(codes: Integers, levels: Sequence[object], request: Request) -> FactorColumn:
    """Keep the source's own levels in its own order."""
    cells = from_objects(levels, request)
    cells = replace(cells, codes=np.append(cells.codes, -1)[codes])
    cells, tally = drop_codes(cells, ["", *request.settings.missing])
    if len(cells.texts) and all(isinstance(level, bool) for level in levels):
        return _logical_column(np.append(_truth(cells.texts), -1)[cells.codes], request, [])
    factor = _factor(cells, np.arange(len(cells.texts)), tally)
    has_numbers = len(factor.levels) == len(cells.stored) and not np.isnan(cells.stored).any()
    return replace(factor, numbers=tuple(cells.stored.tolist())) if has_numbers else factor


def _refuse_strays(cells: Cells, kind: str, fitting: Flags) -> None:
    """Refuse unless the other texts are the majority, both of the rows and of the values."""
    if not fitting.any():
        return
    counts = cells.counts()
    strays = int(counts[~fitting].sum())
    if strays <= counts[fitting].sum() or 2 * fitting.sum() > len(fitting):
        others = f", and {strays - 1:,} more that cannot be read as such" if strays > 1 else ""
        raise cells.refusal(
            f"holds {kind}, but has {cells.first(~fitting)}{others}. Correct the data, declare a "
            "code for missing values with --missing, or use factor() if these are categories."
        )


def _truth(texts: pa.Array) -> Flags | None:
    letters = among(texts, "TF").all() and len(texts) > 1
    if letters or matches(texts, f"{_TRUE}|{_FALSE}").all():
        return matches(texts, f"t|{_TRUE}")
    return None


def _logical_column(codes: Integers, request: Request, remarks: list[str]) -> FactorColumn:
    return FactorColumn(
        name=request.name,
        codes=codes,
        levels=("FALSE", "TRUE"),
        numbers=(0.0, 1.0),
        is_logical=True,
        reading=_phrase("true or false", *remarks),
    )


def _date_column(days: Floats, request: Request, remarks: list[str]) -> Column:
    if not request.is_group:
        reading = _phrase("dates, as days since 1970-01-01", *remarks)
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
        reading=_phrase("dates, as categories", *remarks),
    )


def _text_factor(cells: Cells, tally: Counter[str], numbers: Floats | None = None) -> FactorColumn:
    keys = pa.table({"folded": pc.utf8_lower(cells.texts), "exact": cells.texts})
    ranking = pc.sort_indices(keys, [("folded", "ascending"), ("exact", "ascending")])
    order = to_numpy(ranking, np.int64, null=0)
    if numbers is not None:
        order = order[np.argsort(numbers[order], kind="stable")]
    return _factor(cells, order, tally)


def _factor(cells: Cells, order: Integers, tally: Counter[str]) -> FactorColumn:
    """Make a level of each text, in the given order; those that look the same are one level."""
    texts = cells.texts.to_pylist()
    levels: dict[str, int] = {}
    positions = np.full(len(texts) + 1, -1, dtype=np.int32)
    positions[order] = [
        levels.setdefault(unicodedata.normalize("NFC", texts[at]), len(levels))
        for at in order.tolist()
    ]
    remarks = ["padding trimmed"] * cells.was_padded + missing_remarks(tally)
    folded: dict[str, str] = {}
    for level in levels:
        if (twin := folded.setdefault(level.casefold(), level)) != level:
            remarks.append(f"“{twin}” and “{level}” differ only in case")
            break
    return FactorColumn(
        name=cells.request.name,
        codes=positions[cells.codes],
        levels=tuple(levels),
        reading=_phrase("categories", *remarks),
    )


def _may_merge(values: Floats) -> bool:
    """Say whether different whole numbers could have been rounded to one of these floats."""
    return bool((np.abs(values) >= _EXACT_INTEGERS).any())


def _days(array: pa.Array | pa.ChunkedArray) -> Floats:
    ticks: Floats = to_numpy(array.cast(pa.int64()), np.float64, null=np.nan)
    return ticks / _TICKS_A_DAY[array.type.unit]


def _phrase(*parts: str) -> str:
    return "; ".join(parts)
