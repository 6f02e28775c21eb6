"""Noncentral t and F, the interval for R², and the pictures of tests."""

import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

from twicefit.formulas.distributions import noncentral
from twicefit.formulas.distributions.central import Distribution
from twicefit.reporting.document.plots import Band
from twicefit.reporting.sections.null_plot import shaded

R = json.loads((Path(__file__).parent / "r_answers.json").read_text(encoding="utf-8"))


def test_tails_match_r():
    for t, df, ncp, lower in R["t"]:
        assert noncentral.t_tails(t, df, ncp) == pytest.approx((lower, 1 - lower), abs=1e-11)
    for f, df1, df2, ncp, lower in R["f"]:
        # R stops its series at an error of 1e-9.
        assert noncentral.f_tails(f, df1, df2, ncp) == pytest.approx((lower, 1 - lower), abs=2e-9)


@pytest.mark.parametrize(("t", "df", "ncp"), [(28, 10, 29), (210, 30, 200), (1e5, 8, 9e4)])
def test_a_large_noncentrality_matches_mpmath(t, df, ncp):
    def given_numerator(z):
        return mp.npdf(z) * mp.gammainc(df / 2, 0, df / 2 * ((z + ncp) / t) ** 2, regularized=True)

    exact = float(mp.quad(given_numerator, [-10, -3, 0, 3, 10]))
    assert noncentral.t_tails(t, df, ncp)[1] == pytest.approx(exact, rel=1e-12)


def test_arguments_that_break_scipy():
    assert noncentral.t_tails(-2.042272456, 30, 12) == pytest.approx((0, 1), abs=1e-13)
    # With two numerator df, the central tail is (1 + 2F/df)^(-df/2).
    assert noncentral.f_tails(3, 2, 13, 0)[1] == pytest.approx((19 / 13) ** -6.5, rel=1e-13)


def test_densities_integrate_to_the_tails():
    x = np.linspace(-1, 3, 2001)
    area = noncentral.t_tails(3, 7, 1.5)[0] - noncentral.t_tails(-1, 7, 1.5)[0]
    assert np.trapezoid(noncentral.t_density(x, 7, 1.5), x) == pytest.approx(area, rel=1e-5)
    area = noncentral.f_tails(6, 3, 9, 8)[0] - noncentral.f_tails(2, 3, 9, 8)[0]
    assert np.trapezoid(noncentral.f_density(x + 3, 3, 9, 8), x) == pytest.approx(area, rel=1e-5)


def test_r_squared_interval_matches_r():
    for f, df1, df2, *limits in R["r_squared"]:
        assert noncentral.r_squared_interval(f, df1, df2, 0.95) == pytest.approx(limits, abs=1e-8)


@pytest.mark.parametrize(("f", "df1"), [(1e6, 10), (1e12, 1), (1e12, 300)])
def test_r_squared_interval_tends_to_the_normal_one(f, df1):
    df2 = 10_000_000
    ncp = f * df1
    margin = 1.959964 * math.sqrt(4 * ncp + 2 * ncp**2 / df2)  # The delta method.
    limits = np.array(noncentral.r_squared_interval(f, df1, df2, 0.95))
    found = limits / (1 - limits) * (df1 + df2 + 1)
    assert found - ncp == pytest.approx([-margin, margin], rel=2e-3)


def test_r_squared_interval_at_the_ends():
    assert noncentral.r_squared_interval(0, 2, 5, 0.95) == (0, 0)
    assert noncentral.r_squared_interval(math.inf, 2, 5, 0.95) == (1, 1)


@pytest.mark.parametrize(
    ("null", "value", "side", "p"),  # From R's pt, pnorm and pf.
    [
        (Distribution("t", (198,)), -1.5, "two-sided", 0.1352072),
        (Distribution("z"), 1, "less", 0.8413447),
        (Distribution("F", (2, 13)), 1, "greater", 0.3944920),
    ],
)
def test_the_shaded_area_is_p(null, value, side, p):
    (panel,) = shaded(null, value, side, 0.05).panels
    bands = [layer for layer in panel.layers if isinstance(layer, Band)]
    assert sum(np.trapezoid(band.high, band.x) for band in bands) == pytest.approx(p, abs=0.02)
