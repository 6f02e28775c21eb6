"""Codes for one column."""

import pytest

from support.tables import read_cells
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.settings import ReadSettings


@pytest.mark.parametrize(
    "options",
    [
        {"missing": ["trust=8", "hours = none"], "keep": ["region=NA"]},
        {"missing": {"trust": 8.0, "hours": ["none"]}, "keep": {"region": "NA"}},
        {"missing": [8, "none"], "keep": ["hours=8", "region=NA"]},
    ],
)
def test_a_code_holds_for_its_column_alone(save, options):
    path = save("trust,hours,region\n8,8,NA\nNA,7,EU\n2,none,EU\n3,6,EU\n")
    assert read_cells(path, **options) == {
        "trust": [None, None, 2, 3],
        "hours": [8, 7, None, 6],
        "region": ["NA", "EU", "EU", "EU"],
    }


def test_a_mistyped_column_is_refused():
    with pytest.raises(DataError, match=r"'trsut', which is not a column. Did you mean 'trust'"):
        ReadSettings(missing=["trsut=8"]).check_columns(["trust"])


def test_equals_signs_in_codes_and_names():
    settings = ReadSettings(missing=["<=5", "`a=b`=c=d"])
    settings.check_columns(["a=b"])
    assert settings.for_column("a=b").missing == ("<=5", "c=d")
    assert ReadSettings(missing={"a=b": 1}).for_column("a=b").missing == ("1",)
