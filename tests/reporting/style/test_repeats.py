"""The levels of a repeated measure are conditions or occasions."""

import numpy as np
import pytest

import twicefit
from twicefit.reporting.style.groups import Grouping


def _results(who, drinks):
    data = {"id": np.repeat(np.arange(20), 2), "drink": drinks}
    data["y"] = np.random.default_rng(1).normal(size=40) + 3 * (np.array(drinks) == "tea")
    return twicefit.fit("y ~ drink", data, cluster="id", label={"id": who}).apa("results")


@pytest.mark.parametrize(
    ("who", "drinks", "noun"),
    [
        ("participant", ["tea", "coffee"] * 20, "condition"),
        ("participant", ["tea"] * 20 + ["coffee"] * 20, "group"),
        ("household", ["tea", "coffee"] * 20, "group"),
    ],
)
def test_a_level_is_a_condition_only_if_the_same_individuals_had_the_others(who, drinks, noun):
    assert f"in the tea {noun}" in _results(who, drinks)


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["baseline", "6-month follow-up"], ["at baseline", "at the 6-month follow-up"]),
        (["pretest", "week 4"], ["at pretest", "at Week 4"]),
        (["first", "last"], ["at the first time point", "at the last time point"]),
    ],
)
def test_an_occasion_is_no_group(levels, expected):
    grouping = Grouping(name="time", levels=levels, cases="visits", is_repeated=True)
    assert [grouping.frame(each).where for each in levels] == expected


def test_assessments_have_no_sex():
    grouping = Grouping(name="sex", levels=["female", "male"], cases="assessments")
    assert grouping.frame("female").where == "for females"
