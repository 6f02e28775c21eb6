"""Amounts of one outcome are written alike throughout a paper."""

import re

import numpy as np
import pytest

import twicefit


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(8)
    x, noise = random.normal(0, 30, 240), random.normal(size=240)
    arm, sex = np.tile(["a", "b", "c"], 80), np.repeat(["female", "male"], 120)
    y = 0.02 * x + (arm == "a") + 0.6 * (sex == "male") + noise / 2
    firm = np.arange(240) % 40
    return {"x": x, "arm": arm, "sex": sex, "y": y, "pay": 50_000 + 4000 * y, "firm": firm}


@pytest.mark.parametrize("formula", ["pay ~ x + sex", "pay ~ x * sex", "pay ~ x * arm | firm"])
def test_large_sums_have_no_cents(rows, formula):
    text = twicefit.fit(formula, rows, label={"pay": "pay (dollars)"}).apa("results")
    assert re.search(r"\$\d\d", text)
    assert not re.search(r"\$[\d,]{3,}\.\d|\$\d\d\.\d\d (higher|lower)", text)


@pytest.mark.parametrize(
    ("formula", "focal"), [("y ~ arm + sex + x", "arm"), ("y ~ arm + sex", ())]
)
def test_a_difference_between_two_groups_has_its_unit(rows, formula, focal):
    result = twicefit.fit(formula, rows, label={"y": "weight (g)"}, focal=focal)
    estimate = result.tidy().set_index("term")["estimate"]["sex[male]"]
    assert f"difference = {estimate:.2f} g, 95% CI" in result.apa("results")


@pytest.mark.parametrize(("unit", "steps"), [("kg", ["10-kg"] * 2), ("L", ["100-kg", "1-L"])])
def test_predictors_of_one_unit_share_a_step(unit, steps):
    random = np.random.default_rng(1)
    sand, water = random.normal(600, 100, 200), random.normal(180, 20, 200)
    y = np.exp(sand / 400 - water / 100 + random.normal(size=200) / 10)
    data, units = {"sand": sand, "water": water, "y": y}, {"sand": "kg", "water": unit}
    text = twicefit.fit("log(y) ~ sand + water", data, unit=units).apa("results")
    assert f"each {steps[0]} increase in sand" in text
    assert f"each {steps[1]} increase in water" in text
