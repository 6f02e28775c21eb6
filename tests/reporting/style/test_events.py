"""A yes/no outcome reads as English whatever its labels are."""

import pandas as pd
import pytest

import twicefit

ROWS = pd.DataFrame({"y": [0, 1, 0, 1, 1, 0, 1, 1], "x": [1, 2, 3, 4, 5, 6, 7, 8]})


@pytest.mark.parametrize(
    ("name", "level", "odds", "occurred"),
    [
        ("voting", None, "of voting", "voting was observed"),
        ("voted", None, "of the outcome “voted”", "the outcome “voted” was observed"),
        ("turnout", "did not vote", "of the outcome “did not vote”", None),
        ("turnout", "abstaining", "of abstaining", "abstaining was observed"),
        ("vital status", "died", "of the outcome “died”", "the outcome “died” was observed"),
        ("vital status", None, "that vital status was 1", "vital status was 1"),
        ("work", "employed", "of being employed", "the outcome “employed” was observed"),
        ("leave", "granted", "that leave was granted", "leave was granted"),
        ("switching wells", None, "of switching wells", "switching wells was observed"),
        ("well switching", "switched", "of well switching", None),
        ("job", "in a union", "of being in a union", "the outcome “in a union” was observed"),
        ("loan status", "loan approved", "of the outcome “loan approved”", None),
        ("rating", "satisfactory", "of the outcome “satisfactory”", None),
        ("survival status", "survival", "of survival", None),
        ("union membership", "union members", "of being a union member", None),
        ("decision", "who were admitted", "of being admitted", None),
        ("outcome", "who died", "of the outcome “died”", None),
        ("outcome", "recovery", "of recovery", None),
        ("risk", "high", "that risk was high", "risk was high"),
        ("whether it rained", None, "that it rained", "it rained"),
        ("complications", "yes", "of complications", "complications were observed"),
    ],
)
def test_an_event(name, level, odds, occurred):
    labels = {"y": name} | ({"y[1]": level} if level else {})
    result = twicefit.fit("y ~ x", ROWS, family="binomial", label=labels)
    event = result._problem.names.event_phrases(result.analysis.fit.model.outcome)
    assert (event.complement, event.occurred) == (odds, occurred or event.noun + " was observed")


def test_a_label_that_repeats_its_column_still_names_the_event():
    rows = ROWS.assign(Attrition=ROWS.y.map({0: "No", 1: "Yes"}))
    result = twicefit.fit(
        "Attrition ~ x", rows, family="binomial", label={"Attrition": "attrition"}
    )
    assert "rate of attrition" in result.apa()
