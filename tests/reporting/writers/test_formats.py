"""Every format carries the document's words and numbers, read back by an outside parser."""

import io
import re
import sys
from base64 import b64encode
from dataclasses import replace
from hashlib import sha256

import docx
import lxml.html
import pypdf
import pytest
from markdown_it import MarkdownIt

from support import sample_documents as sample
from support.pango import has_pango, require_pango
from twicefit.formulas.common.errors import OutputError
from twicefit.reporting import writers
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Bullets, Code, Figure, Paragraph, Section, Table
from twicefit.reporting.document.text import say
from twicefit.reporting.drawing.fonts import FontWarning
from twicefit.reporting.drawing.reduction import DENSITY_NOTE
from twicefit.reporting.writers import html, latex_text, pdf

ENDINGS = ("html", "pdf", "docx", "md", "tex")
DOCUMENT = sample.report(
    sample.figure("crowd", sample.scatter(6000)),
    sample.long_table(),
    sample.correlation_table(),
    *sample.labelled(sample.HOSTILE),
    Paragraph("bell\x07 and\x00 escape\x1b[2J\ud800"),
)


def write(folder, document, *endings):
    paths = [folder / f"report.{ending}" for ending in endings]
    writers.write_reports(paths, document=lambda: document, numbers=lambda _: {})
    return dict(zip(endings, paths, strict=True))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return write(
        tmp_path_factory.mktemp("reports"),
        DOCUMENT,
        *(e for e in ENDINGS if e != "pdf" or has_pango()),
    )


def from_markdown(text):
    return lxml.html.fromstring(MarkdownIt("gfm-like", {"linkify": False}).render(text))


def from_latex(text):
    text = re.sub(r"\\(hspace|makebox)(\{.*?\}|\[.*?\]\[r\])|\\kern0pt", "", text)
    symbols = {r"$-$": "−", r"$\beta$": "β", r"$\Delta$": "Δ", r"$\times$": "×", "~": " "}
    symbols |= {r"\textsuperscript{2}": "²", r"\{": "\x01", r"\}": "\x02", r"\allowbreak": ""}
    names = "less greater bar quotedbl quotesingle asciigrave asciitilde asciicircum backslash"
    symbols |= {f"\\text{n}": c for n, c in zip(names.split(), "<>|\"'`~^\x03", strict=True)}
    for spelling, symbol in symbols.items():
        text = text.replace(spelling, symbol)
    text = re.sub(r"\\[a-z]+|[{}\\]", "", text)
    return text.translate(str.maketrans("\x01\x02\x03", "{}\\"))


READERS = {
    "html": lambda path: lxml.html.parse(path).find(".//main").text_content(),
    "pdf": lambda path: "".join(page.extract_text() for page in pypdf.PdfReader(path).pages),
    "docx": lambda path: "".join(docx.Document(path).element.xpath("//w:t/text()")),
    "md": lambda path: from_markdown(path.read_text("utf-8")).text_content(),
    "tex": lambda path: from_latex(path.read_text("utf-8")),
}


def passages(blocks):
    for block in walk(blocks):
        match block:
            case Table():
                yield from (block.label, block.title, block.note, *block.specific_notes)
                yield from (heading.text for heading in block.headings)
                yield from (cell for row in block.rows for cell in row.cells)
            case Figure():
                yield from (block.label, block.title, block.note, DENSITY_NOTE)
            case Section():
                yield block.title
            case Bullets():
                yield from block.items
            case Code():
                yield from block.text.split("\n")
            case _ if "\x07" not in str(block.text):
                yield block.text


def squeezed(words):
    return "".join(str(words).split())


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_word_and_number_is_read_back(written, ending):
    if ending == "pdf":
        require_pango()
    text = squeezed(READERS[ending](written[ending]))
    assert [str(p) for p in passages(DOCUMENT.blocks) if squeezed(p) not in text] == []
    assert not re.search("[\x00\x07\x1b]", text)


def test_html_loads_nothing_and_runs_only_its_own_script(written):
    page = lxml.html.parse(written["html"])
    assert {url[:5] for url in page.xpath("//@src | //@href")} == {"data:"}
    (script,) = page.xpath("//script/text()")
    (policy,) = page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    assert policy.startswith("default-src 'none'")
    assert f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" in policy
    assert page.xpath("//img/@alt") == ["Stress falls with sleep."]


def test_html_has_the_same_bytes_whatever_else_is_written(written, tmp_path):
    assert write(tmp_path, DOCUMENT, "html")["html"].read_bytes() == written["html"].read_bytes()


def test_statistics_keep_ordinary_spaces_and_are_kept_whole_by_styling():
    fragment = writers.fragment([sample.results()], "html")
    assert '<span class="nobreak"><i>p</i> &lt; .001</span>' in fragment


def test_notebook_styles_are_scoped_and_set_no_text_colour():
    styles = re.sub(r"/\*.*?\*/", "", html.asset("apa.css"))
    selectors = [s.strip() for rule in re.findall(r"([^{}]+)\{", styles) for s in rule.split(",")]
    assert all(selector.startswith(".twicefit") for selector in selectors)
    assert set(re.findall(r"[ {]color: (\w+)", styles)) == {"inherit"}


def test_pdf_repeats_table_heads_and_numbers_its_pages(written):
    require_pango()
    pages = [page.extract_text() for page in pypdf.PdfReader(written["pdf"]).pages]
    long = [text for text in pages if re.search(r"School \d", text)]
    assert len(long) > 1
    assert all(re.search(r"School\s+M\s+n", text) for text in long)
    assert all(text.rstrip().endswith(str(number)) for number, text in enumerate(pages, 1))


def test_pdf_fails_rather_than_load_a_local_file_or_omit_a_figure(tmp_path, monkeypatch):
    require_pango()
    document = sample.report(sample.figure("small", sample.scatter(5)))
    write(tmp_path, document, "md")
    picture = tmp_path / "report_figures" / "figure-1.png"
    monkeypatch.setattr(html, "data_url", lambda _: picture.as_uri())
    with pytest.raises(OutputError, match="part of it would be missing"):
        write(tmp_path, document, "pdf")
    assert not (tmp_path / "report.pdf").exists()


@pytest.mark.parametrize(
    ("system", "release", "line"),
    [
        ("Darwin", {"ID": "none"}, "brew install pango\n  export DYLD_FALLBACK_LIBRARY_PATH="),
        ("Linux", {"ID": "ubuntu", "ID_LIKE": "debian"}, "sudo apt install libpango"),
        ("Linux", {"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "sudo dnf install pango"),
    ],
)
def test_without_pango_the_other_formats_are_written(
    tmp_path, monkeypatch, capsys, system, release, line
):
    (tmp_path / "weasyprint.py").write_text("print('advice')\nraise OSError('no libpango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(pdf.platform, "system", lambda: system)
    monkeypatch.setattr(pdf.platform, "freedesktop_os_release", lambda: release)
    with pytest.raises(OutputError, match=line):
        write(tmp_path, sample.report(), "pdf", "html", "json")
    assert sorted(path.suffix for path in tmp_path.glob("report.*")) == [".html", ".json"]
    assert capsys.readouterr().out == ""


def test_a_character_without_a_font_gets_one_warning(tmp_path):
    require_pango()
    label = "\U0010fffd\U000323af"  # Private use, and an ideograph too new for any font.
    document = sample.report(Paragraph(label), sample.figure("f", sample.scatter(5, x_label=label)))
    with pytest.warns(FontWarning, match="No installed font") as caught:
        write(tmp_path, document, "html", "pdf")
    assert len(caught) == 1


def test_docx_has_real_styles_native_tables_and_alt_text(written):
    word = docx.Document(io.BytesIO(written["docx"].read_bytes()))
    assert [p.style.name for p in word.paragraphs[:4]] == [
        "Title",
        "Subtitle",
        "Heading 1",
        "Body Text",
    ]
    assert [run.text for run in word.paragraphs[3].runs if run.italic] == ["b", "t", "p", "R"]
    table = word.tables[0]
    assert [cell.text for cell in table.rows[0].cells][2:6] == ["", "95% CI", "95% CI", ""]
    assert len(table._tbl.xpath("w:tr/w:trPr/w:tblHeader")) == 2
    two, three = (table.cell(row, 1).paragraphs[0].paragraph_format.right_indent for row in (2, 3))
    assert (two - three) / 12700 == pytest.approx(5.5, abs=0.6)  # A digit is half an em of Times.
    assert word.element.xpath("//wp:docPr/@descr") == ["Stress falls with sleep."]
    assert word.sections[0].header._element.xpath(".//w:fldSimple/@w:instr") == ["PAGE"]


def test_markdown_keeps_italics_and_makes_no_links_of_labels(written):
    page = from_markdown(written["md"].read_text("utf-8"))
    assert page.xpath("//em/text()")[:4] == ["b", "t", "p", "R"]
    assert not page.xpath("//a | //script | //s")
    (link,) = page.xpath("//img/@src")
    assert (written["md"].parent / link).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "spelled"),
    [
        (say("Δ*R*² ≥ −1"), r"$\Delta$\textit{R}\textsuperscript{2} $\geq$ $-$1"),
        ("10⁻⁶ x̄ ȳ", r"10\textsuperscript{$-$6} \={x} \={y}"),
        (r"[a] \input{x} 5%", r"{}[a] \textbackslash{}input\{x\} 5\%"),
    ],
)
def test_latex_spelling(words, spelled):
    assert latex_text.inline(words) == spelled


def test_latex_needs_no_other_font_for_statistical_symbols():
    assert not latex_text.FOREIGN.search(latex_text.inline(sample.SYMBOLS))


@pytest.mark.filterwarnings("error")
def test_a_sign_in_alt_text_calls_for_no_other_engine(tmp_path):
    figure = replace(sample.figure("signed", sample.scatter(10)), alt="A slope of −2, for x ≥ 1.")
    assert "foreign" not in write(tmp_path, sample.report(figure), "tex")["tex"].read_text("utf-8")


def test_latex_says_which_engine_other_scripts_need(tmp_path):
    with pytest.warns(FontWarning, match="xelatex or lualatex"):
        path = write(tmp_path, sample.report(Paragraph("Возраст")), "tex")["tex"]
    assert r"\foreign{0}{Возраст}" in path.read_text("utf-8")


@pytest.mark.parametrize("form", ["html", "md"])
def test_fragments_embed_their_figures(form):
    assert "data:image/png;base64," in writers.fragment(
        [sample.figure("f", sample.scatter(5))], form
    )


def test_pdf_fills_a_line_whose_last_space_overflows(tmp_path):
    require_pango()
    opening = "Alpha main test of each finding was repeated with HC3 errors and without the most "
    fillers = ["i" * letters + "." * points for letters in range(10, 26) for points in range(3)]
    paragraphs = [Paragraph(say(opening + filler + " see *this* too.")) for filler in fillers]
    pages = pypdf.PdfReader(write(tmp_path, sample.report(*paragraphs), "pdf")["pdf"]).pages
    lines = [line.strip() for page in pages for line in page.extract_text().splitlines()]
    assert sum(line.startswith("Alpha main test") for line in lines) == len(fillers)
