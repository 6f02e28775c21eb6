"""Do a few rows lie far from the rest, and do the results lean on them?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats, Integers
from twicefit.formulas.common.errors import ModelError
from twicefit.formulas.distributions.tails import t_quantile, t_tail
from twicefit.formulas.fit.requests import coefficient
from twicefit.formulas.inference.influence import largest

from .grading import CONVINCING, Grade
from .residuals import NEGLIGIBLE, Residuals

OUTLYING = 0.01
"""For a row's studentized residual, after Bonferroni's correction for the number of rows."""
NOTICEABLE_COOK, LARGE_COOK = 0.5, 1.0
LARGE_SHIFT = 1.0
LARGE_SD_RATIO = 1.15
_SHIFT_WORTH_QUOTING = 0.1
_MOST_NAMED = 5
_MOST_MASKED = 20
_HIGH_LEVERAGE, _TIMES_MEAN_LEVERAGE = 0.1, 2
_ALIKE = 0.7
"""The cosine between two rows that lie out in the same direction."""
_JOINT_LEVERAGE = 0.5
"""Rows that hold this share of what is known in one direction can hide one another."""
MOST_COUNTED = 400
"""Outliers are found one by one. Any more are found in one step, which can miss some."""


@dataclass(frozen=True, kw_only=True)
class Omission:
    """The coefficient that moves most, in standard errors, when the named rows are left out."""

    term: str
    estimate: float
    std_error: float
    estimate_without: float
    sigma: float
    sigma_without: float


@dataclass(frozen=True, kw_only=True)
class InfluentialRows:
    """Rows are numbered as in the file."""

    verdict: Grade
    max_cooks_distance: float
    max_cooks_row: int
    max_studentized: float | None
    """The farthest from 0, with its sign; None if the other rows fit perfectly."""
    max_studentized_row: int
    bonferroni_p_value: float | None
    n_outliers: int
    n_influential_outliers: int
    """Those of them with a large Cook's distance."""
    named_rows: tuple[int, ...]
    """The most influential outliers, and the row of the largest Cook's distance if that counts."""
    far_leverage: float | None = None
    """The largest of the named rows', if they are named for their leverage and pull alone."""
    needs_checking: bool
    omission: Omission | None
    n_full_leverage: int
    full_leverage_rows: tuple[int, ...]
    """The first few."""


def check_influence(residuals: Residuals, *, legacy: bool = False) -> InfluentialRows:
    """`legacy` counts only the outliers of the strict test, as analyses stored in format 1 did."""
    cooks, standardized = residuals.cooks_distance, residuals.standardized
    squares, top = standardized * standardized, int(largest(cooks)[0])
    farthest, df = int(largest(squares)[0]), residuals.df
    size, p_farthest = _studentized(squares[farthest], df - squares[farthest], df - 1)
    outliers, p = _tested(residuals, legacy=legacy)
    named, far = rows_to_name(residuals, legacy=legacy), _far_rows(residuals, legacy=legacy)
    shift, column, sd_ratio = _without(residuals, named)
    full_leverage = np.flatnonzero(~residuals.is_usable)

    # In a small sample some row is influential by chance, so it must also misfit to count fully.
    misfits = _misfits(residuals, top)
    is_dominant = bool(cooks[top] >= LARGE_COOK)
    is_strong = bool(cooks[top] >= NOTICEABLE_COOK or shift >= LARGE_SHIFT)
    needs_checking = len(outliers) + len(far) > 0 or is_dominant or (is_strong and misfits)
    verdict: Grade = "caution" if needs_checking or len(full_leverage) else "no clear sign"
    outliers_matter = p < CONVINCING and (shift >= LARGE_SHIFT or sd_ratio >= LARGE_SD_RATIO)
    if outliers_matter or (is_dominant and misfits):
        verdict = "problem"
    is_quoted = not residuals.is_scant and (shift >= _SHIFT_WORTH_QUOTING or verdict == "problem")
    numbers = residuals.model.sample.row_numbers
    has_size = math.isfinite(size)
    return InfluentialRows(
        verdict="cannot be judged" if residuals.is_scant else verdict,
        max_cooks_distance=float(cooks[top]),
        max_cooks_row=int(numbers[top]),
        max_studentized=math.copysign(size, standardized[farthest]) if has_size else None,
        max_studentized_row=int(numbers[farthest]),
        bonferroni_p_value=min(1.0, residuals.n * p_farthest) if has_size else None,
        n_outliers=len(outliers),
        n_influential_outliers=int(np.count_nonzero(cooks[outliers] >= NOTICEABLE_COOK)),
        named_rows=tuple(sorted(numbers[named].tolist())),
        far_leverage=float(residuals.rows.leverage[far].max()) if len(far) else None,
        needs_checking=needs_checking,
        omission=_omission(residuals, named, column) if is_quoted else None,
        n_full_leverage=len(full_leverage),
        full_leverage_rows=tuple(numbers[full_leverage[:_MOST_NAMED]].tolist()),
    )


def rows_to_name(residuals: Residuals, *, legacy: bool) -> Integers:
    """Return the positions of `InfluentialRows.named_rows`."""
    if len(far := _far_rows(residuals, legacy=legacy)):
        return far
    cooks, outliers = residuals.cooks_distance, _tested(residuals, legacy=legacy)[0]
    named, top = outliers[largest(cooks[outliers], _MOST_NAMED)], int(largest(cooks)[0])
    if len(named) and cooks[top] < NOTICEABLE_COOK:
        return named
    room = _MOST_NAMED if top in named else _MOST_NAMED - 1
    return np.union1d(named[:room], [top])


def flagged_rows(residuals: Residuals, check: InfluentialRows, *, legacy: bool) -> tuple[int, ...]:
    """Return the positions of all the outliers, and of a row that is only influential.

    A large Cook's distance earns a refit even where chance could explain it.
    """
    if residuals.is_scant:
        return ()
    if len(far := _far_rows(residuals, legacy=legacy)):
        return tuple(far.tolist())
    positions = set(_tested(residuals, legacy=legacy)[0].tolist())
    is_named = check.needs_checking and check.max_cooks_row in check.named_rows
    if is_named or check.max_cooks_distance >= NOTICEABLE_COOK:
        positions.add(int(largest(residuals.cooks_distance)[0]))
    return tuple(sorted(positions))


def _misfits(residuals: Residuals, row: int) -> bool:
    square, df = residuals.standardized[row] ** 2, residuals.df
    return _studentized(square, df - square, df - 1)[1] < CONVINCING


def _far_rows(residuals: Residuals, *, legacy: bool) -> Integers:
    """Return rows of high leverage that move a coefficient, where no other rule flags a row.

    They draw the fit to themselves, so they do not misfit, and Cook's distance spreads their pull
    over all the coefficients. Those that lie together also stand in for one another.
    """

    def search() -> Integers:
        top = largest(residuals.cooks_distance)
        if residuals.cooks_distance[top[0]] >= NOTICEABLE_COOK or (
            _misfits(residuals, int(top[0])) and _without(residuals, top)[0] >= LARGE_SHIFT
        ):
            return none
        shifts = [(_without(residuals, rows)[0], rows) for rows in _far_sets(residuals)]
        shift, rows = max(shifts, key=lambda each: round(each[0], 6), default=(0.0, none))
        return rows if shift >= LARGE_SHIFT else none

    none = np.empty(0, np.intp)
    # Under fixed effects, high leverage only marks a unit of few rows.
    if legacy or residuals.is_scant or residuals.model.absorbed:
        return none
    if len(_tested(residuals, legacy=legacy)[0]):
        return none
    return residuals.rows.remembered("far rows", search)


def _far_sets(residuals: Residuals) -> Iterator[Integers]:
    """Yield each row of high leverage alone, and with the few that lie out beside it."""
    leverage = residuals.rows.leverage
    least = max(_HIGH_LEVERAGE, _TIMES_MEAN_LEVERAGE * residuals.rank / residuals.n)
    far = np.flatnonzero((leverage > least + NEGLIGIBLE) & residuals.is_usable)
    if not len(far):
        return
    basis, lengths = residuals.rows.basis_at[far], np.sqrt(leverage[far])
    for j in largest(leverage[far], _MOST_MASKED):
        yield far[[j]]
        beside = basis @ basis[j] >= _ALIKE * lengths * lengths[j]
        if 1 < beside.sum() <= min(_MOST_NAMED, residuals.df // 4):
            joint = np.linalg.norm(basis[beside], 2) ** 2
            if _JOINT_LEVERAGE <= joint < 1 - tolerances.FULL_LEVERAGE:  # At 1, a whole group.
                yield far[beside]


def _tested(residuals: Residuals, *, legacy: bool) -> tuple[Integers, float]:
    # A rare value of a binary outcome always has a large residual.
    if residuals.is_binary or residuals.is_scant:
        return np.empty(0, np.intp), 1.0
    return residuals.rows.remembered(
        ("outliers", legacy), lambda: _outliers(residuals, legacy=legacy)
    )


def _studentized(square: float, left: float, df: int) -> tuple[float, float]:
    """Return |t| and p for a row's share of the squares, against those `left` on `df`."""
    if df < 1 or left < NEGLIGIBLE * df:
        return math.inf, (1.0 if df < 1 else 0.0)
    size = math.sqrt(square * df / left)
    return size, 2 * t_tail(size, df)[0]


def _outliers(residuals: Residuals, *, legacy: bool) -> tuple[Integers, float]:
    """Return the outlying rows and the least Bonferroni p.

    Outliers hide one another by inflating the residual SD, so each of the farthest rows is set
    against the SD without it and those beyond it, as in Rosner's procedure.
    """
    n, df, squares = residuals.n, residuals.df, residuals.standardized**2
    farthest = largest(squares, min(1 + df // 10, _MOST_MASKED))
    steps = list(_peeled(residuals, farthest))
    # Each further step is a further chance of a false alarm.
    p = np.array([each * n * step for step, (_, each) in enumerate(steps, 1)])
    count, most = int(np.flatnonzero(p < OUTLYING).max(initial=-1)) + 1, len(farthest)
    found = [row for row, _ in steps[:count]]
    if count and not legacy:
        # The rest are counted by the plain rule that a reader would apply. As the fit moves, rows
        # that lay near it can become outliers, so more are tried.
        found, most = [], min(MOST_COUNTED, df // 2)
        for row, each in islice(_peeled(residuals, largest(squares, MOST_COUNTED)), most):
            if len(found) >= count and each * (n - len(found)) >= OUTLYING:
                break
            found.append(row)
    outliers = np.array(found, np.intp)
    if len(found) == most:
        critical = t_quantile(OUTLYING / 2 / n, df - 1) ** 2
        if most == MOST_COUNTED:
            squares = _squares_without(residuals, outliers)
        beyond = np.flatnonzero(squares > df * critical / (df - 1 + critical))
        outliers = np.union1d(outliers, beyond)
    return outliers, float(p.min(initial=1))


def _squares_without(residuals: Residuals, omitted: Integers) -> Floats:
    """Return the other rows' squared standardized residuals, in the fit that leaves some out."""
    basis = residuals.rows.basis_at[omitted]
    remaining = np.eye(residuals.rank) - basis.T @ basis
    inverse = np.linalg.pinv(remaining, rtol=tolerances.FULL_LEVERAGE, hermitian=True)
    shift = inverse @ (residuals.unit[omitted] @ basis)
    errors = residuals.unit + np.concatenate([run @ shift for _, run in residuals.rows.blocks()])
    errors[omitted] = 0
    squares = errors * errors
    variance = max(float(squares.sum()), NEGLIGIBLE * residuals.n) / (residuals.df - len(omitted))
    shares = np.where(residuals.is_usable, 1 - residuals.rows.leverage, np.inf)
    return np.asarray(squares / shares / variance)


def _peeled(residuals: Residuals, rows: Integers) -> Iterator[tuple[int, float]]:
    """Leave out the farthest of the rows, again and again; yield each with its p value."""
    basis, errors = residuals.rows.basis_at[rows], residuals.unit[rows]
    remaining, left = np.eye(len(rows)) - basis @ basis.T, float(residuals.n)
    if effects := residuals.model.absorbed:
        # Rows of one unit share its effect. What other effects add between rows is far smaller.
        codes, roots = effects.units.codes, residuals.roots
        totals = np.bincount(codes, None if roots is None else roots**2)[codes[rows]]
        shares = residuals.weighted(np.ones(residuals.n))[rows] / np.sqrt(totals)
        remaining -= np.outer(shares, shares) * np.equal.outer(codes[rows], codes[rows])
        np.fill_diagonal(remaining, 1 - residuals.rows.leverage[rows])
    df = residuals.df
    while left > NEGLIGIBLE * residuals.n:
        shares = remaining.diagonal()
        drops = errors**2 / np.where(shares > tolerances.FULL_LEVERAGE, shares, np.inf)
        j = int(largest(drops)[0])
        if not drops[j]:
            break
        left, df = left - drops[j], df - 1
        yield int(rows[j]), _studentized(drops[j], left, df)[1]
        pull = remaining[j] / shares[j]
        errors, remaining = errors - pull * errors[j], remaining - np.outer(pull, remaining[j])


def _without(residuals: Residuals, named: Integers) -> tuple[float, int, float]:
    """Return the largest shift in SEs, its column, and how many times the residual SD shrinks."""
    basis, errors = residuals.rows.basis_at[named], residuals.unit[named]
    remaining = np.eye(len(named)) - basis @ basis.T
    deleted = np.linalg.pinv(remaining, rtol=tolerances.FULL_LEVERAGE, hermitian=True) @ errors
    left = max(residuals.n - float(errors @ deleted), NEGLIGIBLE)
    sd = math.sqrt(left / max(residuals.df - len(named), 1))
    transform = residuals.rows.to_coefficients
    shifts = np.abs(transform @ (deleted @ basis)) / np.linalg.norm(transform, axis=1) / sd
    # The intercept and the clusters' own coefficients are no findings, unless there is no other.
    own = residuals.model.cluster_terms
    columns = enumerate(residuals.fit.estimable)
    places = [j for j, c in columns if c.term.variables and c.term not in own] or [0]
    column = places[int(largest(shifts[places])[0])]
    return float(shifts[column]), column, math.sqrt(residuals.n / residuals.df) / sd


def _omission(residuals: Residuals, named: Integers, column: int) -> Omission | None:
    fit = residuals.fit
    try:
        reduced = fit.least_squares().without(np.sort(named))
    except ModelError:  # The rows make up a whole group.
        return None
    asked = [coefficient(fit.estimable[column])]
    (before,), (after,) = fit.estimates(asked), reduced.estimates(asked)
    assert before
    assert after
    return Omission(
        term=before.term,
        estimate=before.estimate,
        std_error=before.std_error,
        estimate_without=after.estimate,
        sigma=fit.least_squares().summary().sigma,
        sigma_without=reduced.summary().sigma,
    )
