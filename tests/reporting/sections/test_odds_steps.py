"""An odds ratio has one step, in the text and in the tables."""

import math

import numpy as np
import pytest

import twicefit
from twicefit.reporting.printed_numbers import printed_numbers

_LABELS = {"y": "buying", "pay": "pay (dollars)", "debt": "debt (dollars)"}


@pytest.fixture(scope="module")
def shoppers():
    random = np.random.default_rng(5)
    pay, debt = random.normal(40_000, 12_000, 400), random.normal(3000, 800, 400)
    return {"pay": pay, "debt": debt, "y": (pay / 30_000 + random.logistic(size=400) > 1.3) * 1}


def test_no_odds_ratio_is_per_dollar(shoppers):
    result = twicefit.fit("y ~ pay + debt", shoppers, family="binomial", label=_LABELS, focal="pay")
    _, pay, debt = result.tidy()["estimate"]
    # Odds multiply, so the ratio for k units is exp(k b).
    for_pay, for_debt = f"{math.exp(10_000 * pay):.2f}", f"{math.exp(1000 * debt):.2f}"
    text, table = result.apa("results"), result.table("coefficients").markdown()
    assert f"higher odds of buying, OR = {for_pay}, " in text
    assert f"OR = {for_debt} for each $1,000 increase in debt, " in text
    assert "per dollar" not in text
    row = next(line for line in table.splitlines() if "per 10,000" in line)
    assert f" {for_pay} " in row
    assert all(each.path for each in printed_numbers(result._compose, result.to_dict()))


def test_a_marginal_effect_for_a_shorter_step_is_left_to_its_table():
    random = np.random.default_rng(2)
    x = random.normal(0, 60, 600)
    data = {"x": x, "y": (x / 40 + random.logistic(size=600) > 0) * 1}
    result = twicefit.fit("y ~ x", data, family="binomial", focal="x")
    assert "ach 100-unit increase in x" in result.apa("results")
    assert "10-unit" not in result.apa("results")
    assert "per 10-unit increase" in result.table("marginal_effects").markdown()
