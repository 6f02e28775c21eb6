"""Sentences name levels, moderators and covariates in words."""

import re

import numpy as np
import pandas as pd
import pytest

import twicefit


@pytest.fixture(scope="module")
def staff():
    draw = np.random.default_rng(3)
    x, school = draw.normal(size=400), draw.integers(6, 19, 400)
    frame = pd.DataFrame({"x": x, "school": school, "size": draw.lognormal(size=400)})
    frame["kind"], frame["site"] = draw.choice(list("ABJ"), 400), draw.choice([4, 6, 8], 400)
    frame["y"] = 0.3 * x * (school - 12) + (frame.kind == "A") + draw.normal(size=400)
    return frame


def test_a_tag_of_a_possessive_name_is_worded(staff):
    text = twicefit.fit("y ~ kind", staff, label={"kind": "mother’s genotype"}).apa()
    assert "whose mother’s genotype was A" in text
    assert "genotype =" not in text


def test_a_condition_is_worded(staff):
    text = twicefit.fit("y ~ I(site == 6)", staff).apa()
    assert "whose site was 6" in text
    assert "whose site was not 6" in text


def test_an_empty_cell_is_worded(staff):
    rows = staff[(staff.kind != "J") | (staff.site != 8)]
    result = twicefit.fit("y ~ kind * factor(site)", rows)
    text = result.apa("method") + result.apa()
    assert "kind J with site 8" in text
    assert not re.search("(kind|site) = ", text)


def test_a_moderator_that_is_its_own_unit(staff):
    label = {"school": "years of education"}
    text = twicefit.fit("y ~ x * school", staff, label=label, focal="x").apa()
    assert "with more years of education" in text
    bounds = re.findall(r"the number of years of education was \w+ \d+\.(\d+)", text)
    assert len(bounds) == 2
    assert len(bounds[0]) == len(bounds[1])


def test_a_logged_covariate_is_adjusted_for_as_such(staff):
    assert "Adjusting for log size, " in twicefit.fit("y ~ x + log(size)", staff, focal="x").apa()
