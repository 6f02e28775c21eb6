"""Does the cross-check cry wolf, or publish a wrong digit? Random designs against exact fractions.

python benchmarks/random_designs.py [COUNT] [FIRST_SEED]
"""

import math
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import stats

from twicefit import CrossCheckError, ModelError
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.requests import Combination, JointHypothesis, Point, coefficient
from twicefit.formulas.model.binding import bind
from twicefit.validation.crosscheck.checked_fit import CheckedFit

REQUIRED_DIGITS = 8


@dataclass
class Design:
    formula: str
    data: dict
    """Each number as an exact fraction: the decimal that was typed, or a float's own value."""
    columns: dict
    errors: str


def _numbers(rng, values):
    """Offset and scale some values, then either type them as decimals or leave them as floats."""
    offset = 0 if rng.random() < 0.5 else int(10 ** rng.uniform(0, 12))
    scale = 0 if rng.random() < 0.5 else int(rng.integers(-15, 16))
    values = values + offset
    if rng.random() < 0.05:
        values[0] = 10 ** rng.uniform(2, 12)  # A missing-value code that was taken as a number.
    if rng.random() < 0.5:
        return [Fraction(float(value) * 10.0**scale) for value in values]
    places = min(int(rng.integers(1, 14)), 13 - math.floor(math.log10(np.abs(values).max())))
    return [round(value * 10**places) * Fraction(10) ** (scale - places) for value in values]


def random_design(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(12, 60))
    shared, closeness = rng.normal(size=n), 1 if rng.random() < 0.5 else 10 ** -rng.uniform(0, 12)
    spread = rng.normal if rng.random() < 0.7 else rng.lognormal
    latent = {f"x{j}": shared + closeness * spread(size=n) for j in range(rng.integers(1, 5))}
    data = {name: _numbers(rng, values) for name, values in latent.items()}
    has_intercept = rng.random() < 0.85
    columns = {"(Intercept)": [Fraction(1)] * n} if has_intercept else {}
    columns |= data
    terms = [str(int(has_intercept)), *data]
    if rng.random() < 0.3:
        terms.append("I(x0^2)")
        columns["I(x0^2)"] = [x * x for x in data["x0"]]
    if has_intercept and rng.random() < 0.4:
        data["g"] = ["abc"[i % 3] for i in rng.permutation(n)]
        is_crossed = n > 20 and rng.random() < 0.4
        terms.append("x0 * g" if is_crossed else "g")
        for level in "bc":
            columns[f"g[{level}]"] = [Fraction(g == level) for g in data["g"]]
            if is_crossed:
                pairs = zip(data["x0"], columns[f"g[{level}]"], strict=True)
                columns[f"x0:g[{level}]"] = [x * dummy for x, dummy in pairs]
    noise = 1 if rng.random() < 0.6 else 10 ** -rng.uniform(0, 11)
    signal = sum(values * rng.choice([0, 1, 1]) * rng.normal() for values in latent.values())
    data["y"] = _numbers(rng, signal + noise * rng.standard_t(4, size=n))
    if rng.random() < 0.25:
        data["w"] = [Fraction(f"{w:.3e}") for w in 10 ** rng.uniform(-2, 2, size=n)]
    errors = str(rng.choice(["classical"] * 4 + ["hc0", "hc1", "hc2", "hc3", "cr1"]))
    if errors == "cr1":
        data["id"] = [f"k{i % (n // 2)}" for i in rng.permutation(n)]
    return Design("y ~ " + " + ".join(terms), data, columns, errors)


def _inverse(matrix):
    size = len(matrix)
    work = np.hstack([matrix, np.eye(size, dtype=int).astype(object)])
    for i in range(size):
        work[i] = work[i] / work[i, i]
        for other in set(range(size)) - {i}:
            work[other] = work[other] - work[other, i] * work[i]
    return work[:, size:]


def _shortened(value):
    """Keep 400 bits, so that sums over rows do not multiply their denominators together."""
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - 400)
    return round(value / unit) * unit


def exact_values(design, names, level=0.95):
    """Return the textbook formulas' values for the named columns, worked in fractions."""
    shorten = np.vectorize(_shortened, otypes=[object])
    x, y = np.array([design.columns[name] for name in names]).T, np.array(design.data["y"])
    (n, k), w = x.shape, np.array(design.data.get("w", [Fraction(1)] * len(y)))
    bread = _inverse(x.T * w @ x)
    b = bread @ (x.T * w @ y)
    residuals, df = y - x @ b, n - k
    ss_error = w @ residuals**2
    ss_total = w @ (y - (w @ y / w.sum() if "(Intercept)" in names else 0)) ** 2
    if design.errors == "classical":
        variances = bread.diagonal() * ss_error / df
    else:
        pull = shorten(bread) @ x.T * w
        remaining, scores = 1 - (pull.T * x).sum(axis=1), pull * shorten(residuals)
        if design.errors == "cr1":
            ids = np.array(design.data["id"])
            totals = np.array([scores[:, ids == each].sum(axis=1) for each in set(ids)])
            groups = len(totals)
            variances = (totals**2).sum(axis=0) * Fraction(groups * (n - 1), (groups - 1) * df)
            df = groups - 1
        else:
            divisors = {"hc0": 1, "hc1": Fraction(df, n), "hc2": remaining, "hc3": remaining**2}
            variances = shorten(scores**2 / divisors[design.errors]).sum(axis=1)
    values = {"r_squared": 1 - ss_error / ss_total, "sigma": math.sqrt(ss_error / (n - k))}
    df_model = k - ("(Intercept)" in names)
    if design.errors == "classical" and df_model and ss_error:
        values["f_statistic"] = (ss_total - ss_error) / df_model / (ss_error / (n - k))
    critical = stats.t.isf((1 - level) / 2, df)
    for name, estimate, variance in zip(names, map(float, b), variances, strict=True):
        error = math.sqrt(variance)
        values |= {(name, "estimate"): estimate, (name, "std_error"): error}
        if error:
            values[name, "statistic"] = estimate / error
            values[name, "p_value"] = 2 * stats.t.sf(abs(estimate / error), df)
            values[name, "conf_low"] = estimate - critical * error
    return values


def _ask_everything(fit):
    """Put each kind of question to both engines, and return the published table."""
    asked = [coefficient(column) for column in fit.estimable]
    fit.joint(JointHypothesis(name="type I", tested=tuple(asked[-2:-1]), given=tuple(asked[-1:])))
    x = fit.model.sample.columns["x0"].values
    low, high = (Point(numbers=(("x0", float(value)),)) for value in (x.min(), x.max()))
    fit.estimates([Combination(name="rise", points=((high, Fraction(1)), (low, Fraction(-1))))])
    fit.predict_at([low, Point(), high])
    fit.column_tests(fit.estimable)
    with suppress(ModelError):
        fit.without(np.array([0])).coefficients()
    rows = {(row.term, k): v for row in fit.coefficients() for k, v in vars(row).items()}
    return vars(fit.summary()) | rows


def trial(seed):
    """Return what became of one design, and the fewest correct digits that it published."""
    design = random_design(seed)
    data = {k: v if isinstance(v[0], str) else np.array(v, float) for k, v in design.data.items()}
    weights, cluster = ("w" if "w" in data else None), ("id" if "id" in data else None)
    try:
        (model,) = bind(design.formula, open_table(data), weights=weights, cluster=cluster)
        fit = CheckedFit.of(model, errors=Covariance(design.errors))
        published = fit.settled(_ask_everything)
    except CrossCheckError as error:
        return f"false alarm: {error}", math.inf
    except ModelError:
        return "refused", math.inf
    if fit.is_perfect:
        return "perfect fit", math.inf
    digits = 16.0
    for key, exact in exact_values(design, [column.name for column in fit.estimable]).items():
        if published[key] is None:
            return f"missing: {key}", 0.0
        if published[key] != float(exact) and abs(exact) > 1e-300:
            digits = min(digits, -math.log10(abs(published[key] / float(exact) - 1) or 1e-16))
    return f"published from {fit.published}", digits


def main(count=10_000, first_seed=0):
    outcomes, fewest = Counter(), math.inf
    for seed in range(first_seed, first_seed + count):
        outcome, digits = trial(seed)
        fewest = min(fewest, digits)
        outcomes[outcome.partition(":")[0]] += 1
        if ":" in outcome or digits < REQUIRED_DIGITS:
            print(f"seed {seed}: {outcome}, {digits:.1f} digits")
    print(*(f"{number:6,} {outcome}" for outcome, number in outcomes.most_common()), sep="\n")
    print(f"Fewest correct digits in a published value: {fewest:.1f}")
    return int(fewest < REQUIRED_DIGITS or "false alarm" in outcomes)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
