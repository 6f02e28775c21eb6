"""The reference engine's t and z tests of single estimates, with their intervals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.requests import Combination, Family

from .distributions import range_quantile, range_tail, t_quantile, t_quantiles, t_tail


def t_tests(
    asked: Sequence[Combination],
    values: Floats,
    gaps: Floats,
    errors: Floats,
    dfs: Sequence[float],
    *,
    level: float,
    family: Family | None,
) -> list[Estimate]:
    """`gaps` are the values less their nulls."""
    alpha = float(1 - Fraction(repr(level)))
    criticals = _two_sided_criticals(alpha, dfs, family)
    answers = zip(values.tolist(), gaps.tolist(), errors.tolist(), dfs, criticals, strict=True)
    rows = [
        _t_test(each, *answer, alpha, family) for each, answer in zip(asked, answers, strict=True)
    ]
    return _stepped_down(rows) if family and family.method == "holm" else rows


def _t_test(
    asked: Combination,
    value: float,
    gap: float,
    error: float,
    df: float,
    critical: float,
    alpha: float,
    family: Family | None,
) -> Estimate:
    t = p = log_p = low = high = None
    if error:
        t = gap / error
        if asked.alternative == "two-sided":
            p, log_p = _two_sided_tail(t, df, family)
        else:
            p, log_p = t_tail(t if asked.alternative == "greater" else -t, df)
            critical = t_quantile(alpha, df)
        low = None if asked.alternative == "less" else value - critical * error
        high = None if asked.alternative == "greater" else value + critical * error
    return Estimate(
        term=asked.name,
        estimate=value,
        std_error=error,
        statistic=t,
        df=df,
        p_value=p,
        log_p=log_p,
        conf_low=low,
        conf_high=high,
        null=asked.null,
        alternative=asked.alternative,
    )


def _two_sided_criticals(alpha: float, dfs: Sequence[float], family: Family | None) -> list[float]:
    if family and family.method == "tukey":
        return [range_quantile(alpha, family.size, df) / math.sqrt(2) for df in dfs]
    tail = alpha / (2 * family.size if family else 2)
    return list(t_quantiles(tail, np.array(dfs, dtype=float)).tolist())


def _two_sided_tail(t: float, df: float, family: Family | None) -> tuple[float, float]:
    """Return p and its log."""
    if family and family.method == "tukey":
        return range_tail(abs(t) * math.sqrt(2), family.size, df)
    p, log_p = t_tail(abs(t), df)
    return min(1.0, 2 * p), min(0.0, math.log(2) + log_p)


def _stepped_down(rows: list[Estimate]) -> list[Estimate]:
    """Holm's method: the largest of the products of a p no greater and the number not less."""
    logs = [row.log_p for row in rows if row.log_p is not None]
    products = {log_p: log_p + math.log(sum(other >= log_p for other in logs)) for log_p in logs}
    adjusted = []
    for row in rows:
        if row.log_p is not None:
            log_p = min(0.0, max(product for own, product in products.items() if own <= row.log_p))
            row = replace(row, p_value=math.exp(log_p), log_p=log_p)
        adjusted.append(row)
    return adjusted
