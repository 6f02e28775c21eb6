"""Power against R, G*Power and its own definition."""

import json
from pathlib import Path

import pytest

from twicefit import InputError, power

R = json.loads((Path(__file__).parent / "r_answers.json").read_text(encoding="utf-8"))["power"]
EFFECTS = ("slope", "r", "r2", "delta_r2", "f2")


@pytest.mark.parametrize("case", R)
def test_each_unknown_matches_r(case):
    given, chance = case["given"], case["power"]
    assert power(**given).to_dict()["power"] == pytest.approx(chance, abs=2e-9)

    (name,) = given.keys() & EFFECTS
    solved = power(**given | {name: None}, power=chance).to_dict()
    assert solved[name] == pytest.approx(given[name], rel=1e-7)

    if "se" not in given or "pilot_n" in given:
        for nudge, extra in ((-1e-8, 0), (1e-8, 1)):
            solved = power(**given | {"n": None}, power=chance + nudge).to_dict()
            assert solved["n"] == given["n"] + extra


def test_the_g_power_example():
    """As G*Power 3.1 prints it in van den Berg's Analysing Data Using Linear Models."""
    result = power(slope=0.15, sd_x=2, sd_y=3, alpha=0.01, power=0.9)
    printed = {"n": 1477, "df": 1475, "noncentrality": 3.862537, "critical_value": 2.5791666}
    printed["power"] = 0.9001422
    assert {key: result.to_dict()[key] for key in printed} == pytest.approx(printed, abs=5e-8)
    assert result.apa("method").startswith(
        "An a priori power analysis showed that 1,477 cases are needed for a power of .90 to "
        "detect a slope of b = 0.15 in a two-sided t test at α = .01."
    )


def test_a_slope_with_its_error():
    """From the same book."""
    numbers = power(slope=1, se=2, n=102, alpha=0.1).to_dict()
    found = numbers["power"], numbers["type_ii_rate"], numbers["noncentrality"]
    assert found == pytest.approx((0.1415543, 0.8584457, 0.5), abs=5e-8)


@pytest.mark.parametrize("given", [{"r": 0}, {"slope": 0, "se": 1}, {"f2": 0, "predictors": 1}])
@pytest.mark.parametrize("n", [3, 200, 10**9])
@pytest.mark.parametrize("alpha", [0.05, 1e-8])
def test_power_without_an_effect_is_alpha(given, n, alpha):
    found = power(**given, n=n, alpha=alpha).to_dict()["power"]
    assert found == pytest.approx(alpha, rel=1e-8, abs=0)


def test_overwhelming_power_is_finite_and_not_called_certain():
    result = power(slope=12, se=1, n=32)
    assert result.to_dict()["power"] == pytest.approx(1)
    assert "a power above .99" in result.apa()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"r": 0.3}, "n and power are missing"),
        ({"r": 0.3, "n": 50, "power": 0.8}, "nothing is left"),
        ({"r": 0.3, "power": 0.04}, "above alpha"),
        ({"r": 0.3, "power": 80}, "such as 0.8"),
        ({"r": 0.3, "power": 0.8, "alpha": 0.95}, "such as 0.05"),
        ({"r": 0.3, "power": 0.8, "alternative": "less"}, "points away"),
        ({"r": 0, "power": 0.8}, "Give a larger r"),
        ({"r": 1, "power": 0.8}, "r cannot be 1"),
        ({"r": float("nan"), "n": 9}, "finite number"),
        ({"r": 0.3, "n": 2}, "from 3"),
        ({"r": 0.3, "r2": 0.1, "n": 20}, "r2 cannot be used"),
        ({"slope": 1, "n": 20}, "needs a scale"),
        ({"slope": 1, "sd_x": 1, "n": 20}, "sd_y is missing"),
        ({"slope": 2, "sd_x": 1, "sd_y": 2, "n": 20}, "smaller in size"),
        ({"slope": 1, "se": 1, "power": 0.8}, "pilot_n"),
        ({"slope": 1e20, "se": 1, "n": 20}, "Check the units"),
        ({"r2": 0.1, "n": 20}, "predictors is missing"),
        ({"r2": 0.1, "predictors": 2, "n": 20, "alternative": "less"}, "alternative cannot"),
        ({"f2": 0.1, "predictors": 2, "tested": 3, "n": 20}, "tested cannot be 3"),
        ({"delta_r2": 0.1, "predictors": 2, "n": 20}, "needs base_r2"),
        ({"delta_r2": 0.5, "base_r2": 0.6, "predictors": 2, "n": 20}, "stays below 1"),
    ],
)
def test_bad_arguments_get_a_remedy(given, message):
    with pytest.raises(InputError, match=message):
        power(**given)
