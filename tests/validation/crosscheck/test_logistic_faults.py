"""A fault planted in either logistic engine stops the report and names the quantity."""

import numpy as np
import pytest
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults

from support.command import PENGUINS, run
from twicefit.formulas.distributions import studentized_range, tails
from twicefit.formulas.statsmodels_engine import derived, glm, logistic
from twicefit.validation.reference import distributions, irls
from twicefit.validation.reference import logistic as reference

SLIGHTLY = 1 + 1e-6
CASE = ["--predict", "bill_depth_mm=17,species=Adelie"]


def scaled(found):
    return found * SLIGHTLY


def early_stop(original):
    def fit(self, *_, **__):
        results = original(self, maxiter=3)
        results.converged = True
        return results

    return fit


def after(spoil):
    return lambda original: lambda *args, **kwargs: spoil(original(*args, **kwargs))


def of_first(found):
    return scaled(found[0]), found[1]


def of_second(found):
    return found[0], scaled(found[1])


def inflated_covariance(original):
    return lambda self, model, params, covariance, *rest, **options: original(
        self, model, params, scaled(covariance), *rest, **options
    )


FAULTS = {
    "statsmodels stops early": (GLM, "fit", early_stop, "statistic of the model", []),
    "its covariance": (GLMResults, "__init__", inflated_covariance, "standard error of", []),
    "its deviance": (families.Binomial, "deviance", after(scaled), "statistic of the model", []),
    "its likelihood": (families.Binomial, "loglike", after(scaled), "log-likelihood", []),
    "its link": (families.links.Logit, "inverse_deriv", after(scaled), "of bill_depth_mm", []),
    "a nested fit": (glm.Glm, "deviance_under", after(scaled), "χ² statistic", []),
    "a χ² tail": (tails, "f_tail", after(lambda p: (p[0] * 1.001, p[1] + 1e-3)), "p value", []),
    "the AUC": (logistic, "_area_under_curve", after(lambda auc: auc + 1e-3), "the AUC", []),
    "an average risk": (logistic.StatsmodelsLogistic, "_risks", after(of_first), "species", []),
    "its gradient": (logistic.StatsmodelsLogistic, "_risks", after(of_second), "error of", []),
    "a probability": (derived, "expit", after(scaled), "on the probability scale", []),
    "a prediction": (logistic, "expit", after(scaled), "a prediction's", CASE),
    "a sandwich": (
        glm,
        "streamed_meat",
        after(lambda m: m * 1.001),
        "χ² statistic",
        ["--se", "hc1"],
    ),
    "the reference's estimates": (irls, "_maximised", after(scaled), "estimate of", []),
    "its variance": (irls, "variance", after(scaled), "standard error of", []),
    "its descent": (irls, "_least_deviance", after(scaled), "χ² statistic", []),
    "its averages": (reference, "risk", after(lambda p: p * 0.999), "cross-check", []),
    "its χ² tail": (
        distributions,
        "_log_gamma_tail_and_density",
        after(lambda logs: (logs[0] * 1001 / 1000, logs[1])),
        "p value",
        [],
    ),
}


def report(folder, options):
    formula = "sex ~ bill_depth_mm + species"
    return run(
        "report", PENGUINS, formula, "--family", "binomial", *options, "-o", folder / "r.json"
    )


def test_nothing_stops_a_sound_report(tmp_path):
    assert report(tmp_path, [*CASE, "--se", "hc1"]).status == 0


@pytest.mark.parametrize("name", FAULTS)
def test_fault_stops_the_report(name, monkeypatch, tmp_path):
    owner, attribute, spoil, quantity, options = FAULTS[name]
    monkeypatch.setattr(owner, attribute, spoil(getattr(owner, attribute)))
    done = report(tmp_path, options)
    assert (done.status, list(tmp_path.iterdir())) == (1, [])
    assert "cross-check failed" in done.errors
    assert quantity in done.errors


@pytest.mark.parametrize("df", [1, 2, 7, 60])
@pytest.mark.parametrize("statistic", [1e-9, 0.5, 3.84, 61.0, 400.0, 5000.0])
def test_both_chi_square_tails_match_mpmath(df, statistic):
    mpmath = pytest.importorskip("mpmath")
    with mpmath.workdps(400):
        exact = float(mpmath.log(mpmath.gammainc(df / 2, statistic / 2, regularized=True)))
    for f_tail in (tails.f_tail, distributions.f_tail):
        assert f_tail(statistic / df, df, np.inf)[1] == pytest.approx(exact, rel=1e-12, abs=1e-300)


def test_both_normal_quantiles_and_ranges_match_r():
    for engine in (tails, distributions):
        # R: qnorm(c(.975, .6)), and qtukey(.95, 3, Inf), which has about eight digits.
        assert engine.t_quantile(0.025, np.inf) == pytest.approx(1.959963984540054, rel=1e-14)
        assert engine.t_quantile(0.4, np.inf) == pytest.approx(0.2533471031357997, rel=1e-14)
    for engine in (studentized_range, distributions):
        assert engine.range_quantile(0.05, 3, np.inf) == pytest.approx(3.3144932, rel=1e-7)
