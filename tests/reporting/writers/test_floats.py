"""Text fills the pages around a manuscript's tables."""

from dataclasses import replace

import docx
import pypdf
import pytest

from support.pango import require_pango
from support.sample_documents import scatter
from twicefit.reporting import writers
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Figure, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.plots import Plot
from twicefit.reporting.document.text import cite, join, say
from twicefit.reporting.style import apa

PROSE = Paragraph("The quick brown fox jumps over the lazy dog. " * 6)


def table(key, rows):
    cells = tuple(Row((f"{key} row", "1.00")) for _ in range(rows))
    return Table(key=key, title=key, headings=(Heading("Row"), Heading("Value")), rows=cells)


def written(path, *blocks, after=()):
    paper = replace(assemble("Title", [Section("Results", blocks), *after]), is_manuscript=True)
    writers.write_reports([path], document=lambda: paper, numbers=lambda _: {})
    return path


@pytest.mark.parametrize("before", [5, 7, 9])
def test_text_passes_a_table_that_has_no_room(tmp_path, before):
    require_pango()
    blocks = [*[PROSE] * before, Paragraph(cite("big")), table("big", 20), *[PROSE] * 12]
    first, second, *_ = pypdf.PdfReader(written(tmp_path / "paper.pdf", *blocks)).pages
    assert len(first.extract_text().splitlines()) >= 35  # Of the 40 that a page holds.
    assert second.extract_text().count("big row") == 20


def test_tables_keep_their_order_and_follow_their_citations(tmp_path):
    citing = [Paragraph(cite(key) + " is cited.") for key in ("big", "small")]
    blocks = [*[PROSE] * 4, *citing, *[PROSE] * 8, table("big", 15), table("small", 1)]
    texts = [each.text for each in docx.Document(written(tmp_path / "p.docx", *blocks)).paragraphs]
    assert texts.index("Table\xa02 is cited.") < texts.index("Table 1") < texts.index("Table 2")
    assert texts[-1] == PROSE.text


def test_word_keeps_each_statistic_on_one_line(tmp_path):
    pairs = [("*SE*", "0.39"), ("*t*(28)", "2.20"), ("χ²(1)", "4.00"), ("*p*", "< .001")]
    text = join((apa.stat(*pair) for pair in pairs), ", ")
    last = docx.Document(written(tmp_path / "p.docx", Paragraph(text))).paragraphs[-1]
    assert last.text.replace("\xa0", "~") == "SE~=~0.39, t(28)~=~2.20, χ²(1)~=~4.00, p~<~.001"


def test_a_pdf_is_set_tighter_only_to_save_a_page(tmp_path):
    require_pango()

    def lines_by_page(paragraphs):
        pages = pypdf.PdfReader(
            written(tmp_path / f"{paragraphs}.pdf", *[PROSE] * paragraphs)
        ).pages
        return [len(page.extract_text().splitlines()) for page in pages]

    # 648 pt hold 40 lines of 16.1 pt, and the page's number is one more.
    (tight,), (usual, _) = lines_by_page(13), lines_by_page(20)
    assert usual <= 41 < tight


def test_a_table_that_would_leave_a_small_gap_stays_by_its_citation(tmp_path):
    blocks = [*[PROSE] * 6, Paragraph(cite("big")), table("big", 10), Paragraph("Next.")]
    texts = [each.text for each in docx.Document(written(tmp_path / "p.docx", *blocks)).paragraphs]
    assert texts.index("Table 1") < texts.index("Next.")


@pytest.mark.parametrize(("words", "symbol"), [("adjusted", "R²"), ("Cook’s", "distance")])
def test_a_line_may_end_after_the_words_before_a_symbol(tmp_path, words, symbol):
    text = Paragraph(apa.stat(f"{words} {symbol}", ".43"))
    last = docx.Document(written(tmp_path / "p.docx", text)).paragraphs[-1]
    assert last.text == f"{words} {symbol}\xa0=\xa0.43"


def test_a_table_stays_under_its_subheading(tmp_path):
    first = Section("First", (*[PROSE] * 5, Paragraph(cite("big")), table("big", 10)))
    path = written(tmp_path / "p.docx", first, Section("Second", (PROSE,)))
    texts = [each.text for each in docx.Document(path).paragraphs]
    assert texts.index("Table 1") < texts.index("Second")


def test_a_paragraph_is_parted_at_its_seam_only_to_save_a_page(tmp_path):
    def is_parted(before):
        opening = cite("first") + " opens."
        long = Paragraph(
            join([opening, *[PROSE.text] * 3, cite("second")]), seam=len(opening.spans)
        )
        blocks = [*[PROSE] * before, long, table("first", 12), table("second", 24)]
        paragraphs = docx.Document(written(tmp_path / f"{before}.docx", *blocks)).paragraphs
        return "Table\xa01 opens." in [each.text for each in paragraphs]

    assert is_parted(1)
    assert not is_parted(0)


def test_a_table_takes_the_last_page_from_a_few_lines_of_text(tmp_path):
    # Of a page's 23 lines, the headings and the citation take 3, the table 6 and the prose 16.
    blocks = [Paragraph(cite("small")), table("small", 4), *[PROSE] * 4]
    path = written(tmp_path / "p.docx", *blocks, after=[Section("End", (), starts_page=True)])
    texts = [each.text for each in docx.Document(path).paragraphs]
    assert PROSE.text not in texts[texts.index("Table 1") :]


def test_word_keeps_an_amount_and_a_definition_whole(tmp_path):
    text = Paragraph("It was 84.90 g at 20 °C in 12 rats by day 3 (pp. 92–96).")
    noted = replace(table("small", 1), note=say("*b* = slope of age"))
    paragraphs = docx.Document(written(tmp_path / "p.docx", text, noted)).paragraphs
    texts = [each.text.replace("\xa0", "~") for each in paragraphs]
    assert "It was 84.90~g at 20~°C in 12 rats by day 3 (pp.~92–96)." in texts
    assert "Note. b~=~slope of age" in texts


AMOUNTS = ["0.385 mm", "(−1,204.30 kg)", "x = 4.30", "1-year", say("*t* test")]


@pytest.mark.parametrize("amount", [*AMOUNTS, apa.stat("*M*", "8.62") + " mm"], ids=str)
def test_no_line_of_a_pdf_ends_inside_an_amount(tmp_path, amount):
    require_pango()
    # Each paragraph brings the amount a little nearer to the end of its line.
    leads = ["word " * 14 + "i" * count for count in range(40)]
    paper = written(tmp_path / "p.pdf", *(Paragraph(join([x, amount, "less"])) for x in leads))
    text = "".join(page.extract_text() for page in pypdf.PdfReader(paper).pages)
    assert f"\n{amount}" in text
    assert text.count(str(amount)) == len(leads)


@pytest.mark.parametrize(("level", "is_centred"), [("A", True), ("Wild type", False)])
def test_short_codes_stand_under_the_middle_of_their_heading(tmp_path, level, is_centred):
    headings = (Heading("Litter"), Heading("Foster mother", align="left"))
    cells = Table(key="cells", title="Cells", headings=headings, rows=(Row(("B", level)),))
    (written_table,) = docx.Document(written(tmp_path / "p.docx", cells)).tables
    assert ('w:val="center"' in written_table.cell(1, 1)._tc.xml) == is_centred


@pytest.mark.parametrize(("rows", "may_split"), [(5, False), (30, True)])
def test_the_note_of_a_tall_table_begins_under_it(tmp_path, rows, may_split):
    noted = replace(table("tall", rows), note=PROSE.text)
    note = docx.Document(written(tmp_path / "p.docx", noted)).paragraphs[-1]
    assert (note.paragraph_format.keep_together is False) == may_split


def test_a_figure_grows_only_where_its_page_has_room(tmp_path):
    figure = Figure(key="dots", title="Dots", plot=Plot(panels=(scatter(9),)), alt="Dots.")

    def height(before):
        blocks = [*[Paragraph(cite("dots"))] * before, figure]
        (shape,) = docx.Document(written(tmp_path / f"{before}.docx", *blocks)).inline_shapes
        return shape.height.pt

    # With its heading it takes 270 pt, or 310. Of 648 pt, 11 lines leave 344, and 12 leave 317.
    assert height(9) - height(10) == pytest.approx(40, abs=1)
