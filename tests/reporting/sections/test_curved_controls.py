"""A covariate that enters as a polynomial is given a shape. Expected numbers are statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import twicefit

FORMULA = "y ~ x + age + I(age**2)"


def simulated(shape, *, is_binary=False):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"x": rng.normal(size=600), "age": rng.uniform(20, 60, 600)})
    latent = rows.x + shape(rows.age) + rng.logistic(size=600)
    return rows.assign(y=(latent > 0).astype(int) if is_binary else latent)


def paper(rows, folder, **options):
    labels = {"age": "age (years)"}
    result = twicefit.fit(FORMULA, rows, style="paper", focal="x", label=labels, **options)
    result.report(folder / "paper.md")
    return " ".join((folder / "paper.md").read_text(encoding="utf-8").split())


@pytest.mark.parametrize(("sign", "verb"), [(-1, "peaked"), (1, "reached a minimum")])
def test_a_clear_turn_is_placed(sign, verb, tmp_path):
    rows = simulated(lambda age: sign * ((age - 38) ** 2 / 100 - 1), is_binary=True)
    *_, linear, square = smf.logit(FORMULA, rows).fit(disp=0).params
    told = paper(rows, tmp_path, family="binomial")
    place = told.split(f"The fitted curve {verb} when age was ")[1].split()[0]
    assert float(place) == pytest.approx(-linear / (2 * square), abs=0.051)


def test_the_average_slope_of_a_curve_keeps_its_unit(tmp_path):
    rows = simulated(lambda age: 1 - (age - 38) ** 2 / 100, is_binary=True)
    result = twicefit.fit(FORMULA, rows, family="binomial", label={"age": "age (years)"})
    result.report(tmp_path / "full.md")
    assert "Age (average slope per year)" in (tmp_path / "full.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("sign", "verb"), [(1, "rose"), (-1, "fell")])
def test_a_curve_that_does_not_turn_has_a_direction(sign, verb, tmp_path):
    told = paper(simulated(lambda age: sign * age**2 / 200), tmp_path)
    assert f"the fitted curve {verb} with increasing age" in told
