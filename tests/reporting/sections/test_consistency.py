"""Random models, read back: the text must agree with itself, whatever the formula."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support.results_models import results
from twicefit.formulas.common.errors import CrossCheckError
from twicefit.formulas.inference import curves, regions
from twicefit.reporting.document.blocks import Figure, Paragraph, Table
from twicefit.reporting.document.plots import Line, Points

VARIABLES = ["x", "z", "g", "h", "d", "log(x)", "scale(z)", "poly(z, 2)", "bs(x, df = 4)"]
VARIABLES += ["I(x^2)", "I(x > 5)", "sqrt(z)", "I(x/z)"]
TEST = re.compile(r"([tF])\((\d+)(?:, (\d+))?\) = ([−\d.,]+), p ([<=>]) ([.\d]*\d)")


def random_rows(rng, n=90):
    rows = pd.DataFrame(
        {
            "x": rng.uniform(1, 10, n).round(1),
            "z": rng.lognormal(size=n) * rng.choice([1e-5, 1, 1e5]),
            "g": rng.choice(list("abc"), n),
            "h": rng.choice(["red", "blue"], n),
            "d": rng.integers(0, 2, n),
            "site": np.arange(n) % 15,
        }
    )
    signal = rows.x * (rows.h == "red") / 3 - (rows.x - 5) ** 2 / 9
    return rows.assign(y=np.exp((signal + rng.normal(size=n)) / 4))


@pytest.mark.parametrize("seed", range(60))
def test_the_text_agrees_with_itself(seed):
    rng = np.random.default_rng(seed)
    first, *others = rng.choice(VARIABLES, rng.integers(1, 4), replace=False)
    terms = first + "".join(rng.choice([" + ", " + ", " * "]) + name for name in others)
    outcome = rng.choice(["y", "log(y)", "I(y > 1)"])
    errors = rng.choice(["classical", "hc1", "cr1"])
    found = results(f"{outcome} ~ {terms}", random_rows(rng), errors=str(errors))
    text = " ".join(str(block.text) for block in found.blocks(Paragraph).values())

    assert not re.search(r"\bnan\b|None|  |\.\.|\de[-+]\d|\[(\S+), \1\]|-\d+\.\d+,", text)
    for kind, df, df_error, shown, relation, p in TEST.findall(text):
        ends = abs(float(shown.replace("−", "-").replace(",", ""))) + np.array([0.005, -0.005])
        if kind == "t":
            least, most = 2 * stats.t.sf(ends, int(df))
        else:
            least, most = stats.f.sf(ends, int(df), int(df_error))
        assert relation == ">" or least <= float(p) + 0.0005
        assert relation == "<" or most >= float(p) - 0.0005
    for clause in re.split(r"; |\. (?=[A-Z])|, (?:and|but) (?!\w+,)", text):
        if "significant" in clause and (test := TEST.search(clause)):
            is_denied = bool(re.search(r"\bnot? (\w+ )?significant", clause))
            assert is_denied == (test[5] != "<" and float(test[6]) >= 0.05), clause
    for kind in (Table, Figure):
        cited = dict.fromkeys(map(int, re.findall(rf"{kind.__name__} (\d+)", text)))
        assert list(cited) == [block.number for block in found.blocks(kind).values()]


def test_partial_residuals_scatter_about_the_line():
    found = results("y ~ log(x) + g + z", random_rows(np.random.default_rng(1)), focal=["x"])
    points, line = (next(a for a in found.layers() if isinstance(a, k)) for k in (Points, Line))
    assert np.polyfit(points.x, points.y, 1) == pytest.approx(np.polyfit(line.x, line.y, 1))


def test_a_wrong_johnson_neyman_bound_stops_the_report(monkeypatch):
    rows, right = random_rows(np.random.default_rng(1)), regions._roots
    assert len(results("y ~ x * h", rows).findings.numbers()["johnson_neyman"]) > 1
    monkeypatch.setattr(regions, "_roots", lambda *given: [1.01 * root for root in right(*given)])
    with pytest.raises(CrossCheckError, match="Johnson-Neyman bound"):
        results("y ~ x * h", rows)


def test_a_wrong_turning_point_stops_the_report(monkeypatch):
    right = curves._turning_point
    monkeypatch.setattr(curves, "_turning_point", lambda f, q, x, s: right(f, q, x + 0.001, s))
    with pytest.raises(CrossCheckError, match="turning point"):
        results("y ~ poly(x, 2)", random_rows(np.random.default_rng(1)))
