"""The t test and Fisher interval for Pearson's r."""

import math
from dataclasses import dataclass

from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions.central import Distribution


@dataclass(frozen=True, kw_only=True)
class CorrelationTest:
    r: float
    n: int
    df: int
    statistic: float | None
    """None where there is no test: for a perfect correlation, as for a perfect fit, or n < 3."""
    p_value: float | None
    log_p: float | None
    conf_low: float | None
    conf_high: float | None
    """None where there is no test or n < 4. A one-sided interval runs to -1 or 1."""
    level: float
    alternative: Alternative


def correlation_test(
    r: float, n: int, *, level: float = 0.95, alternative: Alternative = "two-sided"
) -> CorrelationTest:
    """Test a correlation against 0, as R's `cor.test` does.

    >>> test = correlation_test(-0.385, 100)
    >>> round(test.statistic, 2), round(test.conf_low, 2), round(test.conf_high, 2)
    (-4.13, -0.54, -0.2)
    """
    df = max(n - 2, 0)
    statistic = p = log_p = low = high = None
    if df and abs(r) < 1:
        statistic = r * math.sqrt(df / ((1 - r) * (1 + r)))
        p, log_p = Distribution("t", (df,)).p_value(statistic, alternative)
        if n > 3:
            side: Alternative = "two-sided" if alternative == "two-sided" else "greater"
            margin = Distribution("z").critical_value(1 - level, side) / math.sqrt(n - 3)
            low = -1.0 if alternative == "less" else math.tanh(math.atanh(r) - margin)
            high = 1.0 if alternative == "greater" else math.tanh(math.atanh(r) + margin)
    return CorrelationTest(
        r=r,
        n=n,
        df=df,
        statistic=statistic,
        p_value=p,
        log_p=log_p,
        conf_low=low,
        conf_high=high,
        level=level,
        alternative=alternative,
    )
