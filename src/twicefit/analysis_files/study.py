"""`twicefit.run` and the results that it returns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.locations import located
from twicefit.output import Excerpt, Output, jsonable
from twicefit.provenance import needed_part
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.document.combination import combine

from .entries import Runner
from .loading import blaming
from .migration import SEVERAL
from .plan import Plan, read_plan


def run(path: str | PathLike[str], **options: Any) -> "Study":
    """Run an analysis file. The keywords are those of `fit`, and override the file's.

    Nothing is written until `report()` is called.
    """
    return Study(read_plan(located(path), options))


class Study(Output):
    """The results of an analysis file. `study["name"]` is one model's or calculation's result."""

    def __init__(self, plan: Plan) -> None:
        if not plan.entries:
            raise InputError(f'{plan.path}: There is nothing to run. Add: formula = "y ~ x"')
        self._plan, self._results = plan, {}
        # The working folder may change before the report is written.
        self._anchored = replace(plan, path=plan.path.absolute())
        runner = Runner(plan.path.parent)
        for name, entry in plan.entries.items():
            with blaming(self._plan.place(name)):
                self._results[name] = runner.run(entry)

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __getitem__(self, name: str) -> Any:
        if name not in self._results:
            raise InputError(f"There is no analysis {name!r}. {nearest(name, self, kind='names')}")
        return self._results[name]

    def apa(self, key: str = "results") -> Excerpt:
        """Return all the Results, or one passage. Among several analyses, its key is NAME.KEY."""
        if key != "results" or len(self._results) == 1:
            return super().apa(key)
        parts = [Output.apa(self, f"{name}.results") for name in self]
        return Excerpt(tuple(block for part in parts for block in part.blocks))

    def report(self, *paths: str | PathLike[str], replace: bool = False) -> None:
        """Write the report to each path or, given none, to the file's `outputs`."""
        super().report(*(paths or self._anchored.output_paths()), replace=replace)

    def _numbers(self) -> Mapping[str, Any]:
        return self.to_dict()

    def _json(self, folder: Path) -> dict[str, Any]:
        each = {}
        for name, result in self._results.items():
            with blaming(self._plan.place(name)):
                each[name] = stored(result, self._plan.entries[name].data, folder)
        first = next(iter(each.values()))
        if len(each) == 1:
            return first
        return {"format": first["format"], "title": self._plan.title, SEVERAL: each}

    def _compose(self) -> Document:
        documents = {}
        for name, result in self._results.items():
            with blaming(self._plan.place(name)):
                documents[name] = result.document
        return combine(documents, title=self._plan.title, about=self._plan.about)

    def _inputs(self) -> tuple[Path, ...]:
        read = (path for result in self._results.values() for path in result._inputs())
        return (self._anchored.path, *read)


def stored(result: Output, columns: Any, folder: Path) -> dict[str, Any]:
    """Return a result's JSON. An inline table goes into it, so that it can be rerun."""
    content = result._json(folder)
    if isinstance(columns, dict):
        content["data"]["columns"] = jsonable(needed_part(columns, result._columns_used(), content))
    return content
