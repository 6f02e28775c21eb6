"""A fit as a statsmodels results object in the user's own units and names."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
from statsmodels.regression.linear_model import (
    OLS,
    WLS,
    OLSResults,
    RegressionResults,
    RegressionResultsWrapper,
)

from twicefit.formulas.data.sources import open_table
from twicefit.formulas.fit.protocols import Inference, is_logistic
from twicefit.formulas.model.new_rows import new_rows
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import Variable

from .absorption import absorption_of
from .design import design_info, design_matrix, inputs_at
from .sandwich import robust_options


def exported(fit: Inference, cases: pd.DataFrame) -> Any:
    """`cases` has the analysed rows of the data's columns.

    The estimates and covariance are the checked ones, since a new fit of the raw columns would
    lose every digit of a design such as NIST's Filip. Fixed effects are taken out of the columns.
    """
    model, rows = fit.model, fit.rows()
    names = [column.name for column in model.columns]
    columns = np.column_stack([design_matrix(model), model.outcome.values])
    if model.absorbed:
        columns = np.apply_along_axis(absorption_of(model).within, 0, columns)
    design = pd.DataFrame(columns[:, :-1], index=cases.index, columns=pd.Index(names))
    design = design[[column.name for column in fit.estimable]]
    outcome = pd.Series(columns[:, -1], index=cases.index, name=model.outcome.name)
    if is_logistic(fit):
        return _logistic(fit, GLM(outcome, design, family=Binomial()), cases)
    if model.sample.weights is None:
        theirs, kind = OLS(outcome, design, hasconst=model.has_intercept), OLSResults
    else:
        weights = model.sample.weights.values[:, 0]
        theirs, kind = (
            WLS(outcome, design, weights, hasconst=model.has_intercept),
            RegressionResults,
        )
    theirs.rank = len(fit.estimable)
    theirs.df_resid = fit.summary().df_residual
    theirs.pinv_wexog = rows.to_coefficients @ rows.basis.T
    theirs.normalized_cov_params = rows.to_coefficients @ rows.to_coefficients.T
    if len(fit.estimable) == len(model.columns) and not model.absorbed:
        _attach_formula(theirs, model, cases)

    estimates = np.array([row.estimate for row in fit.coefficients()])
    results = kind(theirs, estimates, theirs.normalized_cov_params, use_t=True)
    if not (fit.errors.is_classical or fit.is_perfect):
        options = robust_options(fit.errors, model.sample, np.empty(0, dtype=np.intp))
        results = results.get_robustcov_results(use_t=True, **options)
        if fit.errors.kind == "cr2":
            results.cov_kwds["description"] = "Standard errors are CR2, here on G - 1 df."
        results.cov_params_default = fit.covariance()
    return RegressionResultsWrapper(results)


def _logistic(fit: Inference, theirs: Any, cases: pd.DataFrame) -> Any:
    rows, rank = fit.rows(), len(fit.estimable)
    theirs.df_model, theirs.df_resid = rank - 1, fit.summary().df_residual
    theirs.mu, theirs.weights = rows.fitted, rows.fitted * (1 - rows.fitted)
    if rank == len(fit.model.columns):
        _attach_formula(theirs, fit.model, cases)
    estimates = np.array([row.estimate for row in fit.coefficients()])
    results = GLMResults(theirs, estimates, rows.to_coefficients @ rows.to_coefficients.T, 1.0)
    results.method, results.converged = "IRLS", True
    results.fit_history = {"iteration": 0}
    if not fit.errors.is_classical:
        results.cov_type, results.cov_params_default = fit.errors.kind.upper(), fit.covariance()
        results.cov_kwds = {"description": f"Standard errors are {results.cov_type}, with z tests."}
    return GLMResultsWrapper(results)


def _attach_formula(theirs: Any, model: Model, cases: pd.DataFrame) -> None:
    """Let `predict` take a frame of new cases, and `anova_lm` find the terms."""
    counts = Counter(column.term for column in model.columns)
    widths = {term: counts[term] for term in model.terms}
    factors = {variable: _Factor(model, variable) for variable in model.variables}
    theirs.formula, data = model.formula, theirs.data
    data.model_spec = design_info(widths, factors, model.coding, theirs.exog_names)
    data.frame = cases.assign(**{data.ynames: data.orig_endog}, **dict(data.orig_exog))
    # Unpickling has patsy evaluate this, and patsy does not read R's formulas.
    columns = " + ".join(f"Q({name!r})" for name in theirs.exog_names)
    data.formula = f"Q({data.ynames!r}) ~ 0 + {columns}"


@dataclass(frozen=True)
class _Factor:
    """patsy's factor protocol, for one of our variables."""

    model: Model
    variable: Variable
    origin: None = None

    def name(self) -> str:
        return self.variable.name

    def eval(self, state: Mapping[str, Any], data: Any) -> Any:
        return inputs_at(self.model, new_rows(self.model, open_table(data)))[self.variable]
