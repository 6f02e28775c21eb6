"""The reference engine's t and z tests of single estimates, with their intervals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.fit.requests import Combination, Family

from .distributions import range_quantile, range_tail, t_quantile, t_tail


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
    answers = zip(asked, values.tolist(), gaps.tolist(), errors.tolist(), dfs, strict=True)
    rows = [_t_test(*each, alpha, family) for each in answers]
    return _stepped_down(rows) if family and family.method == "holm" else rows


def _t_test(
    asked: Combination,
    value: float,
    gap: float,
    error: float,
    df: float,
    alpha: float,
    family: Family | None,
) -> Estimate:
    t = p = log_p = low = high = None
    if error:
        t = gap / error
        if asked.alternative == "two-sided":
            p, log_p, critical = _two_sided(t, df, alpha, family)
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


def _two_sided(
    t: float, df: float, alpha: float, family: Family | None
) -> tuple[float, float, float]:
    """Return p, its log, and the critical value."""
    if family and family.method == "tukey":
        p, log_p = range_tail(abs(t) * math.sqrt(2), family.size, df)
        return p, log_p, range_quantile(alpha, family.size, df) / math.sqrt(2)
    p, log_p = t_tail(abs(t), df)
    critical = t_quantile(alpha / (2 * family.size if family else 2), df)
    return min(1.0, 2 * p), min(0.0, math.log(2) + log_p), critical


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
