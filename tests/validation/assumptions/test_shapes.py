"""The shape that is told of a bend is that of the cases, and not only of a parabola."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import twicefit
from twicefit.validation.assumptions.added_powers import AddedPowers, Power
from twicefit.validation.assumptions.residuals import Residuals


def rows(curve):
    rng = np.random.default_rng(6)
    data = pd.DataFrame({"x": rng.uniform(1, 20, 300), "w": rng.uniform(50, 900, 300)})
    data["z"], data["unit"] = rng.normal(size=300) + data.x / 5, np.arange(300) % 15
    return data.assign(y=curve(data.x) + data.z + rng.normal(0, 0.4, 300))


def shape_of(formula, data):
    checks = twicefit.fit(formula, data, as_is=True).analysis.assessment.checks
    return next(each.shape for each in checks.linearity.curvature if each.predictor == "x")


@pytest.mark.parametrize(
    ("curve", "shape"),
    [
        (lambda x: -10 * np.exp(-x / 2), "flattens"),
        (lambda x: 10 * np.exp(-x / 2), "flattens"),
        (lambda x: 2 * np.maximum(x - 14, 0), "steepens"),
        (lambda x: -abs(x - 9), "peaks"),
        (lambda x: (x - 12) ** 2, "dips"),
    ],
)
def test_a_curve_that_levels_off_does_not_turn(curve, shape):
    assert shape_of("y ~ x + z", rows(curve)) == shape


def test_three_uneven_values_have_a_shape():
    data = rows(np.sqrt).assign(x=np.tile([0, 1, 10], 100))
    assert shape_of("y ~ x + z", data.assign(y=data.y + 9 * (data.x == 1))) is not None


def test_a_fit_through_the_origin_has_no_shape():
    assert shape_of("y ~ 0 + x", rows(lambda x: 30 + x)) is None


@pytest.mark.parametrize(("absorbed", "dummies"), [("", ""), (" | unit", " + C(unit)")])
def test_slopes_are_those_of_a_weighted_refit(absorbed, dummies):
    data = rows(np.sqrt)
    refit = smf.wls("y ~ x + z + I(x**2)" + dummies, data, weights=data.w).fit()
    b, c = refit.params["x"], refit.params["I(x ** 2)"]
    data["net"] = refit.resid + b * data.x + c * data.x**2
    sides = [data[data.x <= 8], data[data.x >= 8]]
    apart = [smf.wls("net ~ x", side, weights=side.w).fit().params["x"] for side in sides]

    fit = twicefit.fit("y ~ x + z" + absorbed, data, weights="w", as_is=True)._fit
    added = AddedPowers(Residuals(fit), [Power(data.x.to_numpy(), 2, centre=10, scale=9)])
    column, at = [each.name for each in fit.estimable].index("x"), np.array([2.0, 17.0])
    assert added.slopes(0, column, at) == pytest.approx(b + 2 * c * at)
    assert added.slopes_apart(0, column, 8) == pytest.approx(apart)


def test_a_shape_in_logs_is_told_as_such():
    data = rows(lambda x: 20 + x**1.3)  # It steepens, and its logarithm flattens.
    told = twicefit.fit("log(y) ~ x", data, style="paper", as_is=True).apa("checks")
    assert "(flatter at higher values on the outcome’s log scale)" in told
