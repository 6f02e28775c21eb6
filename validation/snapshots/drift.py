"""Compare a stored JSON report with a fresh one, value by value."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from twicefit.validation.json_paths import row_names, spelled

DEFAULT_TOLERANCE = 1e-9
RECORD_OF_RUN = ("format", "kind", "data", "options", "versions", "seal")
STAND_IN = "(row)"
"""In a stored inline table, the column that takes the place of the unused ones."""

_NOISE = 1e-12
"""A change this small beside a value's yardstick is rounding, however near to 0 the value is."""
_LEAST_TOLERANCES = {"diagnostics": 1e-6, "bootstrap": 5e-7, "mediation": 5e-7}
"""SciPy's releases agree on Shapiro-Wilk to seven digits, and RESET's powers or a resample's
columns can be nearly collinear."""
_CHOSEN = (
    "associations",
    "contrasts",
    "simple_slopes",
    "curves",
    "adjusted_means",
    "joint_tests",
    "johnson_neyman",
    "sensitivity",
)
"""Lists of the findings that the text tells, which a later format may choose otherwise."""
_RANKED_NAMES = ("inflated",)
"""Lists of names in the order of values that may be tied."""
_NOT_RESULTS = {
    *((key,) for key in RECORD_OF_RUN),
    *(("cross_check", key) for key in ("min_digits", "weakest", "compared", "published")),
    *(("population", key) for key in ("data", "checksum")),
}
_FROM_UNUSED_COLUMNS = {
    ("diagnostics", "independence"),
    ("diagnostics", "verdicts", "independence"),
}
_PROBABILITY = re.compile(r"p_value$|_tail$|^two_sided$|^p$")
_UNITLESS = re.compile(
    r"statistic|squared|correlation|skewness|kurtosis|share|cooks|^log_|^(r|beta|f2|noncentrality)$"
)
_SQUARES = re.compile(r"^(sum_sq$|ss_|ms_)")
_LOCATION = re.compile(r"estimate|_low$|_high$|^(change|value|mean|min|max|median|q1|q3)$")


@dataclass(frozen=True)
class Change:
    path: str
    stored: Any
    fresh: Any
    is_gone: bool = False

    @property
    def relative(self) -> float | None:
        if not (_is_number(self.stored) and _is_number(self.fresh) and self.stored):
            return None
        change = float((self.fresh - self.stored) / abs(self.stored))
        return change if math.isfinite(change) else None


@dataclass(frozen=True)
class PrintedChange:
    """A number that the report prints differently now."""

    path: str
    stored: str
    fresh: str


@dataclass(frozen=True, kw_only=True)
class Drift:
    compared: int
    changes: tuple[Change, ...]
    data_changed: bool
    versions: tuple[Change, ...]
    """The libraries that changed, which is a likely cause of drift but no failure."""
    retired: tuple[str, ...] = ()
    """The paths of findings that an earlier format chose to report, and this one does not."""
    only_line_endings: bool = False
    """The data file differs in these alone, which is no change of the data."""
    printed: tuple[PrintedChange, ...] | None = None
    """None if the report was not worded, as when nothing moved."""
    conclusions: tuple[Change, ...] = ()
    """Counts of cases, verdicts, signs, and p values that have crossed alpha."""

    @property
    def fails(self) -> bool:
        return bool(self.changes or self.data_changed)


def compare(stored: Mapping[str, Any], fresh: Mapping[str, Any], tolerance: float) -> Drift:
    """Keys that only `fresh` has are a later release's, as are the named rows that it adds."""
    before, now = _part(stored, "versions"), _part(fresh, "versions")
    is_other_format = stored.get("format") != fresh.get("format")
    is_older = is_other_format or before.get("twicefit") != now.get("twicefit")
    is_partial = STAND_IN in _part(_part(stored, "data"), "columns")
    ignored = _NOT_RESULTS | _FROM_UNUSED_COLUMNS if is_partial else _NOT_RESULTS
    retired: list[str] = []
    squares = _part(fresh, "fit").get("ss_total") or 0.0

    def outcomes(
        old: Any, new: Any, steps: tuple[str, ...], key: str, row: Any
    ) -> Iterator[Change | None]:
        if isinstance(old, dict) and isinstance(new, dict):
            for name in (name for name in old if (*steps, name) not in ignored):
                if name in new:
                    yield from outcomes(old[name], new[name], (*steps, name), name, new)
                else:
                    yield Change(spelled([*steps, name]), old[name], None, is_gone=True)
        elif is_older and steps == (key,) and key in _CHOSEN and _are_named(old, new):
            for name, then, today in _matched(old, new):
                if today is not None:
                    yield from outcomes(then, today, (key, name), key, row)
                elif is_other_format:
                    retired.append(spelled([key, name]))
                else:
                    yield Change(spelled([key, name]), then, None, is_gone=True)
        elif (pairs := _paired(key, old, new, may_grow=is_older)) is not None:
            for name, then, today in pairs:
                yield from outcomes(then, today, (*steps, name), key, row)
        elif type(old) is type(new) and old == new:
            yield None
        else:
            is_close = (
                _is_number(old)
                and _is_number(new)
                and _is_close(steps, key, old, new, row, squares, tolerance)
            )
            yield None if is_close else Change(spelled(steps), old, new)

    found = list(outcomes(stored, fresh, (), "", fresh))
    return Drift(
        compared=len(found),
        changes=tuple(filter(None, found)),
        retired=tuple(retired),
        data_changed=_part(stored, "data").get("checksum") != _part(fresh, "data").get("checksum"),
        versions=tuple(Change(k, v, now[k]) for k, v in before.items() if now.get(k, v) != v),
    )


def _paired(key: str, old: Any, new: Any, *, may_grow: bool) -> list[tuple[str, Any, Any]] | None:
    """Give each stored row its name and its fresh partner, if the two are lists that correspond."""
    if not (isinstance(old, list) and isinstance(new, list)):
        return None
    names, fresh_names = row_names(old), row_names(new)
    if len(old) == len(new):
        if key in _RANKED_NAMES:
            old, new = sorted(old, key=str), sorted(new, key=str)
        # Rows go by name, since rounding can reorder those that are ranked by equal values.
        by_name = dict(zip(fresh_names, new, strict=True))
        partners = [by_name[name] for name in names] if by_name.keys() == set(names) else new
        return list(zip(names, old, partners, strict=True))
    if not (may_grow and _are_named(old, new)):
        return None
    pairs = _matched(old, new)
    return pairs if all(partner is not None for _, _, partner in pairs) else None


def _are_named(*lists: Any) -> bool:
    return all(isinstance(rows, list) and all(map(_identity, rows)) for rows in lists)


def _matched(old: list[Any], new: list[Any]) -> list[tuple[str, Any, Any]]:
    """Give each stored row a name, and the fresh row that is about the same thing, or None."""
    names, fresh_names, pairs = row_names(old), row_names(new), []
    left = {at: _identity(row) for at, row in enumerate(new)}
    for name, row in zip(names, old, strict=True):
        wanted = _identity(row).items()
        position = next((at for at, each in left.items() if wanted <= each.items()), None)
        if position is None:
            pairs.append((name, row, None))
        else:
            del left[position]
            pairs.append((fresh_names[position], row, new[position]))
    return pairs


def _identity(row: Any) -> dict[str, str]:
    """Return what a row is about: its texts, and the increment for which a change is quoted."""
    if not isinstance(row, dict):
        return {}
    texts = {key: value for key, value in row.items() if isinstance(value, str)}
    increment = row.get("increment")
    return texts | ({"increment": f"{increment:.3g}"} if _is_number(increment) else {})


def _is_close(
    steps: tuple[str, ...],
    key: str,
    old: float,
    new: float,
    row: Mapping[str, Any],
    squares: float,
    tolerance: float,
) -> bool:
    if isinstance(old, int) and isinstance(new, int):
        return False
    if tolerance >= DEFAULT_TOLERANCE:
        tolerance = max(tolerance, _LEAST_TOLERANCES.get(steps[0], 0.0))
    if steps[0] == "residual_quartiles":
        # Residuals are rounded on the outcome's scale, which may be far larger than their own.
        return math.isclose(
            old, new, rel_tol=tolerance, abs_tol=tolerance * abs(row.get("max") or 0)
        )
    yardstick = 0.0
    if _UNITLESS.search(key):
        yardstick = 1.0
    elif _PROBABILITY.search(key) and min(old, new) > 0:
        # A tiny p magnifies the rounding of its statistic by about its own logarithm.
        old, new = math.log(old), math.log(new)
        return math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance)
    elif _SQUARES.search(key):
        yardstick = squares
    elif _LOCATION.search(key):
        scales = (row.get(name) for name in ("std_error", "sd", "conf_high", "conf_low", "max"))
        yardstick = max((abs(scale) for scale in scales if isinstance(scale, float)), default=0.0)
    return math.isclose(old, new, rel_tol=tolerance, abs_tol=min(_NOISE, tolerance) * yardstick)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


def _part(report: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    part = report.get(key)
    return part if isinstance(part, dict) else {}
