"""What it takes to run an analysis again: for a reader as a command, and for `check` as JSON."""

from __future__ import annotations

import json
import platform
import shlex
from collections.abc import Callable, Collection, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from twicefit.formulas.common.keywords import as_flags, changed
from twicefit.formulas.common.locations import is_file_name, located, printable_name
from twicefit.formulas.data.table import DATA_FRAME, R_DATA, STANDARD_INPUT, Source
from twicefit.formulas.model.new_rows import input_columns
from twicefit.reporting.sections.reproduction import Provenance
from twicefit.validation.snapshots.drift import STAND_IN

from . import __version__
from .new_cases import needed_columns, needed_text
from .output import jsonable
from .problem import Problem
from .stored_paths import stored_path

_MOST_SHOWN = 2000
_LIBRARIES = ("statsmodels", "patsy", "numpy", "scipy", "pandas")


@cache
def versions() -> dict[str, str]:
    own = {"twicefit": __version__, "Python": platform.python_version()}
    return own | {library: version(library) for library in _LIBRARIES}


def stored_provenance(
    source: Source | None, options: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """The data's path is relative to `folder`, so that the two can move together."""
    record = {"options": options, "versions": versions()}
    if source is None:
        return record
    is_packaged = source.path is None and source.name.startswith(R_DATA)
    path = source.name if is_packaged else None
    if source.path:
        path = stored_path(source.path, folder, shown=source.name)
    return {"data": {"path": path, "checksum": source.checksum}, **record}


def printed_provenance(problem: Problem) -> Provenance:
    source, options = problem.models[-1].sample.source, _options_in_use(problem, printable_name)
    can_be_typed = all(isinstance(item, str) for item in problem.options.predict)
    if source.name != DATA_FRAME and can_be_typed:
        data = "-" if source.name == STANDARD_INPUT else source.name
        words = [shlex.join(["twicefit", "report", data, problem.formula]), *as_flags(options)]
        return Provenance(command=" \\\n    ".join(words), versions=versions())
    values = {name: repr(jsonable(value)) for name, value in options.items()}
    keywords = [
        f"{name}={text if len(text) < _MOST_SHOWN else name}" for name, text in values.items()
    ]
    data = "data" if source.name == DATA_FRAME else repr(source.name)
    call = ",\n    ".join([f"twicefit.fit({problem.formula!r}, {data}", *keywords])
    return Provenance(command=f"{call})", versions=versions())


def model_provenance(problem: Problem, folder: Path) -> dict[str, Any]:
    """Record the run, with paths relative to `folder` so that the two can move together."""

    def stored(name: str) -> str:
        return stored_path(located(name, problem.folder), folder, shown=printable_name(name))

    options = {"formula": problem.formula, **_options_in_use(problem, stored)}
    return stored_provenance(problem.models[-1].sample.source, options, folder)


def needed_part(
    table: Mapping[str, Any], used: Collection[str] | None, report: Mapping[str, Any]
) -> Mapping[str, Any]:
    """Return an inline table without the values that its analysis did not use.

    Row numbers stand in for the other columns, so that rows which differed still differ. A column
    keeps its name if an option mentions it.
    """
    unused = [name for name in table if used is not None and name not in used]
    if not unused:
        return table
    kept = {name: cells for name, cells in table.items() if name not in unused}
    numbers = [f"row {number}" for number, _ in enumerate(table[unused[0]], 1)]
    options = json.dumps(report["options"], ensure_ascii=False)
    named = [name for name in unused if name in options]
    return kept | dict.fromkeys([*named, STAND_IN], numbers)


def _options_in_use(problem: Problem, file_name: Callable[[str], str]) -> dict[str, Any]:
    """Return the options that were given, with only what the model needs of each new case."""
    options, needed = changed(problem.options), input_columns(problem.models[-1])
    cases: list[Any] = []
    for case in problem.options.predict:
        if is_file_name(case, problem.folder):
            cases.append(file_name(str(case)))
        elif isinstance(case, str):
            cases.append(needed_text(case, needed))
        else:
            cases.append(needed_columns(case, needed))
    return options | {"predict": cases} if cases else options
