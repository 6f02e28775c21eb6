"""A step in a predictor reads as English for any label and unit."""

import re

import pytest

import twicefit
from twicefit.reporting.style import units


@pytest.mark.parametrize(
    ("number", "unit", "name", "expected"),
    [
        ("100", "pages", "length", "each increase of 100 pages in length"),
        ("1", "thousands of miles", "mileage", "each 1,000-mile increase in mileage"),
        ("10", "$1000s", "income", "each $10,000 increase in income"),
        ("1", "$ billion", "income", "each increase of $1 billion in income"),
        ("1", "tens of thousands of dollars", "pay", "each $10,000 increase in pay"),
        ("1", "10 miles", "distance", "each 10-mile increase in distance"),
        ("1", None, "anxiety score", "each 1-point increase in anxiety score"),
        ("1", None, "log anxiety score", "each 1-unit increase in log anxiety score"),
        ("10,000", "millions of dollars", "sales", "each increase of $10 billion in sales"),
        ("1", "0–10 scale", "stress", "each 1-point increase in stress"),
        ("1", "z score", "ability", "each 1-unit increase in ability"),
        ("0.1", "proportion", "literacy", "each 0.1-unit increase in literacy"),
        ("100", "m above sea level", "elevation", "each 100-m increase in elevation"),
        ("1", "hours/week", "study", "each increase of 1 hour/week in study"),
        ("10", None, "verbal IQ", "each 10-point increase in verbal IQ"),
        ("1", "mph", "speed", "each 1-mph increase in speed"),
        ("0.1", None, "trade share", "each 0.1-unit increase in the trade share"),
        ("1", "per 1,000", "crime rate", "each increase of 1 per 1,000 in the crime rate"),
        ("1", "% of GDP", "deficit", "each 1-percentage-point increase in deficit"),
        ("1", "%", "share abroad", "each 1-percentage-point increase in the share abroad"),
        ("1", None, "number of children", "each additional child"),
        ("1", None, "number of classes", "each additional class"),
        ("1", None, "number of crashes", "each additional crash"),
        ("1", None, "number of courses", "each additional course"),
        ("1", None, "number of movies", "each additional movie"),
        ("1", None, "number of injuries", "each additional injury"),
        ("1", "g/1000 kcal", "fiber", "each increase of 1 g/1000 kcal in fiber"),
        ("1", None, "pills taken per day", "each additional pill taken per day"),
        ("1", None, "earnings per share", "each 1-unit increase in earnings per share"),
        ("10", "1990 dollars", "pay", "each $10 increase in pay"),
        ("1", "thousands of US dollars", "pay", "each $1,000 increase in pay"),
        ("1", "thousands", "population", "each increase of 1,000 in population"),
        ("10", None, "number of beds", "each increase of 10 in the number of beds"),
        ("1", None, "years of education", "each additional year of education"),
        ("1", None, "number of sports cars", "each additional sports car"),
        ("1", None, "number of leaves", "each increase of 1 in the number of leaves"),
        ("1", "hundreds of µg/L", "lead", "each increase of 100 µg/L in lead"),
    ],
)
def test_a_step(number, unit, name, expected):
    assert units.step(number, unit, name) == expected


@pytest.mark.parametrize("unit", ["g/1000 kcal", "/1,000", "per 1000"])
def test_a_rate_per_thousand_is_not_multiplied_out(unit):
    assert units.amount("2.05", unit) == f"2.05 {unit}"


@pytest.mark.parametrize(
    ("unit", "amount", "limit"),
    [
        ("thousands of dollars", "−$620", "−$620"),
        ("dollars per hour", "−$0.620 per hour", "−$0.620"),
        ("millions of euros", "−€620,000", "−€620,000"),
        ("billions of euros", "−€620 million", "−€620 million"),
        ("millions of people", "−0.620 million people", "−0.620"),
        ("thousands of miles", "−620 miles", "−620"),
        ("hundreds of dollars", "−$62.0", "−$62.0"),
        ("10 point scale", "−0.620", "−0.620"),
        ("kg", "−0.620 kg", "−0.620"),
    ],
)
def test_a_limit_is_on_the_scale_of_its_amount(unit, amount, limit):
    assert (units.amount("−0.620", unit), units.beside("−0.620", unit)) == (amount, limit)


def test_amounts_in_thousands_are_given_to_the_dollar():
    """The groups' means are 2.111 and 6.345, by hand."""
    rows = {"y": [1.111, 2.111, 3.111, 5.345, 6.345, 7.345], "g": list("aaabbb")}
    text = twicefit.fit("y ~ g", rows, label={"y": "pay (thousands of dollars)"}).apa()
    assert all(each in text for each in ("$4,228", "$4,234", "$2,111", "$6,345"))


def test_an_odds_ratio_is_tabled_for_a_step_that_the_data_span():
    """The odds are 1/3, 1 and 3 at even steps of x, so their ratio over 0.01 is 9."""
    rows = {"x": [1.00] * 8 + [1.01] * 8 + [1.005] * 2, "y": [0] * 6 + [1] * 8 + [0, 0, 0, 1]}
    table = twicefit.fit("y ~ x", rows, family="binomial").table("coefficients").markdown()
    size = float(re.search(r"\*OR\* per ([\d.]+)", table)[1])
    assert f" {9 ** (size / 0.01):.2f} " in table


def test_such_a_table_passes_the_check_of_manuscripts(tmp_path):
    rows = {"x": [1.00] * 8 + [1.01] * 8 + [1.005] * 2, "y": [0] * 6 + [1] * 8 + [0, 0, 0, 1]}
    table = twicefit.fit("y ~ x", rows, family="binomial").table("coefficients").markdown()
    (tmp_path / "table.md").write_text(table, encoding="utf-8")
    assert twicefit.check(tmp_path / "table.md")
