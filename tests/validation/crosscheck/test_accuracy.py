"""Digits: NIST's certified values, and random designs against exact fractions."""

import json
from decimal import Decimal

import numpy as np
import pytest
from random_designs import REQUIRED_DIGITS, trial

import twicefit
from support.command import run
from twicefit.validation.nist import accuracy, datasets


def test_nist_suite_is_on_target(tmp_path):
    done = run("accuracy", "-o", tmp_path / "nist.json")
    scores = {
        s["dataset"]: s
        for s in json.loads((tmp_path / "nist.json").read_text(encoding="utf-8"))["datasets"]
    }
    assert done.status == 0
    assert len(scores) == 22
    assert min(score["reference"] for score in scores.values()) >= 14
    assert min(score["published"] for score in scores.values()) >= 10
    assert scores["Filip"]["plain_statsmodels"] < 1


def test_nist_suite_exits_1_below_target(monkeypatch):
    norris = datasets.load("Norris")
    norris.certified["estimate 1"] += Decimal("1e-12")
    monkeypatch.setattr(accuracy, "NAMES", ("Norris",))
    monkeypatch.setattr(accuracy, "load", lambda name: norris)
    done = run("accuracy")
    assert done.status == 1
    assert "missed on Norris" in done.output


@pytest.mark.parametrize("name", ["Filip", "Wampler1", "Wampler5", "SmLs07"])
def test_hardest_sets_through_the_report_command(name, tmp_path):
    dataset = datasets.load(name)
    (tmp_path / "data.csv").write_text(dataset.csv)
    assert (
        run("report", tmp_path / "data.csv", dataset.formula, "-o", tmp_path / "r.json").status == 0
    )
    report = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))
    values = {
        "residual SD": report["fit"]["sigma"],
        "R²": report["fit"]["r_squared"],
        "F": report["fit"]["f_statistic"],
    }
    for position, row in enumerate(report["coefficients"]):
        values |= {f"estimate {position}": row["estimate"], f"SE {position}": row["std_error"]}
    assert report["cross_check"]["published"] == "reference"
    for quantity, certified in dataset.certified.items():
        assert accuracy.correct_digits(values[quantity], certified) >= 14, quantity


@pytest.mark.parametrize("first_seed", range(0, 300, 100))
def test_random_designs_raise_no_false_alarm_and_publish_right_digits(first_seed):
    outcomes, digits = zip(*map(trial, range(first_seed, first_seed + 100)), strict=True)
    assert not [outcome for outcome in outcomes if ":" in outcome]
    assert {"published from statsmodels", "published from reference"} <= set(outcomes)
    assert min(digits) >= REQUIRED_DIGITS


@pytest.mark.parametrize("se", ["classical", "hc1"])
def test_tall_sorted_skewed_data_raise_no_false_alarm(se):
    rng = np.random.default_rng(396)
    x = np.sort(rng.lognormal(size=30_000) ** 3)
    y = x + 1e6 + rng.normal(size=len(x)) / 1e4
    result = twicefit.fit("y ~ x + I(x^2)", {"x": x + 1e5, "y": y}, se=se, test="x = 1")
    # The outcome was built with a slope of 1 and an error SD of 0.0001.
    assert result.tidy()["estimate"][1] == pytest.approx(1, abs=1e-6)
    assert result.to_dict()["fit"]["sigma"] == pytest.approx(1e-4, rel=0.02)
