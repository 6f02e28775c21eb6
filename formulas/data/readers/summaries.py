"""Whether a row's numbers are the sums or means of the other rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, get_args

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError
from twicefit.formulas.data.cells.numerals import is_numeral, read_numerals
from twicefit.formulas.data.cells.untyped import Request, from_objects
from twicefit.formulas.data.settings import DecimalMark, ReadSettings

_LEAST_ROWS = 6


def check_ends(columns: Sequence[Floats]) -> None:
    """Refuse a first or last row that sums up the others, whatever it is called."""
    n = len(columns[0])
    if n < _LEAST_ROWS:
        return
    if _is_summary((values[-1], values[:-1]) for values in columns):
        row, remedy = n, f"Give --rows {n - 1} to leave it out"
    elif _is_summary((values[0], values[1:]) for values in columns):
        row, remedy = 1, "Remove it"
    else:
        return
    raise DataError(
        f"Row {row:,} holds the sums or means of the other rows. {remedy}, or give --rows {n} if "
        "it is data."
    )


def _is_summary(row: Iterable[tuple[float, Floats]]) -> bool:
    """Say whether each value is the sum or mean of its column's others, one beyond chance."""
    is_telling = False
    for value, others in row:
        if np.isfinite(value):
            match = _match(value, others[np.isfinite(others)])
            if match == "none":
                return False
            is_telling |= match == "telling"
    return is_telling


def _match(value: float, others: Floats) -> Literal["none", "chance", "telling"]:
    with np.errstate(over="ignore", invalid="ignore"):
        total = others.sum()
        if abs(value - total) <= 1e-8 * abs(value):
            is_telling = np.count_nonzero(others) >= 5 and others.min() >= 0
        elif len(others) and abs(value - total / len(others)) <= 1e-7 * np.ptp(others):
            # A round number, or the 0 of a centred column, often equals the mean.
            is_telling = float(f"{value:.5g}") != value and abs(value) > 1e-3 * np.ptp(others)
        else:
            return "none"
    return "telling" if is_telling else "chance"


def holds_sums(cells: list[str], numbers: Callable[[int], Floats | None]) -> bool:
    """Compare the row's first numbers with their columns' sums, allowing for rounded cells."""
    verdicts = []
    for position in [at for at, cell in enumerate(cells) if is_numeral(cell)][:4]:
        if (values := numbers(position)) is not None:
            known = values[np.isfinite(values)]
            readings = [read_texts([cells[position]], mark)[0] for mark in get_args(DecimalMark)]
            is_sum = np.isclose(readings, known.sum(), rtol=1e-3, atol=0)
            verdicts.append(bool(is_sum.any() and np.count_nonzero(known) > 1))
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def read_texts(texts: list[str], mark: DecimalMark) -> Floats:
    request = Request(name="", settings=ReadSettings(decimal=mark), is_group=False)
    cells = from_objects(texts, request)
    return cells.spread(read_numerals(cells).values)
