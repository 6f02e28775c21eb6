"""Every fit that can be had gets a whole section, with finite numbers and no warning."""

import json
import math
import re
from dataclasses import asdict, fields

import numpy as np
import pandas as pd
import pytest

from support.assumption_cases import assessed, sound, wording
from twicefit.reporting.document.assembly import assemble
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.sections.assumptions import assumptions_section, summary_warning
from twicefit.reporting.style.names import Names

pytestmark = pytest.mark.filterwarnings("error")

D = sound(60)
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 301))).add_prefix("v")
CASES = {
    "binary outcome": ("y ~ x", D.assign(y=1 * (D.y > 1))),
    "intercept only": ("y ~ 1", D),
    "no intercept": ("y ~ 0 + x", D),
    "equal residuals": ("y ~ 0 + x", D.assign(y=[4.0, 6.0] * 30, x=[-1, 1] * 30)),
    "residuals of one size": ("y ~ x", D.assign(y=[-1, 1] * 30, x=np.arange(60) // 2)),
    "perfect": ("y ~ x + z", D.assign(y=D.x + D.z)),
    "perfect but for one row": ("y ~ x", D.assign(y=D.x + (D.index == 4))),
    "perfect but for two rows": ("y ~ x", D.assign(y=D.x + (D.index < 2))),
    "a constant group": ("y ~ g", D.assign(y=D.y * (D.g != "a"))),
    "leverage 1": ("y ~ x + g", D.assign(g=["solo", *D.g[1:]])),
    "a far point": ("y ~ x", D.assign(x=[1e7, *D.x[1:]])),
    "aliased": ("y ~ x + I(2 * x) + z", D),
    "a constant predictor": ("y ~ x", D.assign(x=3.0)),
    "two rows": ("y ~ 1", D[:2]),
    "three rows": ("y ~ x", D[:3]),
    "seven rows": ("y ~ x", D[:7]),
    "saturated": ("y ~ g * I(x > 0)", D),
    "spline": ("y ~ bs(x, df = 5) + poly(log(z + 9), 2)", D),
    "product alone": ("y ~ x:z", D),
    "huge offsets": ("y ~ x + g", D.assign(y=D.y + 1e12, x=D.x + 1e9)),
    "300 columns": ("v0 ~ .", WIDE),
}


def figures(assessment):
    return [b for b in assumptions_section(assessment, Names()).blocks if isinstance(b, Figure)]


@pytest.mark.parametrize(
    ("case", "weighted"),
    [(case, False) for case in CASES] + [(case, True) for case in CASES if case != "300 columns"],
)
def test_the_section_is_whole(case, weighted):
    formula, frame = CASES[case]
    if weighted:
        frame = frame.assign(w=1.0 + np.arange(len(frame)) % 4)
    assessment = assessed(formula, frame, ordered=True, weights="w" if weighted else None)
    assemble("Citations resolve", [assumptions_section(assessment, Names())])
    json.dumps(assessment.numbers(), default=asdict, allow_nan=False)
    texts = wording(assessment)
    assert len(texts) == 6
    assert all(text.endswith(".") for text in texts.values())
    assert not re.search(r"\b(met|nan|inf|None)\b", " ".join(texts.values()))
    assert bool(summary_warning(assessment, Names())) == ("problem" in assessment.verdicts.values())
    layers = [layer for f in figures(assessment) for p in f.plot.panels for layer in p.layers]
    values = [getattr(layer, field.name) for layer in layers for field in fields(layer)]
    assert all(np.isfinite(v).all() for v in values if isinstance(v, np.ndarray))


@pytest.mark.parametrize("case", ["perfect", "three rows"])
def test_residuals_that_say_nothing_are_not_judged(case):
    verdicts = assessed(*CASES[case]).verdicts
    assert [key for key, grade in verdicts.items() if grade != "cannot be judged"] == [
        "collinearity"
    ]


@pytest.mark.parametrize("offset", [0, 1e12])
def test_groups_with_their_own_means_get_no_reset(offset):
    assert assessed("y ~ g * I(x > 0)", D.assign(y=D.y + offset)).checks.linearity.reset is None


def test_a_selection_of_predictors_is_stated_and_keeps_the_curved_one():
    frame = WIDE.iloc[:, :31].assign(v0=lambda d: d.v0 + d.v30**2)
    figure = figures(assessed("v0 ~ .", frame))[0]
    assert figure.plot.panels[-1].x.label == "v30"
    assert "Of the 30 predictors, the 11" in str(figure.note)


def test_plots_summarise_every_row():
    d = sound(30_000).assign(k=np.arange(30_000) % 5)
    patterns = assessed("y ~ x + k", d).checks.patterns
    shape, ordered = patterns.shape, np.sort(patterns.standardized)
    assert shape.counts.tolist() == np.histogram(ordered, shape.edges)[0].tolist()
    assert len(shape.observed) <= 300
    assert [*shape.observed[:50], *shape.observed[-50:]] == [*ordered[:50], *ordered[-50:]]
    by_k = list(patterns.by_predictor.values())[1]
    assert by_k.means == pytest.approx(pd.Series(patterns.residuals).groupby(d.k).mean().to_numpy())
    assert by_k.positions == pytest.approx(range(5), abs=0.002)


def test_the_normal_curve_never_counts_more_rows_than_there_are():
    n = 40_000
    y = np.random.default_rng(5).normal(size=n)
    y[0] = 1e6  # Standardized, it is about sqrt(n) = 200, so each of 60 bins is over 3 SD wide.
    shape = assessed("y ~ 1", pd.DataFrame({"y": y})).checks.patterns.shape
    half = (shape.edges[1] - shape.edges[0]) / 2
    # A bin centred on 0 holds the share erf(half / sqrt(2)) of a normal distribution.
    assert shape.curve_counts.max() == pytest.approx(n * math.erf(half / math.sqrt(2)), rel=1e-3)
