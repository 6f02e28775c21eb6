import pandas as pd
import pytest

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.model.binding import bind
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of, the

ROWS = pd.DataFrame(
    {
        "y": [3, 1, 4, 1, 5, 9, 2, 6],
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "habit": ["nonsmoker", "smoker"] * 4,
        "cyl": [4, 4, 6, 6, 4, 4, 6, 6],
        "female": [0, 1, 1, 0, 1, 1, 0, 0],
        "dose (mg)": [2, 7, 1, 8, 2, 8, 1, 8],
    }
)
LABELS = {"x": "age (years)", "female[1]": "women", "female[0]": "men"}


def last_column(term, labels=LABELS):
    (model,) = bind(f"y ~ {term}", open_table(ROWS))
    return Names(columns=model.sample.columns, labels=labels), model.columns[-1]


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("log(x)", "log age"),
        ("log1p(x)", "log (age + 1)"),
        ("log(x + 0.5)", "log (age + 0.5)"),
        ("I(x^2)", "age squared"),
        ("I(center(x)^2)", "centered age squared"),
        ("I((x - 1)/cyl)", "(age − 1)/cyl"),
        ("poly(x, 2)", "quadratic trend in age"),
        ("poly(x, 3, raw = TRUE)", "age cubed"),
        ("habit", "habit (smoker vs. nonsmoker)"),
        ("factor(cyl)", "cyl (6 vs. 4)"),
        ("female", "women (vs. men)"),
        ("I(x >= 3 & habit == 'smoker')", "age ≥ 3 and habit = smoker"),
        ("x * habit", "age × habit (smoker vs. nonsmoker)"),
        ("x * factor(cyl)", "age × cyl (6 vs. 4)"),
    ],
)
def test_a_coefficient_is_named_in_the_users_words(term, expected):
    names, column = last_column(term)
    assert names.coefficient(column) == expected


@pytest.mark.parametrize(
    ("term", "label", "expected"),
    [
        ("x", "age (in years)", "Age (years)"),
        ("center(x)", "age (years)", "Centered age (years)"),
        ("log(x)", "age (years)", "Log age"),
        ("`dose (mg)`", "age", "Dose (mg)"),
    ],
)
def test_a_heading_has_a_unit_only_while_it_applies(term, label, expected):
    names, column = last_column(term, {"x": label})
    assert names.heading(column.term.variables[0]) == expected


@pytest.mark.parametrize("label", ["mood (1 = low, 5 = high)", "age (0-5)", "income (2019)"])
def test_not_all_that_stands_in_brackets_is_a_unit(label):
    names = Names(labels={"x": label})
    assert (names.column("x"), names.unit("x")) == (label, None)


def test_an_authors_article_stands_in_sentences_and_not_in_headings():
    names, column = last_column("x", {"x": "the buyer's age"})
    assert the(names.term(column.term)) == "the buyer’s age"
    assert names.heading(column.term.variables[0]) == "Buyer’s age"


def test_so_does_an_indefinite_article():
    names, column = last_column("x", {"x": "an incentive"})
    assert the(names.term(column.term)) == "an incentive"
    assert names.heading(column.term.variables[0]) == "Incentive"


def test_the_mean_of_a_label_that_is_its_own_unit_is_a_number():
    assert centre_of("years of service") == "mean number of years of service"


def test_the_range_of_a_rating_stands_in_headings_and_not_in_sentences():
    names, column = last_column("x", {"x": "mood (1–7)"})
    assert (names.term(column.term), names.heading(column.term.variables[0])) == (
        "mood",
        "Mood (1–7)",
    )
