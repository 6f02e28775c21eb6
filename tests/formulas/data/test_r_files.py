"""Files written by R itself, with r_files/make.R."""

import gzip
from pathlib import Path

import pytest

from support.tables import read_cells, read_columns
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import OpenQuestionsError

FILES = Path(__file__).with_name("r_files")
TABLE = {
    "y": [1.5, None, 3],
    "n": [1, 2, 3],
    "ok": ["TRUE", None, "FALSE"],
    "town": ["Köln", None, "Bonn"],
    "g": ["low", "high", None],
    "day": [10, None, 0],
    "at": [1.5, None, 0.25],
    "took": [1.5, 0.25, None],
    "sex": ["woman", "man", None],
    "z": [-1, 0, 1],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "options"), [("frame.rds", {}), ("one.RData", {}), ("two.RData", {"sheet": "d"})]
)
def test_columns_of_every_class(name, options):
    assert read_cells(FILES / name, list(TABLE), **options) == TABLE
    columns = read_columns(FILES / name, ["g", "sex", "day"], **options)
    assert columns["g"].levels == ("low", "high")
    assert (columns["sex"].label, columns["day"].is_date) == ("Sex", True)


def test_several_frames_need_a_choice():
    with pytest.raises(OpenQuestionsError) as asked:
        read_cells(FILES / "two.RData")
    answer = asked.value.questions[0].choices[1].options
    assert read_cells(FILES / "two.RData", **answer) == {"y": [7]}


def test_what_is_no_table_is_refused(tmp_path):
    with pytest.raises(DataError, match="no data frame"):
        read_cells(FILES / "text.rds")
    with pytest.raises(DataError, match="'nested' holds a list"):
        read_cells(FILES / "frame.rds")
    (tmp_path / "cut.rds").write_bytes(gzip.decompress((FILES / "frame.rds").read_bytes())[:200])
    with pytest.raises(DataError, match="cannot be read as R data"):
        read_cells(tmp_path / "cut.rds")
