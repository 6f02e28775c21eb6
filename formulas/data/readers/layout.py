"""Find the table among the rows of a text file or sheet by its header."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_high
from typing import Any, TypeAlias

from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.cells.numerals import is_numeral
from twicefit.formulas.data.cells.untyped import INVISIBLE, text_of
from twicefit.formulas.data.settings import ReadSettings

from .surveys import PREVIEWS, find_survey

TextRow: TypeAlias = tuple[int, Sequence[Any]]
"""A row's line in the file, counted from 1, and its cells. An empty cell is "" or spaces."""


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
    labels: Sequence[str] = ()
    preview_marks: Sequence[tuple[int, Sequence[str]]] = ()
    """As in `Survey`."""
    headings: Sequence[list[str]] = ()
    """The header's rows, which come again where files were pasted together."""

    def non_case(self, cells: Sequence[Any]) -> str | None:
        """Name the kind of a row that stands among the data but is no case."""
        for heading in self.headings:
            if len(cells) > 1 and text_of(cells[1]).strip() == heading[1]:
                texts = [text_of(cell).strip().lstrip('\ufeff"').rstrip('"') for cell in cells]
                if texts == [name.strip('"') for name in heading]:
                    return "repeated header row"
        for at, marks in self.preview_marks:
            if at < len(cells) and text_of(cells[at]).strip() in marks:
                return "survey preview"
        return None


def find_layout(rows: Iterable[TextRow], name: str, settings: ReadSettings, *, unit: str) -> Layout:
    """Find the header. `unit` is what the user calls a row of this file."""
    sample: dict[int, list[str]] = {}
    after_gap, is_gap = set(), False
    for line, cells in rows:
        if line >= (settings.header or 1) and not is_empty(cells):
            sample[line] = [text_of(cell).strip() for cell in cells]
            if is_gap:
                after_gap.add(line)
            if len(sample) >= min(200, max(20, 20_000 // len(cells))):
                break
        is_gap = line not in sample
    if settings.header and settings.header not in sample:
        raise DataError(f"{name} has no names in {unit} {settings.header}. Check --header.")
    if not sample:
        raise DataError(f"{name} is empty. It needs a row of names with rows of data under it.")
    survey = None if settings.as_is else find_survey(list(sample.values()))
    line = min(sample) if survey else settings.header or _header_line(sample, after_gap)
    header_lines = [at for at in sample if at >= line][: survey.n_rows if survey else 1]
    last = header_lines[-1]
    start = settings.start or next((at for at in sample if at > last), last + 1)
    if start <= line:
        raise DataError(f"--start must come after the header, which is {unit} {line}.")
    names = survey.names if survey else sample[line]
    body = [cells for at, cells in sample.items() if at >= start]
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
    if settings.start:
        notes.append(f"data from {unit} {start}")
    layout = Layout(line=line, start=start, header=header, sample=body, notes=notes)
    if settings.as_is:
        return layout
    headings = [sample[at] for at in header_lines if len(sample[at]) > 1]
    layout = replace(
        layout, headings=headings, sample=[r for r in body if r not in headings] or body
    )
    if not survey:
        return layout
    keeps_previews = PREVIEWS[0] in settings.for_column("Status").keep
    return replace(
        layout,
        notes=[f"{survey.program} export", *notes],
        labels=survey.questions,
        preview_marks=() if keeps_previews else survey.preview_marks,
    )


def is_empty(cells: Sequence[Any]) -> bool:
    return not first_text(cells)


def first_text(cells: Sequence[Any]) -> str:
    for cell in cells:
        if text := text_of(cell).strip().strip(INVISIBLE):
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
    wordy = {line for line in full[:30] if not any(map(is_value, sample[line]))}
    # Words with values under them are the header, or the last of its rows (units, say).
    line = next((a for a, b in pairwise(full[:30]) if a in wordy and b not in wordy), full[0])
    previous = {b: a for a, b in pairwise(sample) if b not in after_gap}
    while previous.get(line) in wordy and fill[previous[line]] >= fill[line]:
        line = previous[line]
    above = [fill[at] for at in full if at < line]
    is_lone_title = len(above) == 1 and line in after_gap
    rival_fill = fill[line] + 1 if is_lone_title else fill[line]
    if above and max(above) >= rival_fill:
        return full[0]
    if line == full[0] and line not in wordy and line in previous and width <= 2:
        return previous[line]  # One name, over values that hold a comma or follow row names.
    return line


def is_value(text: str) -> bool:
    return is_numeral(text) or bool(re.fullmatch(r"\d[-\d/.: T]+", text))


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*|\u00a0", " ", name)).strip(INVISIBLE)
