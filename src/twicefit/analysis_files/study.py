"""`twicefit.run` and the results that it returns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.locations import located
from twicefit.formulas.inference.pooled import Pooled
from twicefit.output import SEVERAL, Excerpt, Output, jsonable
from twicefit.provenance import needed_part
from twicefit.reporting.document.blocks import Block, Document, Section
from twicefit.reporting.document.combination import combine
from twicefit.validation.snapshots.drift import POOLED

from .entries import MODEL
from .loading import blaming
from .overviews import overviews, pooled_numbers
from .plan import Plan, read_plan
from .runner import OpenTables, Runner

_Kind = TypeVar("_Kind", bound=Block)


def run(path: str | PathLike[str], **options: Any) -> "Study":
    """Run an analysis file. The keywords are those of `fit`, and override the file's.

    Nothing is written until `report()` is called.
    """
    return Study(read_plan(located(path), options))


class Study(Output):
    """The results of an analysis file. `study["name"]` is one model's or calculation's result."""

    def __init__(self, plan: Plan, tables: OpenTables | None = None) -> None:
        if not plan.entries:
            raise InputError(f'{plan.path}: There is nothing to run. Add: formula = "y ~ x"')
        self._plan = plan
        self._results: dict[str, Output] = {}
        # The working folder may change before the report is written.
        self._anchored = replace(plan, path=plan.path.absolute())
        runner = Runner(plan.path.parent, tables)
        for name, entry in plan.entries.items():
            with blaming(self._plan.place(name)):
                self._results[name] = runner.run(entry)
        models = [name for name, entry in plan.entries.items() if entry.kind == MODEL]
        style = str(plan.entries[models[0]].keywords.get("style")).lower() if models else None
        self._is_chapter = len(plan.entries) > 1 and style not in (None, "course")

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __getitem__(self, name: str) -> Any:
        if name not in self._results:
            raise InputError(f"There is no analysis {name!r}. {nearest(name, self, kind='names')}")
        return self._results[name]

    def apa(self, key: str = "results") -> Excerpt:
        """Return all the Results, or one passage. Among several analyses, its key is NAME.KEY."""
        if key != "results" or len(self._results) == 1 or self._is_chapter:
            return super().apa(key)
        parts = [Output.apa(self, f"{name}.results") for name in self]
        return Excerpt(tuple(block for part in parts for block in part.blocks))

    def report(self, *paths: str | PathLike[str], replace: bool = False) -> None:
        """Write the report to each path or, given none, to the file's `outputs`."""
        super().report(*(paths or self._anchored.output_paths()), replace=replace)

    def contents(self) -> dict[str, list[str]]:
        """List the keys that `apa`, `table` and `figure` accept."""
        keys = super().contents()
        for name, result in self._results.items() if self._is_chapter else ():
            keys["apa"].append(name)
            for kind, own in result.contents().items():
                keys[kind] = list(dict.fromkeys([*keys[kind], *(f"{name}.{k}" for k in own)]))
        return keys

    def _find(self, key: str, *kinds: type[_Kind]) -> _Kind:
        """A part that the chapter tells once for all models is also in each one's own report."""
        if self._is_chapter and key not in self._keyed(*kinds):
            for name, result in self._results.items():
                if key == name and Section in kinds:
                    return super()._find(f"{name}.results", *kinds)
                own = key.removeprefix(f"{name}.")
                if own != key and own in result._keyed(*kinds):
                    return result._find(own, *kinds)
        return super()._find(key, *kinds)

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
        whole = {"format": first["format"], "title": self._plan.title, SEVERAL: each}
        return whole | ({POOLED: pooled_numbers(self._overviews)} if self._is_chapter else {})

    @cached_property
    def _overviews(self) -> dict[str, Pooled]:
        return overviews(self._results)

    def _compose(self) -> Document:
        if self._is_chapter:
            from .chapter import chapter  # It loads statsmodels, which calculations do without.

            return chapter(self._plan, self._results, self._overviews)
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
