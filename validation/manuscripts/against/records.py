"""An analysis's JSON as the results that a manuscript could print.

Rows are known by their keys, so a new list in the JSON needs nothing here.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from twicefit.validation import json_paths
from twicefit.validation.manuscripts.notation import Role, TestName

from .descriptions import described
from .names import Name, names_in

_ROLES: dict[str, Role] = {
    "estimate": "estimate",
    "std_error": "se",
    "statistic": "statistic",
    "f_statistic": "statistic",
    "df": "df",
    "df_model": "df",
    "df_error": "df_error",
    "p_value": "p",
    "n": "n",
    "r": "r",
    "beta": "beta",
    "odds_ratio": "ratio",
    "r_squared": "r_squared",
    "adj_r_squared": "adj_r_squared",
    "delta_r_squared": "delta_r_squared",
    "sr_squared": "sr_squared",
    "f_squared": "f_squared",
    "partial_eta_squared": "partial_eta_squared",
    "eta_squared": "eta_squared",
    "sum_sq": "sum_sq",
    "mean_sq": "mean_sq",
    "error_mean_sq": "error_mean_sq",
    "mean": "mean",
    "sd": "sd",
}
_NAMING_KEYS = ("term", "variable", "level", "pair", "finding", "added")
_NOT_RESULTS = frozenset({"cross_check", "options", "data", "versions", "effect_sizes", "work"})
_CORE = ("coefficients", "fit", "terms", "anova", "steps", "descriptives", "correlations")
_OF_TERMS = ("coefficients", "terms", "associations", "joint_tests", "contrasts", "sensitivity")
_SIDE = ("diagnostics", "sensitivity", "bootstrap", "permutation")


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    analysis: str
    path: str
    description: str
    view: str = ""
    """Which of the ways to print one row: "F" for a t squared, "change" for a larger step."""
    values: Mapping[Role, float]
    test: TestName | None
    intervals: Mapping[Role, tuple[float, float]]
    """By what they belong to."""
    level: float
    names: frozenset[Name]
    outcome: frozenset[Name]
    is_reversible: bool
    """A difference between groups, which may be told in either direction."""

    @property
    def family(self) -> str:
        return self.path.partition(".")[0]

    @property
    def table(self) -> tuple[str, str, str]:
        """Shared by the rows of one kind from one model, which a step of a hierarchy is too."""
        return self.analysis, self.family, self.path.partition(" | step ")[2]

    @property
    def rank(self) -> int:
        """Among records that fit equally well, the lowest is meant."""
        if self.family in _CORE:
            return 0
        return 2 if self.family in _SIDE else 1

    @property
    def key(self) -> tuple[str, str, str]:
        return self.analysis, self.path, self.view


def records_of(analysis: str, numbers: Mapping[str, Any]) -> list[Record]:
    labels = _mapping(_mapping(numbers.get("options")).get("label"))
    outcome = names_in(str(numbers.get("formula") or "").partition("~")[0], labels)
    level, fit = numbers.get("level"), _mapping(numbers.get("fit"))
    records = []
    for steps, row in _rows(_completed(numbers), ()):
        if steps and steps[0] in _OF_TERMS:  # Its sentence often ends with the whole model's R².
            row = {key: fit.get(key) for key in ("r_squared", "adj_r_squared")} | dict(row)
        values = {role: row[key] for key, role in _ROLES.items() if _is_number(row.get(key))}
        term = ":".join(row[key] for key in _NAMING_KEYS if isinstance(row.get(key), str))
        record = Record(
            analysis=analysis,
            path=json_paths.spelled(steps) or "the result",
            description=described(_as_told(steps, row), labels, analysis),
            values=values,
            test=_test(row, values),
            intervals=_intervals(row, values),
            level=level if isinstance(level, float) else 0.95,
            names=frozenset() if steps[:1] == ("anova",) else names_in(term, labels),
            outcome=outcome,
            is_reversible=row.get("versus") is not None,
        )
        if values.keys() - {"n", "df", "df_error"}:
            records += [record, *_other_views(record, row)]
    return records


def _as_told(steps: tuple[str, ...], row: Mapping[str, Any]) -> tuple[str, ...]:
    """The JSON knows a step by its formula, and an author by its number."""
    return ("steps", str(row["step"])) if steps[:1] == ("steps",) and "step" in row else steps


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Mapping[str, Any]]:
    return list(map(_mapping, value)) if isinstance(value, list) else []


def _completed(numbers: Mapping[str, Any]) -> dict[str, Any]:
    """Bring together what the JSON keeps apart and a manuscript prints as one result."""
    sizes = {str(row.get("term")): row for row in _list(numbers.get("effect_sizes"))}
    fit = _mapping(numbers.get("fit"))
    test = {key: fit.get(key) for key in ("f_statistic", "df_error", "p_value")}
    is_classical = numbers.get("standard_errors") == "classical"
    ss, df = fit.get("ss_error"), fit.get("df_residual")
    error = {"error_mean_sq": ss / df} if ss and df and _is_number(ss) and _is_number(df) else {}
    steps = _list(numbers.get("steps"))
    formulas = ["", *(str(row.get("formula")).partition("~")[2] for row in steps)]
    return {
        **numbers,
        "steps": [
            {**row, "added": after.removeprefix(before)} if before else row
            for row, (before, after) in zip(steps, pairwise(formulas), strict=True)
        ],
        "terms": [{**row, **error} for row in _list(numbers.get("terms"))],
        "coefficients": [
            {**row, **sizes.get(str(row.get("term")), {})}
            for row in _list(numbers.get("coefficients"))
        ],
        "fit": {**fit, **error, **_mapping(numbers.get("r_squared_interval"))},
        "anova": [
            {**row, **test} if row.get("term") == "Model" and is_classical else row
            for row in _list(numbers.get("anova"))
        ],
    }


def _rows(part: Any, steps: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Mapping[str, Any]]]:
    if isinstance(part, dict):
        yield steps, part
        for key, item in part.items():
            if key not in _NOT_RESULTS:
                yield from _rows(item, (*steps, key))
    elif isinstance(part, list) and part and isinstance(part[0], dict):
        for name, item in zip(json_paths.row_names(part), part, strict=True):
            yield from _rows(item, (*steps, name))


def _test(row: Mapping[str, Any], values: Mapping[Role, float]) -> TestName | None:
    if "statistic" not in values:
        return None
    if values.keys() & {"estimate", "r"} and row.get("test") != "F":
        return "t" if "df" in values else "z"
    if "df_error" in values:
        return "F"
    return "chi2" if "df" in values else None


def _intervals(
    row: Mapping[str, Any], values: Mapping[Role, float]
) -> dict[Role, tuple[float, float]]:
    owners: tuple[Role, ...] = ("estimate", "r", "r_squared", "mean")
    owner = next((role for role in owners if role in values), None)
    intervals: dict[Role, tuple[float, float]] = {}
    if owner and (limits := _limits(row, "conf")):
        intervals[owner] = limits
        if "ratio" in values and max(limits) < 700:
            intervals["ratio"] = math.exp(limits[0]), math.exp(limits[1])
    if limits := _limits(row, "beta"):
        intervals["beta"] = limits
    return intervals


def _limits(row: Mapping[str, Any], prefix: str) -> tuple[float, float] | None:
    limits: Any = row.get(f"{prefix}_low"), row.get(f"{prefix}_high")
    return limits if all(map(_is_number, limits)) else None


def _other_views(record: Record, row: Mapping[str, Any]) -> Iterator[Record]:
    values = record.values
    if record.test in ("t", "z") and abs(values["statistic"]) < 1e100:
        squared: dict[Role, float] = {**values, "statistic": values["statistic"] ** 2, "df": 1}
        if record.test == "t":
            yield replace(record, view="F", test="F", values=squared | {"df_error": values["df"]})
        else:
            yield replace(record, view="chi2", test="chi2", values=squared)
    if _is_number(row.get("change")) and (limits := _limits(row, "change")):
        changed: dict[Role, float] = {r: v for r, v in values.items() if r != "se"}
        changed["estimate"] = row["change"]
        if _is_number(row.get("change_std_error")):
            changed["se"] = row["change_std_error"]
        yield replace(record, view="change", values=changed, intervals={"estimate": limits})
        if row.get("change_scale") == "ratio":
            as_ratio: dict[Role, float] = {**values, "ratio": row["change"]}
            yield replace(record, view="ratio", values=as_ratio, intervals={"ratio": limits})
    for kind in ("bca", "normal"):
        if limits := _limits(row, kind):
            yield replace(record, view=kind, intervals={"estimate": limits})
    whole: dict[str, Role] = {
        "model_statistic": "statistic",
        "model_df": "df",
        "model_p_value": "p",
    }
    if all(_is_number(row.get(key)) for key in whole):
        model = {role: row[key] for key, role in whole.items()}
        if _is_number(row.get("model_df_error")):
            model["df_error"] = row["model_df_error"]
        yield replace(record, view="model", names=frozenset(), values={**values, **model})
