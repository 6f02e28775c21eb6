"""What a paper says of a curve's shape, tied cases, cells, and a test without error df."""

import numpy as np
import pandas as pd
import pytest

import twicefit
from twicefit.reporting.document.assembly import walk
from twicefit.reporting.document.blocks import Figure, Table

NOISE = np.random.default_rng(1).normal(size=200)


def blocks(kind, formula, data, **options):
    result = twicefit.fit(formula, data, style="paper", as_is=True, **options)
    return [each for each in walk(result.document.blocks) if isinstance(each, kind)]


def curve_text(x, y, formula="y ~ x + I(x^2)"):
    return str(twicefit.fit(formula, {"x": x, "y": y}, se="classical", as_is=True).apa())


@pytest.mark.parametrize(
    ("sign", "shape"),
    [(1, "was U-shaped, first falling and then rising"), (-1, "inverted U shape, first rising")],
)
def test_a_turn_beyond_most_cases_is_still_a_u(sign, shape):
    x = 10 * np.linspace(0, 1, 200) ** 6  # The 84th percentile is 3.5, and the turn is at 4.5.
    text = curve_text(x, sign * (x - 4.5) ** 2 + NOISE)
    assert shape in text
    assert "most of the range" not in text


def test_most_of_the_cases_are_not_most_of_the_range():
    x = 10 * np.linspace(0, 1, 200) ** 6
    assert "most of the range" not in curve_text(x, (x - 4.5) ** 2 + NOISE, "y ~ poly(x, 3)")


@pytest.mark.parametrize(
    ("sign", "flip", "told"),
    [
        (1, 1, "lower part of the range, the fitted curve fell"),
        (-1, 1, "lower part of the range, the fitted curve rose"),
        (1, -1, "upper part of the range, the fitted curve rose"),
    ],
)
def test_a_parabola_that_levels_off_gets_its_direction_and_a_doubted_turn(sign, flip, told):
    x = 10 * np.linspace(0, 1, 200) ** 2.6
    rest = x**3 / 5 + 4 * NOISE
    rest -= np.polyval(np.polyfit(x, rest, 2), x)  # So the parabola turns at the 84th percentile.
    text = curve_text(flip * x, sign * (x - np.percentile(x, 84)) ** 2 + rest)
    assert f"Over the {told} with increasing x." in text
    assert "this turn is uncertain because the diagnostics below indicated unmodeled" in text
    assert "cubic term indicated unmodeled curvature" in text


def test_a_joint_test_needs_one_error_df():
    sizes = [2, 2, 2, 2, 30, 30]
    y = NOISE[:68] * np.repeat([9, 9, 9, 9, 1, 1], sizes)
    data = {"g": np.repeat(list("abcdef"), sizes), "x": NOISE[100:168], "y": y}
    text = str(twicefit.fit("y ~ g + x", data, as_is=True).apa())
    assert "There is no overall F test" in text
    assert "F(6, 0." not in text


def test_points_grow_where_many_cases_coincide():
    x = np.linspace(0, 100, 200)
    y = 100 - x + 9 * NOISE
    (plain,) = blocks(Figure, "y ~ x", {"x": x, "y": y})
    assert "larger points" not in str(plain.note)
    piled = {"x": np.append(x, [100] * 40), "y": np.append(y, [0] * 40)}
    (figure,) = blocks(Figure, "y ~ x", piled)
    assert "larger points stand for more cases with the same values" in str(figure.note)
    assert figure.plot.panels[0].layers[0].shows_ties


def test_titles_and_headings_say_who_has_the_thing():
    data = {"d": np.resize(["n", "y"], 200), "x": NOISE[::-1], "y": NOISE}
    label = {"d": "asthma", "d[y]": "with asthma", "d[n]": "without asthma"}
    table, *others = blocks(Table | Figure, "y ~ d + x", data, focal="d", label=label, cases="men")
    assert str(table.title) == "Descriptive Statistics for Men With and Without Asthma"
    assert "Without asthma" in str(table.headings[1])
    figure = next(each for each in others if isinstance(each, Figure))
    assert str(figure.title).endswith("for Men With and Without Asthma")


def test_crossed_factors_under_fixed_effects_get_their_observed_means():
    data = pd.DataFrame(
        {
            "id": np.repeat(np.arange(20), 4),
            "a": np.resize(["dry", "dry", "wet", "wet"], 80),
            "b": np.resize(["blue", "red"], 80),
            "y": 10 + NOISE[:80],
        }
    )
    table = blocks(Table, "y ~ a * b | id", data, cluster="id")[0]
    expected = data.groupby(["a", "b"]).y.agg(["mean", "std"])  # From pandas.
    assert [tuple(map(str, row.cells)) for row in table.rows] == [
        (a.title(), b.title(), "20", f"{mean:.2f}", f"{sd:.2f}")
        for (a, b), (mean, sd) in expected.iterrows()
    ]
