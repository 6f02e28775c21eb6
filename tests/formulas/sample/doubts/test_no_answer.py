"""A label that says no answer is missing where its column is used as a number."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import twicefit
from support.questions import asked, offered
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.sample.doubts.no_answer import says_no_answer

ENDS = {1: "Never", 5: "Always", 8: "Don’t know"}
EVERY = {1: "Never", 2: "Seldom", 3: "Sometimes", 4: "Often", 5: "Always", 8: "Refused"}


def survey(folder, labels):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"walks": np.resize([1.0, 2, 3, 4, 5, 8], 60)})
    frame = frame.assign(mood=frame.walks % 8 + rng.normal(size=60), hours=rng.integers(6, 10, 60))
    pyreadstat.write_sav(frame, folder / "survey.sav", variable_value_labels={"walks": labels})
    return frame, folder / "survey.sav"


def slope(result):
    return result.to_dict()["coefficients"][1]["estimate"]


@pytest.mark.parametrize(
    ("labels", "formula", "options"),
    [
        (ENDS, "mood ~ walks", {}),
        (EVERY, "mood ~ as.numeric(walks)", {}),
        (EVERY, "mood ~ center(walks)", {}),
        (EVERY, "mood ~ walks", {"numeric": "walks"}),
        (EVERY, "walks ~ mood", {}),
    ],
)
def test_the_code_is_missing_and_the_report_says_so(labels, formula, options, tmp_path):
    frame, path = survey(tmp_path, labels)
    result, answered = twicefit.fit(formula, path, **options), frame[frame.walks != 8]
    x, y = ("mood", "walks") if formula.startswith("walks") else ("walks", "mood")
    assert slope(result) == pytest.approx(np.polyfit(answered[x], answered[y], 1)[0])
    assert result.to_dict()["missing"] == {"walks": 10}
    reading = result.analysis.fit.model.sample.columns["walks"].reading
    assert f"“8 = {labels[8]}” (10) taken as missing" in reading


def test_the_same_number_stays_in_other_columns(tmp_path):
    frame, path = survey(tmp_path, ENDS)
    assert (frame.hours[frame.walks != 8] == 8).any()
    assert twicefit.fit("mood ~ walks + hours", path).to_dict()["n"] == 50


@pytest.mark.parametrize(
    ("labels", "formula", "options"),
    [
        (ENDS, "mood ~ walks", {"keep": "walks=8"}),
        (ENDS, "mood ~ walks", {"keep": "walks=Don’t know"}),
        (ENDS, "mood ~ walks", {"as_is": True}),
        (ENDS, "mood ~ factor(walks)", {}),
        (ENDS, "mood ~ I(walks == 8)", {}),
        (EVERY, "mood ~ walks", {}),
        (EVERY | {3: "Don't know", 8: "8 or more"}, "mood ~ as.numeric(walks)", {}),
    ],
)
def test_it_stays_when_kept_or_a_group_or_a_midpoint(labels, formula, options, tmp_path):
    assert twicefit.fit(formula, survey(tmp_path, labels)[1], **options).to_dict()["n"] == 60


@pytest.mark.parametrize(("name", "message"), [("g", "holds text"), ("gg", "is not a column")])
def test_only_numbers_can_be_called_numeric(name, message):
    with pytest.raises(InputError, match=message):
        twicefit.fit("y ~ g", {"y": [1, 2, 4, 3], "g": list("abab")}, numeric=name)


def test_labels_are_known_as_surveys_word_them():
    none = ["DontKnow", "Don't know (spontaneous)", "Inap. (not 1 in Q5)", "Decline to state"]
    none += ["Not sure/Don't know", "I prefer not to respond", "Did not answer", "(Refused)"]
    real = ["Not sure", "No opinion", "No (never asked)", "Other (unknown)", "Declined a lot"]
    assert [label for label in none + real if says_no_answer(label)] == none


@pytest.mark.parametrize(
    ("labels", "formula"),
    [(ENDS, "mood ~ walks"), (EVERY, "mood ~ as.numeric(walks)"), (EVERY, "walks ~ mood")],
)
def test_a_far_code_with_an_unknown_label_is_asked_about(labels, formula, tmp_path):
    frame, path = survey(tmp_path, labels | {8: "Ei osaa sanoa"})
    assert offered(asked(formula, path)) == ["--missing walks=8", "--keep walks=8"]
    assert twicefit.fit(formula, path, missing="walks=8").to_dict()["n"] == 50
    assert twicefit.fit(formula, path, keep="walks=8").to_dict()["n"] == len(frame)


def test_a_far_code_is_not_asked_about_as_a_group_or_a_scales_end(tmp_path):
    for labels in (EVERY | {8: "Ei osaa sanoa"}, {1: "Never", 8: "Always"}):
        assert twicefit.fit("mood ~ walks", survey(tmp_path, labels)[1])
