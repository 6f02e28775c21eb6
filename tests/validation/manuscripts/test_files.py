"""Each format as people save it, what is refused, and what the command writes."""

import errno
import json
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import docx
import pypdf
import pytest
from docx.oxml import parse_xml

import twicefit
from support.command import run
from support.manuscripts import rows_of
from support.pango import require_pango
from twicefit.reporting.writers import files
from twicefit.validation.manuscripts.readers.word import read_word

WRONG = "t(28) = 2.20, p = .063"  # R: 2 * pt(-2.2, 28) is .036.
JATS = "<article><body><sec><title>Results</title><p>{}</p></sec></body></article>"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def word_file(path, *paragraphs):
    document = docx.Document()
    for inside in paragraphs:
        document.element.body.insert(-1, parse_xml(f"<w:p {NAMESPACES}>{inside}</w:p>"))
    document.save(path)
    return path


def words(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    ("name", "content", "where"),
    [
        ("a.txt", "Größer\r\n\r\nwas t(28) =\r\n2.20, p = .063".encode("cp1252"), "line 3"),
        ("b.txt", f"ηp² and {WRONG}".encode("utf-16"), "line 1"),
        ("a.md", b"# R\n\nIt rose,\n*t*(28) = 2.20, _p_ = .063", "line 4"),
        ("a.tex", b"% t(9) = 1.0\n\\(t(28) = 2.20\\), $p = .063$ in 95\\% of", "line 2"),
        (
            "a.html",
            b"<h2>R</h2><p><i>t</i>(28)&nbsp;= 2.20, <del>z</del>p = .063",
            "R, paragraph 1",
        ),
        ("a.xml", JATS.format(WRONG).encode(), "Results, paragraph 1"),
    ],
)
def test_formats(tmp_path, name, content, where):
    (tmp_path / name).write_bytes(content)
    (row,) = rows_of(twicefit.check(tmp_path / name))
    assert (row["text"], row["where"], row["status"]) == (WRONG, where, "inconsistent")


def test_word_is_read_as_it_looks_with_changes_accepted(tmp_path):
    raised = '<w:vertAlign w:val="superscript"/>'
    paper = word_file(
        tmp_path / "paper.docx",
        words("t(28) = ")
        + "<w:del><w:r><w:delText>9.99</w:delText></w:r></w:del>"
        + f"<w:ins>{words('2.20')}</w:ins>{words(', p = .036')}{words('4', raised)}",
        '<w:r><w:sym w:font="Symbol" w:char="F062"/></w:r>'
        + f"{words(' = ')}<w:r><w:noBreakHyphen/></w:r>"
        + f"<w:sdt><w:sdtContent>{words('0.55')}</w:sdtContent></w:sdt>",
        "<m:oMath><m:sSup><m:e><m:r><m:t>R</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup>"
        "</m:sSup><m:r><m:t>=.77</m:t></m:r></m:oMath>",
    )
    found = [row["text"] for row in rows_of(twicefit.check(paper))]
    assert found == ["t(28) = 2.20, p = .036", "β = -0.55", "R²=.77"]


def test_comments_go_into_a_copy_at_the_words(tmp_path):
    paper = word_file(tmp_path / "paper.docx", words("Fine."), words(f"It rose, {WRONG}, at last."))
    before, copy = paper.read_bytes(), tmp_path / "copy.docx"
    for _ in range(2):
        assert run("check", paper, "--comments", copy).status == 1
    assert paper.read_bytes() == before
    assert read_word(copy.read_bytes()) == read_word(before)
    (comment,) = docx.Document(copy).comments
    assert "p = .036 to .037, where .063 is printed" in comment.text
    body = zipfile.ZipFile(copy).read("word/document.xml").decode()
    marked = body.partition("commentRangeStart")[2].partition("commentRangeEnd")[0]
    assert f">{WRONG}<" in marked
    assert "at last" not in marked

    for arguments in (["--comments", paper, "--replace"], ["--comments", copy, "-o", copy]):
        assert run("check", paper, *arguments).status == 2
    assert paper.read_bytes() == before


@pytest.mark.parametrize("last", [".json", ".xml", ".docx"])
def test_a_full_disk_leaves_none_of_the_files_of_a_check(tmp_path, monkeypatch, last):
    def sealed_until_full(path, content, kind):
        if path.suffix == last:
            raise OSError(errno.ENOSPC, "No space left on device")
        return content

    paper = word_file(tmp_path / "paper.docx", words(WRONG))
    monkeypatch.setattr(files, "sealed", sealed_until_full)
    monkeypatch.chdir(tmp_path)
    done = run("check", paper, "-o", "c.json", "--junit", "c.xml", "--comments", "c.docx")
    assert (done.status, "No space left" in done.errors) == (2, True)
    assert list(tmp_path.iterdir()) == [paper]


def test_the_command_shows_findings_and_writes_json_and_junit(tmp_path):
    paper, report, junit = tmp_path / "paper.md", tmp_path / "c.json", tmp_path / "c.xml"
    paper.write_text(f"t(28) = 2.20, p = .036\n\n{WRONG}\n\nb = 0.25")
    finished = run("check", paper, "-o", report, "--junit", junit)
    assert finished.status == 1
    assert f"Line 3: “{WRONG}” The test statistic gives p = .036 to .037" in finished.output
    assert "Results found: 3. Checked: 2." in finished.output
    (manuscript,) = json.loads(report.read_text(encoding="utf-8"))["manuscripts"]
    assert manuscript["path"] == "paper.md"
    assert [row["status"] for row in manuscript["results"]] == [
        "agrees",
        "inconsistent",
        "unchecked",
    ]
    suite = ElementTree.parse(junit).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]


def test_a_manuscript_in_which_nothing_can_be_checked_is_no_pass(tmp_path):
    (tmp_path / "paper.md").write_text("b = 0.25")
    assert run("check", tmp_path / "paper.md").status == 1


def test_one_bad_file_does_not_hide_the_others(tmp_path):
    (tmp_path / "good.md").write_text("t(28) = 2.20, p = .036")
    (tmp_path / "bad.pdf").write_text("no PDF")
    checks = twicefit.check([tmp_path / "bad.pdf", tmp_path / "good.md"])
    assert [outcome.fails for outcome in checks.outcomes] == [True, False]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", b"", "empty"),
        ("a.md", b"Only words.", "No statistics were found"),
        ("a.md", b"x" * 2_000_001, "larger than 2 MB"),
        ("a.txt", b"\x89PNG\0\0\x81", "not text"),
        ("a.pdf", b"%PDF-1.7 cut off", "damaged"),
        ("a.docx", b"PK cut off", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "encrypted"),
        ("a.xml", b"<article><p>t(28) = 2.20", "damaged"),
        ("a.tex", b"{" * 5000, "nested too deeply"),
        ("a.doc", b"x", "cannot be checked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    finished = run("check", tmp_path / name)
    assert finished.status == 2
    assert message in finished.errors


@pytest.mark.parametrize(("password", "message"), [(None, "a scan"), ("secret", "encrypted")])
def test_pdfs_that_cannot_be_read(tmp_path, password, message):
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password)
    writer.write(tmp_path / "paper.pdf")
    with pytest.raises(twicefit.InputError, match=message):
        twicefit.check(tmp_path / "paper.pdf")


def test_a_pdf_s_table_is_read_from_its_layout(tmp_path):
    require_pango()
    from weasyprint import HTML

    rows = [("Predictor", "b", "SE", "t"), ("Age", "4.10", "1.20", "3.42")]
    rows += [("Sleep", "2.00", "1.00", "2.00"), ("Rank", "−3.00", "1.00", "−4.00")]
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    HTML(string=f'<p>Table 1</p><table style="width: 100%">{cells}').write_pdf(tmp_path / "a.pdf")
    found = rows_of(twicefit.check(tmp_path / "a.pdf"))
    assert [row["status"] for row in found] == ["agrees", "agrees", "inconsistent"]
    assert found[2]["where"] == "page 1, Table 1, row “Rank”"


@pytest.mark.parametrize("alignment", ["top", "middle", "bottom"])
def test_a_pdf_s_cells_may_wrap(tmp_path, alignment):
    require_pango()
    from weasyprint import HTML

    rows = [
        ("Predictor", "b", "Standard<br>error", "95% CI", "z"),
        ("Hours of<br>sleep a<br>night", "0.52", "0.20", "[0.13,<br>0.91]", "2.60"),
        ("Age", "−0.31", "0.10", "[−0.51,<br>−0.11]", "−3.10"),
        ("Years at<br>school", "0.15", "0.12", "[−0.09,<br>0.39]", "1.25"),
        ("Income", "0.44", "0.11", "[0.22,<br>0.66]", "5.00"),
    ]
    cell = f'<td style="vertical-align: {alignment}">'
    cells = "".join("<tr>" + "".join(cell + text for text in row) for row in rows)
    HTML(string=f'<p>Table 1</p><table style="width: 100%">{cells}').write_pdf(tmp_path / "a.pdf")
    found = rows_of(twicefit.check(tmp_path / "a.pdf"))
    assert [row["status"] for row in found] == ["agrees"] * 3 + ["inconsistent"]
    assert found[0]["text"] == "Hours of sleep a night | 0.52 | 0.20 | [0.13, 0.91] | 2.60"


def test_a_check_without_data_loads_no_library_that_fits_models(tmp_path):
    (tmp_path / "a.txt").write_text(WRONG)
    program = "import sys, twicefit; repr(twicefit.check(sys.argv[1])); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program, tmp_path / "a.txt"], capture_output=True)
    loaded = set(run.stdout.decode().split())
    assert "twicefit" in loaded
    assert not loaded & {"scipy", "pyarrow", "pandas", "statsmodels", "matplotlib"}


def test_other_files_are_never_read(tmp_path):
    other = tmp_path / "other.tex"
    other.write_text(WRONG)
    entities = f'<!DOCTYPE a [<!ENTITY far SYSTEM "{other.as_uri()}"><!ENTITY near "{WRONG}">]>'
    (tmp_path / "a.xml").write_text(entities + JATS.format("&far; &near; z = 2.10, p = .036"))
    (tmp_path / "a.tex").write_text(r"\input{other} $z = 2.10$, $p = .036$")
    for name in ("a.xml", "a.tex"):
        assert [row["text"] for row in rows_of(twicefit.check(tmp_path / name))] == [
            "z = 2.10, p = .036"
        ]


def test_without_data_no_model_library_is_loaded(tmp_path):
    (tmp_path / "paper.txt").write_text(WRONG)
    code = (
        "import sys, twicefit; repr(twicefit.check(sys.argv[1])); "
        "sys.exit(len({'pandas', 'statsmodels', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "paper.txt"]).returncode == 0
