"""Find the table among the rows of a text file or sheet: its header, and where its data end."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import Any, TypeAlias

from ..errors import DataError
from .cells import excerpt, text_of
from .numerals import is_numeral
from .settings import ReadSettings

Row: TypeAlias = tuple[int, Sequence[Any]]
"""A row's line in the file, counted from 1, and its cells. An empty cell is "" or spaces."""

_NOTE = re.compile(r"(notes?|sources?|quelle|fuente)\s*[:.]|[#*†©].* ", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|(mean|average|median|std\.? ?dev\.?):?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Layout:
    line: int
    """The header's line."""
    start: int
    """No line before this one holds data."""
    header: list[str | None]
    """Each column's name; None for row names and unnamed empty columns."""
    sample: list[list[str]]
    """The first rows under the header, as trimmed text."""
    notes: list[str]


def find_layout(rows: Iterable[Row], name: str, settings: ReadSettings, *, unit: str) -> Layout:
    """Find the header. `unit` is what the user calls a row of this file."""
    sample: dict[int, list[str]] = {}
    after_gap, is_gap = set(), False
    for line, cells in rows:
        if line >= (settings.header or 1) and not is_empty(cells):
            sample[line] = [text_of(cell).strip() for cell in cells]
            after_gap |= {line} if is_gap else set()
            if len(sample) >= min(200, max(20, 20_000 // len(cells))):
                break
        is_gap = line not in sample
    if settings.header and settings.header not in sample:
        raise DataError(f"{name} has no names in {unit} {settings.header}. Check --header.")
    if not sample:
        raise DataError(f"{name} is empty. It needs a row of names with rows of data under it.")
    line = settings.header or _header_line(sample, after_gap)
    start = settings.start or next((at for at in sample if at > line), line + 1)
    if start <= line:
        raise DataError(f"--start must come after the header, which is {unit} {line}.")
    names, body = sample[line], [cells for at, cells in sample.items() if at >= start]
    if not settings.header and all(map(is_numeral, filter(None, names))):
        raise DataError(
            f"{name} starts with numbers in {unit} {line}, where column names belong. Add a "
            f"row of names, or give --header {line} if these are the names."
        )
    if not body:
        raise DataError(f"{name} has names in {unit} {line}, but no rows of data under them.")
    used = {at for cells in [names, *body] for at, cell in enumerate(cells) if cell}
    header = [
        _tidy(cell) or (f"column {at + 1}" if at in used and at > min(used) else None)
        for at, cell in enumerate(names)
    ]
    notes = [f"column names from {unit} {line}"] if line > 1 else []
    notes += [f"data from {unit} {start}"] if settings.start else []
    return Layout(line=line, start=start, header=header, sample=body, notes=notes)


def data_rows(
    rows: Iterable[Row], layout: Layout, settings: ReadSettings, notes: list[str], *, unit: str
) -> Iterator[Row]:
    """Yield the rows of data, and add to `notes` what was left out under them."""
    doubtful: list[Row] = []  # Notes or summaries, unless more data follow.
    summaries: set[str] = set()  # A "Total" that comes twice is a category.
    count, after_gap = 0, False
    for row in rows:
        if row[0] < layout.start:
            continue
        if is_empty(row[1]):
            after_gap = count > 0
            continue
        if count == settings.rows:
            notes.append(f"first {count:,} rows only")
            return
        if not settings.rows and _is_foot(row[1], layout, after_gap=after_gap):
            label = _label(row[1])
            is_level = label in summaries
            summaries |= {label} if _SUMMARY.fullmatch(label) else set()
            if count and not is_level:
                doubtful.append(row)
                continue
        yield from doubtful
        yield row
        count, doubtful, after_gap = count + len(doubtful) + 1, [], False
    for line, cells in doubtful:
        label = _label(cells)
        if _SUMMARY.fullmatch(label) and not _TOTAL.fullmatch(label):
            raise DataError(
                f"{unit.capitalize()} {line:,} starts with {excerpt(label)}, so it may summarise "
                f"the rows above. Give --rows {count} to leave it out, or "
                f"--rows {count + len(doubtful)} if it is data."
            )
    if doubtful:
        notes.append(f"the foot of the table, from {excerpt(_label(doubtful[0][1]))} on, left out")


def is_empty(cells: Sequence[Any]) -> bool:
    return not _label(cells)


def _is_foot(cells: Sequence[Any], layout: Layout, *, after_gap: bool) -> bool:
    """Say whether a row would be a note or a summary if it came last."""
    label = _label(cells)
    if _SUMMARY.fullmatch(label):
        return True
    width = len(layout.header)
    is_marked = _NOTE.match(label) and not _NOTE.match(layout.sample[0][0])
    if not (is_marked or (width > 1 and (after_gap or label.count(" ") >= 2))) or _is_value(label):
        return False
    is_alone = sum(bool(text_of(cell).strip()) for cell in cells) == 1
    if is_marked:
        return is_alone or len(cells) < width
    if not (after_gap or len(cells) < width):
        # Among sentences, a last one with its other cells empty is still data.
        return is_alone and all(row[0].count(" ") == 0 for row in layout.sample[:2])
    return is_alone or (after_gap and len(cells) < width and " " in label)


def _label(cells: Sequence[Any]) -> str:
    for cell in cells:
        if text := text_of(cell).strip():
            return text
    return ""


def _header_line(sample: dict[int, list[str]], after_gap: set[int]) -> int:
    """Choose the first row that is about as full as the data, unless it is part of a title."""
    fill = {line: sum(map(bool, cells)) for line, cells in sample.items()}
    width = median_high(list(fill.values())[len(fill) // 3 :])
    full = [
        line
        for line, cells in sample.items()
        if (2 * fill[line] > width or (width == 2 and cells[1:2] != [""] and not cells[0]))
        and not (cells[0].startswith("#") and cells[0] != "#" and fill[line] < width)
    ] or list(sample)
    wordy = {line for line in full[:30] if not any(map(_is_value, sample[line]))}
    # Words with values under them are the header, or the last of its rows (units, say).
    line = next((a for a, b in pairwise(full[:30]) if a in wordy and b not in wordy), full[0])
    previous = {b: a for a, b in pairwise(sample) if b not in after_gap}
    while previous.get(line) in wordy and fill[previous[line]] >= fill[line]:
        line = previous[line]
    above = [fill[at] for at in full if at < line]
    is_lone_title = len(above) == 1 and line in after_gap
    if above and max(above) >= fill[line] + is_lone_title:
        return full[0]
    if line == full[0] and line not in wordy and line in previous and width <= 2:
        return previous[line]  # One name, over values that hold a comma or follow row names.
    return line


def _is_value(text: str) -> bool:
    return is_numeral(text) or bool(re.fullmatch(r"\d[-\d/.: T]+", text))


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\u00a0", " ", name))
