"""Simulation against theory, within four Monte Carlo errors."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from twicefit import InputError, power, simulate
from twicefit.formulas.calculators.tallies import Tally
from twicefit.formulas.common.progress import listening

NORMAL = {"slope": 0.5, "intercept": 3, "sigma": 2, "mean_x": 10, "sd_x": 1.5}


def near(rate, expected):
    return abs(rate["share"] - expected) < 4 * rate["mc_error"]


def test_a_normal_model_follows_theory():
    (size,) = simulate(**NORMAL, n=15, count=40_000, beyond=1).to_dict()["sizes"]
    slope, intercept = size["slope"], size["intercept"]
    assert abs(slope["mean"] - 0.5) < 4 * slope["mean_mc_error"]
    assert abs(intercept["mean"] - 3) < 4 * intercept["mean_mc_error"]
    # With x normal, the slope is a scaled t on n - 1 df.
    exact = stats.t(14, loc=0.5, scale=2 / 1.5 / math.sqrt(14))
    assert abs(slope["sd"] - exact.std()) < 4 * slope["sd_mc_error"]
    assert near(size["at_least"], exact.sf(1))
    assert near(size["in_size"], exact.sf(1) + exact.cdf(-1))
    assert near(size["coverage"], 0.95)
    assert near(
        size["rejection_rate"], power(r=0.75 / math.hypot(0.75, 2), n=15).to_dict()["power"]
    )


def test_the_beer_bottles():
    """van den Berg's example; the limits are from a million samples."""
    result = simulate(
        slope=0, intercept=30, sigma=1, min_x=18, max_x=21, decimals=2, n=[2, 40], beyond=10
    )
    pairs, forty = result.to_dict()["sizes"]
    assert near(pairs["undefined"], 1 / 300)
    assert near(pairs["at_least"], 0.035)
    assert pairs["coverage"] is None
    assert abs(forty["slope"]["sd"] - 0.1871) < 4 * forty["slope"]["sd_mc_error"]
    assert near(forty["rejection_rate"], 0.05)
    assert "Type I error rate" in result.apa()
    assert "the random seed was 2027" in result.apa()


def test_a_population_is_sampled_with_replacement():
    population = {"x": [0.1, 0.2, 0.3, None], "y": [0, 0.1, 0.4, 9]}
    numbers = simulate(population, "y ~ x", n=[2, 3], beyond=3).to_dict()
    assert numbers["population"]["slope"] == pytest.approx(2)
    assert numbers["population"]["n_dropped"] == 1
    pairs, triples = numbers["sizes"]
    # Three of nine ordered pairs tie; the others have slopes of 1, 2 and 3 equally often.
    assert near(pairs["undefined"], 1 / 3)
    assert near(triples["undefined"], 1 / 9)
    assert near(pairs["at_least"], 1 / 3)
    assert (pairs["slope"]["min"], pairs["slope"]["max"]) == pytest.approx((1, 3))


def test_a_result_depends_on_its_seed_and_not_on_the_other_sizes():
    alone, among, reseeded = (
        simulate(**NORMAL, count=100, **more).to_dict()["sizes"][-1]
        for more in ({"n": 9}, {"n": [5, 9]}, {"n": 9, "seed": 1})
    )
    assert alone == among != reseeded


def test_a_tally_in_parts_matches_numpy_on_the_whole():
    values = 1e9 + np.random.default_rng(1).standard_t(5, 3000)
    tally = Tally(values[:100])
    for part in np.split(values, 30):
        tally.add(part)
    spread = tally.spread()
    assert spread.sd == pytest.approx(values.std(ddof=1), rel=1e-10)
    assert (spread.min, spread.max) == (values.min(), values.max())
    assert spread.outside == np.sum((values < spread.edges[0]) | (values > spread.edges[-1]))


def test_a_long_run_reports_progress_and_keeps_no_samples():
    shares = []
    tracemalloc.start()
    with listening(lambda _, share: shares.append(share)):
        simulate(**NORMAL, n=3, count=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4_000_000  # The slopes alone would take twice this.
    assert shares == sorted(shares)
    assert shares[-1] > 0.99


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n": 5}, "nothing to sample"),
        (NORMAL, "Give n"),
        (NORMAL | {"n": 1}, "from 2"),
        (NORMAL | {"n": 5, "count": 10**12}, "count cannot be"),
        (NORMAL | {"n": 5, "seed": -1}, "seed cannot be"),
        (NORMAL | {"n": 5, "sigma": 0}, "above 0"),
        (NORMAL | {"n": 5, "min_x": 0, "max_x": 1}, "mean_x and sd_x cannot be used"),
        (NORMAL | {"n": 5, "decimals": -3}, "all x values tie"),
        (NORMAL | {"n": 5, "mean_x": 1e15}, "too fine"),
        ({"slope": 0, "sigma": 1, "n": 5}, "predictor is missing"),
        ({"formula": "y ~ x", "n": 5}, "go together"),
        ({"population": {"x": [1, 2, 3], "y": [1, 3, 2]}, "formula": "y ~ 1", "n": 5}, "line"),
    ],
)
def test_bad_arguments_get_a_remedy(given, message):
    with pytest.raises(InputError, match=message):
        simulate(**given)
