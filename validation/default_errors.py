"""Choose standard errors that are valid for the data, unless the user has named them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.questions import ask
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.covariance import FEW_CLUSTERS, Covariance, named_errors, textbook_kind
from twicefit.formulas.inference.effects import is_significant
from twicefit.formulas.inference.lags import newey_west_lags
from twicefit.formulas.inference.term_tests import term_tests
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable

from .analysis_options import AnalysisOptions
from .assumptions.panels import find_lasting_shocks
from .assumptions.residuals import Residuals, is_two_valued
from .assumptions.serial import serial_correlation
from .assumptions.understatement import find_understatement
from .assumptions.variance import EqualVariance, check_equal_variance, compare_errors, robust_errors
from .crosscheck.checked_fit import CheckedFit
from .crosscheck.checked_logistic import AnyCheckedFit, CheckedLogistic
from .questions.clusters import lone_cluster_questions
from .support import has_tiny_groups, thinly_clustered

ErrorsReason: TypeAlias = Literal[
    "unequal variance", "serial correlation", "few clusters", "few effective clusters"
]

_SMALL_GROUP = 30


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
    if model.absorbed and (options.ordered or options.errors == "hac"):
        _require_one_series(Residuals(classical))
    if options.errors == "hac":
        lags = newey_west_lags(classical) if options.lags is None else options.lags
        return ChosenErrors(classical.with_errors(named_errors("hac", lags)))
    if options.errors or options.textbook or options.show_work:
        kind = options.errors or textbook_kind(bool(model.sample.clusters))
        return ChosenErrors(classical.with_errors(named_errors(kind)))
    if model.sample.clusters:
        return _for_the_clusters(classical, options)
    if classical.is_perfect:
        return ChosenErrors(classical)
    residuals = Residuals(classical, classical.least_squares().rows())
    is_testable = options.ordered and not residuals.is_scant
    if is_testable and serial_correlation(residuals).verdict == "problem":
        errors = Covariance("hac", newey_west_lags(classical))
        return ChosenErrors(classical.with_errors(errors), "serial correlation")
    if isinstance(classical, CheckedLogistic):  # Its probabilities fix its variances.
        return ChosenErrors(classical)
    return _for_the_spread(classical, residuals)


def errors_are_settled(model: Model, options: AnalysisOptions) -> bool:
    """Whether the user, or a textbook, has said how the rows depend on one another."""
    is_named = options.errors or model.sample.clusters or options.ordered
    return bool(is_named or options.textbook or options.show_work)


def _for_the_clusters(fit: AnyCheckedFit, options: AnalysisOptions) -> ChosenErrors:
    if isinstance(fit, CheckedLogistic):
        _require_many_both_ways(fit.model)
    clusters, *second_way = fit.model.sample.clusterings
    if fit.is_perfect:
        return ChosenErrors(fit.with_errors(Covariance("cr1")))
    thin, chosen = thinly_clustered(fit), None
    has_cr2 = not second_way
    if has_cr2 and len(clusters.levels) < FEW_CLUSTERS:
        chosen = ChosenErrors(fit.with_errors(Covariance("cr2")), "few clusters")
    elif has_cr2 and any(each.is_of_groups for each in thin):
        with suppress(ModelError):  # Past CR2's limits, the check of independence says so.
            chosen = ChosenErrors(fit.with_errors(Covariance("cr2")), "few effective clusters")
    chosen = chosen or ChosenErrors(fit.with_errors(Covariance("cr1")))
    if not options.as_is:
        ask(lone_cluster_questions(chosen.fit, thin, options.focal))
    return chosen


def _require_one_series(residuals: Residuals) -> None:
    """Effects of seasons leave one series in time; those of a panel's units do not."""
    first, *others = residuals.model.absorbed_factors
    is_in_runs = np.count_nonzero(np.diff(first.codes)) < 2 * len(first.levels)
    if others or is_in_runs or (not residuals.fit.is_perfect and find_lasting_shocks(residuals)):
        raise ModelError(
            "--ordered and Newey-West errors take the rows as one series in time, and a panel has "
            f"a series for each unit. Use --cluster {first.sources[0]} instead, which allows for "
            "any correlation within each. If there is only one series, enter the effects as terms: "
            f"factor({first.sources[0]})."
        )


def _require_many_both_ways(model: Model) -> None:
    """A logistic model's CR1 tests are z tests, and there is no CR2 for two ways."""
    fewest = min(model.sample.clusterings, key=lambda each: len(each.levels))
    if len(model.sample.clusterings) == 2 and len(fewest.levels) < FEW_CLUSTERS:
        raise ModelError(
            f"A logistic model's two-way clustered errors need {FEW_CLUSTERS} clusters each way, "
            f"and {fewest.name!r} has {len(fewest.levels)}. Enter it as a factor and cluster by "
            "the other column, or accept errors that may be too small with --se cr1."
        )


def _compares_groups(residuals: Residuals) -> bool:
    """Say whether the model is a t test or a one-way ANOVA; under fixed effects it is neither."""
    model = residuals.model
    if model.absorbed or len(model.variables) != 1 or not residuals.spans_constant:
        return False
    (variable,) = model.variables
    return isinstance(variable, FactorVariable) or (
        residuals.rank == 2 and is_two_valued(variable.values[:, 0])
    )


def _wants_row_df(residuals: Residuals, classical: CheckedFit) -> bool:
    """As in Welch's tests, a comparison has only the df of the groups that carry its variance."""
    # A row's leverage is 1 over the size of its group.
    has_small_group = residuals.rows.leverage.max() > 1 / (_SMALL_GROUP + 0.5)
    if has_small_group and _compares_groups(residuals):
        return True
    return has_tiny_groups(classical, residuals.df)


def _is_decisive(check: EqualVariance, residuals: Residuals, robust: CheckedFit) -> bool:
    """Equal variance is rejected, and the analysis is a t test or a term's test turns on it."""
    if check.is_detected and residuals.rank == 2 and _compares_groups(residuals):
        return True
    if not check.is_rejected:
        return False
    # In tiny groups robust tests have little power, so only Levene's test may call for them.
    if not check.fails_levene and has_tiny_groups(residuals.fit, residuals.df):
        return False
    plain, other = (
        {test.term for test in term_tests(fit) if is_significant(test, fit.level)}
        for fit in (residuals.fit, robust)
    )
    # Levene's test is a second try, so it may take significance away but not win it.
    return plain != other if check.is_detected else other < plain


def _for_the_spread(classical: CheckedFit, residuals: Residuals) -> ChosenErrors:
    check = check_equal_variance(residuals)
    if check.verdict == "cannot be judged" or not classical.summary().df_model:
        return ChosenErrors(classical, equal_variance=check)
    if not (compared := check.robust or robust_errors(classical)):
        return ChosenErrors(classical, equal_variance=check)
    robust = classical.with_errors(Covariance(compared.errors))
    if check.verdict != "problem" and not _is_decisive(check, residuals, robust):
        if not (found := find_understatement(residuals, robust)):
            return ChosenErrors(classical, equal_variance=check)
        verdict: Literal["problem", "caution"] = "problem" if found.is_clear else "caution"
        check = replace(
            check, verdict=verdict, understated=found.term, is_of_one_row=found.is_of_one_row
        )
    errors = replace(
        robust.errors,
        pools_lone_rows=not residuals.is_usable.all(),
        has_row_df=_wants_row_df(residuals, classical),
    )
    if errors != robust.errors:
        robust = classical.with_errors(errors)
    check = replace(check, robust=compare_errors(classical, robust, check.understated))
    return ChosenErrors(robust, "unequal variance", check)
