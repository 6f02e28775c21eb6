import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import twicefit
from support.command import PENGUINS

pytestmark = pytest.mark.filterwarnings(
    "error::twicefit.WrongFitWarning", "ignore:The design matrix"
)


@pytest.fixture
def penguins():
    return pd.read_csv(PENGUINS)


@pytest.fixture
def data():
    rng = np.random.default_rng(2)
    x = rng.integers(1, 17, size=60)
    return pd.DataFrame({"x": x, "g": np.resize(list("abc"), 60), "y": x / 2 + rng.normal(size=60)})


def test_formula_fit_is_confirmed_and_reported_with_its_factors(penguins):
    theirs = smf.ols("body_mass_g ~ C(sex) + np.log(flipper_length_mm)", penguins).fit()
    result = twicefit.from_statsmodels(theirs, label={"sex": "sex at nesting"})
    assert result.original_fit.correct
    assert result.tidy()["estimate"].tolist() == pytest.approx(theirs.params.tolist())
    assert result.to_dict()["n_dropped"] == 11
    assert "for sex at nesting was “female.”" in result.apa("method")


@pytest.mark.parametrize("cov_type", ["HC3", "cluster"])
def test_weights_and_robust_errors_carry_over_past_missing_rows(penguins, cov_type):
    model = smf.wls("body_mass_g ~ bill_depth_mm", penguins, weights=penguins["year"] - 2006)
    groups = {"groups": np.arange(len(model.endog)) % 20} if cov_type == "cluster" else None
    theirs = model.fit(cov_type=cov_type, cov_kwds=groups)
    result = twicefit.from_statsmodels(theirs)
    assert result.tidy()["std_error"].tolist() == pytest.approx(theirs.bse.tolist())
    assert result.to_dict()["n_dropped"] == 2
    assert "used the normal distribution" in result.apa("original_fit")


def test_arrays_with_the_constant_last(data):
    theirs = sm.OLS(
        data["y"].to_numpy(), sm.add_constant(data["x"].to_numpy(), prepend=False)
    ).fit()
    assert twicefit.from_statsmodels(theirs).tidy()["estimate"].tolist() == pytest.approx(
        theirs.params[::-1]
    )


def test_timestamps_are_found_wrong(data):
    theirs = smf.ols("y ~ ms", data.assign(ms=1.7e12 + 6e4 * data["x"])).fit()
    with pytest.warns(twicefit.WrongFitWarning, match="Use the values in this report"):
        result = twicefit.from_statsmodels(theirs)
    assert not result.to_dict()["original_fit"]["correct"]
    assert result.glance()["r_squared"].item() == pytest.approx(data["x"].corr(data["y"]) ** 2)
    assert "wrong" in result.apa("summary")


def test_full_set_of_dummies_is_found_wrong(data):
    theirs = sm.OLS(data["y"], sm.add_constant(pd.get_dummies(data["g"], dtype=float))).fit()
    with pytest.warns(twicefit.WrongFitWarning, match="c adds nothing"):
        assert twicefit.from_statsmodels(theirs).original_fit.aliased == ("c",)


def test_caret_read_as_exclusive_or_is_pointed_out(data):
    with pytest.warns(twicefit.WrongFitWarning, match="exclusive or"):
        twicefit.from_statsmodels(smf.ols("y ~ x + I(x^2)", data).fit())


def test_formula_that_calls_the_users_code_is_checked_as_columns(data):
    theirs = smf.ols("y ~ np.tanh(x / 9)", data).fit()
    assert twicefit.from_statsmodels(theirs).tidy()["estimate"].tolist() == pytest.approx(
        theirs.params.tolist()
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda d: smf.glm("y ~ x", d).fit(), "GLM"),
        (lambda d: smf.quantreg("y ~ x", d).fit(), "QuantReg"),
        (lambda d: smf.ols("y ~ x", d), "OLS"),
        (lambda d: smf.ols("y ~ x", d).fit_regularized(alpha=0.1), "Regularized"),
        (lambda d: smf.ols("y ~ x", d).fit(cov_type="HAC", cov_kwds={"maxlags": 1}), "HAC"),
    ],
)
def test_other_fits_are_refused(data, make, cause):
    with pytest.raises(twicefit.ModelError, match=cause):
        twicefit.from_statsmodels(make(data))


@pytest.mark.parametrize(
    "options", [{"where": "x > 3"}, {"missing": ["3"]}, {"rows": 30}, {"reference": {"x": "3"}}]
)
def test_the_verdict_never_heads_the_report_of_another_model(data, options):
    with pytest.raises(twicefit.InputError, match="would not be those of your fit"):
        twicefit.from_statsmodels(smf.ols("y ~ x", data).fit(), **options)
