"""Which cells stand for a missing value."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from string import ascii_letters

import numpy as np
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import some
from twicefit.formulas.common.questions import Choice
from twicefit.formulas.data.arrow import among, select, strings
from twicefit.formulas.data.settings import ReadSettings, for_one_column

from .numerals import are_bare
from .untyped import Cells

_SHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!"),
)
_ANYWHERE = ("", "NA", "N/A", "n/a", ".", "NaN", "nan", "NULL", "<NA>", "NaT", r"\N")
# These can be categories. "None" and "-" are in neither list, because they can also mean zero.
_AMONG_NUMBERS = (
    *("na", "Na", "N/a", "n.a.", "N.A.", "NAN", "-nan", "null", "Null", "?", "..", "missing"),
    ",",  # SPSS, where the decimal mark is a comma
    *(f".{letter}" for letter in ascii_letters),  # Stata and SAS
)
_REGIONS = ("EU", "AF", "AS", "OC", "SA", "EMEA", "APAC", "LATAM")


def missing_codes(settings: ReadSettings, *, among_numbers: bool) -> list[str]:
    usual = _ANYWHERE + _SHEET_ERRORS + (_AMONG_NUMBERS if among_numbers else ())
    return [*(code for code in usual if code not in settings.keep), *settings.missing]


def drop_codes(cells: Cells, codes: list[str]) -> tuple[Cells, Counter[str]]:
    """Blank the cells that hold one of the codes, and count them by code."""
    coded, tally = among(cells.texts, codes), Counter[str]()
    if coded.any():
        for code, count in zip(
            select(cells.texts, coded).to_pylist(), cells.counts()[coded], strict=True
        ):
            tally[code] += int(count)
    return cells.without(coded), tally


def drop_numbers(values: Floats, settings: ReadSettings) -> Counter[str]:
    """Blank, in place, the numbers that the user declared missing, however they were spelt."""
    tally = Counter[str]()
    if not settings.missing:
        return tally
    spellings = [code.replace("−", "-") for code in settings.missing]
    if settings.decimal == "comma":
        spellings = [code.replace(",", ".") for code in spellings]
    for code, is_number in zip(spellings, are_bare(strings(spellings), "point"), strict=True):
        if is_number:
            coded = values == float(code)
            if abs(float(code)) < 2**24:  # Stata's floats hold 99.9 as 99.90000153.
                coded |= values == float(np.float32(code))
            values[coded] = np.nan
            tally[code] += int(coded.sum())
    return tally


def drop_dates(days: Floats, settings: ReadSettings) -> Counter[str]:
    """Blank, in place, the days that the user declared missing in the form 1900-01-01."""
    tally = Counter[str]()
    for code in settings.missing:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", code):
            with suppress(ValueError):  # 0000-00-00 is a common code, and no day.
                coded = days == (date.fromisoformat(code) - date(1970, 1, 1)).days
                days[coded] = np.nan
                tally[code] += int(coded.sum())
    return tally


def without_missing_codes(labels: Mapping[float, str], settings: ReadSettings) -> dict[float, str]:
    """Drop the labels of the numbers that the user declared missing."""
    codes = np.array(list(labels), dtype=np.float64)
    drop_numbers(codes, settings)
    return {code: labels[code] for code in codes[~np.isnan(codes)].tolist()}


def ask_if_na_is_a_region(cells: Cells) -> None:
    settings = cells.request.settings
    na = among(cells.texts, {"NA"} - {*settings.missing, *settings.keep})
    if na.any() and among(cells.texts, _REGIONS).any():
        code = [for_one_column(cells.request.name, "NA")]
        cells.request.ask(
            f"has {cells.first(na)} among codes for regions. Is that a place?",
            Choice("it is a place, such as North America", {"keep": code}),
            Choice("it is a missing value", {"missing": code}),
        )


def without_flags(cells: Cells) -> tuple[Cells, list[str]]:
    """Take Eurostat's letters off "104 p" and ": c"."""
    texts = pc.replace_substring_regex(cells.texts, r"^([-\d.]+|:) *@?[a-zA-Z@]{1,5}$", r"\1")
    remarks = [] if texts.equals(cells.texts) else ["flags removed"]
    return replace(cells, texts=texts), remarks


def missing_remarks(tally: Counter[str]) -> list[str]:
    """Word a tally. Blank cells need no explaining.

    >>> missing_remarks(Counter({"NA": 2, ".": 1, "": 5}))
    ['“NA” (2) and “.” (1) taken as missing']
    """
    codes = [f"“{code}” ({count:,})" for code, count in tally.most_common() if code and count]
    return [f"{some(codes, most=3)} taken as missing"] if codes else []
