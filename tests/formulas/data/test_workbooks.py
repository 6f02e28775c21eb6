"""Workbooks written by openpyxl and odfpy."""

import zipfile
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pytest

from support.tables import read_cells, read_columns
from twicefit.formulas.common.errors import DataError

ROWS = [["y", "g"], [1.5, "a"], [0.1, "None"]]
TABLE = {"y": [1.5, 0.1], "g": ["a", "None"]}


def workbook(path, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(path)
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "renamed.csv"  # The content decides the format.


def test_cells_of_every_kind(path):
    rows = [
        ["Our study"],
        [],
        [None, "y", "mixed", "day", "at", "ok", 2020],
        [None, 1.5, 1.234, date(1970, 1, 11), time(6), True, 1],
        [],
        [None, "#DIV/0!", "2,5", datetime(1970, 1, 2, 12), time(12), False, 2],
        [None, "Source: us"],
    ]
    assert read_cells(workbook(path, data=rows)) == {
        "y": [1.5, None],
        "mixed": [1.234, 2.5],
        "day": [10, 1.5],
        "at": [0.25, 0.5],
        "ok": ["TRUE", "FALSE"],
        "2020": [1, 2],
    }
    assert read_columns(path, ["y"])["y"].reading == "numbers; “#DIV/0!” (1) taken as missing"


def test_a_stray_word_is_located(path):
    workbook(path, data=[["Title"], ["y", "x", "z"], [1, 2, 3], [3, "two", 4], [5, 6, 7]])
    with pytest.raises(DataError, match=r"'two' in row 2 \(sheet row 4\)"):
        read_cells(path)


def test_a_cell_merged_downwards_belongs_to_each_row(path):
    workbook(path, lambda sheet: sheet.merge_cells("B2:B3"), data=ROWS)
    assert read_cells(path)["g"] == ["a", "a"]


def test_formulas_without_stored_results_are_explained(path):
    with pytest.raises(DataError, match="holds formulas"):
        read_cells(workbook(path, data=[["x", "y"], [1, "=A2*2"]]))


def test_the_only_table_is_found_and_several_need_a_choice(path):
    assert read_cells(workbook(path, cover=[["Read me"], ["Hello"]], empty=[], data=ROWS)) == TABLE
    workbook(path, first=[["y", "g"], [9, "z"]], second=ROWS)
    assert read_cells(path, sheet="second") == read_cells(path, sheet=2) == TABLE
    with pytest.raises(DataError, match=r"(?s)'first' and 'second'.*--sheet second"):
        read_cells(path)
    with pytest.raises(DataError, match="Did you mean 'second'"):
        read_cells(path, sheet="secnd")


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(path):
    workbook(path, lambda sheet: sheet.cell(1_048_576, 16_384, "x"), data=ROWS)
    with pytest.raises(DataError, match="spans more than"):
        read_cells(path)


def test_ods_and_its_repeated_rows(tmp_path):
    plain, padded = tmp_path / "plain.ods", tmp_path / "padded.ods"
    pd.DataFrame(TABLE).to_excel(plain, index=False, engine="odf")
    assert read_cells(plain) == TABLE

    def pad(value):
        row = (
            '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
            f'table:number-columns-repeated="1000"{value}/></table:table-row></table:table>'
        )
        with zipfile.ZipFile(plain) as old, zipfile.ZipFile(padded, "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b"</table:table>", row.encode()))
        return padded

    assert read_cells(pad("")) == TABLE
    with pytest.raises(DataError, match="spans more than"):
        read_cells(pad(' office:value-type="float" office:value="1"'))


def test_archives_that_are_no_workbook(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data.csv", "y\n1\n")
    with pytest.raises(DataError, match="zip archive"):
        read_cells(path)
    path.write_bytes(workbook(path, data=ROWS).read_bytes()[:900])
    with pytest.raises(DataError, match="cannot be read as a workbook"):
        read_cells(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(101 * 2**20))
    with pytest.raises(DataError, match="200 times its size"):
        read_cells(path)
