"""Small samples to resample, and plain statsmodels refits to hold the results against."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import named_errors
from twicefit.formulas.model.binding import bind
from twicefit.validation.crosscheck.checked_fit import CheckedFit


def fitted(formula, frame, errors="classical", weights=None, level=0.95):
    cluster = "site" if errors == "cr1" else None
    table = open_table(pd.DataFrame(frame))
    model = bind(formula, table, weights=weights, cluster=cluster)[-1]
    return CheckedFit.of(model, errors=named_errors(errors), level=level)


def survey(n=48, seed=0):
    """Sites differ in size: some have fewer rows than the models have columns, some more."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, n))
    return pd.DataFrame(
        {
            "x": x,
            "z": z + x / 2,
            "g": np.resize(["a", "b", "c"], n),
            "w": random.uniform(0.5, 3, n),
            "site": random.permutation(np.arange(n) ** 2 * 14 // n**2),
            "y": 3 + 0.3 * x + z + random.normal(size=n) * (1 + abs(x)),
        }
    )


def columns_of(frame, names):
    """Build design columns by hand from their names, such as "x:g[b]"."""
    known = {"(Intercept)": np.ones(len(frame)), "x": frame.x, "z": frame.z}
    known |= {f"g[{level}]": (frame.g == level).astype(float) for level in "bc"}
    return np.column_stack([np.prod([known[p] for p in name.split(":")], axis=0) for name in names])


def refit(y, design, errors="classical", groups=None):
    extra = {"cov_kwds": {"groups": groups}} if errors == "cr1" else {}
    kind = {"classical": "nonrobust", "cr1": "cluster"}.get(errors, errors.upper())
    return sm.OLS(y, design).fit(cov_type=kind, **extra)


def coefficients_of(y, design, weights):
    roots = np.sqrt(weights)
    return np.linalg.lstsq(design * roots[:, None], y * roots)[0]
