"""Paths to the values of a JSON report, such as coefficients.age.estimate."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from twicefit.formulas.common.errors import InputError, nearest, some

_STEP = r"""\w+|"[^"]*"|'[^']*'"""
PATH = rf"[^\W\d]\w*(?:\.(?:{_STEP}))*"


def split(path: str) -> tuple[str, ...]:
    """
    >>> split('coefficients."price.index".estimate')
    ('coefficients', 'price.index', 'estimate')
    """
    return tuple(step[1:-1] if step[0] in "'\"" else step for step in re.findall(_STEP, path))


def spelled(steps: Iterable[str]) -> str:
    def quoted(step: str) -> str:
        return f"'{step}'" if '"' in step else f'"{step}"'

    return ".".join(step if re.fullmatch(r"\w+", step) else quoted(step) for step in steps)


def follow(report: Any, steps: Sequence[str]) -> list[Any]:
    """Return what each step leads to, after the report itself."""
    trail = [report]
    for depth, step in enumerate(steps):
        here, place = trail[-1], spelled(steps[:depth]) or "the results"
        if isinstance(here, list):
            trail.append(_row(here, step, place))
        elif isinstance(here, dict) and step in here:
            trail.append(here[step])
        elif isinstance(here, dict):
            raise InputError(f"There is no {step!r} in {place}. {nearest(step, here, kind='keys')}")
        else:
            fault = "is empty for this analysis" if here is None else "is one value"
            raise InputError(f"{place} {fault}, so it has no {step!r}. See the JSON report.")
    return trail


def row_names(rows: Sequence[Any]) -> list[str]:
    """Name each row by the first text that tells all rows apart, or else by its position."""
    for key in rows[0] if rows and isinstance(rows[0], dict) else ():
        names = [row.get(key) if isinstance(row, dict) else None for row in rows]
        if all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
            return list(map(str, names))
    return [str(position) for position in range(1, len(rows) + 1)]


def _row(rows: list[Any], step: str, place: str) -> Any:
    if not rows:
        raise InputError(f"There is nothing in {place}. Ask for it in the analysis's options.")
    texts = [
        [value for value in row.values() if isinstance(value, str)] if isinstance(row, dict) else []
        for row in rows
    ]
    named = [position for position, own in enumerate(texts, 1) if step in own]
    if not named and step.casefold() == "intercept":
        named = [position for position, own in enumerate(texts, 1) if "(Intercept)" in own]
    if len(named) == 1:
        return rows[named[0] - 1]
    if step.isdecimal() and len(step) < 10 and 1 <= int(step) <= len(rows):
        return rows[int(step) - 1]
    if named:
        raise InputError(
            f"Rows {some(named)} of {place} all match {step!r}. Give one's number instead."
        )
    remedy = nearest(step, row_names(rows), kind="rows")
    raise InputError(f"There is no row {step!r} in {place}. {remedy}")
