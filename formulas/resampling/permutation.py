"""Permutation and sign-flip tests of coefficients and terms."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.common.threads import one_blas_thread
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.term_tests import joint_test
from twicefit.formulas.model.records import INTERCEPT, Model

from . import batches, draws, null_statistics, scope
from .null_statistics import Hypothesis, Statistics, hypotheses_about

Scheme: TypeAlias = Literal["outcome", "freedman-lane", "sign-flip", "cluster-sign-flip"]

_MOST_TABLE_CELLS = 50_000_000
_MOST_LISTED = 30
"""More rows or clusters than this have more arrangements than any count."""


@dataclass(frozen=True, kw_only=True)
class PermutationRow:
    """A coefficient's two-sided test, or a term's. It is None where theory has no statistic."""

    term: str
    estimate: float | None
    std_error: float | None
    """Both None for a term of several columns."""
    statistic: float | None
    """t if `df` is 1, else F."""
    df: int
    df_error: float
    p_value: float | None
    p_value_mc_error: float | None
    theory_p_value: float | None
    extreme_count: int | None
    count: int
    """The arrangements used: if `exact`, all that there are, the observed one among them."""
    exact: bool
    scheme: Scheme
    seed: int
    could_cross_alpha: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Permutation:
    rows: tuple[PermutationRow, ...]
    draws: Mapping[str, Floats]
    """Each arrangement's t or F, by term."""
    slopes: Floats | None
    """Each arrangement's slope, in a simple regression where that orders them as t does."""
    model: Model
    errors: Covariance
    level: float


@one_blas_thread()
def permute(
    fit: LeastSquaresFit, count: int, *, seed: int, terms: Sequence[str] = ()
) -> Permutation:
    """Test each coefficient, and each term of several columns, by rearranging residuals.

    The intercept is tested only when it is the whole model: shuffling cannot move a mean.
    """
    scope.check_request(fit, count, seed, least=1, noun="permutations")
    reported = fit = scope.respecting_clusters(fit)
    if fit.errors.kind == "cr2":
        # A permutation test holds under any scale of its statistic, and CR1 is the quick one.
        fit = fit.with_errors(replace(fit.errors, kind="cr1"))
    elif fit.errors.has_row_df:
        fit = fit.with_errors(replace(fit.errors, has_row_df=False))
    clusters, rank = fit.model.sample.clusters, len(fit.estimable)
    columns = [c for c in scope.chosen_columns(fit, terms) if c.name != INTERCEPT or rank == 1]
    if not columns:
        raise ModelError("Permutation cannot test the intercept of this model. Name a predictor.")
    hypotheses, scheme = hypotheses_about(fit, columns), _scheme(fit)
    units = scope.n_cases(fit.model.sample)
    count, exact, arrange = _arrangements(scheme, units, int(count), seed)
    theory = _theory(fit, hypotheses)
    testable = [each for each in hypotheses if theory[each.name].statistic is not None]
    _check_size(fit, testable, count, units)

    unmoved = np.ones((1, units)) if "flip" in scheme else np.arange(units)[None]
    widest = max((each.width for each in testable), default=1)
    cells = widest * (widest + units) if clusters else widest * widest
    drawn: dict[str, Floats] = {}
    extremes: dict[str, int] = {}
    slopes = None
    for group in null_statistics.passes(fit, testable):
        # The batches fix the draws, so every pass has the same ones, whichever terms are tested.
        compute = partial(_compute, group, arrange, cells)
        null = batches.run(batches.split(count, units), compute, "Permuting")
        for (name, statistic), values in zip(group.items(), null, strict=True):
            size = partial(_size, df=statistic.df, df_error=statistic.n - rank)
            drawn[name] = values
            extremes[name] = int(np.sum(size(values) >= size(statistic.of(unmoved)) - batches.TIE))
            if scheme == "outcome" and fit.errors.is_classical:
                unit = statistic.length * fit.rows().to_coefficients[1, 1]
                slopes = np.sign(values) * size(values) * abs(unit)
    if reported is not fit:
        own = _theory(reported, hypotheses)
        theory = {name: replace(test, p_value=own[name].p_value) for name, test in theory.items()}
    row = partial(_row, count=count, exact=exact, scheme=scheme, seed=int(seed), level=fit.level)
    return Permutation(
        rows=tuple(row(theory[each.name], extremes.get(each.name)) for each in hypotheses),
        draws=drawn,
        slopes=slopes,
        model=fit.model,
        errors=reported.errors,
        level=fit.level,
    )


def _row(
    test: Estimate | JointTest,
    extreme: int | None,
    *,
    count: int,
    exact: bool,
    scheme: Scheme,
    seed: int,
    level: float,
) -> PermutationRow:
    p = error = None
    if extreme is not None:
        p = extreme / count if exact else (1 + extreme) / (1 + count)
        error = 0.0 if exact else math.sqrt(p * (1 - p) / count)
    return PermutationRow(
        term=test.term,
        estimate=test.estimate if isinstance(test, Estimate) else None,
        std_error=test.std_error if isinstance(test, Estimate) else None,
        statistic=test.statistic,
        df=1 if isinstance(test, Estimate) else test.df,
        df_error=test.df if isinstance(test, Estimate) else test.df_error,
        p_value=p,
        p_value_mc_error=error,
        theory_p_value=test.p_value,
        extreme_count=extreme,
        count=count,
        exact=exact,
        scheme=scheme,
        seed=seed,
        could_cross_alpha=bool(p and error and abs(p - (1 - level)) < batches.CROSSING * error),
    )


def _scheme(fit: LeastSquaresFit) -> Scheme:
    sample, slopes = fit.model.sample, fit.estimable[1:]
    if sample.clusters:
        return "cluster-sign-flip"
    if not fit.model.has_intercept or not slopes:
        return "sign-flip"
    return "outcome" if len(slopes) == 1 and not sample.weights else "freedman-lane"


def _arrangements(
    scheme: Scheme, units: int, count: int, seed: int
) -> tuple[int, bool, Callable[[range], np.ndarray]]:
    """Return how many arrangements to use, whether they are all that exist, and their maker."""
    flips, capped = "flip" in scheme, min(units, _MOST_LISTED)
    total = 2**capped if flips else math.factorial(capped)
    if total <= count:
        return total, True, partial(draws.listed_signs if flips else draws.listed_orders, units)
    random = draws.random_signs if flips else draws.random_orders
    return count, False, partial(random, units, seed=seed)


def _check_size(fit: LeastSquaresFit, hypotheses: list[Hypothesis], count: int, units: int) -> None:
    room = _MOST_TABLE_CELLS + 2 * fit.rows().basis.size
    for each in hypotheses:
        if null_statistics.table_cells(fit, each) > room:
            raise ModelError(
                f"The test of {each.name!r} involves too many coefficients to permute with "
                f"{units:,} clusters. Name the terms of interest as focal."
            )
    if hypotheses:
        work = units * sum(null_statistics.work(fit, each) for each in hypotheses)
        scope.check_size(count, statistics=len(hypotheses), work=work, noun="permutations")


def _theory(fit: LeastSquaresFit, hypotheses: list[Hypothesis]) -> dict[str, Estimate | JointTest]:
    tests: dict[str, Estimate | JointTest] = {row.term: row for row in fit.coefficients()}
    for each in hypotheses:
        if len(each.tested) > 1:
            tests[each.name] = joint_test(fit, each.name, each.tested, each.given)
    return tests


def _compute(
    group: Statistics,
    arrange: Callable[[range], np.ndarray],
    cells: int,
    batch: range,
) -> Floats:
    arrangements = arrange(batch)
    pieces = [arrangements[part.start : part.stop] for part in batches.split(len(batch), cells)]
    return np.block([[each.of(piece) for piece in pieces] for each in group.values()])


def _size(statistics: Floats, *, df: int, df_error: float) -> Floats:
    """Map |t| or F to a partial correlation, on which rounding is alike at every size."""
    squares = statistics**2 if df == 1 else df * statistics
    return np.sqrt(squares / (squares + df_error))
