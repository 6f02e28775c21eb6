"""`twicefit.from_statsmodels`: check and report a fit that the user already has."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS, WLS

from twicefit.formulas.common.errors import InputError, ModelError, WrongFitWarning, some
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.fit.answers import LeastSquaresSummary
from twicefit.formulas.fit.covariance import Covariance, textbook_kind
from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.trees import variable_text
from twicefit.reporting.document.blocks import Block
from twicefit.reporting.sections.original_fit import original_fit_verdict
from twicefit.validation.analysis import linear_only
from twicefit.validation.crosscheck.checked_fit import CheckedFit
from twicefit.validation.original_fit import OriginalFit, judge_original_fit

from .options import Options
from .problem import Problem
from .result import Result

_SETTLED_BY_THE_FIT = ("se", "cluster", "weights", "then", "lags", "family")
_ERRORS = ("nonrobust", "hc0", "hc1", "hc2", "hc3", "cluster")


class RefittedResult(Result):
    def __init__(self, problem: Problem, original_fit: OriginalFit) -> None:
        super().__init__(problem)
        self.original_fit = original_fit
        """The verdict on the user's own fit; `original_fit.correct` is the short answer."""

    def _preface(self) -> tuple[Block, ...]:
        return (original_fit_verdict(self.original_fit),)

    def _numbers(self) -> Mapping[str, Any]:
        return {**super()._numbers(), "original_fit": self.original_fit}


def from_statsmodels(results: Any, **options: Any) -> RefittedResult:
    """Refit an OLS or WLS result, from a formula or arrays, and warn if its numbers were wrong.

    Its weights and its classical, HC or clustered errors carry over. The keywords are those of
    `fit` that do not change the model.
    """
    _require_supported(results, options)
    extras = _weights_and_clusters(results)
    settled = {role: f"({role})" for role in extras}
    is_hc = results.cov_type.upper().startswith("HC")
    settled["se"] = results.cov_type if is_hc else textbook_kind("cluster" in extras)
    columns = {settled[role]: values for role, values in extras.items()}

    formula, data, positions = _as_arrays(results.model, columns)
    fit = _fitted(formula, data, settled)
    theirs = np.column_stack([results.params, results.bse])[positions]
    verdict = judge_original_fit(
        fit, theirs, df_residual=results.df_resid, ss_error=results.ssr, used_z=not results.use_t
    )

    # Their formula knows which columns form a factor, so it gives the better report.
    if isinstance(getattr(results.model, "formula", None), str):
        frame = _their_frame(results.model, columns)
        try:
            is_same = _same_model(
                _fitted(results.model.formula, frame, settled).summary(), fit.summary()
            )
        except InputError:
            pass  # It calls the user's own code, or uses what our formulas refuse.
        else:
            verdict = replace(verdict, formula_differs=not is_same)
            formula, data = (results.model.formula, frame) if is_same else (formula, data)

    problem = Problem.of(formula, data, configured(Options, options | settled | {"as_is": True}))
    result = RefittedResult(problem, verdict)
    if options and not _same_model(linear_only(result._fit.apart()).summary(), fit.summary()):
        raise InputError(
            f"With {some(map(repr, options))}, the rows or the terms would not be those of your "
            "fit. Leave out what changes them, or use twicefit.fit."
        )
    if not verdict.correct or verdict.formula_differs:
        told = original_fit_verdict(verdict)
        warnings.warn(f"{told.subject}: {told.verdict}. {told.text}", WrongFitWarning, stacklevel=2)
    return result


def _require_supported(results: Any, options: Mapping[str, Any]) -> None:
    model = getattr(results, "model", None)
    if type(model) not in (OLS, WLS) or not hasattr(results, "cov_type"):
        what = type(results if model is None or type(model) in (OLS, WLS) else model).__name__
        raise ModelError(
            f"twicefit checks least-squares fits, and this is a {what}. Pass the result of "
            "OLS(...).fit() or WLS(...).fit()."
        )
    is_one_way = results.cov_type != "cluster" or (
        np.squeeze(results.cov_kwds["groups"]).ndim == 1 and results.cov_kwds["use_correction"]
    )
    if results.cov_type.lower() not in _ERRORS or not is_one_way:
        raise ModelError(
            f"These {results.cov_type!r} standard errors cannot be checked. Refit with classical, "
            "HC0 to HC3, or one-way clustered errors with the default correction."
        )
    if clash := [name for name in _SETTLED_BY_THE_FIT if name in options]:
        raise InputError(f"{clash[0]!r} comes from the fit itself. To change it, use twicefit.fit.")


def _weights_and_clusters(results: Any) -> dict[str, Any]:
    extras = {}
    if np.any(results.model.weights != 1):
        extras["weights"] = results.model.weights
    if results.cov_type == "cluster":
        extras["cluster"] = np.ravel(results.cov_kwds["groups"])
    return extras


def _as_arrays(model: Any, extras: Mapping[str, Any]) -> tuple[str, Any, list[int]]:
    """Return a formula and data for their very columns, and where ours stand among theirs."""
    data = {str(model.endog_names): np.ravel(model.endog), **extras}
    constant = np.flatnonzero((model.exog == 1).all(axis=0))[:1].tolist()
    others = [j for j in range(model.exog.shape[1]) if j not in constant]
    terms = ["1" if constant else "0"]
    for j in others:
        name = str(model.exog_names[j])
        while name in data:
            name += "_"
        data[name] = model.exog[:, j]
        terms.append(variable_text(Name(name)))
    outcome = variable_text(Name(str(model.endog_names)))
    return f"{outcome} ~ {' + '.join(terms)}", data, constant + others


def _their_frame(model: Any, extras: Mapping[str, Any]) -> pd.DataFrame:
    """Return the whole frame, so that the rows that they lost are counted."""
    frame = pd.DataFrame(model.data.frame)
    kept = np.delete(np.arange(len(frame)), getattr(model.data, "missing_row_idx", []))
    nearest_kept = np.minimum(np.searchsorted(kept, np.arange(len(frame))), len(model.endog) - 1)
    return frame.assign(**{name: values[nearest_kept] for name, values in extras.items()})


def _fitted(formula: str, data: Any, settled: Mapping[str, str]) -> CheckedFit:
    options = configured(Options, {**settled, "as_is": True})
    model = Problem.of(formula, data, options).models[-1]
    return CheckedFit.of(model, errors=Covariance(options.se or "classical"))


def _same_model(one: LeastSquaresSummary, other: LeastSquaresSummary) -> bool:
    noise = 1e-12 * other.ss_total
    is_as_close = math.isclose(one.ss_error, other.ss_error, rel_tol=1e-6, abs_tol=noise)
    return (one.n, one.rank) == (other.n, other.rank) and is_as_close
