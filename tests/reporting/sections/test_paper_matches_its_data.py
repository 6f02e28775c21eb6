"""A paper follows up what it finds, and denies nothing that its data show."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from scipy.stats import levene

import twicefit
from support.read_back import read


def prose(formula, data, **options):
    return " ".join(text for _, text in read(twicefit.fit(formula, data, **options)).prose)


def cases(n=300, seed=1):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, n))
    return pd.DataFrame({"x": x, "z": z, "noise": noise, "g": np.resize(["a", "b"], n)})


@pytest.mark.parametrize(("gap", "told"), [(0, "only the slope of x"), (0.5, "of z also differed")])
def test_a_joint_test_of_slopes_is_followed_up(gap, told):
    data = cases().eval("y = x + z + (g == 'b') * (x + @gap * z) + noise")
    text = prose("y ~ g + x + z", data, focal="g", se="classical")
    own = smf.ols("y ~ g * (x + z)", data).fit()
    assert told in text
    assert f"F(1, 294) = {own.tvalues['g[T.b]:x'] ** 2:.2f}" in text
    assert f"were {own.params['x']:.3f}" in text


@pytest.mark.parametrize(("sign", "end"), [(1, "minimum"), (-1, "maximum")])
def test_a_floor_or_ceiling_is_told(sign, end):
    data = cases().eval("y = x + noise + 1")
    data["y"] = sign * data.y.clip(lower=0) + 5
    text = prose("y ~ x", data)
    assert f"at its {end} (5) for {(data.y == 5).mean():.1%} of the" in text
    assert "only mildly from normality" not in text


@pytest.mark.parametrize("top", [6, 18])
def test_ratings_and_small_counts_have_no_floor(top):
    data = cases()
    data["y"] = (top / 3 * (data.x + data.noise)).round().clip(0, top)
    assert "at its minimum" not in prose("y ~ x", data)


@pytest.mark.parametrize("form", ["x", "x + I(x**2)"])
def test_a_logistic_curve_is_averaged_over_the_sample(form):
    data = cases()
    data["y"] = (np.random.default_rng(2).random(300) < expit(data.x + 2 * data.z)).astype(int)
    result = twicefit.fit(f"y ~ {form} + z".replace("**", "^"), data, family="binomial", focal="x")
    (trace,) = result.analysis.findings.passages[0].view.traces
    own = smf.logit(f"y ~ {form} + z", data).fit(disp=False)
    expected = [own.predict(data.assign(x=x)).mean() for x in trace.x[::5]]
    assert trace.fitted.estimate[::5] == pytest.approx(expected, abs=1e-4)
    assert (trace.fitted.conf_low < trace.fitted.estimate).all()


def test_a_strong_correlation_is_not_denied():
    data = cases().eval("w = x + 0.7 * z").eval("y = x + w + noise")
    assert 2.5 < 1 / (1 - data.x.corr(data.w) ** 2) < 4
    assert "or collinearity" not in prose("y ~ x + w", data, style="paper")


def test_a_visible_difference_in_spread_is_not_denied():
    x = np.arange(30.0)
    noise = np.resize([1.0, -1.0], 30)
    noise[[2, 5]] = 6, -6
    checks = twicefit.fit(
        "y ~ x", pd.DataFrame({"x": x, "y": x + noise})
    ).analysis.assessment.checks
    assert checks.has_uneven_thirds


def test_exclusions_are_shares_of_those_left_and_nested_gaps_are_no_alternatives():
    data = cases().eval("y = x + noise")
    data["kept"] = np.arange(300) < 100
    data.loc[:4, "x"], data.loc[:1, "z"] = np.nan, np.nan
    told = "Of the remaining 100, five (5.0%) were excluded for missing data on x (two of them also"
    assert told in prose("y ~ x + z", data, where="kept == 1")


def test_a_mediation_tells_unequal_variance_between_its_groups():
    data = cases()
    # Like variances, but a tight core and long tails in one group: only Levene's test rejects.
    errors = np.where(
        data.g == "a", np.sign(data.noise), data.noise**3 / np.std(data.noise[1::2] ** 3)
    )
    data["y"] = data.x + errors
    residuals = smf.ols("y ~ g + x", data).fit().resid
    statistic, _ = levene(residuals[::2], residuals[1::2])
    text = prose("y ~ g", data, mediator="x", focal="g", style="paper", se="classical")
    assert f"the residual variance differed by g, F(1, 298) = {statistic:.2f}" in text
