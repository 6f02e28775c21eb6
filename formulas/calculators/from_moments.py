"""The multiple regression that n, means, SDs and correlations determine."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ..errors import FormulaError, InputError, ModelError, nearest
from ..model import INTERCEPT
from ..records import FitSummary, JointTest
from ..tails import f_tail
from .arguments import MOST_CASES, refuse_unused, within
from .moments import SINGULAR, Moments, involved
from .options import SummaryOptions
from .printed import Coefficient, coefficient_test

_PLUS = re.compile(r"\+(?=[^`]*(?:`[^`]*`[^`]*)*$)")


@dataclass(frozen=True, kw_only=True, eq=False)
class Regression:
    table: Moments
    """The outcome, then the predictors."""
    coefficients: tuple[Coefficient, ...]
    fit: FitSummary
    model_test: JointTest
    terms: tuple[JointTest, ...]
    ms_model: float
    ms_error: float

    @property
    def formula(self) -> str:
        plain = re.compile(r"[^\W\d_][\w.]*")
        names = [name if plain.fullmatch(name) else f"`{name}`" for name in self.table.variables]
        return f"{names[0]} ~ {' + '.join(names[1:])}"


def regression(table: Moments, options: SummaryOptions) -> Regression:
    refuse_unused(options, "n outcome formula level", "a table of correlations")
    table = _chosen(table, options)
    slopes = len(table.variables) - 1
    n = within("n", options.n, slopes + 2, MOST_CASES, ", to leave an error df")
    df = n - slopes - 1
    inverse = np.linalg.inv(table.correlations[1:, 1:])
    betas = inverse @ table.correlations[0, 1:]
    r_squared = max(0.0, float(betas @ table.correlations[0, 1:]))
    ss_total = float((n - 1) * table.sds[0] ** 2)
    ms_model, ms_error = r_squared * ss_total / slopes, (1 - r_squared) * ss_total / df
    b = betas * table.sds[0] / table.sds[1:]
    centres = table.means[1:] / table.sds[1:]
    estimates = [table.means[0] - b @ table.means[1:], *b]
    variances = [
        1 / n + centres @ inverse @ centres / (n - 1),
        *np.diag(inverse) / ((n - 1) * table.sds[1:] ** 2),
    ]
    names = [INTERCEPT, *table.variables[1:]]
    coefficients = tuple(
        coefficient_test(
            name,
            float(value),
            math.sqrt(ms_error) * math.sqrt(variance),
            df=df,
            level=options.level,
            beta=beta,
        )
        for name, value, variance, beta in zip(
            names, estimates, variances, [None, *betas.tolist()], strict=True
        )
    )

    def f_test(term: str, sum_sq: float, df_term: int) -> JointTest:
        f = sum_sq / df_term / ms_error
        p, log_p = f_tail(f, df_term, df)
        return JointTest(
            term=term, sum_sq=sum_sq, df=df_term, df_error=df, statistic=f, p_value=p, log_p=log_p
        )

    model_test = f_test("model", r_squared * ss_total, slopes)
    unique = (ss_total * betas**2 / np.diag(inverse)).tolist()
    log_likelihood = -n / 2 * (math.log(2 * math.pi * ms_error * df / n) + 1)
    fit = FitSummary(
        n=n,
        rank=slopes + 1,
        r_squared=r_squared,
        adj_r_squared=1 - (1 - r_squared) * (n - 1) / df,
        sigma=math.sqrt(ms_error),
        f_statistic=model_test.statistic,
        df_model=slopes,
        df_residual=df,
        df_error=df,
        p_value=model_test.p_value,
        log_p=model_test.log_p,
        ss_model=model_test.sum_sq,
        ss_error=ms_error * df,
        ss_total=ss_total,
        log_likelihood=log_likelihood,
        aic=2 * (slopes + 2) - 2 * log_likelihood,
        bic=math.log(n) * (slopes + 2) - 2 * log_likelihood,
    )
    return Regression(
        table=table,
        coefficients=coefficients,
        fit=fit,
        model_test=model_test,
        terms=tuple(f_test(name, ss, 1) for name, ss in zip(names[1:], unique, strict=True)),
        ms_model=ms_model,
        ms_error=ms_error,
    )


def _chosen(table: Moments, options: SummaryOptions) -> Moments:
    """Cut the table to the outcome and its predictors, which must not determine one another."""
    names = _names(table.variables, options)
    at = [table.variables.index(name) for name in names]
    correlations = table.correlations[np.ix_(at, at)]
    values, vectors = np.linalg.eigh(correlations)
    if values[0] < SINGULAR:
        raise ModelError(
            f"By these correlations, {involved(vectors[:, 0], names)} determine one another "
            "exactly, so nothing can be tested. Leave one out, or give more decimals."
        )
    return Moments(
        variables=names, means=table.means[at], sds=table.sds[at], correlations=correlations
    )


def _names(known: tuple[str, ...], options: SummaryOptions) -> tuple[str, ...]:
    if options.formula is None and options.outcome is not None:
        parts = [options.outcome, "."]
    elif options.formula is not None and options.outcome is None:
        left, tilde, right = options.formula.partition("~")
        if not tilde:
            raise FormulaError(f"{options.formula!r} has no ~. Write it like 'y ~ a + b'.")
        parts = [part.strip().strip("`") for part in [left, *_PLUS.split(right)]]
    else:
        raise InputError("Give either outcome or a formula such as 'y ~ a + b'; not both.")
    outcome, *predictors = parts
    for part in [outcome, *(part for part in predictors if part != ".")]:
        if part not in known:
            raise FormulaError(
                f"{part!r} is not a variable of the table, and without the data a model can only "
                f"add variables with +. {nearest(part, known, kind='variables')}"
            )
    if outcome in predictors:
        raise FormulaError(f"{outcome!r} is on both sides of ~. Remove it from the right.")
    listed = (name for part in parts for name in (known if part == "." else [part]))
    return tuple(dict.fromkeys(listed))
