"""Cells that are not what they first seem. Expected values are what their author meant."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

import twicefit
from support.tables import cells, read_cells, read_columns
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.common.questions import OpenQuestionsError

TICKS = ["1", "2", "3", "1,2", "1,3", "2,3"]


def column(texts, **options):
    return read_columns({"v": texts}, **options)["v"]


def hours(*values):
    return pytest.approx([value / 24 for value in values])


@pytest.mark.parametrize(
    ("texts", "readings"),
    [
        (["(1)", "(5)", "NA"], [[1, 5, None], [-1, -5, None]]),
        (TICKS, [TICKS, [1, 2, 3, 1.2, 1.3, 2.3]]),
        (["11:30 PM", "1:00 AM"], [hours(23.5, 25), hours(23.5, 1)]),
        (["6:30", "7:00"], [hours(6.5, 7), hours(6.5 / 60, 7 / 60), ["6:30", "7:00"]]),
        (["1,200", "950"], [[1200, 950], [1.2, 950]]),
        (["01/02/1970"], [[31], [1]]),
        (["EU", "NA"], [["EU", "NA"], ["EU", None]]),
    ],
)
def test_each_answer_gives_its_reading(texts, readings):
    with pytest.raises(OpenQuestionsError) as asked:
        column(texts)
    (question,) = asked.value.questions
    assert "--" not in question.text
    assert [cells(column(texts, **choice.options)) for choice in question.choices] == readings


def test_the_questions_of_all_columns_come_together():
    with pytest.raises(OpenQuestionsError) as asked:
        read_cells({"a": ["1,200"], "b": ["01/02/2024"], "c": ["(1)"]})
    assert [question.text[:10] for question in asked.value.questions] == [
        f"Column '{name}'" for name in "abc"
    ]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["(1)", "5"], [-1, 5]),
        (["(1%)", "5%"], [-1, 5]),
        (["1", "2", "1,5", "2,5", "3,5"], [1, 2, 1.5, 2.5, 3.5]),
        (["1", "2", "1,2,3"], ["1", "2", "1,2,3"]),
        (["8:00 am", "10:00 pm"], hours(8, 22)),
        (["1:00:00", "9:00:00", "15:00:00", "23:00:00"], hours(1, 9, 15, 23)),
    ],
)
def test_ordinary_cells_raise_no_question(texts, values):
    assert cells(column(texts)) == values


def test_as_is_neither_asks_nor_mends():
    assert cells(column(["(1)", "(5)"], as_is=True)) == [-1, -5]
    assert cells(column(["11:00 PM", "1:00 AM"], as_is=True)) == hours(23, 1)
    assert column(["North", "north"], as_is=True).levels == ("North", "north")


def test_a_list_of_answers_beside_decimal_points(tmp_path):
    (tmp_path / "a.csv").write_text('y,apps\n1.5,"1,2"\n2.5,4\n')
    with pytest.raises(OpenQuestionsError, match="list of answers"):
        read_cells(tmp_path / "a.csv")


@pytest.mark.parametrize("form", ["{} - {}", "{}={}", "{}. {}", "{} ({})", "{}-{}", "{}\n{}"])
def test_numbered_answers(form):
    never, always = form.format(1, "Never"), form.format(10, "Always")
    ends = column([never, "2", always, "1"])
    assert (cells(ends), ends.value_labels) == ([1, 2, 10, 1], {1: "Never", 10: "Always"})
    worded = column([always, never, form.format(9, "Unsure")], missing=9)
    assert cells(worded) == [always, never, None]
    assert dict(zip(worded.levels, worded.numbers, strict=True)) == {never: 1, always: 10}


@pytest.mark.parametrize("stray", ["2-Jan", "5 mg", "3-year"])
def test_other_words_after_a_number_are_no_labels(stray):
    with pytest.raises(DataError, match=stray):
        column(["0", "1", "4", stray])


def test_spellings_of_one_category_are_merged():
    factor = column(["north", "North", "North", "North.", "Ｎｏｒｔｈ", "no", "No", "No", "South"])
    assert cells(factor) == [*["North"] * 5, *["No"] * 3, "South"]
    assert "“north” read as “North”" in factor.reading
    assert column(["North", "north"], keep="north").levels == ("North", "north")


@pytest.mark.parametrize(
    "codes",
    [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["AAA", "Aaa"], ["1 mM", "1 mm"], ["A", "A."]],
)
def test_codes_stay_apart(codes):
    assert cells(column(codes)) == codes


def test_a_merged_spelling_still_names_its_level():
    data = {"y": [1, 2, 3, 7, 9], "g": ["North", "North", "north", "South", "South"]}
    result = twicefit.fit('y ~ I(g == "north")', data).to_dict()
    assert result["coefficients"][1]["estimate"] == pytest.approx(2 - 8)
    result = twicefit.fit("y ~ g", data, predict="g=north").to_dict()
    assert "north" not in str(result["coefficients"])


def test_a_code_that_was_stored_in_single_precision():
    assert cells(column(np.float32([1.5, 99.9]), missing=99.9)) == [1.5, None]


def test_a_list_pairs_with_a_series_by_position():
    mapping = {"x": pd.Series([3, 1, 2], index=[7, 0, 1]), "y": [30, 10, 20]}
    assert read_cells(mapping) == pd.DataFrame(mapping).to_dict("list")


def test_prices_in_two_currencies_can_name_groups():
    assert cells(column(["$5", "€5"], categorical=["v"])) == ["$5", "€5"]


@pytest.mark.parametrize("code", ["Refused", "refused"])
def test_a_missing_category_is_missing_in_each_of_its_spellings(code):
    answers = ["Refused", "Refused", "refused", "Refused.", "yes"]
    assert cells(column(answers, missing=code)) == [None, None, None, None, "yes"]


@pytest.mark.parametrize(
    "days",
    [
        ["1900-01-01", "1970-01-13"],
        ["01/01/1900", "13/01/1970"],
        [datetime(1900, 1, 1), datetime(1970, 1, 13)],
        pd.to_datetime(["1900-01-01", "1970-01-13"]),
    ],
)
def test_a_missing_day_is_missing_however_it_is_stored(days):
    found = column(days, missing=["1900-01-01", "0000-00-00"])
    assert cells(found) == [None, 12]
    assert "“1900-01-01” (1) taken as missing" in found.reading
