"""The multiple regression that n, means, SDs and correlations determine."""

import math
from dataclasses import dataclass

import numpy as np

from twicefit.formulas.common.errors import FormulaError, InputError, ModelError, nearest
from twicefit.formulas.distributions.tails import f_tail
from twicefit.formulas.fit.answers import LeastSquaresSummary, SquaresTest
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.terms import parse_formula
from twicefit.formulas.language.trees import quoted
from twicefit.formulas.model.records import INTERCEPT

from .arguments import MOST_CASES, refuse_unused, within
from .from_statistics import Coefficient, coefficient_test
from .moments import SINGULAR, PrintedMoments, involved
from .options import SummaryOptions


@dataclass(frozen=True, kw_only=True, eq=False)
class Regression:
    formula: str
    table: PrintedMoments
    """The outcome, then the predictors."""
    coefficients: tuple[Coefficient, ...]
    fit: LeastSquaresSummary
    model_test: SquaresTest
    terms: tuple[SquaresTest, ...]
    ms_model: float
    ms_error: float


def regression(table: PrintedMoments, options: SummaryOptions) -> Regression:
    refuse_unused(options, "n outcome formula level", "a table of correlations")
    formula, chosen = _variables(table.variables, options)
    table = _cut(table, chosen)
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

    def f_test(term: str, sum_sq: float, df_term: int) -> SquaresTest:
        f = sum_sq / df_term / ms_error
        p, log_p = f_tail(f, df_term, df)
        return SquaresTest(
            term=term, sum_sq=sum_sq, df=df_term, df_error=df, statistic=f, p_value=p, log_p=log_p
        )

    model_test = f_test("model", r_squared * ss_total, slopes)
    unique = (ss_total * betas**2 / np.diag(inverse)).tolist()
    log_likelihood = -n / 2 * (math.log(2 * math.pi * ms_error * df / n) + 1)
    fit = LeastSquaresSummary(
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
        formula=formula,
        table=table,
        coefficients=coefficients,
        fit=fit,
        model_test=model_test,
        terms=tuple(f_test(name, ss, 1) for name, ss in zip(names[1:], unique, strict=True)),
        ms_model=ms_model,
        ms_error=ms_error,
    )


def _cut(table: PrintedMoments, names: tuple[str, ...]) -> PrintedMoments:
    """Cut the table to the outcome and its predictors, which must not determine one another."""
    at = [table.variables.index(name) for name in names]
    correlations = table.correlations[np.ix_(at, at)]
    values, vectors = np.linalg.eigh(correlations)
    if values[0] < SINGULAR:
        raise ModelError(
            f"By these correlations, {involved(vectors[:, 0], names)} determine one another "
            "exactly, so nothing can be tested. Leave one out, or give more decimals."
        )
    return PrintedMoments(
        variables=names, means=table.means[at], sds=table.sds[at], correlations=correlations
    )


def _variables(known: tuple[str, ...], options: SummaryOptions) -> tuple[str, tuple[str, ...]]:
    """Return the formula as understood, and its outcome and predictors."""
    if options.formula is None and options.outcome is None:
        raise InputError("The model is missing. Give outcome, or a formula such as 'y ~ a + b'.")
    if options.formula is not None and options.outcome is not None:
        raise InputError("Give either outcome or a formula such as 'y ~ a + b'; not both.")
    if options.outcome is not None and options.outcome not in known:
        remedy = nearest(options.outcome, known, kind="variables")
        raise InputError(f"The table has no variable {options.outcome!r}. {remedy}")
    text = options.formula or ""
    if options.outcome is not None:
        text = f"{quoted(options.outcome, '`')} ~ ."
    formula = parse_formula(text, known)
    (step,) = formula.steps
    parts = [formula.outcome, *(formula.variables[at] for term in step.terms for at in term)]
    names = tuple(part.column for part in parts if isinstance(part, Name))
    is_additive = [len(term) for term in step.terms] == [0] + [1] * (len(parts) - 1)
    if formula.absorbed or not (is_additive and len(names) == len(parts) > 1):
        raise FormulaError(
            f"{text!r} needs the data themselves. A table of correlations supports an intercept "
            "and one or more of its variables joined by +, as in 'y ~ a + b'."
        )
    return step.text, names
