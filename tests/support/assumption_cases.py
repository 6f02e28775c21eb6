"""Fit a model to a frame and judge its assumptions."""

import numpy as np
import pandas as pd

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.binding import bind
from twicefit.reporting.document.blocks import Verdict
from twicefit.reporting.sections.assumptions import assumptions_section
from twicefit.reporting.style.names import Names
from twicefit.validation.assumptions import assess
from twicefit.validation.crosscheck.checked_fit import CheckedFit


def assessed(formula, frame, *, errors="classical", ordered=False, **options):
    table = open_table(frame)
    fit = CheckedFit.of(bind(formula, table, **options)[-1], errors=Covariance(errors))
    return assess(fit, table=table, ordered=ordered)


def wording(assessment, **options):
    blocks = assumptions_section(assessment, Names(), **options).blocks
    return {block.key: str(block.text) for block in blocks if isinstance(block, Verdict)}


def sound(n, seed=0):
    """Return data that satisfy every assumption of y ~ x + z + g; `e` holds the errors."""
    x, z, e = np.random.default_rng(seed).normal(size=(3, n))
    return pd.DataFrame({"y": x + z + e, "x": x, "z": z, "e": e, "g": np.resize(list("abc"), n)})
