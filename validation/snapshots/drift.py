"""Compare a stored JSON report with a fresh one, value by value.

Within one release everything must be as stored. Another release must give the same numbers, but
is free in its *telling*: which findings it reports, and what it says of the assumptions.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from twicefit.validation.json_paths import spelled

from .closeness import is_close, is_number
from .rows import Pair, have_subjects, paired_by_name, paired_by_subject

_Steps: TypeAlias = tuple[str, ...]

DEFAULT_TOLERANCE = 1e-9
RECORD_OF_RUN = ("format", "kind", "data", "options", "versions", "seal")
STAND_IN = "(row)"
"""In a stored inline table, the column that takes the place of the unused ones."""
POOLED = "data_sets"
"""The key of a chapter's descriptives."""
VERDICTS = "diagnostics.verdicts."
"""How the path of a verdict on an assumption begins."""
TELLING = frozenset({
    "associations", "contrasts", "simple_slopes", "curves", "turning_points", "adjusted_means",
    "joint_tests", "johnson_neyman", "cohens_d", "equal_slopes", "separate_slopes", "reversals",
    "differences_in_differences", "marginal_effects", "scaled_odds_ratios",
    "sensitivity", "sensitivity_pairs", "sensitivity_probes", "sensitivity_controls",
    "sensitivity_error_ratios", "sensitivity_omitted_rows", "sensitivity_omitted_cluster",
    "sensitivity_curved", "sensitivity_model", "sensitivity_steps", "mediation_sensitivity",
    "descriptives", "counts", "correlations", "groups", "by_group",
    "diagnostics", "standard_errors_reason", "example_case",
})  # fmt: skip
"""The parts of a report whose content twicefit chooses, and the analyst did not ask for."""

_LEAST_TOLERANCES = {
    "diagnostics": 1e-6,
    "bootstrap": 5e-7,
    "mediation": 5e-7,
    "mediation_sensitivity": 5e-7,
}
"""SciPy's releases agree on Shapiro-Wilk to seven digits, and RESET's powers or a resample's
columns can be nearly collinear."""
_RANKED_NAMES = ("inflated",)
"""Lists of names in the order of values that may be tied."""
_OMISSIONS = ("sensitivity_omitted_rows", "sensitivity_omitted_cluster")
_NOT_RESULTS = {
    *((key,) for key in RECORD_OF_RUN),
    *(("cross_check", key) for key in ("min_digits", "weakest", "compared", "published")),
    *(("population", key) for key in ("data", "checksum")),
}
_FROM_UNUSED_COLUMNS = {
    ("diagnostics", "independence"),
    ("diagnostics", "verdicts", "independence"),
}


@dataclass(frozen=True)
class Change:
    path: str
    stored: Any
    fresh: Any
    is_gone: bool = False

    @property
    def relative(self) -> float | None:
        if not (is_number(self.stored) and is_number(self.fresh) and self.stored):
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
    retold: tuple[Change, ...] = ()
    """What another release told otherwise, which is no failure."""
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
    walk = _Walk(stored, fresh, tolerance)
    walk.records((), stored, fresh)
    before, now = _part(stored, "versions"), _part(fresh, "versions")
    return Drift(
        compared=walk.agreed + len(walk.changes),
        changes=tuple(walk.changes),
        retold=tuple(walk.retold),
        data_changed=_part(stored, "data").get("checksum") != _part(fresh, "data").get("checksum"),
        versions=tuple(Change(k, v, now[k]) for k, v in before.items() if now.get(k, v) != v),
    )


class _Walk:
    """Goes through two reports side by side, and sorts their differences."""

    def __init__(self, stored: Mapping[str, Any], fresh: Mapping[str, Any], tolerance: float):
        self.agreed = 0
        self.changes: list[Change] = []
        self.retold: list[Change] = []
        self._tolerance = tolerance
        self._ss_total = _part(fresh, "fit").get("ss_total") or 0.0
        self._is_other_release = _release(stored) != _release(fresh)
        self._omits_other_rows = any(stored[k] != fresh.get(k) for k in _OMISSIONS if k in stored)
        self._ignored = set(_NOT_RESULTS)
        if STAND_IN in _part(_part(stored, "data"), "columns"):
            self._ignored |= _FROM_UNUSED_COLUMNS

    def records(self, steps: _Steps, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        if self._is_telling(steps) and self._is_about_something_else(steps, old, new):
            self.retold.append(Change(spelled(steps), old, new))
            return
        for key, value in old.items():
            place = (*steps, key)
            if place in self._ignored:
                continue
            if key in new:
                self._values(place, value, new[key], key, new)
            else:
                gone = Change(spelled(place), value, None, is_gone=True)
                (self.retold if self._is_telling(steps) else self.changes).append(gone)

    def _values(self, steps: _Steps, old: Any, new: Any, key: str, row: Mapping[str, Any]) -> None:
        """`row` is the nearest fresh record, and `key` leads from it to these values."""
        if isinstance(old, dict) and isinstance(new, dict):
            self.records(steps, old, new)
        elif (pairs := self._pairs(steps, old, new)) is not None:
            for name, then, today in pairs:
                if today is None and isinstance(then, dict) and self._is_telling(steps):
                    self.retold.append(Change(spelled([*steps, name]), then, None, is_gone=True))
                else:
                    self._values((*steps, name), then, today, key, row)
        elif self._agree(steps, old, new, key, row):
            self.agreed += 1
        elif self._is_telling(steps) and not _is_changed_number(steps, old, new):
            self.retold.append(Change(spelled(steps), old, new))
        else:
            self.changes.append(Change(spelled(steps), old, new))

    def _pairs(self, steps: _Steps, old: Any, new: Any) -> list[Pair] | None:
        """Return None unless the two are lists that can be compared row by row."""
        if not (isinstance(old, list) and isinstance(new, list)):
            return None
        if self._is_other_release and have_subjects(old) and have_subjects(new):
            pairs = paired_by_subject(old, new)
            if self._is_telling(steps) or all(pair.fresh is not None for pair in pairs):
                return pairs
        if len(old) != len(new) or (self._is_telling(steps) and _names_rows(steps) and old != new):
            return None
        if steps[-1] in _RANKED_NAMES:
            old, new = sorted(old, key=str), sorted(new, key=str)
        return paired_by_name(old, new)

    def _agree(self, steps: _Steps, old: Any, new: Any, key: str, row: Mapping[str, Any]) -> bool:
        if type(old) is type(new) and old == new:
            return True
        if not (is_number(old) and is_number(new)):
            return False
        tolerance = self._tolerance
        if tolerance >= DEFAULT_TOLERANCE:
            tolerance = max(tolerance, _LEAST_TOLERANCES.get(steps[0], 0.0))
        if steps[0] == "residual_quartiles":
            # Residuals are rounded on the outcome's scale, which may be far larger than their own.
            margin = tolerance * abs(row.get("max") or 0)
            return math.isclose(old, new, rel_tol=tolerance, abs_tol=margin)
        return is_close(old, new, key=key, row=row, ss_total=self._ss_total, tolerance=tolerance)

    def _is_telling(self, steps: _Steps) -> bool:
        """Say whether this is a place that the two releases were free to fill differently."""
        within_report = steps[2:] if steps[:1] == (POOLED,) else steps
        return self._is_other_release and bool(within_report) and within_report[0] in TELLING

    def _is_about_something_else(
        self, steps: _Steps, old: Mapping[str, Any], new: Mapping[str, Any]
    ) -> bool:
        is_refit = (
            old.get("analysis") in ("without", "flagged")
            or "estimate_without" in old
            or steps[0] == "mediation_sensitivity"
        )
        is_other_term = "term" in old and old["term"] != new.get("term")
        return is_other_term or (is_refit and self._omits_other_rows)


def _is_changed_number(steps: _Steps, old: Any, new: Any) -> bool:
    """A check of assumptions holds some numbers only while its verdict quotes them."""
    if not is_number(old) or _names_rows(steps):
        return False
    return is_number(new) or steps[0] != "diagnostics"


def _names_rows(steps: _Steps) -> bool:
    """Say whether the numbers here point to the rows that a report singles out."""
    return steps[-1] in (*_OMISSIONS, "named_rows")


def _release(report: Mapping[str, Any]) -> tuple[Any, Any]:
    return report.get("format"), _part(report, "versions").get("twicefit")


def _part(report: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    part = report.get(key)
    return part if isinstance(part, dict) else {}
