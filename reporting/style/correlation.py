"""The APA statistic string for a correlation."""

from twicefit.formulas.inference.correlation import CorrelationTest
from twicefit.reporting.document.text import Text, join

from . import apa


def r_value(r: float) -> str:
    """Show r or one of its limits, with the digits that tell it from 0 and from ±1.

    >>> r_value(-0.385), r_value(0.003), r_value(0.9987), r_value(1.0)
    ('−.39', '.003', '.999', '1.00')
    """
    decimals = apa.decimals_for(1 - abs(r), digits=1) if abs(r) >= 0.995 else 2
    return apa.without_zero(apa.nonzero(r, decimals))


def r_interval(test: CorrelationTest) -> Text:
    if test.conf_low is None or test.conf_high is None:
        return Text()
    return apa.interval(*apa.bounded_limits(test.conf_low, test.conf_high), test.level)


def r_statistics(test: CorrelationTest) -> Text:
    """Return "r = −.39, 95% CI [−.54, −.20], t(98) = −4.13, p < .001", less what is undefined."""
    parts = [apa.stat("*r*", r_value(test.r)), r_interval(test)]
    if test.statistic is not None and test.p_value is not None:
        parts.append(apa.stat(f"*t*({apa.degrees(test.df)})", apa.fixed(test.statistic)))
        parts.append(apa.stat("*p*", apa.p_value(test.p_value, apa.alpha_of(test.level))))
    return join(parts, ", ")
