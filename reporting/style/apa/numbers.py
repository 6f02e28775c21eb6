"""Numbers as APA 7 writes them: rounded, signed and grouped."""

import datetime
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import ROUND_HALF_UP, Context, Decimal

from twicefit.reporting.style.marks import statistic, unmarked

MINUS = "−"
MOST_DECIMALS = 6
_LARGEST_FIXED = 1e15
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_ROUNDING = Context(prec=800, rounding=ROUND_HALF_UP)
_TRUSTED = Context(prec=12)
chosen_decimals = ContextVar[int | None]("chosen_decimals", default=None)


@contextmanager
def precision(decimals: int | None) -> Iterator[None]:
    """Round to the author's number of decimals, but for p and what would then print as zero.

    >>> with precision(3):
    ...     fixed(2.5), decimals_for(0.39), decimals_for(0.0004), p_value(0.03)
    ('2.500', 3, 4, '.030')
    """
    token = chosen_decimals.set(decimals)
    try:
        yield
    finally:
        chosen_decimals.reset(token)


def usual_decimals(least: int = 1) -> int:
    return max(least, chosen_decimals.get() or 2)


def _shortest(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def round_half_up(value: float, decimals: int) -> Decimal:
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
        return _scientific(round_half_up(value, 2 - _shortest(value).adjusted()))
    rounded = round_half_up(value, decimals)
    if decimals > MOST_DECIMALS and abs(rounded) < Decimal("0.001"):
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
        least, digits = usual_decimals(), 1 if chosen_decimals.get() else digits
    if not yardstick:
        return least
    exponent = _shortest(yardstick).adjusted()
    exponent = round_half_up(yardstick, digits - 1 - exponent).adjusted()
    return max(least, digits - 1 - exponent)


@statistic
def significant_digits(value: float, digits: int = 3, *, least: int = 0) -> str:
    return fixed(value, decimals_for(value, digits=digits, least=least))


def plain(value: float, digits: int = 10) -> str:
    """Show a value that someone typed or counted, with no trailing zeros.

    >>> plain(40.0), plain(-0.1), plain(0.1 + 0.2)
    ('40', '−0.1', '0.3')
    """
    trimmed = round_half_up(value, decimals_for(value, digits=digits, least=0)).normalize(_ROUNDING)
    return unmarked(fixed(value, max(0, -int(trimmed.as_tuple().exponent))))


@statistic
def precise(value: float, digits: int) -> str:
    """Like `plain`, for a computed value that a reader is to calculate with."""
    return plain(value, digits)


@statistic
def nonzero(value: float, decimals: int | None = None) -> str:
    """Like `fixed`, but a value that would print as zero gains digits, as a CI limit must."""
    decimals = usual_decimals() if decimals is None else decimals
    if value and not round_half_up(value, decimals):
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
    for decimals in range(usual_decimals(least), max(least, MOST_DECIMALS) + 1):
        first, second = (without_zero(nonzero(end, decimals)) for end in (low, high))
        rounds_to_one = any(
            abs(end) < 1 == abs(round_half_up(end, decimals)) for end in (low, high)
        )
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
    rounded = round_half_up(value, decimals)
    if value and not rounded:
        return f"< {bounded(step, decimals)}"
    if value < 1 and rounded == 1:
        return f"> {bounded(1 - step, decimals)}"
    return without_zero(nonzero(value, decimals))


@statistic
def p_value(p: float, alpha: float = 0.05) -> str:
    """Show p to three decimals, or to as many as six if that tells it from alpha.

    >>> p_value(0.0312), p_value(0.00096), p_value(0.0496), p_value(0.9996)
    ('.031', '< .001', '.0496', '> .999')
    """
    if p < 0.001 and p < alpha:
        return "< .001" if alpha >= 0.001 else f"< {probability(alpha)}"
    if p > 0.999:
        return "> .999"
    for decimals in range(3, MOST_DECIMALS + 1):
        shown = round_half_up(p, decimals)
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


def are_years(low: float, high: float, unit: str | None) -> bool:
    """A column in millimeters or dollars holds no years, whatever its range."""
    is_calendar = not unit or re.fullmatch(r"(?i)(calendar )?(year|yr)s?|AD|CE", unit)
    return bool(is_calendar) and 1500 <= low <= high <= 2200


def ungrouped(number: str, low: float, high: float, unit: str | None) -> str:
    """Drop the comma from a value of a column whose range is that of calendar years."""
    return number.replace(",", "") if are_years(low, high, unit) else number


def count(number: int) -> str:
    return f"{number:,}"
