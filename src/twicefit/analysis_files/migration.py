"""Carry stored files of format 1 forward, so that they give the numbers that they gave."""

from collections.abc import Mapping
from typing import Any

from twicefit.formulas.fit.covariance import textbook_kind
from twicefit.output import SEVERAL

from .entries import MODEL

_UNCLUSTERED_CHECKS = ("sensitivity", "sensitivity_omitted_rows")


def with_textbook_errors(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Name a model's errors, so that they are not chosen from the data."""
    return {**keywords, "se": keywords.get("se") or textbook_kind(bool(keywords.get("cluster")))}


def migrated_keywords(kind: str, keywords: Mapping[str, Any], *, has_data: bool) -> dict[str, Any]:
    """In format 1 the errors were a textbook's, the checks fewer, and no value was questioned."""
    pinned = {"legacy": True, **with_textbook_errors(keywords)} if kind == MODEL else dict(keywords)
    return {"as_is": True, **pinned} if has_data else pinned


def migrated_report(content: dict[str, Any]) -> dict[str, Any]:
    """Return a JSON report of format 1 in today's terms. Its format number stays."""
    if isinstance(several := content.get(SEVERAL), dict):
        reports = {
            name: migrated_report(each) if isinstance(each, dict) else each
            for name, each in several.items()
        }
        return content | {SEVERAL: reports}
    if not isinstance(content.get("options"), dict):
        return content
    kind, has_data = content.get("kind", MODEL), bool(content.get("data"))
    report = content | {"options": migrated_keywords(kind, content["options"], has_data=has_data)}
    if report.get("standard_errors") == "cluster":
        report["standard_errors"] = "cr1"
        report = _without_withdrawn(report)
    return report


def _without_withdrawn(report: dict[str, Any]) -> dict[str, Any]:
    """Leave out the checks that ignored a model's clusters, and are no longer made."""
    kept = {key: value for key, value in report.items() if key not in _UNCLUSTERED_CHECKS}
    diagnostics = kept.get("diagnostics")
    is_panel = str(report["options"].get("cluster")) in str(report.get("formula"))
    if is_panel and isinstance(diagnostics, dict) and isinstance(diagnostics.get("verdicts"), dict):
        kept["diagnostics"] = _less_influence(diagnostics) | {
            "verdicts": _less_influence(diagnostics["verdicts"])
        }
    return kept


def _less_influence(checks: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in checks.items() if key != "influence"}
