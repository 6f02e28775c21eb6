"""Every use of --focal accepts the same spellings."""

import numpy as np
import pandas as pd
import pytest

import twicefit

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "y": RANDOM.normal(size=80),
        "x": RANDOM.uniform(1, 2, 80),
        "my arm": np.resize([0, 1], 80),
        "firm": np.repeat(np.arange(10), 8),
        "is treated": np.where(np.arange(80) < 8, "yes", "no"),
    }
)


@pytest.mark.parametrize(
    ("formula", "focal", "terms"),
    [
        ("y ~ x + `my arm`", "`my arm`", ["my arm"]),
        ("y ~ log(x) + `my arm`", "log( x )", ["log(x)"]),
        ("y ~ x * firm", "firm:x", ["x:firm"]),
        ("y ~ x + `is treated`", "is treated[yes]", ["is treated[yes]"]),
        ("y ~ center(x) + firm", "center(x)", ["scale(x, scale = FALSE)"]),
    ],
)
def test_resampling(formula, focal, terms):
    found = twicefit.fit(formula, DATA, focal=focal, permute=19, bootstrap=40).to_dict()
    for key in ("permutation", "bootstrap"):
        assert [row["term"] for row in found[key]] == terms


def test_table_by_group():
    found = twicefit.fit("y ~ x + factor(`my arm`)", DATA, focal="C(`my arm`)").to_dict()
    assert [row["n"] for row in found["by_group"] if "n_missing" in row] == [40, 40]


@pytest.mark.parametrize("focal", ["is treated", "`is treated`", "is treated[yes]"])
def test_a_focal_term_that_rests_on_one_cluster_is_questioned(focal):
    with pytest.raises(twicefit.InputError, match="rests on a single cluster"):
        twicefit.fit("y ~ x + `is treated`", DATA, cluster="firm", focal=focal)
