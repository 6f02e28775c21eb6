"""Statistics beside their symbols: "t(116) = −4.31, p < .001"."""

import math
import re
from dataclasses import replace

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.reporting.document.text import Text, Words, join, say, styled
from twicefit.reporting.style.marks import marked, unmarked

from .decimals import estimate_decimals
from .numbers import MINUS, alpha_of, fixed, level_percent, nonzero, p_value

_QUALIFIER = re.compile(r"(?:[A-Za-z][A-Za-z’–-]{3,} )+(?![=<>])")
"""Words such as "robust" before a symbol. Bound to it, they would leave lines short."""


def stat(symbol: Words, shown: str) -> Text:
    """Set a symbol beside its value on one line. A `str` symbol is a template: "*R*²".

    >>> str(stat("*p*", "< .001")), str(stat("*R*²", ".15"))
    ('p < .001', 'R² = .15')
    """
    relation = " " if shown.startswith(("<", ">")) else " = "
    name = symbol if isinstance(symbol, Text) else say(symbol)
    first, *rest = (name + relation + shown).spans
    lead = match[0] if (match := _QUALIFIER.match(first.text)) and not first.styles else ""
    if not lead:
        return styled(Text((first, *rest)), "nobreak")
    bound = Text((replace(first, text=first.text.removeprefix(lead)), *rest))
    return Text((replace(first, text=lead),)) + styled(bound, "nobreak")


def brackets(low: str, high: str) -> Text:
    return styled(f"[{low}, {high}]", "nobreak")


def interval(low: str, high: str, level: float, kind: str = "CI") -> Text:
    return styled(f"{level_percent(level)} {kind}", "nobreak") + " " + brackets(low, high)


def estimate(row: Estimate, decimals: int) -> str:
    """Show an estimate, as zero only if it is so but for the error of the arithmetic."""
    is_zero = abs(row.estimate) < row.std_error * 1e-6 or not row.std_error
    return (fixed if is_zero else nonzero)(row.estimate, decimals)


def limits(row: Estimate, decimals: int | None = None) -> tuple[str, str]:
    """Show both confidence limits; the open end of a one-sided interval is infinite."""
    places = estimate_decimals(row) if decimals is None else decimals
    low = f"{MINUS}∞" if row.conf_low is None else nonzero(row.conf_low, places)
    high = "∞" if row.conf_high is None else nonzero(row.conf_high, places)
    return low, high


def degrees(df: float) -> str:
    """Write degrees of freedom, which only an approximation makes fractional.

    >>> degrees(9.000000000000002), degrees(21.653), degrees(math.inf)
    ('9', '21.65', '∞')
    """
    if math.isinf(df):
        return "∞"
    shown = unmarked(fixed(df, 2)).replace(",", "")
    return shown.removesuffix(".00") if shown.endswith(".00") else marked(shown, df)


def test_symbol(test: Estimate | JointTest) -> str:
    """Return the template for a test's statistic. Greek letters are not set in italics."""
    return "χ²" if test.distribution == "χ²" else f"*{test.distribution}*"


def test_degrees(test: Estimate | JointTest) -> str:
    """List the degrees of freedom that a test's distribution has: none for z, two for F."""
    if isinstance(test, JointTest) and test.distribution == "F":
        return f"{degrees(test.df)}, {degrees(test.df_error)}"
    return "" if test.distribution == "z" else degrees(test.df)


def test_name(test: Estimate | JointTest) -> str:
    """Return a template such as "*t*(116)", "*z*", "*F*(3, 21.65)" or "χ²(3)"."""
    df = test_degrees(test)
    return f"{test_symbol(test)}({df})" if df else test_symbol(test)


def t_test(row: Estimate, alpha: float) -> Text:
    """Return "t(116) = −4.31, p < .001", or nothing where there is no test."""
    if row.statistic is None or row.p_value is None:
        return Text()
    parts = [stat(test_name(row), fixed(row.statistic)), stat("*p*", p_value(row.p_value, alpha))]
    return join(parts, ", ")


def f_test(test: JointTest, alpha: float, prefix: str = "") -> Text:
    """Return "F(3, 116) = 6.56, p < .001", or nothing where there is no test."""
    if test.statistic is None or test.p_value is None:
        return Text()
    name = prefix + test_name(test)
    return join(
        [stat(name, fixed(test.statistic)), stat("*p*", p_value(test.p_value, alpha))], ", "
    )


def estimate_statistics(
    row: Estimate, level: float, symbol: Words = "*b*", decimals: int | None = None
) -> Text:
    """Return the whole string in APA's order: b, SE, CI, t, p."""
    places = estimate_decimals(row) if decimals is None else decimals
    size = stat(symbol, estimate(row, places))
    if row.statistic is None:
        return size
    error = stat("*SE*", fixed(row.std_error, places))
    return join(
        [size, error, interval(*limits(row, places), level), t_test(row, alpha_of(level))], ", "
    )
