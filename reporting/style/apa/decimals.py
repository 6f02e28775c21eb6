"""How many decimals estimates that are printed together share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from twicefit.formulas.fit.answers import Estimate

from .numbers import MOST_DECIMALS, chosen_decimals, decimals_for, round_half_up, usual_decimals

if TYPE_CHECKING:  # It loads pyarrow, which a check of a manuscript does not need.
    from twicefit.formulas.fit.derivations import Size

_MOST_SHARED_DECIMALS = 3


def fewest_decimals(std_error: float) -> int:
    """A mean that is uncertain by hundreds has no decimals worth printing, unless asked for."""
    return 0 if std_error >= 100 and chosen_decimals.get() is None else usual_decimals()


def shared_decimals(decimals: int, *values: float | None) -> int:
    """Give values one more decimal if that keeps one of them from printing as zero.

    >>> shared_decimals(3, 0.0002, 0.044), shared_decimals(2, 0.0002, 0.44)
    (4, 2)
    """
    is_lost = any(
        v and not round_half_up(v, decimals) and round_half_up(v, decimals + 1) for v in values
    )
    return decimals + 1 if is_lost and decimals and chosen_decimals.get() is None else decimals


def rounds_alike(value: float, fewer: int, more: int) -> bool:
    """Say whether a value's shorter form is what a reader gets by rounding its longer one.

    >>> rounds_alike(0.4147, 2, 3), rounds_alike(0.4152, 2, 3)
    (False, True)
    """
    longer = float(round_half_up(value, more))
    return fewer >= more or round_half_up(longer, fewer) == round_half_up(value, fewer)


def spread_decimals(sd: float) -> int:
    """Return the precision of a variable's means and SDs: none if it varies by thousands."""
    return decimals_for(sd) if fewest_decimals(sd / 10) else 0


def squares_decimals(mean_square: float) -> int:
    """Return the precision of sums of squares: none if the error's mean square is large."""
    return decimals_for(mean_square, digits=3) if fewest_decimals(mean_square / 100) else 0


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
    more = range(decimals_for(yardstick, digits=1), MOST_DECIMALS + 1)
    return next((k for k in more if all(round_half_up(end, k) != 1 for end in ends)), more.start)


def _shows_at(row: Estimate, places: int, *, least_error: float, least_size: float) -> bool:
    """The least values are in units of the last place. An estimate that is noise has none."""
    if places < usual_decimals() or chosen_decimals.get() is not None:
        return False
    scale, size = 10.0**places, abs(row.estimate)
    values = (row.estimate, row.conf_low, row.conf_high)
    is_lost = any(value and not round_half_up(value, places) for value in values)
    is_readable = size * scale >= least_size or size < 2 * row.std_error
    return row.std_error * scale >= least_error and is_readable and not is_lost


def _evened(rows: Sequence[Estimate], own: list[int]) -> list[int]:
    """An SE such as 0.082 loses little as 0.08, and one digit will do to spare a fourth place."""
    spared = [
        places - _shows_at(row, places - 1, least_error=4.5, least_size=10)
        for row, places in zip(rows, own, strict=True)
    ]
    most = _MOST_SHARED_DECIMALS
    longer = [row for row, places in zip(rows, spared, strict=True) if places > most]
    if all(_shows_at(row, most, least_error=1, least_size=9.5) for row in longer):
        return [min(places, most) for places in spared]
    return spared


def column_decimals(rows: Sequence[Estimate]) -> list[int]:
    """Give the rows of a table one precision, but add none to a row whose SE is 10 or more."""
    own = list(map(estimate_decimals, rows))
    if not all(own):  # Beside thousands, no row needs more than its own digits.
        own = [
            decimals_for(row.std_error, least=0) if row.std_error else places
            for row, places in zip(rows, own, strict=True)
        ]
        return [1] * len(own) if max(own) == 1 else own
    if len(set(own)) > 1:
        own = _evened(rows, own)
    shared = max((each for each in own if each <= _MOST_SHARED_DECIMALS), default=0)
    return [
        places if row.std_error >= 10 else max(places, shared)
        for row, places in zip(rows, own, strict=True)
    ]
