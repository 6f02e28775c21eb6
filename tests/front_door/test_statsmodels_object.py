"""`result.statsmodels` serves other libraries as a fit of the user's own would."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import twicefit
from support.command import PENGUINS

FORMULA = "body_mass_g ~ species * flipper_length_mm"
DATA = pd.read_csv(PENGUINS).dropna()
CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": DATA.bill_depth_mm.factorize()[0]}}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"se": "hc3"}, {"cov_type": "HC3"}),
        ({"cluster": "bill_depth_mm"}, CLUSTERS),
        ({"weights": "bill_length_mm", "se": "hc1"}, {"cov_type": "HC1"}),
    ],
)
def test_it_equals_a_direct_fit(ours, theirs):
    weights = DATA[ours["weights"]] if "weights" in ours else 1.0
    direct = smf.wls(FORMULA, DATA, weights=weights).fit(use_t=True, **theirs)
    result = twicefit.fit(FORMULA, DATA, **ours)
    found = result.statsmodels
    assert found.params.index.tolist() == result.tidy().term.tolist()
    for name in ("params", "bse", "pvalues", "resid", "rsquared", "fvalue", "llf", "nobs"):
        np.testing.assert_allclose(getattr(found, name), getattr(direct, name), 1e-7, err_msg=name)
    np.testing.assert_allclose(found.predict(DATA[::50]), direct.predict(DATA[::50]))
    np.testing.assert_allclose(
        found.get_prediction(DATA[::50]).se_mean, direct.get_prediction(DATA[::50]).se_mean
    )
    assert "species[Gentoo]" in str(found.summary())


def test_terms_influence_and_pickling():
    result = twicefit.fit("log(body_mass_g) ~ species * sex + I(bill_depth_mm^2)", DATA)
    found, terms = result.statsmodels, result.anova().set_index("term").statistic[:-1]
    np.testing.assert_allclose(sm.stats.anova_lm(found, typ=2).F[terms.index], terms)
    np.testing.assert_allclose(found.get_influence().cooks_distance[0], result.augment()[".cooksd"])
    assert pickle.loads(pickle.dumps(found)).bse.equals(found.bse)
    assert twicefit.from_statsmodels(found).original_fit.correct


def test_aliased_columns_are_left_out():
    found = twicefit.fit("body_mass_g ~ year + I(2 * year)", DATA).statsmodels
    assert found.params.index.tolist() == ["(Intercept)", "year"]
    assert found.df_resid == len(DATA) - 2
