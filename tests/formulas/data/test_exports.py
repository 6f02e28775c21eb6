"""Files as survey tools, statistical offices and other programs write them."""

import copy
import csv
import pickle
import struct
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from support.tables import cells, read_cells
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.sources import open_table

QUALTRICS = [
    ["StartDate", "Status", "Q1"],
    ["Start Date", "Response Type", "Think back.\n\nHow calm?"],
    ['{"ImportId":"startDate"}', '{"ImportId":"status"}', '{"ImportId":"QID1"}'],
    ["2025-03-01", "Survey Preview", 9],
    ["2025-03-02", "IP Address", 4],
    ["2025-03-03", "IP Address", 5],
]


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def repacked(path, rename=lambda name: name, change=lambda data: data):
    with zipfile.ZipFile(path) as old:
        parts = {rename(name): change(old.read(name)) for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, data in parts.items():
            new.writestr(name, data)
    return path


def test_qualtrics(save, tmp_path):
    text = save(pd.DataFrame(QUALTRICS).to_csv(header=False, index=False))
    for path in (text, workbook(tmp_path / "a.xlsx", QUALTRICS[:2] + QUALTRICS[3:])):
        columns, source = open_table(path).read(["Q1"])
        assert (cells(columns["Q1"]), columns["Q1"].label) == ([4, 5], "Think back. How calm?")
        assert source.non_cases == ("1 survey preview",)
    assert read_cells(text, ["Q1"], keep="Status=Survey Preview") == {"Q1": [9, 4, 5]}
    assert read_cells(text, ["Q1"], start=6, as_is=True) == {"Q1": [9, 4, 5]}


def test_survey_monkey(save):
    text = "Respondent ID,Cycles?,Rank,\n,Response,Bus,Car\n7,Yes,1,2\n8,No,2,1\n"
    assert read_cells(save(text)) == {
        "Respondent ID": [7, 8],
        "Cycles?": ["Yes", "No"],
        "Rank - Bus": [1, 2],
        "Rank - Car": [2, 1],
    }


def test_a_patients_response_is_no_heading(save):
    assert read_cells(save("age,outcome\n,Response\n50,None\n60,None\n"))["age"] == [None, 50, 60]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("name", ["g", "y"])
def test_a_repeated_header_is_no_case(save, mark, name):
    path = save(f'"g","y"\na,1\n{mark}"g","y"\n' + "g,2\n" * 300)
    columns, source = open_table(path).read([name])
    assert cells(columns[name]) == {"g": ["a", *["g"] * 300], "y": [1, *[2] * 300]}[name]
    assert source.non_cases == ("1 repeated header row",)


def test_eurostat(save):
    text = "unit,geo\\time\t2019 \t2020 \nNR,AT\t1.5 p\t: \nNR,BE\t2 \t: c\nNR,CZ\t3 be\t104 \n"
    assert read_cells(save(text), ["2019", "2020"]) == {
        "2019": [1.5, 2, 3],
        "2020": [None, None, 104],
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("first", "#%€°É")
def test_no_first_character_decides_the_encoding(save, first, encoding):
    path = save(f"{first} n,Größe\n1,2\n3,4\n", encoding)
    assert read_cells(path) == {f"{first} n": [1, 3], "Größe": [2, 4]}


def test_a_space_before_a_quote_far_from_the_end(save):
    path = save('y,g\n1, "a"\n' + "2,a\n" * 20_000)
    assert set(read_cells(path)["g"]) == {"a"}


def test_a_long_cell_leaves_the_csv_modules_limit_alone(save):
    assert read_cells(save(f"y,g\n1,{'a' * 200_000}\n2,b\n"))["y"] == [1, 2]
    assert csv.field_size_limit() == 131_072  # Python's default


def test_a_table_can_be_pickled_and_copied(save, tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"y": [1.0, None]}), tmp_path / "a.sav")
    sheet = workbook(tmp_path / "a.xlsx", [["y"], [1], ["#N/A"]])
    for path in (save("y\n1\nNA\n"), sheet, tmp_path / "a.sav"):
        table = open_table(path)
        for twin in (pickle.loads(pickle.dumps(table)), copy.deepcopy(table)):
            columns, source = twin.read(["y"])
            assert (cells(columns["y"]), source) == ([1, None], table.read(["y"])[1])
            assert source.name == path.name


def test_dates_that_a_spreadsheet_half_converted(tmp_path):
    rows = [["day"], [date(1970, 1, 3)], ["13/03/1970"]]
    with pytest.raises(DataError, match="swapped day and month"):
        read_cells(workbook(tmp_path / "a.xlsx", rows))
    rows.append([date(1970, 1, 20)])
    assert read_cells(workbook(tmp_path / "a.xlsx", rows)) == {"day": [2, 71, 19]}


def test_some_formulas_without_results(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["y", "x"], [1, 2], [3, 4], [5, "=A4*2"]])
    with pytest.raises(DataError, match=r"'x' holds formulas .*sheet row 4"):
        read_cells(path)
    assert read_cells(path, ["y"]) == {"y": [1, 3, 5]}
    assert read_cells(path, rows=2)["x"] == [2, 4]
    repacked(path, change=lambda xml: xml.replace(b'<c r="B4">', b'<c r="B4" t="str">'))
    assert read_cells(path)["x"] == [2, 4, None]  # The stored result is empty text.


def test_an_ods_error_that_carries_a_number(tmp_path):
    pd.DataFrame({"y": [1, 777, 3]}).to_excel(tmp_path / "a.ods", index=False, engine="odf")
    repacked(tmp_path / "a.ods", change=lambda xml: xml.replace(b">777<", b">#DIV/0!<"))
    assert read_cells(tmp_path / "a.ods") == {"y": [1, None, 3]}


@pytest.mark.parametrize(("old", "new"), [("/", "\\"), ("xl/", "")])
def test_workbooks_with_unusual_entry_names(tmp_path, old, new):
    path = workbook(tmp_path / "a.xlsx", [["y"], [1], [2]])
    change = (lambda xml: xml) if new else (lambda xml: xml.replace(b"xl/", b""))
    assert read_cells(repacked(path, lambda name: name.replace(old, new), change)) == {"y": [1, 2]}


@pytest.mark.parametrize(("part", "program"), [("xdata.json", "jamovi"), ("analyses.json", "JASP")])
def test_jamovi_and_jasp_files_are_named(tmp_path, part, program):
    with zipfile.ZipFile(tmp_path / "study", "w") as archive:
        archive.writestr(part, "{}")
    with pytest.raises(DataError, match=f"is a {program} file.*Export"):
        open_table(tmp_path / "study")


@pytest.mark.parametrize(
    ("kind", "shown_as"), [("sav", "TIME8"), ("sav", "DTIME12.2"), ("xport", "TIME8.")]
)
def test_durations_do_not_wrap(tmp_path, kind, shown_as):
    frame = pd.DataFrame({"t": [129_600.0, -21_600.0, None], "y": [1.0, 2.0, 3.0]})
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "a", variable_format={"t": shown_as})
    assert read_cells(tmp_path / "a") == {"t": [1.5, -0.25, None], "y": [1, 2, 3]}


def test_pythons_names_for_an_encoding_work_for_stata(tmp_path):
    pd.DataFrame({"g": ["Köln"]}).to_stata(tmp_path / "a.dta", version=114, write_index=False)
    for name in ("latin-1", "latin_1", "windows-1252"):
        assert read_cells(tmp_path / "a.dta", encoding=name) == {"g": ["Köln"]}


def test_spss_filter_and_weight_are_reported(tmp_path):
    path = tmp_path / "a.sav"
    frame = pd.DataFrame({"text": ["x" * 20], "filter_$": [1.0], "design_weight": [2.0]})
    pyreadstat.write_sav(frame, path, column_labels=["Words", None, "Weight"])
    assert open_table(path, ReadSettings()).read(["text"])[1].spss_weight is None
    data = bytearray(path.read_bytes())
    struct.pack_into("<i", data, 76, 5)  # The text takes three slots of 8 bytes.
    path.write_bytes(data)
    source = open_table(path).read(["text"])[1]
    assert (source.spss_filter, source.spss_weight) == ("filter_$", "design_weight")


def test_previews_are_known_by_their_channel_in_any_language(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Status,DistributionChannel,Q1\nAntworttyp,Verteilungskanal,Wie oft?\n"
        '"{""ImportId"":""status""}",,\n'
        "Umfragevorschau,preview,9\nIP-Adresse,anonymous,1\nIP-Adresse,email,2\n"
    )
    columns, source = open_table(tmp_path / "a.csv").read(["Q1"])
    assert columns["Q1"].values.tolist() == [1, 2]
    assert source.non_cases == ("1 survey preview",)
