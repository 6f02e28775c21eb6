import pytest

from twicefit.reporting.style.known_units import is_unit


@pytest.mark.parametrize(
    "text", ["kg", "years", "mg/dL", "°C", "%", "$1,000", "miles per gallon", "m2", "mmHg", "lbs."]
)
def test_units(text):
    assert is_unit(text)


@pytest.mark.parametrize(
    "text", ["reversed", "recoded", "T1", "self-report", "past 12 months", "week 4", "BDI-II", "N"]
)
def test_remarks(text):
    assert not is_unit(text)


@pytest.mark.parametrize("text", ["mother's report", "second wave", "first year", "5-point scale"])
def test_remarks_that_hold_a_unit_s_word(text):
    assert not is_unit(text)
