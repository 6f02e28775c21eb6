"""Tests and intervals of linear combinations, read from statsmodels' `t_test`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Flags
from twicefit.formulas.distributions import studentized_range, tails
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.requests import Combination, Family

LEAST_TRUSTED_P = 1e-30
"""Below this SciPy's tails begin to lose digits, and then underflow, so ours take over."""


def read_estimates(
    test: Any,
    asked: Sequence[Combination],
    has_error: Flags,
    *,
    level: float,
    family: Family | None,
) -> list[Estimate]:
    """`test` is the `ContrastResults` of the combinations."""
    dfs = np.broadcast_to(test.df_denom, len(asked)).astype(float)
    limits_at = cache(lambda alpha: test.conf_int(alpha).tolist())
    columns = (
        np.ravel(each).tolist() for each in (test.effect, test.sd, test.tvalue, test.pvalue, dfs)
    )
    rows = []
    for i, (each, estimate, error, t, p, df) in enumerate(zip(asked, *columns, strict=True)):
        row = Estimate(
            term=each.name,
            estimate=estimate,
            std_error=0.0,
            statistic=None,
            df=df if np.ndim(test.df_denom) else int(df),
            p_value=None,
            log_p=None,
            conf_low=None,
            conf_high=None,
            null=each.null,
            alternative=each.alternative,
        )
        if has_error[i]:
            p, log_p = _p_value(t, p, df, each, family)
            low, high = limits_at(_interval_alpha(1 - level, df, each, family))[i]
            row = replace(
                row,
                std_error=error,
                statistic=t,
                p_value=p,
                log_p=log_p,
                conf_low=None if each.alternative == "less" else low,
                conf_high=None if each.alternative == "greater" else high,
            )
        rows.append(row)
    return _holm(rows) if family and family.method == "holm" else rows


def _p_value(
    t: float, two_sided: float, df: float, asked: Combination, family: Family | None
) -> tuple[float, float]:
    if family and family.method == "tukey":
        return studentized_range.range_tail(math.sqrt(2) * abs(t), family.size, df)
    if two_sided < LEAST_TRUSTED_P:
        tail, log_tail = tails.t_tail(abs(t), df)
    else:
        tail, log_tail = two_sided / 2, math.log(two_sided / 2)
    if asked.alternative == "two-sided":
        return 2 * tail, min(log_tail + math.log(2), 0.0)
    if (t > 0) == (asked.alternative == "greater"):
        return tail, log_tail
    return 1 - tail, math.log1p(-tail)


def _interval_alpha(alpha: float, df: float, asked: Combination, family: Family | None) -> float:
    """Return the alpha of the two-sided t interval that has the wanted limits."""
    if family is None:
        return alpha if asked.alternative == "two-sided" else 2 * alpha
    if family.method == "holm":
        return alpha / family.size
    critical = studentized_range.range_quantile(alpha, family.size, df) / math.sqrt(2)
    return 2 * tails.t_tail(critical, df)[0]


def _holm(rows: list[Estimate]) -> list[Estimate]:
    from statsmodels.stats.multitest import multipletests

    ranked = sorted((row.log_p, i) for i, row in enumerate(rows) if row.log_p is not None)
    if not ranked:
        return rows
    p_values = multipletests([rows[i].p_value for _, i in ranked], method="holm")[1]
    # The logs are adjusted too, since a p value may have underflowed.
    logs = np.array([log_p for log_p, _ in ranked]) + np.log(np.arange(len(ranked), 0, -1))
    logs = np.minimum(np.maximum.accumulate(logs), 0)
    adjusted = list(rows)
    for (_, i), p, log_p in zip(ranked, p_values.tolist(), logs.tolist(), strict=True):
        adjusted[i] = replace(rows[i], p_value=p, log_p=log_p)
    return adjusted
