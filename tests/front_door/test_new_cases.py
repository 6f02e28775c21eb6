"""Many single cases are read as one table, and each still means what it means alone."""

import numpy as np
import pandas as pd
import pytest

import twicefit
from twicefit import new_cases

# The group means are 2, 12 and 22, by hand.
GENES = {
    "g": ["AABB", "AaBb", "aabb"] * 3,
    "y": [1, 11, 21, 2, 12, 22, 3, 13, 23],
}
LINE = {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6], "w": [1, 1, 1, 1]}  # y = 0.5 + 1.4 x


@pytest.fixture(scope="module")
def line():
    return twicefit.fit("y ~ x", LINE)


@pytest.mark.parametrize("form", [lambda x: f"x={x}", lambda x: {"x": x}])
def test_many_cases_are_read_once(line, form, monkeypatch):
    reads, original = [], new_cases.new_rows
    monkeypatch.setattr(new_cases, "new_rows", lambda *args: reads.append(1) or original(*args))
    found = line.predict([form(x) for x in range(300)])
    assert found["estimate"].tolist() == pytest.approx(0.5 + 1.4 * np.arange(300))
    assert len(reads) == 1


def test_mixed_forms_keep_their_order(line):
    cases = ["x=5", "x=1", pd.DataFrame({"x": [7, 2]}), {"x": 9}, "x=3,id=a", "x=45%", "x=4"]
    assert line.predict(cases)["x"].tolist() == [5, 1, 7, 2, 9, 3, 45, 4]


def test_only_the_cases_without_a_weight_get_the_mean_weight():
    found = twicefit.fit("y ~ x", LINE, weights="w").predict(["x=2", "x=2,w=100", "x=2"])
    assert found["pred_high"][1] < found["pred_high"][0] == found["pred_high"][2]


@pytest.mark.parametrize("fault", ["x=abc", "x=", "z=1"])
def test_the_first_faulty_case_is_named(line, fault):
    cases = [*(f"x={x}" for x in range(37)), fault, "x=1", "x=later"]
    with pytest.raises(twicefit.InputError, match=rf"^In prediction 38 \({fault}\): .*'x'"):
        line.predict(cases)


@pytest.mark.parametrize("cases", [["g=AABB", "g=aabb"], {"g": ["AABB", "aabb"]}])
def test_levels_that_differ_only_in_case_stay_apart(cases):
    found = twicefit.fit("y ~ g", GENES).predict(cases)
    assert found["estimate"].tolist() == pytest.approx([2, 22])


@pytest.mark.parametrize("case", ["x=2,id=Kim", {"x": 2, "id": "Kim"}])
def test_the_record_keeps_what_a_defined_predictor_is_made_of(case):
    first = twicefit.fit("y ~ twice", LINE, define={"twice": "2 * x"}, predict=[case]).to_dict()
    options = first["options"]
    assert "Kim" not in str(options)
    again = twicefit.fit(options.pop("formula"), LINE, **options).to_dict()
    assert again["predictions"][0]["estimate"] == pytest.approx(3.3)


def test_a_ragged_tuple_is_refused_as_a_list_is(line):
    with pytest.raises(twicefit.InputError, match="'x'"):
        line.predict({"x": (1, [2, 3])})
