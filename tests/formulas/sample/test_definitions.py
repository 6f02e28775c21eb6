"""Defined columns and conditions on rows. R's answers come from preparation.R."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import twicefit
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.sample.preparation import prepare
from twicefit.formulas.sample.selection import select_sample

R = json.loads(Path(__file__).with_name("preparation.json").read_text())
ROWS = {**R["rows"], "y": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]}


def sample_of(**options):
    table = open_table(ROWS)
    return select_sample(table, [Name("y")], preparation=prepare(table.names, **options))


def cells(column):
    if isinstance(column, NumericColumn):
        return [None if np.isnan(value) else value for value in column.values]
    levels = (False, True) if column.is_logical else column.levels
    return [None if code < 0 else levels[code] for code in column.codes]


def people(n=60):
    random = np.random.default_rng(1)
    age = random.integers(14, 60, n).astype(float)
    frame = pd.DataFrame({"age": age, "x": random.normal(size=n), "site": ["n", "s"] * (n // 2)})
    frame["y"] = 0.1 * age + frame.x + random.normal(size=n)
    frame.loc[:2, "age"] = np.nan
    frame.loc[10:11, "x"] = np.nan
    return frame


@pytest.mark.parametrize("text", R["evaluated"])
def test_a_definition_has_the_values_and_gaps_that_r_gives(text):
    found = cells(sample_of(define={"new": text}).every_column["new"])
    # R pads an infinite cut point with a space.
    expected = [v.replace(", ", ",") if isinstance(v, str) else v for v in R["evaluated"][text]]
    assert found == [pytest.approx(v, rel=1e-13) if isinstance(v, float) else v for v in expected]


@pytest.mark.parametrize(
    "text", [t for t, v in R["evaluated"].items() if v[0] is True or v[0] is False]
)
def test_a_condition_parts_the_rows_into_true_false_and_unknown(text):
    sample, truths = sample_of(where=[text]), R["evaluated"][text]
    rows = {each.reason: each.row_numbers.tolist() for each in sample.exclusions}
    for found, truth in [
        (sample.row_numbers.tolist(), True),
        (rows["not met"], False),
        (rows.get("unknown", []), None),
    ]:
        assert found == [row for row, each in enumerate(truths, 1) if each is truth]


def test_conditions_are_counted_in_order_and_told_with_their_reasons():
    result = twicefit.fit(
        "y ~ b",
        ROWS,
        where=[{"keep": "a < 60", "reason": "for being retired"}, "y > 0", "y != 6 # pilot"],
        label={"a": "age"},
        cases="people",
    )
    assert [(each["reason"], each["n"]) for each in result.to_dict()["exclusions"]] == [
        ("for being retired", 1),
        ("unknown whether a < 60", 2),
        ("not y > 0", 0),
        ("pilot", 1),
        ("missing values", 1),
    ]
    assert " ".join(str(result.apa("cases")).split()) == (
        "Of 10 people, one (10.0%) was excluded for being retired, and "
        "two (20.0%) were excluded for missing data on age. Of the remaining seven, none was "
        "excluded because y was at most 0. Next, one (14.3%) was excluded (pilot)"
        ". Of the remaining six, one (16.7%) was excluded for missing data on b, "
        "leaving N = 5."
    )


def test_gaps_in_the_same_rows_are_not_counted_one_by_one():
    result = twicefit.fit("y ~ x + square", people(), define={"square": "x^2"})
    assert "missing data on x and square, leaving" in " ".join(str(result.apa("cases")).split())


def test_a_mean_in_a_condition_is_of_the_rows_that_are_still_in():
    # Without 18, 30 and 65, the mean of a is 2.8.
    assert sample_of(where=["a < 10", "a > mean(a)"]).row_numbers.tolist() == [4, 7]


def test_a_fit_equals_one_of_data_prepared_in_pandas():
    frame = people()
    ours = twicefit.fit(
        "y ~ decades + band",
        frame,
        define={"band": 'ifelse(decades > 4, "old", "young")', "decades": "age / 10"},
        where=["decades >= 1.8", 'site == "n" | x > 0'],
        reference={"band": "young"},
    )
    frame = frame[(frame.age >= 18) & ((frame.site == "n") | (frame.x > 0))]
    design = np.column_stack([np.ones(len(frame)), frame.age / 10, frame.age > 40])
    assert ours.tidy().estimate.tolist() == pytest.approx(np.linalg.lstsq(design, frame.y)[0])
    assert ours.test("decades = 0").to_dict()["tests"]


def test_a_prediction_takes_a_defined_column_or_its_inputs():
    frame = people()
    result = twicefit.fit(
        "y ~ z + lacks", frame, define={"z": "scale(age)", "lacks": "is.na(x)"}, unit={"z": "SD"}
    )
    z = (30 - frame.age.mean()) / frame.age.std()
    direct = result.predict({"z": [z, z], "lacks": [False, True]})
    by_inputs = result.predict({"age": [30, 30], "x": [1.5, None]})
    pd.testing.assert_frame_equal(direct, by_inputs)


def test_the_method_says_how_a_column_was_made():
    define = {"band": 'cut(age, c(17, 40, Inf), c("young", "old"))', "m": "rowMeans(age, x)"}
    result = twicefit.fit("y ~ band + m", people(), define=define, label={"m": "load (kg)"})
    assert " ".join(str(result.apa("measures")).split()) == (
        "Band was defined as age cut at 17 and 40 into “young” and “old” (a value at a cut point "
        "went to the lower group; one at or below 17 was missing). Load was defined as the mean of "
        "age and x (missing if any was)."
    )


def test_an_undefined_value_is_refused_only_in_an_analysed_row():
    with pytest.raises(InputError, match="'ratio' is infinite or undefined in row 7"):
        twicefit.fit("y ~ ratio", ROWS, define={"ratio": "a / b"})
    assert (
        twicefit.fit("y ~ ratio", ROWS, define={"ratio": "a / b"}, where="b > 0").to_dict()["n"]
        == 6
    )


def test_duplicates_go_first_and_rows_can_be_sorted():
    table = open_table({"t": [3, 1, 3, 2, 1], "y": [5, 6, 5, 7, 8]})
    preparation = prepare(table.names, duplicates="drop", sort="t")
    sample = select_sample(table, [Name("y")], preparation=preparation)
    assert sample.row_numbers.tolist() == [2, 5, 4, 1]
    assert sample.columns["y"].values.tolist() == [6, 8, 7, 5]
    assert [each.numbers() for each in sample.exclusions] == [{"reason": "duplicate", "n": 1}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"where": "a > 100"},
            "None of the 10 rows meets a > 100; it is unknown in 2. In the data",
        ),
        ({"where": "a"}, "a is neither true nor false. Compare it, as in a > 0."),
        ({"where": "g == x"}, "If it is a level, put it in quotes: 'x'."),
        ({"where": "g == 'w'"}, "'g' has no level 'w'"),
        ({"where": "a != NA"}, "write is.na(x)"),
        ({"where": "a / b > 1"}, "is infinite or undefined in row 7"),
        ({"where": {"reason": "why"}}, "lacks its condition"),
        ({"define": {"p": "q + 1", "q": "p * a"}}, "circular: 'p' is made from 'q', which is made"),
        ({"define": {"p": "p + 1"}}, "circular: 'p' is made from 'p'."),
        ({"define": {"a": "b + 1"}}, "'a' is already a column of the data"),
        ({"define": {"p": "aa + 1"}}, "In the definition of 'p': 'aa' is not a column."),
        ({"define": {"p": "ifelse(a > 1, 'x', 2)"}}, "text in some rows and numbers in others"),
        ({"define": {"p": "cut(a, 3)"}}, "two or more different cut points"),
        ({"define": {"p": "cut(a, c(0, 1, 2), c('x'))"}}, "make 2 intervals"),
        ({"define": {"p": "mean(a, b)"}}, "--define 'new=rowMeans(a, b)'"),
        ({"define": {"p": "__import__('os')"}}, "is not available"),
        ({"sort": "g"}, "holds text"),
    ],
)
def test_a_fault_is_named(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        twicefit.fit("y ~ 1", ROWS, **options)


def test_the_remedy_for_a_row_mean_in_a_formula_works():
    with pytest.raises(InputError, match=r"Add --define 'new=rowMeans\(a, b\)', and write new"):
        twicefit.fit("y ~ rowMeans(a, b)", ROWS)
    assert twicefit.fit("y ~ new", ROWS, define="new=rowMeans(a, b)").to_dict()["n"] == 7


@pytest.mark.parametrize("typed", ["hours\xa0slept", "`hours\xa0slept`", "Hours Slept"])
def test_a_name_is_found_in_another_case_or_with_another_space(typed):
    data = {"mood": [1, 3, 2, 5], "hours slept": [4, 5, 6, 7]}
    assert twicefit.fit(f"MOOD ~ {typed}", data).formula == "mood ~ `hours slept`"


def test_a_name_that_two_columns_match_is_refused():
    with pytest.raises(InputError, match="'ab' is not a column"):
        twicefit.fit("y ~ ab", {"y": [1, 3, 2], "Ab": [1, 2, 3], "AB": [3, 1, 2]})


@pytest.mark.parametrize(
    ("condition", "remedy"),
    [
        ("day >= 2024-01-03", "Put the date in quotes"),
        ("2024/1/3 < day", "Put the date in quotes"),
        ("y > 1 && y < 9", "Write one '&', not two"),
    ],
)
def test_habits_of_other_programs_get_their_remedy(condition, remedy):
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=6), "y": [2, 3, 5, 6, 6, 9]})
    with pytest.raises(InputError, match=remedy):
        twicefit.fit("y ~ 1", frame, where=condition)
    for kept in ('day >= "2024-01-03"', "day > mean(day) - 1"):
        assert twicefit.fit("y ~ 1", frame, where=kept).to_dict()["n"] == 4


def test_answers_in_one_expression_are_scored_on_one_ladder():
    pre = ["Disagree", "Neutral", "Agree", "Agree"]
    post = ["Strongly disagree", "Neutral", "Agree", "Strongly agree"]
    table = open_table({"pre": pre, "post": post})
    preparation = prepare(table.names, define={"change": "post - pre"})
    sample = select_sample(table, [Name("change")], preparation=preparation)
    assert cells(sample.columns["change"]) == [-1, 0, 0, 1]


def test_times_are_compared_with_times():
    table = open_table({"took": ["0:04:10", "0:05:00", "26:00:00"]})

    def kept(condition):
        preparation = prepare(table.names, where=[condition])
        return select_sample(table, [Name("took")], preparation=preparation).row_numbers.tolist()

    assert kept('took >= "0:05:00"') == [2, 3]
    assert kept('took == "26:00:00"') == [3]
    assert kept("took * 24 * 60 < 30") == [1, 2]
    for unclear in ("took < 30", 'took < "5:00"', 'took < "30"'):
        with pytest.raises(InputError, match='"0:05:00"'):
            kept(unclear)


def test_a_new_column_needs_a_name():
    with pytest.raises(InputError, match="has no name"):
        prepare(["x"], define={" ": "x + 1"})


def test_a_decimal_comma_in_a_condition_is_named():
    with pytest.raises(InputError, match="Write a number as 2"):
        prepare(["x"], where=["x > 2,5"])


@pytest.mark.parametrize(
    ("condition", "grounds"),
    [  # By De Morgan's laws.
        ("y >= 2 & y <= 9", "y was below 2 or above 9"),
        ("y < 4 | y > 5", "y was at least 4 and at most 5"),
        ("y > 1 & !is.na(b)", "y was at most 1 or b was missing"),
    ],
)
def test_a_compound_criterion_is_told_by_how_it_failed(condition, grounds):
    result = twicefit.fit("y ~ b", ROWS, where=[condition])
    assert f"excluded because {grounds}" in " ".join(str(result.apa("cases")).split())
