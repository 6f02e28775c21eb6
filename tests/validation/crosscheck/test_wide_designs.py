"""Many groups, where both engines take quicker ways, against the formulas of one-way ANOVA."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.binding import bind
from twicefit.validation.crosscheck.checked_fit import CheckedFit

GROUPS = 270


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    group = np.repeat(range(GROUPS), random.integers(3, 7, GROUPS))
    return pd.DataFrame({"g": group, "y": random.normal(group % 3, 1 + group % 2)})


def both_engines(formula, rows, errors):
    fit = CheckedFit.of(bind(formula, open_table(rows))[0], errors=errors)
    return fit, fit.reference_only()


def test_f_is_that_of_anova(rows):
    expected = stats.f_oneway(*(each for _, each in rows.y.groupby(rows.g))).statistic
    # The last term is aliased, so it changes nothing.
    for fit in both_engines("y ~ factor(g) + I(g > 100)", rows, Covariance()):
        assert len(fit.aliased) == 1
        assert fit.summary().f_statistic == pytest.approx(expected, rel=1e-11)


def test_robust_f_weights_each_mean_by_its_own_variance(rows):
    means, weights = rows.y.groupby(rows.g).mean(), rows.y.groupby(rows.g).sem() ** -2
    expected = weights @ (means - np.average(means, weights=weights)) ** 2 / (GROUPS - 1)
    for fit in both_engines("y ~ factor(g)", rows, Covariance("hc2")):
        assert fit.summary().f_statistic == pytest.approx(expected, rel=1e-10)


def test_many_different_df_get_their_own_critical_values(rows):
    rows = rows[rows.g < 60].assign(x=lambda rows: np.sin(range(len(rows))))
    for fit in both_engines("y ~ factor(g) + x", rows, Covariance("hc3", has_row_df=True)):
        found = fit.coefficients()
        assert len({row.df for row in found}) > 40
        criticals = [(row.conf_high - row.estimate) / row.std_error for row in found]
        assert criticals == pytest.approx([stats.t.isf(0.025, row.df) for row in found], rel=1e-10)
