"""Labels in other scripts stay readable, and leave the numbers beside them in order."""

import re
import unicodedata

import docx
import pypdf
import pytest

import twicefit
from support.assumption_cases import sound
from support.pango import require_pango
from twicefit.reporting.drawing.fonts import FontWarning

LABELS = {"x": "العمر بالسنوات", "z": "משקל"}


def lines_of(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8").splitlines()
    return [paragraph.text for paragraph in docx.Document(str(path)).paragraphs]


@pytest.mark.parametrize("ending", ["md", "docx"])
def test_no_number_takes_the_direction_of_a_label(ending, tmp_path):
    """By rule W7 of Unicode's bidirectional algorithm, a number follows the last strong letter."""
    twicefit.fit("y ~ x + z", sound(40), label=LABELS).report(path := tmp_path / f"a.{ending}")
    lines = [re.sub(r"`.*`|!\[.*", "", line) for line in lines_of(path) if "--label" not in line]
    assert any("=" in line and all(label in line for label in LABELS.values()) for line in lines)
    for line in lines:
        kinds = [unicodedata.bidirectional(character) for character in line]
        strong = "".join({"L": "L", "R": "R", "AL": "R", "EN": "9"}.get(k, "") for k in kinds)
        assert "R9" not in strong, line
        assert not strong.startswith("R"), line


def test_word_is_told_that_a_phrase_runs_from_the_right(tmp_path):
    twicefit.fit("y ~ x + z", sound(40), label=LABELS).report(path := tmp_path / "a.docx")
    runs = [run for paragraph in docx.Document(str(path)).paragraphs for run in paragraph.runs]
    assert {run.text for run in runs if run.font.rtl} == set(LABELS.values())


def test_levels_without_a_font_can_be_told_apart_in_pdf(tmp_path):
    require_pango()
    frame = sound(40).assign(group=["\U000323ae", "\U000323af"] * 20)  # Too new for any font.
    with pytest.warns(FontWarning):
        twicefit.fit("y ~ group", frame).report(path := tmp_path / "a.pdf")
    text = "".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    assert "<U+323AE>" in text
    assert "<U+323AF>" in text
