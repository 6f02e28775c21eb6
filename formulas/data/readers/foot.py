"""Where a table's data end: notes and totals are left out only if they cannot be data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, get_args

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.cells.numerals import is_numeral, marks_shown, read_numerals
from twicefit.formulas.data.cells.untyped import Request, excerpt, from_objects, text_of
from twicefit.formulas.data.settings import DecimalMark, ReadSettings

from .layout import Layout, TextRow, first_text, is_value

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
        if not (row.is_note or _holds_sums(row.cells, numbers)):
            raise DataError(
                f"The row that starts with {excerpt(row.label)}, after row {n:,}, could be data, "
                f"a summary or a note. Give --rows {n} to leave it out, or --rows "
                f"{n + sum(not row.is_note for row in foot)} if it is data."
            )


def check_ends(columns: Sequence[Floats]) -> None:
    """Refuse a first or last row that sums up the others, whatever it is called."""
    n = len(columns[0])
    for end, others in ((-1, slice(-1)), (0, slice(1, None))) if n > 5 else ():
        is_telling = False
        for values in columns:
            if np.isfinite(value := values[end]):
                verdict = _summarises(value, values[others])
                if verdict is None:
                    break
                is_telling |= verdict
        else:
            if is_telling:
                remedy = f"Give --rows {n - 1} to leave it out" if end else "Remove it"
                raise DataError(
                    f"Row {n if end else 1:,} holds the sums or means of the other rows. "
                    f"{remedy}, or give --rows {n} if it is data."
                )


def _summarises(value: float, others: Floats) -> bool | None:
    """Say whether a value's being the sum or mean is beyond chance; None if it is neither."""
    known = others[np.isfinite(others)]
    with np.errstate(over="ignore", invalid="ignore"):
        total = known.sum()
        if abs(value - total) <= 1e-8 * abs(value):
            return bool(np.count_nonzero(known) >= 5 and known.min() >= 0)
        if len(known) and abs(value - total / len(known)) <= 1e-7 * np.ptp(known):
            return float(f"{value:.5g}") != value and bool(abs(value) > 1e-3 * np.ptp(known))
    return None


def _holds_sums(cells: list[str], numbers: Callable[[int], Floats | None]) -> bool:
    """Compare the row's first numbers with their columns' sums, allowing for rounded cells."""
    verdicts = []
    for position in [at for at, cell in enumerate(cells) if is_numeral(cell)][:4]:
        if (values := numbers(position)) is not None:
            known = values[np.isfinite(values)]
            readings = [_read([cells[position]], mark)[0] for mark in get_args(DecimalMark)]
            is_sum = np.isclose(readings, known.sum(), rtol=1e-3, atol=0)
            verdicts.append(bool(is_sum.any() and np.count_nonzero(known) > 1))
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def _check_no_subtotals(sample: list[list[str]]) -> None:
    labels = [first_text(cells) for cells in sample]
    n = next((at for at, label in enumerate(labels) if _SUMMARY.fullmatch(label)), 0)
    goes_on = any(
        any(map(is_numeral, cells)) and not (_SUMMARY.fullmatch(label) or _FURTHER.fullmatch(label))
        for label, cells in zip(labels[n:], sample[n:], strict=True)
        if len(cells) >= len(sample[0])
    )
    mark: DecimalMark = "comma" if marks_shown(chain(*sample[:n])) == {"comma"} else "point"
    if (
        n
        and goes_on
        and _holds_sums(
            sample[n], lambda at: _read(["".join(row[at : at + 1]) for row in sample[:n]], mark)
        )
    ):
        raise DataError(
            f"Row {n + 1:,} starts with {excerpt(labels[n])} and holds the sums of the rows above "
            "it. Remove such subtotals or, if they are data, give the number of --rows."
        )


def _read(texts: list[str], mark: DecimalMark) -> Floats:
    request = Request(name="", settings=ReadSettings(decimal=mark), is_group=False)
    cells = from_objects(texts, request)
    return cells.spread(read_numerals(cells).values)


def _doubt(
    cells: Sequence[Any], label: str, layout: Layout, foot: list[FootRow], after_gap: bool
) -> FootRow | None:
    """Describe a row that would be a note or a summary if it came last."""
    is_note: bool | None = None
    if _SUMMARY.fullmatch(label) or (foot and _FURTHER.fullmatch(label)):
        texts = [text_of(cell).strip() for cell in cells]
        others = [*(other for other in layout.sample if other != texts), *(r.cells for r in foot)]
        # A name that comes twice is a category.
        is_note = None if any(first_text(other) == label for other in others) else False
    elif after_gap or " " in label or _NOTE.match(label):
        is_note = _is_note(cells, label, layout, after_gap=after_gap)
    if is_note is None:
        return None
    texts = [text_of(cell).strip() for cell in cells]
    return FootRow(label=label, cells=texts, is_note=is_note)


def _is_note(cells: Sequence[Any], label: str, layout: Layout, *, after_gap: bool) -> bool | None:
    """Return True for a note, None for data, and False for a row that could be either."""
    width, first = len(layout.header), layout.sample[0]
    is_named = _NOTE.match(label) and not _NOTE.match(first[0])
    is_marked = is_named or (_MARKED.match(label) and not _MARKED.match(first[0]))
    is_sentence = label.count(" ") >= 2
    if not (is_marked or (width > 1 and (after_gap or is_sentence))) or is_value(label):
        return None
    filled = [text for cell in cells if (text := text_of(cell).strip())]
    if len(filled) > 1 and len(cells) >= width:
        return None
    if any(map(is_value, filled)):
        return bool(is_named)
    is_under_numbers = text_of(cells[0]).strip() and is_value(first[0])
    if is_marked or (after_gap and is_sentence) or (is_under_numbers and len(filled) == 1):
        return True
    # Among phrases, a last one with its other cells empty is still data.
    return None if len(cells) >= width and " " in first[0] else False
