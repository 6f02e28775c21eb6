"""What it takes to run an analysis again: for a reader as a command, and for `check` as JSON."""

from __future__ import annotations

import os
import platform
import shlex
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twicefit.formulas.common.keywords import as_flags, changed
from twicefit.formulas.common.locations import is_file_name, located
from twicefit.formulas.data.table import DATA_FRAME, R_DATA, STANDARD_INPUT, Source
from twicefit.reporting.sections.reproduction import Provenance

from . import __version__
from .output import jsonable

if TYPE_CHECKING:
    from .problem import Problem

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
    path = relative(source.path, folder) if source.path else source.name if is_packaged else None
    return {"data": {"path": path, "checksum": source.checksum}, **record}


def relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # No relative path leads to another Windows drive.
    return (
        Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    ).as_posix()


def printed_provenance(problem: Problem) -> Provenance:
    source, options = problem.models[-1].sample.source, changed(problem.options)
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
    source, options = problem.models[-1].sample.source, changed(problem.options)
    if "predict" in options:
        options["predict"] = [
            relative(located(item, problem.folder), folder)
            if is_file_name(item, problem.folder)
            else item
            for item in options["predict"]
        ]
    return stored_provenance(source, {"formula": problem.formula, **options}, folder)
