"""`twicefit check` as assertions, for pytest or any other test runner."""

from os import PathLike
from typing import Any

from twicefit.analysis_files.loading import blaming, load_json
from twicefit.analysis_files.study import Study
from twicefit.checking.checks import Paths, check, check_tolerance
from twicefit.checking.consequences import explained_drift
from twicefit.checking.snapshots import analyses, pooled_outcomes
from twicefit.formulas.common.locations import located
from twicefit.reporting.sections.checks.report import brief_text, check_report
from twicefit.validation.outcomes import SnapshotOutcome
from twicefit.validation.snapshots.drift import DEFAULT_TOLERANCE, compare

from .output import Output

__all__ = ["assert_matches", "assert_reproduces"]


def assert_reproduces(
    paths: Paths, *, tolerance: float = DEFAULT_TOLERANCE, data: Any = None
) -> None:
    """Fail, with a table of what differs, unless `twicefit.check` passes."""
    __tracebackhide__ = True
    checks = check(paths, tolerance=tolerance, data=data)
    if not checks.passed:
        raise AssertionError(f"\n{checks!r}")


def assert_matches(
    result: Output, snapshot: str | PathLike[str], *, tolerance: float = DEFAULT_TOLERANCE
) -> None:
    """Fail unless a result in hand has the numbers and the data of a JSON report.

    `result.report(snapshot)` writes the report for the first time, or accepts new values.
    """
    __tracebackhide__ = True
    check_tolerance(tolerance)
    with blaming(snapshot):
        content = load_json(located(snapshot))
    today = result.to_dict()
    stored, fresh = analyses(content), analyses(today)
    outcomes = []
    for name, old in stored.items():
        if name in fresh:
            part = result[name] if name and isinstance(result, Study) else result
            drift = explained_drift(old, fresh[name], part, tolerance)
        else:
            drift = compare(old, {}, tolerance)
        outcomes.append(SnapshotOutcome(file=str(snapshot), name=name, comparison=drift))
    if not any(outcome.fails for outcome in outcomes):
        outcomes += pooled_outcomes(str(snapshot), content, today, tolerance)
    if any(outcome.fails for outcome in outcomes):
        raise AssertionError(f"\n{brief_text(check_report(outcomes))}")
