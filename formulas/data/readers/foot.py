"""Where a table's data end: notes and totals are left out only if they cannot be data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, TypeAlias

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.cells.numerals import is_numeral, marks_shown
from twicefit.formulas.data.cells.untyped import excerpt, text_of
from twicefit.formulas.data.settings import DecimalMark

from .layout import Layout, TextRow, first_text, is_value
from .summaries import holds_sums, read_texts

_Kind: TypeAlias = Literal["data", "note", "either"]

_NOTE = re.compile(r"(notes?|sources?|quelle|fuente)\s*[:.]", re.IGNORECASE)
_MARKED = re.compile(r"[#*†©].* ")
_TOTALS = r"(grand |sub-?)?tota(ls?|al|le)|sum(me|a)?|somme|(ins)?gesamt"
_MEANS = r"mean|average|avg|median|mittelwert|moyenne|promedio|std?\.? ?dev(iation)?\.?"
_SUMMARY = re.compile(rf"({_TOTALS}|{_MEANS})( ?\(.*\))?:?", re.IGNORECASE)
# Under a mean these are statistics; by themselves they may be names, as SD and Max are.
_FURTHER = re.compile(
    r"(n|count|s\.?d\.?|sem?|mode|range|var(iance)?|m(in|ax)(imum)?|sta?(n?d).*):?", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class FootRow:
    label: str
    cells: list[str]
    is_note: bool
    """It is certainly no data."""


def data_rows(
    rows: Iterable[TextRow],
    layout: Layout,
    limit: int | None,
    foot: list[FootRow],
    non_cases: Counter[str],
) -> Iterator[TextRow]:
    """Yield the rows of data, and put the doubtful rows that end the table in `foot`."""
    held: list[TextRow] = []
    count, after_gap = 0, False
    foot.clear()
    non_cases.clear()
    if not limit:
        _check_no_subtotals(layout.sample)
    for row in rows:
        line, cells = row
        if line < layout.start:
            continue
        if not (label := first_text(cells)):
            after_gap = count > 0
            continue
        if count == limit:
            return
        if kind := layout.non_case(cells):
            non_cases[kind] += 1
            continue
        if count and not limit and (doubt := _doubt(cells, label, layout, foot, after_gap)):
            held.append(row)
            foot.append(doubt)
            continue
        yield from held
        yield row
        count, after_gap = count + len(held) + 1, False
        held.clear()
        foot.clear()


def check_foot(foot: Sequence[FootRow], n: int, numbers: Callable[[int], Floats | None]) -> None:
    """Refuse a foot that could be data. `numbers` reads the `n` rows above it in one column."""
    for row in foot:
        if not (row.is_note or holds_sums(row.cells, numbers)):
            raise DataError(
                f"The row that starts with {excerpt(row.label)}, after row {n:,}, could be data, "
                f"a summary or a note. Give --rows {n} to leave it out, or --rows "
                f"{n + sum(not row.is_note for row in foot)} if it is data."
            )


def _check_no_subtotals(sample: list[list[str]]) -> None:
    labels = [first_text(cells) for cells in sample]
    n = next((at for at, label in enumerate(labels) if _SUMMARY.fullmatch(label)), 0)
    if n == 0:
        return
    above = sample[:n]
    goes_on = any(
        any(map(is_numeral, cells)) and not (_SUMMARY.fullmatch(label) or _FURTHER.fullmatch(label))
        for label, cells in zip(labels[n:], sample[n:], strict=True)
        if len(cells) >= len(sample[0])
    )
    mark: DecimalMark = "comma" if marks_shown(chain(*above)) == {"comma"} else "point"

    def numbers(position: int) -> Floats:
        return read_texts([row[position] if position < len(row) else "" for row in above], mark)

    if goes_on and holds_sums(sample[n], numbers):
        raise DataError(
            f"Row {n + 1:,} starts with {excerpt(labels[n])} and holds the sums of the rows above "
            "it. Remove such subtotals or, if they are data, give the number of --rows."
        )


def _doubt(
    cells: Sequence[Any], label: str, layout: Layout, foot: list[FootRow], after_gap: bool
) -> FootRow | None:
    """Describe a row that would be a note or a summary if it came last."""
    if _SUMMARY.fullmatch(label) or (foot and _FURTHER.fullmatch(label)):
        texts = _texts(cells)
        others = [*(other for other in layout.sample if other != texts), *(r.cells for r in foot)]
        is_category = any(first_text(other) == label for other in others)
        kind: _Kind = "data" if is_category else "either"
    elif after_gap or " " in label or _NOTE.match(label):
        kind = _note_or_data(cells, label, layout, after_gap=after_gap)
    else:
        return None
    if kind == "data":
        return None
    return FootRow(label=label, cells=_texts(cells), is_note=kind == "note")


def _note_or_data(cells: Sequence[Any], label: str, layout: Layout, *, after_gap: bool) -> _Kind:
    width, first = len(layout.header), layout.sample[0]
    is_named = _NOTE.match(label) and not _NOTE.match(first[0])
    is_marked = is_named or (_MARKED.match(label) and not _MARKED.match(first[0]))
    is_sentence = label.count(" ") >= 2
    if not (is_marked or (width > 1 and (after_gap or is_sentence))) or is_value(label):
        return "data"
    filled = [text for text in _texts(cells) if text]
    if len(filled) > 1 and len(cells) >= width:
        return "data"
    if any(map(is_value, filled)):
        return "note" if is_named else "either"
    is_under_numbers = text_of(cells[0]).strip() and is_value(first[0])
    if is_marked or (after_gap and is_sentence) or (is_under_numbers and len(filled) == 1):
        return "note"
    # Among phrases, a last one with its other cells empty is still data.
    return "data" if len(cells) >= width and " " in first[0] else "either"


def _texts(cells: Sequence[Any]) -> list[str]:
    return [text_of(cell).strip() for cell in cells]
