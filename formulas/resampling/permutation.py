"""Permutation and sign-flip tests of coefficients and terms."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from ..arrays import Floats
from ..errors import ModelError
from ..model import INTERCEPT, Model
from ..questions import Fit, JointHypothesis, coefficient
from ..records import Estimate, JointTest, StandardErrors
from . import draws, plan
from .null_statistics import ClusterStatistic, Hypothesis, RowStatistic, hypotheses_about

Scheme: TypeAlias = Literal["outcome", "freedman-lane", "sign-flip", "cluster-sign-flip"]

_TIE = 1e-10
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
    df_error: int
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
    errors: StandardErrors
    level: float


def permute(fit: Fit, count: int, *, seed: int, terms: Sequence[str] = ()) -> Permutation:
    """Test each coefficient, and each term of several columns, by rearranging residuals.

    The intercept is tested only when it is the whole model: shuffling cannot move a mean.
    """
    plan.check_request(fit, count, seed, least=1, noun="permutations")
    clusters, rank = fit.model.sample.clusters, len(fit.estimable)
    if clusters and fit.errors != "cluster":
        fit = fit.with_errors("cluster")
    columns = [c for c in plan.chosen_columns(fit, terms) if c.name != INTERCEPT or rank == 1]
    if not columns:
        raise ModelError("Permutation cannot test the intercept of this model. Name a predictor.")
    hypotheses, scheme = hypotheses_about(fit, columns), _scheme(fit)
    units = len(clusters.levels) if clusters else fit.model.sample.n
    count, exact, arrange = _arrangements(scheme, units, int(count), seed)
    work = units * sum(_work(fit, hypothesis) for hypothesis in hypotheses)
    plan.check_size(count, statistics=len(hypotheses), work=work, noun="permutations")

    theory = _theory(fit, hypotheses)
    testable = [h for h in hypotheses if theory[h.name].statistic is not None]
    estimates = np.array([row.estimate for row in fit.coefficients()])
    unmoved = np.ones((1, units)) if "flip" in scheme else np.arange(units)[None]
    widest = max((h.width for h in testable), default=1)
    # The batches fix the draws, so they do not depend on which terms were asked for.
    parts = plan.batches(count, units)
    drawn: dict[str, Floats] = {}
    extremes: dict[str, int] = {}
    slopes = None
    for group in _passes(fit, testable):
        statistics = [
            (ClusterStatistic if clusters else RowStatistic)(fit, estimates, h) for h in group
        ]
        compute = partial(_compute, statistics, arrange, widest * (units * bool(clusters) + widest))
        null = plan.run(parts, compute, "Permuting")
        for each, statistic, values in zip(group, statistics, null, strict=True):
            size = partial(_size, df=statistic.df, df_error=statistic.n - rank)
            drawn[each.name] = values
            extremes[each.name] = int(np.sum(size(values) >= size(statistic.of(unmoved)) - _TIE))
            if scheme == "outcome" and rank == 2 and fit.errors == "classical":
                unit = statistic.length * abs(fit.rows().to_coefficients[1, 1])
                slopes = np.sign(values) * size(values) * unit

    def row(test: Estimate | JointTest) -> PermutationRow:
        extreme, p, error = extremes.get(test.term), None, None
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
            seed=int(seed),
            could_cross_alpha=bool(p and error and abs(p - 1 + fit.level) < plan.CROSSING * error),
        )

    return Permutation(
        rows=tuple(row(theory[h.name]) for h in hypotheses),
        draws=drawn,
        slopes=slopes,
        model=fit.model,
        errors=fit.errors,
        level=fit.level,
    )


def _scheme(fit: Fit) -> Scheme:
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


def _work(fit: Fit, hypothesis: Hypothesis) -> int:
    """Return the cost of one resample, for each row or cluster."""
    rank, width = len(fit.estimable), hypothesis.width
    if fit.errors == "classical":
        return 40 + rank
    return (
        80 + (rank + width) * (width + 1) if fit.errors == "cluster" else 80 + 2 * rank + width**2
    )


def _theory(fit: Fit, hypotheses: list[Hypothesis]) -> dict[str, Estimate | JointTest]:
    tests: dict[str, Estimate | JointTest] = {row.term: row for row in fit.coefficients()}
    for each in hypotheses:
        if len(each.tested) > 1:
            tested, given = (tuple(map(coefficient, part)) for part in (each.tested, each.given))
            tests[each.name] = fit.joint(
                JointHypothesis(name=each.name, tested=tested, given=given)
            )
    return tests


def _passes(fit: Fit, hypotheses: list[Hypothesis]) -> Iterator[list[Hypothesis]]:
    """Group the hypotheses whose tables fit in memory together; every pass has the same draws."""
    sample, group, cells = fit.model.sample, list[Hypothesis](), 0
    depth = len(sample.clusters.levels) * len(fit.estimable) if sample.clusters else sample.n
    for each in hypotheses:
        needed = sample.n + depth * each.width * (fit.errors != "classical")
        if group and cells + needed > plan.TABLE_CELLS:
            yield group
            group, cells = [], 0
        group.append(each)
        cells += needed
    if group:
        yield group


def _compute(
    statistics: Sequence[RowStatistic | ClusterStatistic],
    arrange: Callable[[range], np.ndarray],
    cells: int,
    batch: range,
) -> Floats:
    arrangements = arrange(batch)
    pieces = [arrangements[part.start : part.stop] for part in plan.batches(len(batch), cells)]
    return np.array([np.concatenate([each.of(piece) for piece in pieces]) for each in statistics])


def _size(statistics: Floats, *, df: int, df_error: int) -> Floats:
    """Map |t| or F to a partial correlation, on which rounding is alike at every size."""
    squares = statistics**2 if df == 1 else df * statistics
    return np.sqrt(squares / (squares + df_error))
