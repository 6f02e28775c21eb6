"""The cross-check can fail: a fault in either engine stops the report and names the quantity."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression import _prediction, linear_model
from statsmodels.regression.linear_model import RegressionModel, RegressionResults
from statsmodels.stats import contrast, multitest, sandwich_covariance

import twicefit
from support.command import PENGUINS, run
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.distributions import studentized_range
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.language import evaluation
from twicefit.formulas.model.binding import bind
from twicefit.formulas.statsmodels_engine import (
    derived,
    engine,
    least_squares,
    standard_design,
    t_tests,
)
from twicefit.validation.crosscheck.checked_fit import CheckedFit
from twicefit.validation.reference import design as reference_design
from twicefit.validation.reference import solution as reference_solution
from twicefit.validation.reference import t_tests as reference_t_tests

FORMULA = "body_mass_g ~ flipper_length_mm + species"
LOGGED = "log(body_mass_g) ~ flipper_length_mm + species"
CASE = ["--predict", "flipper_length_mm=200,species=Adelie"]
FAULTS = []


def fault(quantity, *options, formula=FORMULA):
    def register(plant):
        FAULTS.append(pytest.param(plant, quantity, [formula, *options], id=plant.__name__))

    return register


def wrap(monkeypatch, owner, name, spoil):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: spoil(original(*args, **kwargs)))


def scale_attribute(monkeypatch, owner, method, attribute, factor):
    def spoil(found):
        setattr(found, attribute, getattr(found, attribute) * factor)
        return found

    wrap(monkeypatch, owner, method, spoil)


# Inside statsmodels


@fault("residual SD")
def every_coefficient_is_42(monkeypatch):
    def spoil(results):
        results.params[:] = 42
        return results

    wrap(monkeypatch, RegressionModel, "fit", spoil)


@fault("sum of squares of the model")
def coefficients_wrong_in_the_seventh_digit(monkeypatch):
    def spoil(results):
        results.params[1] *= 1 + 1e-7
        return results

    wrap(monkeypatch, RegressionModel, "fit", spoil)


@fault("df_residual")
def df_off_by_one(monkeypatch):
    off = property(lambda model: model.nobs - model.rank + 1, lambda model, value: None)
    monkeypatch.setattr(RegressionModel, "df_resid", off)


@fault("of the model", "--se", "hc3")
def hc2_for_hc3(monkeypatch):
    monkeypatch.setattr(RegressionResults, "cov_HC3", property(lambda results: results.cov_HC2))


@fault("of the model", "--se", "hc1")
def hc0_for_hc1(monkeypatch):
    monkeypatch.setattr(RegressionResults, "cov_HC1", property(lambda results: results.cov_HC0))


@fault("F statistic", "--cluster", "bill_depth_mm")
def clusters_without_their_correction(monkeypatch):
    original = sandwich_covariance.cov_cluster
    monkeypatch.setattr(
        sandwich_covariance, "cov_cluster", lambda fit, groups, **_: original(fit, groups, False)
    )


@fault("residual SD", "--weights", "bill_depth_mm")
def weights_without_their_root(monkeypatch):
    monkeypatch.setattr(linear_model.WLS, "whiten", lambda model, x: (x.T * model.weights).T)


@fault("t statistic of (Intercept)")
def wrong_t(monkeypatch):
    scale_attribute(monkeypatch, RegressionResults, "t_test", "tvalue", 1.001)


@fault("p value of")
def z_for_t(monkeypatch):
    class Normal:
        sf = staticmethod(lambda t, df: stats.norm.sf(t))
        ppf = staticmethod(stats.t.ppf)

    monkeypatch.setattr(contrast, "student_t", Normal)


@fault("F statistic of the model")
def wrong_f(monkeypatch):
    scale_attribute(monkeypatch, RegressionResults, "f_test", "fvalue", 1.001)


@fault("p value of species")
def wrong_p_of_f(monkeypatch):
    scale_attribute(monkeypatch, RegressionResults, "f_test", "pvalue", 2)


@fault("lower confidence limit of (Intercept)")
def one_sided_interval(monkeypatch):
    original = contrast.ContrastResults.conf_int
    monkeypatch.setattr(
        contrast.ContrastResults, "conf_int", lambda test, alpha: original(test, 2 * alpha)
    )


@fault("pred_low", *CASE)
def narrow_prediction_interval(monkeypatch):
    narrow = property(lambda found: found.se_mean)
    monkeypatch.setattr(_prediction.PredictionResults, "se_obs", narrow)


@fault("R²")
def wrong_r_squared(monkeypatch):
    uncentred = property(lambda results: results.uncentered_tss)
    monkeypatch.setattr(RegressionResults, "centered_tss", uncentred)


@fault("p value of species=", "--contrasts", "holm")
def bonferroni_for_holm(monkeypatch):
    original = multitest.multipletests
    monkeypatch.setattr(multitest, "multipletests", lambda p, **_: original(p, method="bonferroni"))


# In the rest of the first engine


@fault("estimate of species[Chinstrap]")
def wrong_dummy(monkeypatch):
    wrap(monkeypatch, standard_design, "design_matrix", lambda x: x[:, [0, 1, 3, 2]])


@fault("residual SD")
def one_case_in_the_wrong_group(monkeypatch):
    def spoil(x):
        x[0, 2] = 1 - x[0, 2]
        return x

    wrap(monkeypatch, standard_design, "design_matrix", spoil)


@fault("rank of the design, at species[Gentoo]")
def lost_column(monkeypatch):
    wrap(monkeypatch, least_squares, "decide_rank", lambda rank: replace(rank, kept=rank.kept[:-1]))


@fault("p value of species=")
def wrong_tukey_tail(monkeypatch):
    range_tail, critical = (
        studentized_range.range_tail,
        studentized_range.range_quantile(1 - 0.95, 3, 338.0),
    )
    monkeypatch.setattr(studentized_range, "range_quantile", lambda *_: critical)
    monkeypatch.setattr(
        studentized_range, "range_tail", lambda q, means, df: range_tail(q, means + 1, df)
    )


@fault("estimate of species=Adelie")
def median_for_mean(monkeypatch):
    monkeypatch.setattr(
        evaluation.Evaluator, "mean", lambda self, x: np.median(self.values(x, self.sample))
    )


def at_least_for_more_than(monkeypatch):
    monkeypatch.setitem(evaluation._OPERATIONS, ">", np.greater_equal)


fault("residual SD", formula="body_mass_g ~ I(flipper_length_mm > 195)")(at_least_for_more_than)
fault("residual SD", formula="I(flipper_length_mm > 195) ~ body_mass_g")(at_least_for_more_than)


@fault("F statistic of flipper_length_mm")
def t_for_f_in_term_tests(monkeypatch):
    def spoil(test):
        return replace(test, statistic=test.statistic**0.5) if test.df == 1 else test

    wrap(monkeypatch, engine.StatsmodelsEngine, "joint", spoil)


@fault("p value of species=", "--contrasts", "holm")
def holm_skipped(monkeypatch):
    monkeypatch.setattr(t_tests, "_holm", lambda rows: rows)


@fault("on the percent scale", formula=LOGGED)
def percentages_not_back_transformed(monkeypatch):
    rescaled = derived._rescaled
    monkeypatch.setattr(
        derived,
        "_rescaled",
        lambda asked: replace(rescaled(replace(asked, scale="outcome")), scale=asked.scale),
    )


@fault("back-transformed prediction", *CASE, formula=LOGGED)
def predictions_not_back_transformed(monkeypatch):
    monkeypatch.setitem(derived._INVERSES, "log", lambda logs: logs)


@fault("β of")
def variances_for_sds(monkeypatch):
    wrap(monkeypatch, derived.StatsmodelsDerivations, "_standard_deviations", np.square)


@fault("effect size of")
def partial_for_semipartial(monkeypatch):
    wrap(monkeypatch, derived, "_shares", lambda s: replace(s, sr_squared=s.partial_eta_squared))


@fault("turning point", formula="body_mass_g ~ poly(bill_depth_mm, 2)")
def turning_point_with_the_error_of_the_slope(monkeypatch):
    root = derived._root
    monkeypatch.setattr(
        derived, "_root", lambda asked: replace(root(asked), std_error=asked.height.std_error)
    )


# In the reference engine


@fault("lower confidence limit of (Intercept)")
def z_for_t_in_interval(monkeypatch):
    monkeypatch.setattr(
        reference_t_tests, "t_quantiles", lambda tail, dfs: np.full(len(dfs), stats.norm.isf(tail))
    )


@fault("the model's n")
def lost_row(monkeypatch):
    wrap(monkeypatch, reference_solution.Solution, "of", lambda fit: fit.without(np.array([5])))


@fault("residual SD")
def row_lost_but_still_counted(monkeypatch):
    blocks = reference_design.Design.blocks
    monkeypatch.setattr(
        reference_design.Design, "blocks", lambda self, *_: blocks(self, np.array([5]))
    )


@pytest.mark.parametrize(("plant", "quantity", "arguments"), FAULTS)
def test_fault_stops_the_report(plant, quantity, arguments, monkeypatch, tmp_path):
    plant(monkeypatch)
    outputs = ["-o", tmp_path / "report.html", "-o", tmp_path / "report.json"]
    done = run("report", PENGUINS, *arguments, *outputs)
    assert done.status == 1
    assert "cross-check failed" in done.errors
    assert quantity in done.errors
    assert not done.output
    assert not list(tmp_path.iterdir())


def test_fault_in_newey_west_stops_the_fit(monkeypatch):
    def unweighted(fit, nlags, weights_func, use_correction):
        return original(fit, nlags, sandwich_covariance.weights_uniform, use_correction)

    original = sandwich_covariance.cov_hac_simple
    (model,) = bind(FORMULA, open_table(PENGUINS))
    CheckedFit.of(model, errors=Covariance("hac", lags=4)).coefficients()
    monkeypatch.setattr(sandwich_covariance, "cov_hac_simple", unweighted)
    with pytest.raises(twicefit.CrossCheckError, match="standard error of"):
        CheckedFit.of(model, errors=Covariance("hac", lags=4)).coefficients()
