"""Numbers as people write them: 1,200.5 and 1.200,5 and −3 and 45% and $12."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.formulas.common.questions import Choice
from twicefit.formulas.data.arrow import flags, matches, occurring, select, to_numpy
from twicefit.formulas.data.settings import DecimalMark

from .untyped import Cells

_SPACES, _MINUSES, _CURRENCIES = " \u00a0\u2009\u202f", "−–‐‑－", "$€£¥₹₩₽₺₪"
_SPACE, _SIGN, _CURRENCY = f"[{_SPACES}]", f"[-+{_MINUSES}]", f"[{_CURRENCIES}]"
_BRACKETS = "brackets as minus signs"
_MARKS: dict[DecimalMark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}


def _bare(mark: DecimalMark) -> str:
    decimal = re.escape(_MARKS[mark][0])
    return rf"[-+]?(?:(?:[0-9]+{decimal}?[0-9]*|{decimal}[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)"


def _dressed(mark: DecimalMark) -> str:
    decimal, thousands = map(re.escape, _MARKS[mark])
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "point" else ""
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{thousands}|['’]|{_SPACE})[0-9]{{3}})+{lakhs}"
    digits = rf"(?:(?:{whole})(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:e{_SIGN}?[0-9]+)?"
    before, after = f"{_CURRENCY}{_SPACE}*", f"(?:{_SPACE}?(?:%|{_CURRENCY}))?"
    signed = f"(?:{_SIGN}?(?:{before})?|{before}{_SIGN}){digits}{after}"
    # Accounting programs write 1.40-. A whole number is left alone: it can be a grade or a range.
    signed += f"|(?:{whole}){decimal}[0-9]+-"
    return rf"{signed}|(?:{before})?\((?:{before})?{digits}{after}\)|{_SIGN}?inf(?:inity)?"


_NUMBER = {mark: re.compile(_dressed(mark), re.IGNORECASE) for mark in _MARKS}


def is_numeral(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def are_bare(texts: pa.Array, mark: DecimalMark) -> Flags:
    """Say which texts are numbers with no separator, unit or unusual sign."""
    return matches(texts, _bare(mark))


def marks_shown(texts: Iterable[str]) -> set[DecimalMark]:
    """Return the decimal marks without which some of the texts would not be numbers.

    >>> marks_shown(["1,5", "1.200", "a.b"]), marks_shown(["1.200", "950"])
    ({'comma'}, set())
    """
    shown = set()
    for text in texts:
        fitting = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text)]
        if len(fitting) == 1:
            shown.add(fitting[0])
    return shown


@dataclass(frozen=True, eq=False)
class Numerals:
    values: Floats
    """For each text; NaN where it is no number."""
    remarks: tuple[str, ...]


def read_numerals(cells: Cells) -> Numerals:
    """Read the texts with the one decimal mark that suits them, or ask if two do."""
    request = cells.request
    mark = request.settings.decimal or request.file_mark or "point"
    chosen = _read(cells, mark)
    unread = np.isnan(chosen.values)
    is_settled = request.file_mark or (request.trusts_points and not chosen.remarks)
    if request.settings.decimal or (is_settled and not unread.any()):
        return chosen
    other = _read(cells, "comma" if mark == "point" else "point")
    unread_by_other, counts = np.isnan(other.values), cells.counts()
    if (unread != unread_by_other).any():
        return other if counts[unread_by_other].sum() < counts[unread].sum() else chosen
    differing = chosen.values != other.values
    if unread.any() or not differing.any():
        return chosen
    request.ask(
        f"has {cells.first(differing)}, and nothing in the data shows whether that mark is "
        "decimal or separates thousands. Which is the decimal mark?",
        Choice("one and a half is written 1.5", {"decimal": "point"}),
        Choice("one and a half is written 1,5", {"decimal": "comma"}),
    )
    return chosen


def without_brackets(cells: Cells, numerals: Numerals) -> Numerals:
    """Settle whether (3) is −3, as in accounts, or only the number of an answer."""
    request = cells.request
    if "positive" in request.settings.read_as:
        values = np.where(flags(pc.ends_with(cells.texts, ")")), -numerals.values, numerals.values)
        remarks = [remark for remark in numerals.remarks if remark != _BRACKETS]
        return Numerals(values + 0.0, (*remarks, "brackets removed"))
    is_settled = request.settings.as_is or "negative" in request.settings.read_as
    if not is_settled and (enclosed := matches(cells.texts, r"\(.*\)")).all():
        request.ask_how(
            f"has every number in brackets, such as {cells.first(enclosed)}. Are they negative?",
            {"positive": "the brackets mean nothing", "negative": "they stand for a minus sign"},
        )
    return numerals


def mixed_units(cells: Cells) -> str | None:
    """Word the fault of a column whose numbers are not all on one scale."""
    percent = flags(pc.match_substring(cells.texts, "%"))
    if percent.any() and not percent.all():
        return (
            f"has {cells.first(percent)} but {cells.first(~percent)}. "
            "Write all of its values with a per cent sign, or none."
        )
    signs = occurring(cells.texts, _CURRENCIES)
    if len(signs) > 1:
        one, another = (cells.first(flags(pc.match_substring(cells.texts, s))) for s in signs[:2])
        return f"has {one} but {another}. Convert its values to one currency."
    return None


def _read(cells: Cells, mark: DecimalMark) -> Numerals:
    decimal, thousands = _MARKS[mark]
    values = cells.stored.copy()
    written = np.isnan(values)
    bare = written & are_bare(cells.texts, mark)
    dressed = written & ~bare
    dressed[dressed] = matches(select(cells.texts, dressed), _dressed(mark))
    plain, fancy = select(cells.texts, bare), select(cells.texts, dressed)
    dress = occurring(fancy, f"{thousands}'’{_SPACES}%{_CURRENCIES}(){_MINUSES}")
    remarks = {
        "decimal commas": mark == "comma" and (occurring(plain, ",") or occurring(fancy, ",")),
        "thousands separators": {thousands, *"'’"} & {*dress}
        or ({*_SPACES} & {*dress} and matches(fancy, f".*[0-9]{_SPACE}[0-9].*").any()),
        "per cent signs removed": "%" in dress,
        "currency signs removed": {*_CURRENCIES} & {*dress},
        _BRACKETS: "(" in dress,
    }
    if flags(pc.ends_with(fancy, "-")).any():
        fancy = pc.replace_substring_regex(fancy, "^(.*)-$", r"-\1")
    for character in dress:
        fancy = pc.replace_substring(fancy, character, "-" if character in f"({_MINUSES}" else "")
    for chosen, texts in ((bare, plain), (dressed, fancy)):
        pointed = pc.replace_substring(texts, decimal, ".") if mark == "comma" else texts
        values[chosen] = to_numpy(pointed.cast(pa.float64()), np.float64, null=np.nan)
    return Numerals(values, tuple(remark for remark, applies in remarks.items() if applies))
