"""What it takes to run an analysis again: for a reader as a command, and for `check` as JSON."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from twicefit.formulas.data.table import DATA_FRAME, STANDARD_INPUT
from twicefit.formulas.keywords import changed
from twicefit.formulas.paths import located
from twicefit.reporting.reproduction import Provenance

from .output import jsonable
from .problem import Problem, is_file_name
from .run_record import relative, run_record, versions

_MOST_SHOWN = 2000


def provenance(problem: Problem) -> Provenance:
    source, options = problem.models[-1].sample.source, changed(problem.options)
    can_be_typed = all(isinstance(item, str) for item in problem.options.predict)
    if source.name != DATA_FRAME and can_be_typed:
        data = "-" if source.name == STANDARD_INPUT else source.name
        words = [shlex.join(["twicefit", "report", data, problem.formula]), *_flags(options)]
        return Provenance(command=" \\\n    ".join(words), versions=versions())
    values = {name: repr(jsonable(value)) for name, value in options.items()}
    keywords = [
        f"{name}={text if len(text) < _MOST_SHOWN else name}" for name, text in values.items()
    ]
    data = "data" if source.name == DATA_FRAME else repr(source.name)
    call = ",\n    ".join([f"twicefit.fit({problem.formula!r}, {data}", *keywords])
    return Provenance(command=f"{call})", versions=versions())


def snapshot(problem: Problem, folder: Path) -> dict[str, Any]:
    """Record the run, with paths relative to `folder` so that the two can move together."""
    source, options = problem.models[-1].sample.source, changed(problem.options)
    if "predict" in options:
        options["predict"] = [
            relative(located(item, problem.folder), folder)
            if is_file_name(item, problem.folder)
            else item
            for item in options["predict"]
        ]
    return run_record(source, {"formula": problem.formula, **options}, folder)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            yield flag
            continue
        if isinstance(value, Mapping):
            value = tuple(
                f"{f'`{key}`' if '=' in key else key}={text}" for key, text in value.items()
            )
        for item in map(str, value if isinstance(value, tuple) else [value]):
            yield f"{flag}{'=' if item.startswith('-') else ' '}{shlex.quote(item)}"
