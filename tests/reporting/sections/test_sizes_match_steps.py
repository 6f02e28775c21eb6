"""An amount in words is the slope times the step in words, whatever the scales and units.

The expected slopes are those of a plain statsmodels fit.
"""

import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import twicefit
from twicefit.reporting.document.assembly import wording_of

THOUSANDS = "thousands of dollars"
NUMBER = r"\d[\d,]*(?:\.\d+)?"
STEP = re.compile(
    rf"[Ee]ach (?:additional page|(?:increase of )?(?P<money>\$)?(?P<size>{NUMBER})"
    r"\S*(?: increase)? in (?:dose|the number of pages))"
)
AMOUNT = re.compile(rf"was (?P<money>\$)?(?P<size>{NUMBER})(?:%| \w+)? (?P<way>higher|lower) for")
ODDS_RATIO = re.compile(rf"OR = (?P<size>{NUMBER})")
SEEDS = range(60)


def analysis(seed):
    random = np.random.default_rng(seed)
    x, z, noise = random.normal(size=(3, 120))
    y = 20 + random.choice([-1.3, 1.3]) * x + z + noise
    x_scale, y_scale = 10.0 ** random.integers(-2, 5, 2)
    data = pd.DataFrame({"y": y * y_scale, "event": (y > 20) * 1, "x": (x + 6) * x_scale, "z": z})
    formula = f"{random.choice(['y', 'y', 'log(y)', 'event'])} ~ {random.choice(['x', 'x + z'])}"
    units = {
        "x": random.choice(["", "kg", "years", "$", "%", THOUSANDS]),
        "y": random.choice(["", "$", "points", THOUSANDS]),
    }
    options = {
        "unit": {name: str(unit) for name, unit in units.items() if unit},
        "label": {"x": str(random.choice(["dose", "number of pages"]))},
        "family": "binomial" if formula.startswith("event") else "gaussian",
        "focal": ["x"] if random.random() < 0.4 else [],
        "style": str(random.choice(["paper", "full"])),
    }
    return formula, data, options


def value(found, unit):
    """Return a printed number in the column's own unit, and half of its last digit."""
    digits = found["size"].replace(",", "")
    per = 1000 if unit == THOUSANDS and found["money"] else 1
    per *= 100 if " cents " in found[0] else 1
    return float(digits) / per, 0.5 / 10 ** len(digits.partition(".")[2]) / per


@pytest.mark.parametrize("seed", SEEDS)
def test_an_amount_is_the_slope_times_its_step(seed):
    formula, data, options = analysis(seed)
    result = twicefit.fit(formula, data, as_is=True, **options)
    is_logistic = options["family"] == "binomial"
    plain = formula.replace("log(", "np.log(")
    fit = smf.logit(plain, data).fit(disp=False) if is_logistic else smf.ols(plain, data).fit()

    checked = 0
    for sentence in re.split(r"(?<=\.) (?=[A-Z])|\n", wording_of(result.document.blocks)):
        step, amount = (
            STEP.search(sentence),
            (ODDS_RATIO if is_logistic else AMOUNT).search(sentence),
        )
        if not (step and amount) or "without" in sentence:  # That tells a refit.
            continue
        change = fit.params.x * (value(step, options["unit"].get("x"))[0] if step["size"] else 1)
        if is_logistic:
            expected = math.exp(change)
        else:
            assert amount["way"] == ("higher" if change > 0 else "lower"), sentence
            expected = abs(100 * math.expm1(change) if "log(" in formula else change)
        told, rounding = value(amount, None if is_logistic else options["unit"].get("y"))
        assert told == pytest.approx(expected, abs=rounding * 1.000001), sentence
        checked += 1
    assert checked
