"""Dependence that the data can reveal: rows that share an identifier, and rows in time order."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.table import FactorColumn, Table

from .grading import FTest, Grade, graded, share_test
from .residuals import NEGLIGIBLE, Residuals

NOTICEABLE_AUTOCORRELATION, LARGE_AUTOCORRELATION = 0.1, 0.2
LARGE_DESIGN_EFFECT = 1.2
FEW_CLUSTERS = 30
_LEAST_GROUPS = 5
_MOST_COLUMNS_READ = 4

_UNITS = (
    "subject|subj|participant|respondent|patient|person|individual|student|pupil|teacher|child|"
    "mother|couple|dyad|family|household|hh|school|classroom|clinic|hospital|site|cluster|firm|"
    "company|team|village|animal|litter|user|customer|employee"
)
_IDENTIFIER = re.compile(
    rf"(.+ )?(id|identifier)|id .+|[ps]id|({_UNITS})( ?(id|no|nr|num|number|code))?"
)


@dataclass(frozen=True, kw_only=True)
class DurbinWatson:
    statistic: float
    autocorrelation: float | None = None
    p_value: float | None = None
    """Two-sided. Like the autocorrelation, it is found only for rows in time order."""


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """An unused column that looks like an identifier, and whose values repeat."""

    column: str
    n_rows: int
    n_groups: int
    largest_group: int
    intraclass_correlation: float
    """Of the residuals."""
    design_effect: float
    test: FTest
    verdict: Grade


@dataclass(frozen=True, kw_only=True)
class Independence:
    verdict: Grade
    durbin_watson: DurbinWatson
    serial_verdict: Grade | None
    repeats: Repeats | None
    n_clusters: int | None


def check_independence(residuals: Residuals, table: Table | None, *, ordered: bool) -> Independence:
    clusters = residuals.model.sample.clusters if residuals.fit.errors.is_clustered else None
    durbin_watson = _durbin_watson(residuals, ordered=ordered and not residuals.is_scant)
    serial = None
    if durbin_watson.p_value is not None and durbin_watson.autocorrelation is not None:
        size = abs(durbin_watson.autocorrelation)
        serial = graded(
            durbin_watson.p_value,
            is_noticeable=size >= NOTICEABLE_AUTOCORRELATION,
            is_large=size >= LARGE_AUTOCORRELATION and not clusters,
        )
    repeats = _repeating_identifier(residuals, table) if table and not clusters else None
    n_clusters = len(clusters.levels) if clusters else None
    few = "caution" if n_clusters and n_clusters < FEW_CLUSTERS else None
    found = {serial, repeats and repeats.verdict, few}
    by_gravity: tuple[Grade, ...] = ("problem", "caution", "no clear sign")
    return Independence(
        verdict=next((grade for grade in by_gravity if grade in found), "cannot be judged"),
        durbin_watson=durbin_watson,
        serial_verdict=serial,
        repeats=repeats,
        n_clusters=n_clusters,
    )


def looks_like_identifier(name: str) -> bool:
    """
    >>> [looks_like_identifier(name) for name in ("prof_id", "SubjectNo", "paid", "school_size")]
    [True, True, False, False]
    """
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return bool(_IDENTIFIER.fullmatch(" ".join(words)))


def _durbin_watson(residuals: Residuals, *, ordered: bool) -> DurbinWatson:
    """The p value is from a normal curve with the statistic's exact mean and variance."""
    n, df, errors, basis = residuals.n, residuals.df, residuals.unit, residuals.rows.basis
    steps = np.diff(errors)
    statistic = float(steps @ steps) / n
    if not ordered:
        return DurbinWatson(statistic=statistic)
    # With D the differencing matrix and A = D'D, find Q'AQ and the trace of Q'A²Q.
    gram, lagged = np.zeros((residuals.rank, residuals.rank)), 0.0
    for rows in residuals.blocks():
        block = np.diff(basis[rows.start : rows.stop + 2], axis=0)
        own = block[: rows.stop - rows.start]
        gram += own.T @ own
        lagged += np.einsum("ij,ij->", block[1:], block[:-1])
    trace = 2 * (n - 1) - gram.trace()
    square_trace = 2 * (3 * n - 4) - 4 * (gram.trace() - lagged) + (gram * gram).sum()
    variance = 2 * (square_trace - trace**2 / df) / (df * (df + 2))
    return DurbinWatson(
        statistic=statistic,
        autocorrelation=float(errors[1:] @ errors[:-1]) / n,
        p_value=2 * float(special.ndtr(-abs(statistic - trace / df) / math.sqrt(variance))),
    )


def _repeating_identifier(residuals: Residuals, table: Table) -> Repeats | None:
    used = residuals.model.sample.columns
    names = [name for name in table.names if name not in used and looks_like_identifier(name)]
    found = filter(None, (_repeats(residuals, table, name) for name in names[:_MOST_COLUMNS_READ]))
    return max(found, key=lambda one: (one.verdict == "problem", one.design_effect), default=None)


def _repeats(residuals: Residuals, table: Table, name: str) -> Repeats | None:
    try:
        column = table.read([name], categorical=[name])[0][name]
    except InputError:  # The model does not use this column, so its faults must not matter.
        return None
    positions = residuals.model.sample.row_numbers - 1
    if isinstance(column, FactorColumn):
        codes = column.codes[positions]
    else:
        codes = pd.factorize(column.values[positions])[0]
    is_known = codes >= 0
    codes, errors = codes[is_known], residuals.unit[is_known]
    sizes = np.bincount(codes)
    n, groups = len(codes), int(np.count_nonzero(sizes))
    if not _LEAST_GROUPS <= groups < n:
        return None

    # A one-way analysis of variance of the residuals.
    errors -= errors.mean()
    totals = np.bincount(codes, errors)
    share = min(float(totals**2 @ (1 / np.maximum(sizes, 1)) / (errors @ errors or 1)), 1.0)
    if share < NEGLIGIBLE:  # The model has these groups already, under another name.
        return None
    between, within = share / (groups - 1), (1 - share) / (n - groups)
    companions = float(sizes @ sizes) / n
    typical_size = (n - companions) / (groups - 1)
    correlation = (between - within) / (between + (typical_size - 1) * within)
    design_effect = 1 + (companions - 1) * correlation
    test = share_test(share, groups - 1, n - groups)
    grade = graded(test.p_value, is_noticeable=True, is_large=design_effect >= LARGE_DESIGN_EFFECT)
    return Repeats(
        column=name,
        n_rows=n,
        n_groups=groups,
        largest_group=int(sizes.max()),
        intraclass_correlation=correlation,
        design_effect=design_effect,
        test=test,
        verdict="problem" if grade == "problem" else "caution",
    )
