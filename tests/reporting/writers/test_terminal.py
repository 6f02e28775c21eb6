import io
import os
import re
import sys
import threading
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import sample_documents as sample
from twicefit.formulas.common.progress import announce
from twicefit.reporting import writers
from twicefit.reporting.document.blocks import Heading, Paragraph, Row, Table
from twicefit.reporting.drawing.fonts import FontWarning
from twicefit.reporting.writers import plain, tables, terminal


def test_a_table_lines_up_on_the_point():
    rows = (Row(("a", "−1.5", "< .001")), Row(("b", "1,200.25", ".04"), indent=1))
    headings = (Heading("Term"), Heading("b", "Fit"), Heading("p", "Fit"))
    table = Table(
        key="t", title="Title", headings=headings, rows=rows, note="Text.", label="Table 2"
    )
    assert writers.fragment([table], "text").split("\n") == [
        "Table 2",
        "Title",
        "──────────────────────",
        "            Fit",
        "      ────────────────",
        "Term     b        p",
        "──────────────────────",
        "a        −1.5   < .001",
        "  b   1,200.25    .04",
        "──────────────────────",
        "Note. Text.",
    ]


@pytest.mark.parametrize("width", [8, 30, 45, 80])
def test_a_narrow_terminal_loses_no_number(width):
    table = sample.coefficient_table()
    shown = [line.plain for line in plain.lines([table], width)]
    assert all(any(c in line for line in shown) for row in table.rows for c in row.cells[1:])
    assert max(map(len, shown)) <= max(width, 30)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("ab 1.−年", max_size=60), min_size=1, max_size=25))
def test_every_column_is_on_the_page_once(texts):
    headings = tuple(Heading(text, spanner=text[:1] * 9) for text in texts)
    table = Table(key="t", title="", headings=headings, rows=(Row(tuple(texts[::-1])),))
    size, parts = tables.on_page(table)
    assert tuple(column.heading for part in parts for column in part[1:]) == headings[1:]
    for part in parts:
        assert sum(column.width for column in part) * size == pytest.approx(
            tables.LINE_WIDTHS["letter"]
        )
        assert all(column.width >= column.least - 1e-9 for column in part)


def test_brief_picks_and_orders_the_blocks(capsys):
    terminal.show(sample.report(brief=("linearity", "finding")), written=[Path("a.html")])
    openings = [line[:9] for line in capsys.readouterr().out.split("\n") if line]
    assert openings == ["Stress an", "Linearity", "Each addi", "Wrote a.h"]


def test_labels_are_neither_markup_nor_control_codes(capsys):
    terminal.show(sample.report(*map(Paragraph, (*sample.HOSTILE, "a\x1b[2J\x9b\u202eb\rc"))))
    shown = capsys.readouterr().out
    assert all(label in shown for label in sample.HOSTILE)
    assert "a\ufffd[2J\ufffd\ufffdb c" in shown


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_symbols_are_spelled_out_for_a_narrow_encoding(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.show(sample.report(Paragraph(sample.SYMBOLS + " 年")), written=[Path("年.html")])
    shown = stream.buffer.getvalue().decode(encoding)
    assert "b = -1.68, 95% CI [-2.46, -0.91]" in shown
    assert "10^-6 beta" in shown
    assert re.search(r"Age \(years\) +-0\.015", shown)


@pytest.mark.skipif(os.name != "posix", reason="other systems have no broken pipes")
def test_a_closed_pipe_is_no_error(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w", encoding="utf-8") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        terminal.show(sample.report())
        assert os.path.samestat(os.fstat(writer), os.stat(os.devnull))


class Screen(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_bar = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "Resampling [x]" in text and "40%" in text:
            self.has_bar.set()
        return super().write(text)


def test_progress_shows_only_once_the_work_is_slow(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    monkeypatch.setattr(terminal, "_PATIENCE", 60)
    with terminal.progress():
        announce("Resampling [x]", 0.4)
    assert screen.getvalue() == ""
    monkeypatch.setattr(terminal, "_PATIENCE", 0)
    with terminal.progress():
        announce("Resampling [x]", 0.4)
        assert screen.has_bar.wait(30)


def test_a_pipe_gets_no_progress_and_a_plain_warning(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_PATIENCE", 0)
    with terminal.progress():
        announce("Resampling", 0.4)
        warnings.warn("No font.", FontWarning, stacklevel=1)
    assert capsys.readouterr().err == "twicefit: No font.\n"
