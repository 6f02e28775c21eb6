"""APA 7 numbers and statistic strings. Every rounding in a report happens here."""

import datetime
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import TYPE_CHECKING

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.reporting.document.text import Text, Words, join, say, styled

from .marks import marked, statistic, unmarked

if TYPE_CHECKING:  # It loads pyarrow, which a check of a manuscript does not need.
    from twicefit.formulas.fit.derivations import Size

MINUS = "−"
_MOST_DECIMALS = 6
_MOST_SHARED_DECIMALS = 3
_LARGEST_FIXED = 1e15
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROUNDING = Context(prec=800, rounding=ROUND_HALF_UP)
_TRUSTED = Context(prec=12)
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MINOR_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "but", "by", "for", "if", "in", "nor", "of", "on", "or"}
    | {"per", "the", "to", "via", "vs."}
)
_chosen_decimals = ContextVar[int | None]("chosen_decimals", default=None)


@contextmanager
def precision(decimals: int | None) -> Iterator[None]:
    """Round to the author's number of decimals, but for p and what would then print as zero.

    >>> with precision(3):
    ...     fixed(2.5), decimals_for(0.39), decimals_for(0.0004), p_value(0.03)
    ('2.500', 3, 4, '.030')
    """
    token = _chosen_decimals.set(decimals)
    try:
        yield
    finally:
        _chosen_decimals.reset(token)


def usual_decimals(least: int = 1) -> int:
    return max(least, _chosen_decimals.get() or 2)


def fewest_decimals(std_error: float) -> int:
    """A mean that is uncertain by hundreds has no decimals worth printing, unless asked for."""
    return 0 if std_error >= 100 and _chosen_decimals.get() is None else usual_decimals()


def _shortest(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def _rounded(value: float, decimals: int) -> Decimal:
    """Two routes to one value differ in its last bits, which must not decide a tie."""
    exact = _shortest(value)
    if exact.adjusted() + decimals < _TRUSTED.prec - 4:
        exact = _TRUSTED.plus(exact)
    return exact.quantize(Decimal(1).scaleb(-decimals), context=_ROUNDING)


def _typeset(value: Decimal) -> str:
    return f"{value if value else abs(value):,f}".replace("-", MINUS)


@statistic
def fixed(value: float, decimals: int | None = None) -> str:
    """Round the shortest decimal form of the float, ties away from zero.

    A very large number, or a very small one that needs over six decimals, gets a power of ten.

    >>> fixed(2.675), fixed(-0.004), fixed(-1234.5), fixed(0.00000812, 8)
    ('2.68', '0.00', '−1,234.50', '8.12 × 10⁻⁶')
    """
    decimals = usual_decimals() if decimals is None else decimals
    if abs(value) >= _LARGEST_FIXED:
        return _scientific(_rounded(value, 2 - _shortest(value).adjusted()))
    rounded = _rounded(value, decimals)
    if decimals > _MOST_DECIMALS and abs(rounded) < Decimal("0.001"):
        return _scientific(rounded) if rounded else "0"
    return _typeset(rounded)


def _scientific(value: Decimal) -> str:
    exponent = value.adjusted()
    mantissa = value.scaleb(-exponent, context=_ROUNDING)
    return f"{_typeset(mantissa)} × 10{str(exponent).translate(_SUPERSCRIPTS)}"


def decimals_for(yardstick: float, *, digits: int = 2, least: int | None = None) -> int:
    """Return the decimals at which a standard error, SD or other yardstick shows `digits` digits.

    >>> decimals_for(0.39), decimals_for(0.0401), decimals_for(0.0999), decimals_for(0.0)
    (2, 3, 2, 2)
    """
    if least is None:
        least, digits = usual_decimals(), 1 if _chosen_decimals.get() else digits
    if not yardstick:
        return least
    exponent = _shortest(yardstick).adjusted()
    exponent = _rounded(yardstick, digits - 1 - exponent).adjusted()
    return max(least, digits - 1 - exponent)


@statistic
def significant_digits(value: float, digits: int = 3, *, least: int = 0) -> str:
    return fixed(value, decimals_for(value, digits=digits, least=least))


def plain(value: float, digits: int = 10) -> str:
    """Show a value that someone typed or counted, with no trailing zeros.

    >>> plain(40.0), plain(-0.1), plain(0.1 + 0.2)
    ('40', '−0.1', '0.3')
    """
    trimmed = _rounded(value, decimals_for(value, digits=digits, least=0)).normalize(_ROUNDING)
    return unmarked(fixed(value, max(0, -int(trimmed.as_tuple().exponent))))


@statistic
def precise(value: float, digits: int) -> str:
    """Like `plain`, for a computed value that a reader is to calculate with."""
    return plain(value, digits)


@statistic
def nonzero(value: float, decimals: int | None = None) -> str:
    """Like `fixed`, but a value that would print as zero gains digits, as a CI limit must."""
    decimals = usual_decimals() if decimals is None else decimals
    if value and not _rounded(value, decimals):
        decimals = decimals_for(value, digits=1)
    return fixed(value, decimals)


def without_zero(number: str) -> str:
    return re.sub(rf"^({MINUS}?)0\.", r"\1.", number)


@statistic
def bounded(value: float, decimals: int | None = None) -> str:
    """Show a statistic that cannot exceed 1, such as r, without its leading zero."""
    return without_zero(fixed(value, decimals or usual_decimals(2)))


def bounded_limits(low: float, high: float, least: int = 2) -> tuple[str, str]:
    """Add decimals until the limits of r or R² differ from each other and from 1.

    >>> bounded_limits(0.9881, 0.9912)
    ('.988', '.991')
    """
    for decimals in range(usual_decimals(least), max(least, _MOST_DECIMALS) + 1):
        first, second = (without_zero(nonzero(end, decimals)) for end in (low, high))
        rounds_to_one = any(abs(end) < 1 == abs(_rounded(end, decimals)) for end in (low, high))
        if unmarked(first) != unmarked(second) and not rounds_to_one:
            break
    return first, second


@statistic
def proportion(value: float, decimals: int | None = None) -> str:
    """Show R² and its relatives; one that only rounds to 0 or 1 becomes an inequality.

    >>> proportion(0.154), proportion(0.0039), proportion(0.9981), proportion(1.0)
    ('.15', '< .01', '> .99', '1.00')
    """
    decimals = decimals or usual_decimals(2)
    step = 10.0**-decimals
    rounded = _rounded(value, decimals)
    if value > 0 and not rounded:
        return f"< {bounded(step, decimals)}"
    if value < 1 and rounded == 1:
        return f"> {bounded(1 - step, decimals)}"
    return without_zero(nonzero(value, decimals))


@statistic
def p_value(p: float, alpha: float = 0.05) -> str:
    """Show p to three decimals, or to as many as tell it from alpha.

    >>> p_value(0.0312), p_value(0.00096), p_value(0.0496), p_value(0.9996)
    ('.031', '< .001', '.0496', '> .999')
    """
    if p < 0.001 and p < alpha:
        return "< .001" if alpha >= 0.001 else f"< {probability(alpha)}"
    if p > 0.999:
        return "> .999"
    for decimals in range(3, _MOST_DECIMALS + 1):
        shown = _rounded(p, decimals)
        if p == alpha or (shown < _shortest(alpha) if p < alpha else shown > _shortest(alpha)):
            return bounded(p, decimals)
    return f"{'<' if p < alpha else '>'} {probability(alpha)}"


def probability(value: float) -> str:
    """Show a chosen probability, such as alpha or a target power: .05, .90, .001."""
    return without_zero(max(plain(value), unmarked(fixed(value, 2)), key=len))


def alpha_of(level: float) -> float:
    """Return 1 - level as the decimal that it stands for: .05, not .050000000000000044."""
    return float(1 - _shortest(level))


@statistic
def percent(share: float, decimals: int = 1) -> str:
    return f"{nonzero(float(_shortest(share) * 100), decimals)}%"


def level_percent(level: float) -> str:
    return f"{plain(float(_shortest(level) * 100))}%"


def date(days: float) -> str:
    """Show days since 1970-01-01 as the date that they fall on.

    >>> date(19786.5)
    '2024-03-04'
    """
    return (datetime.date(1970, 1, 1) + datetime.timedelta(days=days // 1)).isoformat()


def ungrouped(number: str, low: float, high: float) -> str:
    """Drop the comma from a value of a column whose range is that of calendar years."""
    return number.replace(",", "") if 1500 <= low <= high <= 2200 else number


def count(number: int) -> str:
    return f"{number:,}"


def spelled(number: int) -> str:
    """Write zero to nine as words and larger counts as numerals."""
    return _SMALL_NUMBERS[number] if 0 <= number < 10 else count(number)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(3, "row"), counted(1200, "analysis", "analyses")
    ('one row', 'three rows', '1,200 analyses')
    """
    return f"{spelled(number)} {noun if number == 1 else plural or noun + 's'}"


def capitalized(words: str) -> str:
    """Open a sentence or heading, leaving alone a first word such as "pH" or "x1"."""
    first = re.match(r"[^\s,;:]*", words)
    if first and re.sub(r"^base-\d+$|[-–'’]", "a", first[0]).isalpha():
        is_lower = re.sub("^non-.*", "non", first[0]).islower()
        return words[0].upper() + words[1:] if is_lower and words[0].isascii() else words
    return words


def title_case(words: str) -> str:
    """
    >>> title_case("regression of birth weight on pH and x1 (weeks)")
    'Regression of Birth Weight on pH and x1 (Weeks)'
    """

    def cased(word: re.Match[str]) -> str:
        minor = word.start() > 0 and word[0] in _MINOR_WORDS
        # A unit's symbol after a number keeps its case.
        after_number = re.search(r"\d[- ]$", words[max(word.start() - 2, 0) : word.start()])
        is_symbol = after_number and not re.search("[aeiou]", word[0])
        return word[0] if minor or is_symbol else capitalized(word[0])

    # What is written as a formula, such as "log(x + 1)", stays as it is, and so does a question.
    return re.sub(r"“[^”]*[?.!]”|[^\s(]+\([^()]*\)|[^\s()“”–-]+", cased, words)


def stat(symbol: Words, shown: str) -> Text:
    """Set a symbol beside its value on one line. A `str` symbol is a template: "*R*²".

    >>> str(stat("*p*", "< .001")), str(stat("*R*²", ".15"))
    ('p < .001', 'R² = .15')
    """
    relation = " " if shown.startswith(("<", ">")) else " = "
    name = symbol if isinstance(symbol, Text) else say(symbol)
    return styled(name + relation + shown, "nobreak")


def brackets(low: str, high: str) -> Text:
    return styled(f"[{low}, {high}]", "nobreak")


def interval(low: str, high: str, level: float, kind: str = "CI") -> Text:
    return styled(f"{level_percent(level)} {kind}", "nobreak") + " " + brackets(low, high)


def shared_decimals(decimals: int, *values: float | None) -> int:
    """Give values one more decimal if that keeps one of them from printing as zero.

    >>> shared_decimals(3, 0.0002, 0.044), shared_decimals(2, 0.0002, 0.44)
    (4, 2)
    """
    is_lost = any(v and not _rounded(v, decimals) and _rounded(v, decimals + 1) for v in values)
    return decimals + 1 if is_lost and decimals and _chosen_decimals.get() is None else decimals


def spread_decimals(sd: float) -> int:
    """Return the precision of a variable's means and SDs: none if it varies by thousands."""
    return decimals_for(sd) if fewest_decimals(sd / 10) else 0


def estimate_decimals(row: Estimate) -> int:
    """Return the one precision that an estimate, its SE and its limits share."""
    if row.std_error:
        places = decimals_for(row.std_error) if fewest_decimals(row.std_error / 10) else 0
        return shared_decimals(places, row.estimate, row.conf_low, row.conf_high)
    return decimals_for(row.estimate, digits=4)


def ratio_decimals(size: "Size") -> int:
    """Return the decimals that tell a ratio's limits from 1, and show its precision."""
    ends = [end for end in (size.low, size.high) if end is not None and end != 1]
    # A ratio near 0 has a tiny SE, however far its upper limit reaches.
    yardstick = max(size.std_error, ((size.high or 0) - size.value) / 10)
    more = range(decimals_for(yardstick, digits=1), _MOST_DECIMALS + 1)
    return next((k for k in more if all(_rounded(end, k) != 1 for end in ends)), more.start)


def column_decimals(rows: Sequence[Estimate]) -> list[int]:
    """Give the rows of a table one precision, except those that are of quite another size."""
    own = list(map(estimate_decimals, rows))
    if not all(own):  # Beside thousands, no row needs more than its own digits.
        return [
            decimals_for(row.std_error, least=0) if row.std_error else places
            for row, places in zip(rows, own, strict=True)
        ]
    shared = max((each for each in own if each <= _MOST_SHARED_DECIMALS), default=0)
    return [
        places if row.std_error * 10.0**shared >= 10**_MOST_DECIMALS else max(places, shared)
        for row, places in zip(rows, own, strict=True)
    ]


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
