"""result.means, contrasts and slopes. The expected numbers are emmeans', from direct.R."""

import json
import pickle
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import twicefit


def stored(name):
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


DATA = pd.DataFrame(stored("answers.json")["data"])


def fitted(formula, data=DATA, **options):
    return twicefit.fit(formula, data, **{"se": "classical"} | options)


@pytest.mark.parametrize("case", stored("direct.json"), ids=lambda c: f"{c['kind']} {c['formula']}")
def test_answers_are_those_of_emmeans(case):
    result = fitted(
        case["formula"],
        se=case["se"],
        cluster="site" if case["se"] == "cr1" else None,
        weights="w" if case["weights"] else None,
    )
    adjust = {"adjust": case["adjust"]} if case["kind"] == "contrasts" else {}
    answer = getattr(result, case["kind"])(case["of"], by=case["by"], at=case["at"], **adjust)
    ours, theirs = answer.tidy(), pd.DataFrame(case["rows"])
    if case["kind"] == "means":
        theirs = theirs.drop(columns=["statistic", "p_value"])
    if "contrast" in theirs:
        pairs = [
            f"{a} - {b}".replace(".0", "") for a, b in zip(ours.value, ours.versus, strict=True)
        ]
        assert pairs == [text.replace("x", "") for text in theirs.pop("contrast")]
    # emtrends takes differences, and R's qtukey is good to about four digits.
    is_rough = case["kind"] == "slopes" or adjust == {"adjust": "tukey"}
    pd.testing.assert_frame_equal(
        ours[theirs.columns], theirs, check_dtype=False, rtol=1e-4 if is_rough else 1e-9, atol=0
    )
    assert len(str(answer.table()).splitlines()) > len(ours)


def test_an_answer_is_worded_whether_or_not_the_report_chose_its_topic():
    result = fitted("y ~ g * h + x", focal=["x"])
    assert str(result.means("g").apa()).startswith(
        "With x at its mean and with the levels of h weighted equally, the adjusted mean y was "
    )
    assert str(result.contrasts("g").apa()).startswith("With Tukey’s adjustment, the difference")
    assert result.slopes("x").estimate == pytest.approx(result.tidy().set_index("term").estimate.x)


def test_an_answer_keeps_the_decimals_and_can_be_stored():
    answer = fitted("y ~ g", decimals=4).means("g")
    shown = f"{DATA.y[DATA.g == 'a'].mean():.4f}"
    assert shown in str(pickle.loads(pickle.dumps(answer)).apa())


def test_a_mean_that_needs_an_empty_cell_is_left_out_and_counted():
    result = fitted("y ~ g * h", DATA[(DATA.g != "c") | (DATA.h != "v")])
    assert list(result.means("g").tidy().g) == ["a", "b"]
    assert "no estimate of the mean for cases whose g was c." in str(result.means("g").apa())
    with pytest.raises(twicefit.InputError, match="cannot estimate any of these contrasts"):
        result.contrasts("h")


@pytest.mark.parametrize(
    ("kind", "of", "options", "message"),
    [
        ("means", "gg", {}, "Did you mean 'g'"),
        ("means", "g", {"at": {"h": "w"}}, "not a level of 'h'"),
        ("means", "g", {"at": {"x": "old"}}, "Give a number"),
        ("means", "g", {"at": {"x": []}}, "no value of 'x'"),
        ("means", "g", {"at": ["x"]}, "as a mapping"),
        ("means", "g", {"at": {"x": range(1000)}}, "the most is 2,000"),
        ("contrasts", "x", {}, "two or more values of 'x'"),
        ("contrasts", "g", {"by": "g"}, "the predictor that is asked about"),
        ("contrasts", "g", {"adjust": "scheffe"}, "Choose tukey, holm or none"),
        ("slopes", "g", {}, "Ask for contrasts"),
    ],
)
def test_a_question_without_an_answer_names_its_remedy(kind, of, options, message):
    with pytest.raises(twicefit.InputError, match=message):
        getattr(fitted("y ~ g * h + x"), kind)(of, **options)


def test_a_number_with_two_values_is_asked_at_both():
    # As emmeans does. Its mean, 1.5, is a value that no case has.
    rows = {"g": [1, 1, 1, 2, 2, 2], "x": [0, 1, 2] * 2, "y": [0, 2, 2, 1, 5, 7]}
    result = fitted("y ~ x * g", rows, legacy=True)
    slopes = result.slopes("x", by="g").tidy()
    assert list(slopes.g) == [1, 2]
    assert list(slopes.estimate) == pytest.approx([1, 3])  # Half of the last y less the first.
    assert list(result.contrasts("g").tidy().estimate) == pytest.approx([3])  # 13/3 - 4/3


def test_a_predictor_keeps_its_column_when_a_result_has_its_name():
    data = {"n": list("aabbb"), "y": [1, 3, 4, 6, 8]}
    rows = fitted("y ~ n", data).means("n").tidy()
    assert (rows["n_input"].tolist(), rows["n"].tolist()) == (["a", "b"], [2, 3])


@pytest.mark.parametrize(
    "day",
    [
        "2024-01-03",
        pd.Timestamp("2024-01-03"),
        pd.Timestamp("2024-01-03").date(),
        pd.to_datetime(["2024-01-03"]).as_unit("ns"),
        pd.to_datetime(["2024-01-03"]).as_unit("ns").to_numpy(),
        pl.Series([pd.Timestamp("2024-01-03").date()]),
    ],
)
def test_a_date_is_given_as_a_date(day):
    data = {"day": pd.date_range("2024-01-01", periods=4), "y": [2, 3, 5, 6]}
    answer = fitted("y ~ day", data).means("day", at={"day": day})
    assert answer.estimate == pytest.approx(4.7)  # 0.5 + 1.4 x 3, by hand
    assert "2024" in str(answer.table())


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series])
def test_values_come_in_any_kind_of_column(column):
    result = fitted("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 3, 5, 6]})
    means = result.means("x", at={"x": column([0, 3])}).tidy()
    assert list(means.estimate) == pytest.approx([0.5, 4.7])  # 0.5 + 1.4x, by hand


def test_too_many_probabilities_are_refused_for_their_number():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [0, 1, 0, 1, 0, 1]}
    result = twicefit.fit("y ~ x", data, family="binomial")
    assert len(result.means("x", at={"x": range(60)}).tidy()) == 60
    with pytest.raises(twicefit.InputError, match=r"61 probabilities.* the most is 60"):
        result.means("x", at={"x": range(61)})
    with pytest.raises(twicefit.InputError, match="too close to 0 or 1"):
        result.means("x", at={"x": 1e6})
    with pytest.raises(twicefit.InputError, match="Give a number"):
        result.means("x", at={"x": 10**400})
