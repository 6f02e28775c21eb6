"""Only an empty file or twicefit's own unedited output is written over."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import docx
import pytest
from PIL import Image
from pypdf import PdfReader

import twicefit
from support.checked_files import MODEL, ROWS, study
from support.pango import require_pango
from support.systems import posix
from twicefit.cli import run as command
from twicefit.formulas.common.errors import OutputError

FROZEN = Path(__file__).parents[1] / "stored" / "format_1"
DIST = ["dist", "t", "2", "--df", "9"]
COMMANDS = {
    "report": ["report", "rows.csv", "y ~ x"],
    "study": ["report", "study.toml"],
    "check": ["check", "kept.json"],
    "accuracy": ["accuracy"],
    "summary": ["summary", "--r", "0.3", "--n", "20"],
    "power": ["power", "--r", "0.3", "--power", "0.8"],
    "simulate": ["simulate", "--slope", "1", "--sigma", "1", "--sd-x", "1", "--n", "5"],
    "dist": DIST,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    twicefit.run(study(tmp_path)).report("kept.json")


@pytest.fixture(scope="module")
def tail():
    return twicefit.dist(distribution="t", value=2, df=9)


def edit(path):
    if path.suffix == ".docx":
        word = docx.Document(path)
        word.add_paragraph("My own words.")
        word.save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"9", b"8", 1))


@pytest.mark.parametrize("ending", ["html", "pdf", "docx", "md", "tex", "json"])
def test_a_report_is_replaced_until_it_is_edited(ending, tail):
    if ending == "pdf":
        require_pango()
    path = Path(f"out.{ending}")
    path.touch()
    tail.report(path)
    tail.report(path)
    edit(path)
    edited = path.read_bytes()
    with pytest.raises(OutputError, match=r"has been edited.*--replace"):
        tail.report(path)
    assert path.read_bytes() == edited
    tail.report(path, replace=True)
    assert path.read_bytes() != edited


def test_sealed_files_still_open(tail):
    require_pango()
    tail.report("a.pdf", "a.docx", "a.md")
    twicefit.check("kept.json").junit("a.xml")
    assert PdfReader("a.pdf", strict=True).pages
    assert docx.Document("a.docx").core_properties.identifier.startswith("twicefit dist")
    with Image.open("a_figures/figure-1.png") as picture:
        picture.verify()
    assert ElementTree.parse("a.xml").getroot().tag == "testsuites"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_keeps_other_work_and_replaces_its_own(name, capsys):
    Path("notes.json").write_text('{"mine": 1}')
    arguments = [*COMMANDS[name], "-o", "notes.json"]
    assert command(arguments) == 2
    assert "--replace" in capsys.readouterr().err
    assert Path("notes.json").read_text() == '{"mine": 1}'
    assert [command([*arguments, "--replace"]), command(arguments)] == [0, 0]


@pytest.mark.parametrize(
    ("output", "mine"),
    [("thesis.docx", "thesis.docx"), ("paper.tex", "paper_figures/figure-1.png")],
)
def test_the_refusal_comes_before_the_work(output, mine, capsys):
    Path(mine).parent.mkdir(exist_ok=True)
    Path(mine).write_text("mine")
    assert command(["report", "absent.csv", "y ~ x", "-o", output]) == 2
    assert Path(mine).name in capsys.readouterr().err
    assert Path(mine).read_text() == "mine"


def test_an_analysis_file_cannot_replace_a_readme(tmp_path, capsys):
    Path("README.md").write_text("mine")
    for key, fault in [("", "--replace"), ("replace = true\n", "'replace'")]:
        study(tmp_path, f'{MODEL}outputs = ["README.md"]\n{key}')
        assert command(["report", "study.toml"]) == 2
        assert fault in capsys.readouterr().err
    assert Path("README.md").read_text() == "mine"


def test_a_check_replaces_no_snapshot_and_no_other_xml(capsys):
    shutil.copy("kept.json", "other.json")
    Path("pom.xml").write_text("<project/>")
    assert command(["check", "kept.json", "-o", "other.json"]) == 2
    assert "another kind of output" in capsys.readouterr().err
    assert command(["check", "kept.json", "--junit", "pom.xml"]) == 2
    assert Path("pom.xml").read_text() == "<project/>"
    assert [command(["check", "kept.json", "--junit", "a.xml"]) for _ in range(2)] == [0, 0]


def test_an_input_is_kept_even_with_replace():
    Path("data.md").write_text(ROWS)
    assert command(["report", "data.md", "y ~ x", "-o", "data.md", "--replace"]) == 2
    with pytest.raises(OutputError, match="input files"):
        twicefit.fit("y ~ x", "data.md").report("data.md", replace=True)
    assert Path("data.md").read_text() == ROWS


def test_other_line_endings_are_no_edit(tail):
    tail.report("a.tex")
    Path("a.tex").write_bytes(Path("a.tex").read_bytes().replace(b"\n", b"\r\n"))
    tail.report("a.tex")
    assert b"\r" not in Path("a.tex").read_bytes()


def test_a_snapshot_of_format_1_is_updated_and_then_sealed():
    old = Path(shutil.copytree(FROZEN, "old"))
    with pytest.raises(OutputError, match="--replace"):
        twicefit.run(old / "analysis.toml").report(old / "report.json")
    assert twicefit.check(old / "report.json", update=True)
    assert json.loads((old / "report.json").read_bytes())["format"] == 2
    assert twicefit.check(old / "report.json")
    twicefit.run(old / "analysis.toml").report(old / "report.json")


@posix
def test_no_snapshot_is_updated_if_one_is_a_link():
    shutil.copy("kept.json", "first.json")
    Path("link.json").symlink_to("kept.json")
    Path("rows.csv").write_text(ROWS + "\n")
    before = Path("kept.json").read_bytes()
    with pytest.raises(OutputError, match="it is a link"):
        twicefit.check(["first.json", "link.json"], update=True, replace=True)
    assert Path("kept.json").read_bytes() == Path("first.json").read_bytes() == before


@pytest.mark.parametrize("holds_several", [False, True])
def test_updating_loses_no_note(holds_several):
    if holds_several:
        twicefit.compare([twicefit.fit("y ~ x", "rows.csv")] * 2).report("kept.json")
    Path("kept.json").write_text(
        json.dumps(json.loads(Path("kept.json").read_bytes()) | {"n.b.": 1})
    )
    with pytest.raises(OutputError, match=r"'n\.b\.', which would be lost"):
        twicefit.check("kept.json", update=True)
    assert command(["check", "kept.json", "--update", "--replace"]) == 0


@posix
@pytest.mark.parametrize("number", ["SIGTERM", "SIGHUP"])
def test_a_signal_to_end_leaves_no_temporary_file(tmp_path, number):
    script = f"""
import pathlib, signal
from twicefit.reporting.writers import Draft, write_together
signal.signal(signal.{number}, signal.SIG_DFL)
pathlib.Path.replace = lambda *_: signal.raise_signal(signal.{number})
write_together([Draft(pathlib.Path("a.md"), b"a"), Draft(pathlib.Path("new/b.md"), b"b")])
"""
    before = set(tmp_path.iterdir())
    assert subprocess.run([sys.executable, "-c", script]).returncode == -getattr(signal, number)
    assert set(tmp_path.iterdir()) == before


@posix
def test_a_signal_to_end_leaves_none_of_nist_s_sets():
    Path("scratch").mkdir()
    script = """
import pathlib, signal, tempfile, twicefit
signal.signal(signal.SIGTERM, signal.SIG_DFL)
tempfile.tempdir = "scratch"
pathlib.Path.write_text = lambda *_, **__: signal.raise_signal(signal.SIGTERM)
twicefit.accuracy()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
    assert not list(Path("scratch").iterdir())


def test_an_edited_report_keeps_the_figures_that_it_shares_with_another_format():
    twicefit.fit("y ~ x", "rows.csv").report("paper.md")
    other = twicefit.fit("x ~ y", "rows.csv")
    other.report("paper.tex")
    with Path("paper.md").open("a") as text:
        text.write("My discussion.")
    with pytest.raises(OutputError, match=r"figures of 'paper\.md', and it has been edited"):
        other.report("paper.tex")
    other.report("paper.tex", replace=True)
    Path("paper.md").write_text("Notes that show no figure.")
    other.report("paper.tex")
