"""Identities of least squares, on seeded random data."""

import numpy as np
import pandas as pd
import pytest

import twicefit
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.binding import bind
from twicefit.validation.crosscheck.checked_fit import CheckedFit


@pytest.fixture(params=range(12))
def data(request):
    rng = np.random.default_rng(request.param)
    n = int(rng.integers(9, 200))
    x, z = rng.normal(size=(2, n)).round(3)
    y = (rng.normal() * x / 3 + rng.normal(size=n)).round(3)
    return pd.DataFrame({"x": x, "z": z, "g": np.resize(list("abc"), n), "y": y})


def test_sums_of_squares_add_up(data):
    result = twicefit.fit("y ~ x + z + g", data)
    fit = result.glance().iloc[0]
    total = ((data["y"] - data["y"].mean()) ** 2).sum()
    assert fit["ss_model"] + fit["ss_error"] == pytest.approx(total, rel=1e-12)
    assert result.anova(type=1)["sum_sq"].sum() == pytest.approx(total, rel=1e-12)
    assert result.augment()[".resid"].sum() == pytest.approx(0, abs=1e-10)


def test_simple_regression_has_one_test(data):
    result = twicefit.fit("y ~ x", data)
    t = result.tidy()["statistic"][1]
    assert result.glance()["f_statistic"].item() == pytest.approx(t**2, rel=1e-10)
    assert result.correlations()["statistic"].item() == pytest.approx(t, rel=1e-10)
    assert result.predict({"x": data["x"].mean()})["estimate"].item() == pytest.approx(
        data["y"].mean()
    )


@pytest.mark.parametrize("se", ["classical", "hc3"])
def test_interval_excludes_zero_exactly_when_p_is_below_alpha(data, se):
    p = twicefit.fit("y ~ x + z", data, se=se).tidy()["p_value"][2]
    for alpha in np.clip([p * 0.999, p * 1.001, 0.05], 1e-5, 0.5):
        tidy = twicefit.fit("y ~ x + z", data, se=se, level=1 - alpha).tidy()
        assert ((tidy["conf_low"] * tidy["conf_high"] > 0) == (tidy["p_value"] < alpha)).all()


def test_row_order_shift_and_scale_leave_the_tests_alone(data):
    moved = data.assign(x=data["x"] * 1e6 + 1e9, y=data["y"] / 1e3 - 50).sample(
        frac=1, random_state=1
    )
    before, after = (twicefit.fit("y ~ x + z + g", d, se="hc1").tidy()[1:] for d in (data, moved))
    assert after["statistic"].tolist() == pytest.approx(
        before["statistic"].tolist(), rel=1e-8, abs=1e-9
    )


@pytest.mark.parametrize("errors", ["classical", "hc3", "cr1"])
def test_tall_data_in_blocks_match_numpy_with_and_without_some_rows(errors):
    rng = np.random.default_rng(0)
    n, dropped = 20_000, np.array([0, 8191, 8192, 19_999])
    data = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x", "z", "y"])
    data = data.assign(w=rng.uniform(1, 3, n), site=rng.integers(0, 9000, n))
    (model,) = bind("y ~ x * z", open_table(data), weights="w", cluster="site")
    fit = CheckedFit.of(model, errors=Covariance(errors))
    for ours, rows in [(fit, data), (fit.without(dropped), data.drop(index=dropped))]:
        root = np.sqrt(rows["w"].to_numpy())
        x = np.column_stack(
            [root, rows["x"] * root, rows["z"] * root, rows["x"] * rows["z"] * root]
        )
        expected = np.linalg.lstsq(x, rows["y"] * root)[0]
        assert [row.estimate for row in ours.coefficients()] == pytest.approx(expected, rel=1e-9)
        assert ours.summary().n == len(rows)
    assert fit.published == "statsmodels"


def defined(record):
    return {
        name: value
        for name, value in vars(record).items()
        if value is not None and name != "memory"
    }


def test_both_engines_give_the_same_rows(data):
    (model,) = bind("y ~ x + g", open_table(data.assign(w=1 + data["z"] ** 2)), weights="w")
    fit = CheckedFit.of(model)
    first, reference = fit.first.solution.rows(), fit.reference.solution.rows()
    for name, values in defined(first).items():
        np.testing.assert_allclose(values, getattr(reference, name), atol=1e-12, err_msg=name)


def test_leaving_rows_out_equals_fitting_the_rest(data):
    data = data.assign(w=1 + data["z"] ** 2, twice=2 * data["x"])
    data.loc[0, ["x", "twice", "y"]] = [1e9, 2e9, -1e9]

    def fitted(rows):
        (model,) = bind("y ~ x + twice + z", open_table(rows), weights="w")
        return CheckedFit.of(model).reference_only()

    reduced, rest = fitted(data).without(np.array([0, 4])), fitted(data.drop(index=[0, 4]))
    assert defined(reduced.summary()) == pytest.approx(defined(rest.summary()), rel=1e-12)
    for one, other in zip(reduced.coefficients(), rest.coefficients(), strict=True):
        assert (one.estimate, one.std_error) == pytest.approx(
            (other.estimate, other.std_error), rel=1e-12
        )
