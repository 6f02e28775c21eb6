"""What the user asked for, read and bound to the data but not yet fitted."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.locations import is_file_name, located
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import Table
from twicefit.formulas.language.levels import known_levels
from twicefit.formulas.model.binding import bind_to_sample
from twicefit.formulas.model.paths import PathModels, bind_paths, specify_paths
from twicefit.formulas.model.records import Model, NewRows
from twicefit.formulas.model.specification import specify
from twicefit.formulas.sample.preparation import Preparation, prepare
from twicefit.formulas.sample.selection import select_sample
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.repeats import with_repeats

from .new_cases import read_cases
from .options import Options


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    formula: str
    """As typed."""
    options: Options
    folder: Path
    """What the paths in `options` are relative to."""
    table: Table
    models: tuple[Model, ...]
    paths: PathModels | None
    """The further models of a mediation."""
    names: Names
    asked_rows: tuple[NewRows, ...]
    files: tuple[Path, ...]
    """Every file that was read."""

    @classmethod
    def of(cls, formula: str, data: Any, options: Options, *, folder: Path = Path()) -> Problem:
        if not isinstance(formula, str):
            raise InputError('The formula comes first, as text: twicefit.fit("y ~ x", data).')
        options.check()
        return cls.on(formula, open_table(data, options, folder=folder), options, folder=folder)

    @classmethod
    def on(cls, formula: str, table: Table, options: Options, *, folder: Path = Path()) -> Problem:
        """Bind to a table that is already open, as several models of one file do."""
        options.check_columns(table.names)
        preparation = preparation_of(table, options)
        known = preparation.names
        steps: dict[str, Any] = {"then": options.then, "reference": options.reference}
        paths = None
        if options.mediator:
            paths = specify_paths(formula, known, options.mediator, focal=options.focal, **steps)
        specification = (
            paths.outcome if paths else specify(formula, known, family=options.family, **steps)
        )
        expressions = (paths or specification).expressions
        sample = select_sample(
            table,
            expressions,
            weights=options.weights,
            clusters=options.cluster,
            absorbed=specification.formula.absorbed,
            preparation=preparation,
            labelled_levels=_labelled_levels(options.label),
        )
        models = bind_to_sample(specification, sample)
        model = models[-1]
        _check_labels([*options.label, *options.unit], known, model)
        files = [
            located(str(item), folder) for item in options.predict if is_file_name(item, folder)
        ]
        names = Names(
            columns={**sample.every_column, **sample.columns},
            labels=options.label,
            units=options.unit,
            cases=options.cases,
        )
        return cls(
            formula=formula,
            options=options,
            folder=folder.absolute(),
            table=table,
            models=models,
            paths=bind_paths(paths, sample) if paths else None,
            names=with_repeats(names, model),
            asked_rows=read_cases(options.predict, model, options, folder),
            files=tuple(path.absolute() for path in [model.sample.source.path, *files] if path),
        )

    @property
    def columns_used(self) -> Collection[str]:
        return self.models[-1].sample.every_column.keys()

    def new_rows(self, cases: Any) -> tuple[NewRows, ...]:
        items = cases if isinstance(cases, list | tuple) else [cases]
        if not items:
            raise InputError("There are no new rows to predict for. Give at least one.")
        return read_cases(items, self.models[-1], self.options, Path())


def preparation_of(table: Table, options: Options) -> Preparation:
    return prepare(
        table.names,
        define=options.define,
        scale=options.scale,
        where=options.where,
        complete=options.complete,
        duplicates=options.duplicates,
        sort=options.sort,
    )


def _labelled_levels(keys: Iterable[str]) -> dict[str, list[str]]:
    levels: dict[str, list[str]] = {}
    for key in keys:
        column, bracket, level = key.partition("[")
        if bracket and level.endswith("]"):
            levels.setdefault(column, []).append(level[:-1])
    return levels


def _check_labels(keys: list[str], columns: Sequence[str], model: Model) -> None:
    """Refuse a label for a mistyped name, which would otherwise go silently unused."""
    variables = [model.outcome, *model.variables]
    known = {*columns, *(variable.name for variable in variables)}
    for key in keys:
        if key in known or (
            key.endswith("]") and key.partition("[")[0] in known - _factor_columns(model)
        ):
            continue
        levels = [
            f"{v.sources[0]}[{level}]"
            for v in variables
            if isinstance(v, FactorVariable)
            for level in v.levels
        ]
        levels += [
            f"{name}[{level}]"
            for name, column in model.sample.columns.items()
            for level in known_levels(column)
        ]
        if key not in levels:
            remedy = nearest(key, [*columns, *levels], kind="columns")
            raise InputError(
                f"There is a label or unit for {key!r}, which is no column or level. {remedy}"
            )


def _factor_columns(model: Model) -> set[str]:
    return {v.sources[0] for v in model.variables if isinstance(v, FactorVariable)}
