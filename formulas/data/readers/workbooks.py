"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from math import inf
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from twicefit.formulas.common.errors import DataError, nearest, some
from twicefit.formulas.common.questions import Choice, Question, ask
from twicefit.formulas.data.cells.columns import column_of_objects
from twicefit.formulas.data.cells.numerals import marks_shown
from twicefit.formulas.data.cells.untyped import Request
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column

from .archives import open_workbook
from .base import BaseTable, reading_as
from .content import Content
from .foot import data_rows
from .layout import find_layout


class WorkbookTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings) -> None:
        with reading_as("a workbook", content.name), open_workbook(content) as workbook:
            book = CalamineWorkbook.from_filelike(workbook.stream)
            sheet = _sheet(book, content.name, settings, workbook.has_merges)
            grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        if workbook.has_merges:
            _fill_merged(grid, sheet)
        name, unit = f"Sheet {sheet.name!r} of {content.name}", "sheet row"
        layout = find_layout(enumerate(grid, 1), name, settings, unit=unit)
        super().__init__(content, layout.header, settings, [f"sheet “{sheet.name}”", *layout.notes])
        rows = data_rows(enumerate(grid, 1), layout, settings.rows, self.foot, self.non_cases)
        self._rows = [
            (line, list(map(_plain, cells)) if CellError in map(type, cells) else cells)
            for line, cells in rows
        ]
        self.labels, self._line = layout.labels, layout.line
        self._uncalculated = {} if settings.as_is else workbook.uncalculated.get(sheet.name, {})

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        rows = self._rows[: self.settings.rows]
        first = chain.from_iterable(cells for _, cells in rows[:200])
        marks = marks_shown({cell.strip() for cell in first if isinstance(cell, str)})
        for position, request in requests.items():
            self._check_calculated(position, request.name)
            cells = [None if row[position] == "" else row[position] for _, row in rows]
            if not request.is_group and all(cell is None for cell in cells):
                raise DataError(
                    f"Column {request.name!r} is empty. If it holds formulas, open the workbook "
                    "in a spreadsheet program and save it, so that their results are stored."
                )
            placed = replace(
                request,
                trusts_points=marks != {"comma"},
                has_points=any(isinstance(cell, float) for cell in cells),
                place=lambda index: f"sheet row {self._rows[index][0]:,}",
            )
            yield column_of_objects(cells, placed)

    def _check_calculated(self, position: int, name: str) -> None:
        # Last rows that hold nothing but such formulas look empty, and are data all the same.
        last = self._rows[-1][0] if self._rows and (self.foot or self.settings.rows) else inf
        rows = [row for row in self._uncalculated.get(position, ()) if self._line < row <= last]
        if rows:
            raise DataError(
                f"Column {name!r} holds formulas whose results are not stored ({len(rows):,}, from "
                f"sheet row {rows[0]:,}). Open the workbook in a spreadsheet program and save it."
            )


def _plain(cell: Any) -> Any:
    """Turn the library's object for an error, which cannot be pickled, into its text."""
    return cell.value if type(cell) is CellError else cell


def _sheet(
    book: CalamineWorkbook, name: str, settings: ReadSettings, merges: bool
) -> CalamineSheet:
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in worksheets]
    if settings.sheet is not None:
        choices = {str(number): name for number, name in enumerate(names, 1)}
        choices |= {name: name for name in names}
        if (wanted := str(settings.sheet)) not in choices:
            raise DataError(
                f"{name} has no sheet {wanted!r}. {nearest(wanted, names, kind='sheets')}"
            )
        return book.get_sheet_by_name(choices[wanted], load_merged_cells=merges)
    sheets = [
        book.get_sheet_by_name(sheet.name, load_merged_cells=merges)
        for sheet in worksheets
        if sheet.visible == SheetVisibleEnum.Visible
    ]
    # A single column beside a real table is a cover or a page of notes.
    filled = [sheet for sheet in sheets if sheet.height > 1]
    tables = [sheet for sheet in filled if sheet.width > 1] or filled or sheets[:1]
    if not tables:
        raise DataError(f"{name} has no visible sheet. Name a hidden one with --sheet.")
    if len(tables) > 1:
        listed = some((repr(sheet.name) for sheet in tables), most=12)
        answers = tuple(Choice(f"it is {one.name!r}", {"sheet": one.name}) for one in tables)
        ask([Question(f"{name} has tables in the sheets {listed}. Which has the data?", answers)])
    return tables[0]


def _fill_merged(grid: list[list[Any]], sheet: CalamineSheet) -> None:
    """Give a cell that is merged down several rows to each of them, as the sheet shows it."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]
