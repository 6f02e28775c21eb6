"""The account of a drift misleads no reader."""

import re

import numpy as np
import pandas as pd

import twicefit
from support.command import run


def test_a_difference_that_is_told_as_lower_keeps_its_sign(tmp_path):
    # The geometric means are 1 and one half, and then 1 and one quarter: 50% and 75% lower.
    def save(ratio):
        spread = np.exp(np.linspace(-0.2, 0.2, 10))
        frame = pd.DataFrame({"y": [*spread, *spread * ratio], "g": np.repeat(["a", "b"], 10)})
        frame.to_csv(tmp_path / "data.csv", index=False)

    save(0.5)
    twicefit.fit("log(y) ~ g", tmp_path / "data.csv").report(tmp_path / "stored.json")
    save(0.25)
    told = run("check", tmp_path / "stored.json").output
    assert re.search(r"\.change +−50\.0 +−75\.0", told), told
