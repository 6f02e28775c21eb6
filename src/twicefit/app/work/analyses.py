"""Between the analysis as the page holds it and an analysis file, in both directions."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path, PureWindowsPath
from typing import Any, Self

import tomli_w

from twicefit.analysis_files.entries import MODEL
from twicefit.analysis_files.loading import TOML_FORMAT, blaming, load_toml
from twicefit.analysis_files.plan import read_plan
from twicefit.app.controls import READING, SHARED
from twicefit.app.mistakes import page_options
from twicefit.app.uploads import plain_name
from twicefit.formulas.common.errors import InputError, some
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.data.settings import ReadSettings
from twicefit.options import Options

_NOT_IN_A_NAME = re.compile(r"[^\w-]")


@dataclass(frozen=True, kw_only=True)
class _Model:
    name: str = MODEL
    formula: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PageAnalysis:
    """It has no key that could name a file: the data are the job's, and nothing is an output."""

    shared: Mapping[str, Any] = field(default_factory=dict)
    models: tuple[Mapping[str, Any], ...] = ()
    about: str = ""
    same_rows: bool = False
    compare: Mapping[str, Any] | bool | None = None

    @classmethod
    def of(cls, given: Any) -> Self:
        return configured(cls, given if isinstance(given, Mapping) else {})

    @property
    def reading(self) -> ReadSettings:
        return configured(ReadSettings, {k: v for k, v in self.shared.items() if k in READING})

    def toml(self, data: str) -> str:
        heading = {key: value for key in ("about", "same_rows") if (value := getattr(self, key))}
        content = {"format": TOML_FORMAT, "data": data, **heading, **_checked(self.shared)}
        models = [configured(_Model, each) for each in self.models]
        tables = {each.name: {"formula": each.formula, **_checked(each.options)} for each in models}
        first = next(iter(tables.values()), {})
        if len(tables) == 1 and not first.keys() & content.keys():
            return tomli_w.dumps(content | first)
        if self.compare is not None and len(tables) > 1 and content.get("style") != "course":
            content["compare"] = self.compare
        return tomli_w.dumps(content | {"models": tables})


def opened_analysis(path: Path) -> dict[str, Any]:
    """Read an uploaded analysis file. Of a path in it, only the last name is used, as a hint."""
    plan = read_plan(path, {})
    entries = {name: entry for name, entry in plan.entries.items() if entry.kind == MODEL}
    sources = [entry.data for entry in entries.values()]
    with blaming(path):
        if not entries:
            raise InputError("It holds no model, and the page does not run calculations.")
        if any(source != sources[0] for source in sources):
            raise InputError(
                "Its models use different data, and the page holds one file. Split it by data file."
            )
        models: list[dict[str, Any]] = []
        for name, entry in entries.items():
            keywords = dict(entry.keywords)
            formula = str(keywords.pop("formula", ""))
            name = _NOT_IN_A_NAME.sub("_", name)
            while any(name == model["name"] for model in models):
                name += "_"
            models.append({"name": name, "formula": formula, "options": _checked(keywords)})
    shared = _take_shared([model["options"] for model in models])
    left_out = [f"the calculation {name!r}" for name in plan.entries if name not in entries]
    compare = load_toml(path).get("compare")
    if compare and [model["name"] for model in models] != list(entries):
        compare = None
        left_out.append("the tables of models")
    if plan.claims:
        left_out.append("the claims")
    is_named = isinstance(sources[0], str) and sources[0] != "-"
    return {
        "analysis": {
            "shared": shared | ({"title": plan.title} if plan.title else {}),
            "models": models,
            "about": plan.about,
            "compare": compare,
            "same_rows": any(e.sharing and e.sharing.same_rows for e in entries.values()),
        },
        "data_name": plain_name(sources[0]) if is_named else None,
        "table": _as_csv(sources[0]) if isinstance(sources[0], dict) else None,
        "left_out": some(left_out),
    }


def _checked(keywords: Mapping[str, Any]) -> dict[str, Any]:
    given = {key.replace("-", "_"): value for key, value in keywords.items() if value is not None}
    for case in configured(Options, given).predict:
        if isinstance(case, str) and _may_be_a_path(case):
            raise InputError(
                f"{case!r} is not a case, and the page opens no file by name. Write each of the "
                "--predict as values, such as age=30, group=control."
            )
    return page_options(given)


def _may_be_a_path(case: str) -> bool:
    """Any other text leads into the job's own folder, on every system."""
    path = PureWindowsPath(case)
    return "=" not in case or bool(path.anchor) or case.startswith("~") or ".." in path.parts


def _take_shared(models: list[dict[str, Any]]) -> dict[str, Any]:
    """Move out of the models whatever they agree on, among the options that the page shares."""
    shared: dict[str, Any] = {}
    for name in (name for name in SHARED if name != "title" or len(models) == 1):
        first, *others = values = [options.get(name) for options in models]
        if first is not None and all(value == first for value in others):
            shared[name] = first
            for options in models:
                del options[name]
        elif isinstance(first, dict) and all(isinstance(value, dict) for value in others):
            shared[name] = {
                key: item
                for key, item in first.items()
                if all(other and other.get(key) == item for other in others)
            }
            for options, value in zip(models, values, strict=True):
                options[name] = {k: v for k, v in (value or {}).items() if k not in shared[name]}
    return shared


def _as_csv(columns: Mapping[str, Any]) -> str:
    """Turn a table that is written in the analysis file into a file of data."""
    try:
        rows = list(zip(*columns.values(), strict=True))
    except (TypeError, ValueError):
        raise InputError("Each column of 'data' must be a list, and all of one length.") from None
    text = StringIO()
    csv.writer(text).writerows([columns, *rows])
    return text.getvalue()
