"""Units that the text converts, arithmetic in words, and words that agree with what they name."""

import numpy as np
import pandas as pd
import pytest

import twicefit
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Paragraph, Table
from twicefit.reporting.style.apa import title_case
from twicefit.reporting.style.nouns import centre_of

RANDOM = np.random.default_rng(3)
ROWS = pd.DataFrame({name: RANDOM.uniform(1, 9, 120) for name in "abc"}).assign(
    arm=["new", "old"] * 60, diet=[1, 1, 2, 2, 3, 3] * 20, noise=RANDOM.normal(size=120)
)


def paper(formula, y=ROWS.noise, **options):
    """Return the text with the tables' notes, and the tables' cells by key."""
    options = {"se": "classical", **options}
    result = twicefit.fit(formula, ROWS.assign(y=y), style="paper", as_is=True, **options)
    blocks = list(walk(result.document.blocks))
    tables = [each for each in blocks if isinstance(each, Table)]
    parts = [each.text for each in blocks if isinstance(each, Paragraph)]
    text = " ".join(map(str, [*parts, *(each.note for each in tables)]))
    cells = {t.key: [list(map(str, row.cells)) for row in t.rows] for t in tables}
    return " ".join(text.split()), cells


@pytest.mark.parametrize(("unit", "times"), [("tens", 10), ("hundreds", 100), ("thousands", 1000)])
def test_a_multiplied_unit_keeps_its_digits_and_is_named(unit, times):
    y = (5 + ROWS.noise) * 2 / times
    text, _ = paper("y ~ arm * factor(diet)", y, unit={"y": f"{unit} of hours"})
    hours = y * times
    assert f"was {hours.mean():.1f} hours (SD = {hours.std():.1f})" in text
    assert f"from {hours.min():.1f} to {hours.max():.1f} hours" in text
    assert f"was analyzed in {unit} of hours." in text
    assert f"Sums of squares are of y in {unit} of hours." in text


@pytest.mark.parametrize(("slope", "is_in_cents"), [(0.02, True), (2, False)])
def test_b_is_said_to_be_in_dollars_beside_cents(slope, is_in_cents):
    text, _ = paper("y ~ a", slope * (ROWS.a + ROWS.noise), unit={"y": "$"})
    assert ("cents higher" in text) == ("; in dollars, b =" in text) == is_in_cents
    assert "unstandardized coefficient, in dollars" in text


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("100 * a / b", "100 times a divided by b"),
        ("a + b + c", "the sum of a, b, and c"),
        ("(a + b) / 2", "the sum of a and b, divided by 2"),
        ("a + b / 2", "a plus (b divided by 2)"),
        ("a - (b - c)", "a minus (b minus c)"),
        ("a - b + c", "a minus b plus c"),
        ("a / (b * c)", "a divided by (b times c)"),
        ("a / (b / 100)^2", "a divided by the square of (b divided by 100)"),
        ("a / b^2 * c", "a divided by (the square of b) times c"),
        ("log(a) / 2", "(the natural logarithm of a) divided by 2"),
        ("log1p(a)", "the natural logarithm of (a plus 1)"),
        ("a^-1", "a to the power −1"),
        ("-a", "the negative of a"),
        ("a - mean(a)", "a minus the mean of a, using"),
        ("a * (b > 2)", "a times (1 if b was above 2, and 0 otherwise)"),
    ],
)
def test_a_definition_is_in_words(rule, words):
    assert f"was defined as {words}" in paper("y ~ z", define=[f"z = {rule}"])[0]


@pytest.mark.parametrize(("turn", "extent"), [(11, "the whole observed"), (8.5, "most of the")])
def test_a_curve_that_never_turns_falls_over_the_whole_range(turn, extent):
    text, _ = paper("y ~ poly(a, 3)", (ROWS.a - turn) ** 2 + ROWS.noise / 10)
    assert f"Over {extent} range, the fitted curve fell" in text


def test_two_groups_with_a_covariate_are_an_analysis_of_covariance():
    text, _ = paper("y ~ arm + a", focal="arm")
    assert "equivalent to a one-way analysis of covariance" in text
    assert "adding the group-by-covariate interaction to" in text
    assert "analysis of covariance" not in paper("y ~ arm + a + b", focal="a")[0]


def test_a_robust_table_gives_the_residual_df():
    text, cells = paper(
        "y ~ arm * factor(diet)",
        se="cr2",
        cluster="site",
        define=["site = cut(a, c(0, 2, 3, 4, 5, 6, 7, 8, 9))"],
    )
    assert cells["terms"][-1][2] == "114"  # 120 rows less six cells.
    assert "The last row gives the residual df" in text


def test_numbered_groups_are_not_listed_backwards():
    text, _ = paper(
        "y ~ factor(diet)", 9 * (ROWS.diet == 3) + ROWS.noise, label={"diet": "generation"}
    )
    assert "between Generation 2 and Generation 1" in text


def test_a_row_does_not_repeat_its_variable():
    label = {"arm": "tissue", "arm[new]": "with new tissue", "arm[old]": "with old tissue"}
    assert paper("y ~ arm + a", label=label)[1]["coefficients"][1][0] == "Tissue (old vs. new)"


def test_a_count_has_a_whole_range_beside_decimals():
    _, cells = paper("y ~ diet + a", label={"diet": "number of meals"})
    assert cells["descriptives"][1][3:5] == ["1", "3"]


def test_a_slope_has_one_precision_in_two_tables():
    text, cells = paper("y ~ a * arm", ROWS.a * (1 + (ROWS.arm == "old")) + ROWS.noise, focal="a")
    (slopes,) = (rows for key, rows in cells.items() if key.startswith("slopes"))
    assert cells["coefficients"][1][1] in [row[1] for row in slopes]
    assert all(f" {row[1]} " in text for row in slopes)


def test_a_list_has_even_articles():
    text, _ = paper("y ~ a + b", label={"a": "bark index", "b": "habitat score"})
    assert "were the bark index and the habitat score" in text


def test_compounds_and_possessives():
    assert title_case("opt-in and day-to-day use") == "Opt-In and Day-to-Day Use"
    assert centre_of("child’s weight") == "mean weight of the children"
    assert centre_of("today’s price") == "mean of today’s price"
