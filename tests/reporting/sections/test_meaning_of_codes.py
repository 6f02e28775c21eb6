"""Codes, labels and times are worded so that no sentence reads backwards."""

import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import twicefit
from support.read_back import read

AGE = np.arange(20.0, 68, 2)
NOISE = np.random.default_rng(3).normal(size=24)


@pytest.fixture
def spss(tmp_path):
    def fitted(formula, columns, **labels):
        pyreadstat.write_sav(pd.DataFrame({"age": AGE, **columns}), tmp_path / "a.sav", **labels)
        return twicefit.fit(formula, tmp_path / "a.sav", se="classical")

    return fitted


def summary(result):
    return " ".join(text for key, text in read(result).prose if key == "summary")


def test_of_two_labelled_codes_the_modelled_one_is_named(spss):
    voted = np.where(AGE + 8 * NOISE > 44, 1.0, 2.0)  # Older people vote more.
    labels = {"voted": {1: "Yes", 2: "No"}}
    result = spss("voted ~ age", {"voted": voted}, variable_value_labels=labels)
    assert "probability of voted being “no” was 2.8 percentage points lower" in summary(result)


def test_the_ends_of_a_scale_are_named(spss):
    health = np.clip(np.round((AGE - 10) / 12 + NOISE / 2), 1, 5)
    labels = {"health": dict(enumerate(["Excellent", "Very good", "Good", "Fair", "Poor"], 1))}
    result = spss("health ~ age", {"health": health}, variable_value_labels=labels)
    for text in (summary(result), str(result.apa())):
        assert "The scale of health runs from 1 = “Excellent” to 5 = “Poor" in text


def test_brackets_in_a_files_label_are_no_unit(spss):
    result = spss("y ~ age", {"y": AGE + NOISE}, column_labels={"age": "Age (recoded)"})
    assert "each 1-unit increase in age (recoded)," in summary(result)


def test_a_question_is_quoted_and_its_column_named(spss):
    question = "Think about last week. How calm were you?"
    result = spss("Q1 ~ age", {"Q1": AGE + NOISE}, column_labels={"Q1": question})
    assert result.document.title == "Regression of Q1 on Age"
    for text in (summary(result), str(result.apa()), str(result.table("coefficients").markdown())):
        assert text.count(f"Q1 is the item “{question}”") == 1


def test_a_column_that_is_named_by_a_question_is_quoted():
    rows = {"age": AGE, "Do you cycle?": np.where(AGE + 8 * NOISE > 44, "Yes", "No")}
    result = twicefit.fit('I(`Do you cycle?` == "Yes") ~ age', rows, se="classical")
    assert "probability of “Do you cycle?” being “yes” was" in summary(result)


def test_any_two_values_are_two_groups():
    sex = np.tile([1, 2], 12)
    result = twicefit.fit("y ~ sex", {"sex": sex, "y": NOISE - 8 * sex})
    assert "lower for cases coded 2 on sex than for those coded 1 on sex" in summary(result)


@pytest.mark.parametrize(
    ("values", "expected"),
    [((0, 1), "for cases with union membership than for those without it"),
     (("0_no", "1_yes"), "for cases with union membership than for those without")],
)  # fmt: skip
def test_having_something_is_not_worded_as_a_code(values, expected):
    rows = {"u": values * 12, "y": NOISE + np.tile([0, 5], 12)}
    assert expected in summary(twicefit.fit("y ~ u", rows, label={"u": "union membership"}))


def test_an_event_is_named_without_its_code():
    rows = {"age": AGE, "pancreatitis": np.where(AGE + 8 * NOISE > 44, "1_yes", "0_no")}
    result = twicefit.fit('I(pancreatitis == "1_yes") ~ age', rows, se="classical")
    assert "probability of pancreatitis was" in summary(result)
    assert "1_yes" not in summary(result) + str(result.apa())


def test_a_race_time_goes_by_the_minute():
    rows = {"run": [datetime.timedelta(minutes=each / 4) for each in AGE], "y": NOISE - AGE}
    # numpy.polyfit on the minutes gives -3.946.
    text = str(twicefit.fit("y ~ run", pd.DataFrame(rows), se="classical").apa("run"))
    assert text.startswith("The mean y was 3.95 units lower for each 1-minute increase in run")
    assert "day" not in text


@pytest.mark.parametrize("name", ["survival without relapse", "relapse or remission"])
def test_an_event_does_not_take_a_name_that_means_something_else(name):
    rows = {"age": AGE, "e": np.where(AGE + 8 * NOISE > 44, 1, 0)}
    labels = {"e": name, "e[1]": "relapse", "e[0]": "remission"}
    result = twicefit.fit("e ~ age", rows, family="binomial", label=labels)
    assert "higher odds of relapse," in result.apa("age")
