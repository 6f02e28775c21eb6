"""Choose standard errors that are valid for the data, unless the user has named them."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.covariance import FEW_CLUSTERS, Covariance, textbook_kind
from twicefit.formulas.inference.lags import newey_west_lags
from twicefit.formulas.model.records import Model

from .analysis_options import AnalysisOptions
from .assumptions.residuals import Residuals
from .assumptions.serial import serial_correlation
from .assumptions.understatement import find_understatement
from .assumptions.variance import EqualVariance, check_equal_variance, robust_errors
from .crosscheck.checked_fit import CheckedFit
from .crosscheck.checked_logistic import AnyCheckedFit, CheckedLogistic

ErrorsReason: TypeAlias = Literal["unequal variance", "serial correlation", "few clusters"]


@dataclass(frozen=True, eq=False)
class ChosenErrors:
    fit: AnyCheckedFit
    reason: ErrorsReason | None = None
    equal_variance: EqualVariance | None = None
    """The check of the classical fit, if the choice rested on it."""


@one_blas_thread()
def with_valid_errors(classical: AnyCheckedFit, options: AnalysisOptions) -> ChosenErrors:
    """Every later step takes its errors from the fit that this returns."""
    classical.summary()  # The engines must agree on the fit before any choice rests on it.
    model = classical.model
    if options.errors == "hac":
        return ChosenErrors(_newey_west(classical, options.lags))
    if options.errors or options.textbook or options.show_work:
        kind = options.errors or textbook_kind(bool(model.sample.clusters))
        return ChosenErrors(classical.with_errors(Covariance(kind)))
    if model.sample.clusters:
        if isinstance(classical, CheckedLogistic):
            _require_many_both_ways(model)
        if has_few_clusters(model) and not classical.is_perfect:
            return ChosenErrors(classical.with_errors(Covariance("cr2")), "few clusters")
        return ChosenErrors(classical.with_errors(Covariance("cr1")))
    if classical.is_perfect:
        return ChosenErrors(classical)
    residuals = Residuals(classical, classical.least_squares().rows())
    if options.ordered and serial_correlation(residuals).verdict == "problem":
        return ChosenErrors(_newey_west(classical, None), "serial correlation")
    if isinstance(classical, CheckedLogistic):  # Its probabilities fix its variances.
        return ChosenErrors(classical)
    return _for_the_spread(classical, residuals)


def errors_are_settled(model: Model, options: AnalysisOptions) -> bool:
    """Whether the user, or a textbook, has said how the rows depend on one another."""
    is_named = options.errors or model.sample.clusters or options.ordered
    return bool(is_named or options.textbook or options.show_work)


def has_few_clusters(model: Model) -> bool:
    clusterings = model.sample.clusterings
    return len(clusterings) == 1 and len(clusterings[0].levels) < FEW_CLUSTERS


def _require_many_both_ways(model: Model) -> None:
    """A logistic model's CR1 tests are z tests, and there is no CR2 for two ways."""
    fewest = min(model.sample.clusterings, key=lambda each: len(each.levels))
    if len(model.sample.clusterings) == 2 and len(fewest.levels) < FEW_CLUSTERS:
        raise ModelError(
            f"A logistic model's two-way clustered errors need {FEW_CLUSTERS} clusters each way, "
            f"and {fewest.name!r} has {len(fewest.levels)}. Enter it as a factor and cluster by "
            "the other column, or accept errors that may be too small with --se cr1."
        )


def _newey_west(fit: AnyCheckedFit, lags: int | None) -> AnyCheckedFit:
    return fit.with_errors(Covariance("hac", newey_west_lags(fit) if lags is None else lags))


def _for_the_spread(classical: CheckedFit, residuals: Residuals) -> ChosenErrors:
    check = check_equal_variance(residuals)
    if check.verdict == "cannot be judged" or not classical.summary().df_model:
        return ChosenErrors(classical, equal_variance=check)
    if not (compared := check.robust or robust_errors(classical)):
        return ChosenErrors(classical, equal_variance=check)
    robust = classical.with_errors(Covariance(compared.errors))
    if check.verdict != "problem":
        if not (found := find_understatement(residuals, robust)):
            return ChosenErrors(classical, equal_variance=check)
        verdict: Literal["problem", "caution"] = "problem" if found.is_clear else "caution"
        check = replace(check, verdict=verdict, robust=compared, understated=found.term)
    return ChosenErrors(robust, "unequal variance", check)
