"""Known answer ladders and natural orders. Expected orders are what the words plainly say."""

import pytest

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.formulas.sample.ladders import ladder_of
from twicefit.formulas.sample.level_order import natural_order
from twicefit.reporting.document.assembly import walk


@pytest.mark.parametrize(
    "levels",
    [
        "Placebo|0.5 mg|5 mg|10 mg|100 mg",
        "Under 18|18-24|25 to 34|65+",
        "<$5,000|$5,000-$9,999|$10,000 or more",
        "1 week|2 weeks|12 weeks",
        "T1|T2|T10",
        "-10 °C|-5 °C|5 °C",
        "January|February|April|December",
        "Mon|Tues|Fri",
        "Never|Rarely|Sometimes|Often|Always",
        "low|medium|high",
        "Before|During|After",
        "pre|post",
        "none|light|heavy",
        "Control|Aspirin|Warfarin",
        "Montreal|Toronto|Other",
    ],
)
def test_natural_order(levels):
    assert natural_order(sorted(levels.split("|"))) == tuple(levels.split("|"))


@pytest.mark.parametrize("levels", [("1 g", "500 mg", "x"), ("A2", "B1"), ("north", "south")])
def test_other_levels_keep_their_order(levels):
    assert natural_order(levels) == levels


def test_a_ladder_counts_steps_that_no_one_chose():
    ladder = ladder_of(["Somewhat agree", "Agree", "Neutral", "strongly  disagree"])
    assert list(ladder.scores.values()) == [5, 6, 4, 1]
    assert len(ladder.steps) == 7


@pytest.mark.parametrize(
    "answers", [["Agree", "Disagree"], ["Low", "High", "Other"], ["Low", "Mid", "Medium", "High"]]
)
def test_no_ladder_is_guessed(answers):
    assert ladder_of(answers) is None


@pytest.mark.parametrize(
    ("term", "shown"),
    [("dose", (2, 0, 1)), ('factor(dose, levels = c("20 mg", "5 mg", "10 mg"))', (0, 1, 2))],
)
def test_a_factor_is_shown_in_natural_order_unless_one_was_given(term, shown):
    table = open_table({"y": [1, 2, 4, 3, 7, 5], "dose": ["5 mg", "10 mg", "20 mg"] * 2})
    (dose,) = bind(f"y ~ {term}", table)[-1].variables
    assert dose.display_order == shown


@pytest.mark.parametrize(
    ("labelled", "shown"),
    [("cab", "CAB"), ("abc", "ABC"), ("ca", "ABC")],
    ids=["all", "alphabetical", "some"],
)
def test_labels_set_the_order_and_leave_the_reference(labelled, shown):
    data = {"y": [1, 2, 4, 3, 7, 5, 2, 4, 9], "arm": list("abc") * 3}
    result = twicefit.fit("y ~ arm", data, label={f"arm[{x}]": x.upper() for x in labelled})
    (figure,) = (b for b in walk(result.document.blocks) if getattr(b, "key", "") == "finding")
    assert figure.plot.panels[0].x.categories == tuple(shown)
    assert list(result.tidy().term) == list(twicefit.fit("y ~ arm", data).tidy().term)
