"""A report holds only what the analysis used, and no folder above the data's own."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

import twicefit
from support.checked_files import ROWS, claims
from support.command import run
from support.pango import require_pango

NEW = {"x": [5, 6], "patient": ["Quillon", "Quillet"]}
INLINE = """format = 2
[data]
x = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
y = [2, 3, 5, 6, 6, 9, 7, 11, 9, 13, 12, 15]
ward = ["a", "b", "a", "b", "a", "b", "a", "b", "a", "b", "a", "b"]
diagnosis = ["Quill1", "Quill2", "Quill3", "Quill4", "Quill5", "Quill6",
             "Quill7", "Quill8", "Quill9", "Quill10", "Quill11", "Quill12"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)


@pytest.fixture
def private(tmp_path):
    """A study's folder, inside one that is named after its owner."""
    folder = tmp_path / "Quillon" / "trial"
    folder.parent.mkdir()
    claims(folder, "n = 4")
    (folder / "new.csv").write_text("x\n9\n")
    return folder


def held(name):
    path = Path(name)
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as parts:
            return "".join(parts.read(n).decode() for n in parts.namelist() if n.endswith("xml"))
    if path.suffix == ".pdf":
        reader = PdfReader(path)
        return "".join(page.extract_text() for page in reader.pages) + str(reader.metadata)
    return path.read_text(encoding="utf-8")


def said(result):
    """The record that every format is written from, and the JSON."""
    return repr(result.document) + json.dumps(result.to_dict())


def test_no_format_holds_an_unused_column_or_an_outer_folder(private):
    require_pango()
    names = [f"a.{ending}" for ending in ("html", "pdf", "docx", "md", "tex", "json")]
    twicefit.fit("y ~ x", private / "rows.csv", predict=pd.DataFrame(NEW)).report(*names)
    for name in names:
        assert "rows.csv" in held(name)
        assert "Quill" not in held(name), name
    assert twicefit.check("a.json").passed


@pytest.mark.parametrize(
    "cases",
    [NEW, [{"x": 5, "patient": "Quillon"}], "x=5,patient=Quillon", "new.csv"],
    ids=["columns", "rows", "typed", "file"],
)
def test_new_cases_keep_only_the_predictors(cases):
    pd.DataFrame(NEW).to_csv("new.csv", index=False)
    result = twicefit.fit("y ~ x", "rows.csv", predict=cases)
    assert result.to_dict()["predictions"][0]["estimate"] == pytest.approx(0.5 + 1.4 * 5)
    assert "Quill" not in said(result)


@pytest.mark.parametrize(
    "analysis",
    [
        '[models.a]\nformula = "y ~ x"',
        '[models.a]\nformula = "y ~ z"\ndefine = "z = 2 * x"\nwhere = \'ward == "a"\'',
        '[simulate.a]\nformula = "y ~ x"\nn = 4\ncount = 100',
    ],
    ids=["model", "prepared", "simulation"],
)
def test_an_inline_table_is_stored_without_its_unused_values(analysis):
    Path("a.toml").write_text(INLINE + analysis)
    twicefit.run("a.toml").report("a.json")
    assert "Quill" not in held("a.json")
    assert twicefit.check("a.json").passed


@pytest.mark.parametrize("start", ["{tmp}/Quillon", "../Quillon", "~"])
def test_no_way_to_the_data_names_its_owner(private, start, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(private.parent))
    Path("work").mkdir()
    monkeypatch.chdir("work")
    path = f"{start.format(tmp=tmp_path)}/trial"
    for result in (
        twicefit.fit("y ~ x", f"{path}/rows.csv", predict=f"{path}/new.csv"),
        twicefit.run(f"{path}/study.toml"),
        twicefit.simulate(f"{path}/rows.csv", "y ~ x", n=3, count=100),
    ):
        assert "Quill" not in said(result)
        result.report("a.json", replace=True)
        assert twicefit.check("a.json").passed


def test_a_snapshot_moves_with_its_data(private, tmp_path):
    Path("out").mkdir()
    twicefit.fit("y ~ x", private / "rows.csv").report("out/a.json")
    for name in ("out", "Quillon"):
        shutil.move(name, tmp_path / "moved" / name)
    assert twicefit.check("moved/out/a.json").passed


def test_the_report_of_a_check_names_no_outer_folder(private):
    twicefit.run(private / "study.toml").report(private / "a.json")
    shutil.copy(private / "a.json", private.parent)  # Its data are missing there.
    given = [private, private.parent / "a.json", private.parent / "trial" / "a.json"]
    assert run("check", *given, "-o", "c.html", "-o", "c.json", "--junit", "c.xml").status == 1
    for name in ("c.html", "c.json", "c.xml"):
        assert "study.toml" in held(name)
        assert "Quill" not in held(name), name


def test_checked_files_of_one_name_are_told_apart(private, tmp_path):
    other = claims(tmp_path / "other", "n = 5")
    rows = twicefit.check([private / "study.toml", other]).to_dict()["claims"]
    assert [row["file"] for row in rows] == ["study.toml", "study.toml (2)"]


def test_a_check_that_read_an_unused_column_does_not_fail_the_snapshot():
    rows = {
        "year": range(1990, 2020),
        "x": [7 * n % 13 for n in range(30)],
        "y": [n**3 % 17 for n in range(30)],
    }
    table = "".join(f"{name} = {list(cells)}\n" for name, cells in rows.items())
    Path("a.toml").write_text(f'format = 2\nformula = "y ~ x"\nse = "classical"\n[data]\n{table}')
    twicefit.run("a.toml").report("a.json")
    content = json.loads(held("a.json"))
    assert content["diagnostics"]["independence"]["time_series"]["columns"] == ["year"]
    assert "year" not in content["data"]["columns"]
    assert twicefit.check("a.json").passed


@pytest.mark.parametrize(
    ("cases", "printed"),
    [
        (pd.DataFrame({"x": [1], "z": [2], "patient": ["Ada"]}), "predict=predict"),
        ([{"x": 1, "z": 2, "patient": "Ada"}], "predict=predict"),
        ("x=1,z=2,patient=Ada", "--predict '`x`=1,`z`=2'"),
    ],
)
def test_the_command_in_a_chapter_holds_only_what_was_used(tmp_path, cases, printed):
    (tmp_path / "study.toml").write_text(
        'format = 2\nmodels.a.formula = "y ~ x"\nmodels.b.formula = "y ~ z"\n'
        "data = { x = [1, 2, 3, 4, 5, 6], y = [2, 3, 5, 6, 6, 9], z = [4, 1, 5, 2, 8, 3] }\n"
    )
    where = {"keep": "y > 2", "reason": "as a pilot"}
    study = twicefit.run(tmp_path / "study.toml", style="full", predict=cases, where=where)
    told = repr(study.document.blocks)
    assert printed in told
    assert "y > 2 # as a pilot" in told
    assert "Ada" not in told
