"""Tests from a printed coefficient and its standard error, or from a printed correlation."""

import math
from dataclasses import dataclass

from twicefit.formulas.common.choices import Alternative
from twicefit.formulas.distributions.central import Distribution
from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.correlation import CorrelationTest, correlation_test

from .arguments import MOST_CASES, location, refuse_unused, spread, within
from .options import SummaryOptions


@dataclass(frozen=True, kw_only=True)
class Coefficient(Estimate):
    """An estimate with the steps of a hand calculation."""

    critical_value: float
    margin: float
    beta: float | None = None

    @property
    def null_distribution(self) -> Distribution:
        return _reference(self.df)


def _reference(df: float) -> Distribution:
    return Distribution("z") if math.isinf(df) else Distribution("t", (df,))


def coefficient_test(
    term: str,
    estimate: float,
    std_error: float,
    *,
    df: float,
    level: float,
    null: float = 0.0,
    alternative: Alternative = "two-sided",
    beta: float | None = None,
) -> Coefficient:
    statistic = (estimate - null) / std_error
    p, log_p = _reference(df).p_value(statistic, alternative)
    critical = _reference(df).critical_value(1 - level, alternative)
    margin = abs(critical) * std_error
    return Coefficient(
        term=term,
        estimate=estimate,
        std_error=std_error,
        statistic=statistic,
        df=df,
        p_value=p,
        log_p=log_p,
        conf_low=None if alternative == "less" else estimate - margin,
        conf_high=None if alternative == "greater" else estimate + margin,
        null=null,
        alternative=alternative,
        critical_value=critical,
        margin=margin,
        beta=beta,
    )


def from_coefficient(options: SummaryOptions) -> Coefficient:
    used = "b se null alternative level"
    if options.normal:
        refuse_unused(options, f"{used} normal", "a test against the normal distribution")
        df = math.inf
    else:
        refuse_unused(options, f"{used} n predictors", "a coefficient and its standard error")
        slopes = 1 if options.predictors is None else options.predictors
        within("predictors", slopes, 0, MOST_CASES - 2)
        why = ", to leave an error df" if options.n is not None else ", or set normal for a z test"
        df = within("n", options.n, slopes + 2, MOST_CASES, why) - slopes - 1
    return coefficient_test(
        "b",
        location("b", options.b),
        spread("se", options.se),
        df=df,
        level=options.level,
        null=location("null", options.null or 0.0),
        alternative=options.alternative,
    )


def from_correlation(options: SummaryOptions) -> CorrelationTest:
    refuse_unused(options, "r n alternative level", "a correlation")
    return correlation_test(
        within("r", options.r, -1, 1),
        within("n", options.n, 3, MOST_CASES, "; two points always lie on a line"),
        level=options.level,
        alternative=options.alternative,
    )
