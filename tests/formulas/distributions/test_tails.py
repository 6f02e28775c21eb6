"""Both engines' distributions against mpmath, R and closed forms."""

import json
import math
import random
from functools import cache
from pathlib import Path

import mpmath as mp
import pytest

from twicefit.formulas.distributions import studentized_range, tails
from twicefit.validation.reference import distributions

HERE = Path(__file__).parent
ENGINES = pytest.mark.parametrize(
    ("engine", "tolerance"), [(tails, 1e-11), (distributions, 1e-12)], ids=["scipy", "reference"]
)
RANGES = pytest.mark.parametrize(
    ("engine", "tolerance"),
    [(studentized_range, 1e-11), (distributions, 1e-12)],
    ids=["scipy", "reference"],
)
PROBABILITIES = [0.9, 0.3, 0.025, 1e-9, 1e-40, 1e-300]


@cache
def exact_log_tail(f, df1, df2):
    """mpmath's incomplete beta; for a large df, where its series is slow, its quadrature."""
    with mp.workdps(30):
        a, b, f = mp.mpf(df2) / 2, mp.mpf(df1) / 2, mp.mpf(f)
        if df2 <= 1000:
            return mp.log(mp.betainc(a, b, 0, a / (a + b * f), regularized=True))

        def log_density(x):
            return (b - 1) * mp.log(x) - (a + b) * mp.log1p(b * x / a)

        top, width = log_density(f), (1 + b * f / a) / mp.sqrt(b)
        edges = [f, f + width / 100, f + width, f + 10 * width, f + 150 * width]
        area = mp.quad(lambda x: mp.exp(log_density(x) - top), edges, method="gauss-legendre")
        return top + mp.log(area) + b * mp.log(b / a) - mp.log(mp.beta(a, b))


@ENGINES
@pytest.mark.parametrize("df", [1, 2.5, 30, 1000, 1e5, 1e8])
def test_t_matches_mpmath(engine, tolerance, df):
    for p in PROBABILITIES[1:]:
        t = distributions.t_quantile(p, df)
        exact = float(mp.exp(exact_log_tail(mp.fmul(t, t, exact=True), 1, df)) / 2)
        assert exact == pytest.approx(p, rel=1e-12, abs=0)
        assert engine.t_tail(t, df) == pytest.approx((exact, math.log(exact)), rel=tolerance, abs=0)
        assert engine.t_tail(-t, df)[1] == pytest.approx(math.log1p(-exact), rel=tolerance, abs=0)
        assert engine.t_quantile(p, df) == pytest.approx(t, rel=tolerance)


@ENGINES
@pytest.mark.parametrize(("df1", "df2"), [(2, 3), (7, 40), (300, 1000), (5, 1e6), (40, 1e8)])
def test_f_matches_mpmath(engine, tolerance, df1, df2):
    for p in PROBABILITIES:
        f = tails.f_quantile(p, df1, df2)
        below, exact, above = (
            float(mp.exp(exact_log_tail(f * (1 + shift), df1, df2))) for shift in (1e-11, 0, -1e-11)
        )
        assert below <= p <= above
        assert engine.f_tail(f, df1, df2)[0] == pytest.approx(exact, rel=tolerance, abs=0)


@ENGINES
@pytest.mark.parametrize(("f", "df1", "df2"), [(3600, 1, 5000), (1e305, 3, 9), (50, 300, 1e8)])
def test_log_p_survives_underflow(engine, tolerance, f, df1, df2):
    exact = float(exact_log_tail(f, df1, df2))
    assert engine.f_tail(f, df1, df2) == (0, pytest.approx(exact, rel=tolerance))


@ENGINES
def test_ends_of_the_scale(engine, tolerance):
    assert engine.t_tail(0, 5) == (0.5, -math.log(2))
    assert engine.t_tail(math.inf, 5) == engine.f_tail(math.inf, 2, 5) == (0, -math.inf)
    assert engine.t_tail(-math.inf, 5) == engine.f_tail(0, 2, 5) == (1, 0)
    assert engine.t_quantile(0.5, 5) == 0
    assert math.isnan(engine.t_tail(math.nan, 5)[0])
    # With one df, t is Cauchy.
    assert engine.t_quantile(0.75, 1) == pytest.approx(-1, rel=tolerance)
    assert engine.t_tail(1e300, 1)[0] == pytest.approx(1e-300 / math.pi, rel=tolerance, abs=0)


@RANGES
def test_range_matches_mpmath_and_r(engine, tolerance):
    assert engine.range_tail(0, 3, 5) == (1, 0)
    for q, means, df, log_p in json.loads(
        (HERE / "mpmath_ranges.json").read_text(encoding="utf-8")
    ):
        assert engine.range_tail(q, means, df)[1] == pytest.approx(log_p, abs=tolerance, rel=0)
    for q, means, df, p in json.loads((HERE / "r_answers.json").read_text(encoding="utf-8"))[
        "range"
    ]:
        # ptukey itself is good to about eight decimals.
        assert engine.range_tail(q, means, df)[0] == pytest.approx(p, abs=1e-7)


@RANGES
@pytest.mark.parametrize("df", [1, 3, 50, 1e7])
def test_the_range_of_two_means_is_t(engine, tolerance, df):
    for t in (0.01, 2, 30, 1e6):
        expected = distributions.t_tail(t, df)[1] + math.log(2)
        log_p = engine.range_tail(t * math.sqrt(2), 2, df)[1]
        assert log_p == pytest.approx(expected, rel=tolerance, abs=tolerance)


def test_the_engines_agree_on_random_ranges():
    draw = random.Random(1)
    for _ in range(40):
        means, df = draw.randint(2, 25), round(10 ** draw.uniform(0, 7))
        p = 10 ** -(10 ** draw.uniform(-1, 2))
        q = studentized_range.range_quantile(p, means, df)
        assert distributions.range_tail(q, means, df)[0] == pytest.approx(p, rel=1e-11, abs=0)
        assert distributions.range_quantile(p, means, df) == pytest.approx(q, rel=1e-12)
