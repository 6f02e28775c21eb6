"""What the user asked for, read and bound to the data but not yet fitted."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.locations import is_file_name, located
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import NumericColumn, Table
from twicefit.formulas.language.levels import known_levels
from twicefit.formulas.model.binding import bind_to_sample
from twicefit.formulas.model.new_rows import new_rows
from twicefit.formulas.model.paths import PathModels, bind_paths, specify_paths
from twicefit.formulas.model.records import Model, NewRows
from twicefit.formulas.model.specification import specify
from twicefit.formulas.sample.preparation import Preparation, prepare
from twicefit.formulas.sample.selection import select_sample
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.style.names import Names

from .options import Options, split_pairs

_BETWEEN_PAIRS = re.compile(r",(?=(?:\s*`[^`]*`\s*|[^,`]*)=)")
_NUMBER_WITH_COMMA = re.compile(r"[-+\d.]+(, ?[-+\d.]+)+")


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
        )
        models = bind_to_sample(specification, sample)
        model = models[-1]
        _check_labels([*options.label, *options.unit], known, model)
        files = [
            located(str(item), folder) for item in options.predict if is_file_name(item, folder)
        ]
        return cls(
            formula=formula,
            options=options,
            folder=folder.absolute(),
            table=table,
            models=models,
            paths=bind_paths(paths, sample) if paths else None,
            names=Names(
                columns={**sample.every_column, **sample.columns},
                labels=options.label,
                units=options.unit,
                cases=options.cases,
            ),
            asked_rows=tuple(_read_rows(item, model, options, folder) for item in options.predict),
            files=tuple(path.absolute() for path in [model.sample.source.path, *files] if path),
        )

    @property
    def columns_used(self) -> Collection[str]:
        return self.models[-1].sample.every_column.keys()

    def new_rows(self, cases: Any) -> list[NewRows]:
        items = cases if isinstance(cases, list | tuple) else [cases]
        if not items:
            raise InputError("There are no new rows to predict for. Give at least one.")
        return [_read_rows(item, self.models[-1], self.options, Path()) for item in items]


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


def _read_rows(item: Any, model: Model, options: Options, folder: Path) -> NewRows:
    if model.absorbed:
        raise InputError(
            "A prediction needs the fixed effects, which '|' absorbs and does not estimate. Leave "
            "out the prediction, or enter the groups as terms: y ~ x + factor(group)."
        )
    # A file of new rows is written like the data, but has its own sheet and header. Typed values
    # have a decimal point, since commas separate them.
    settings = ReadSettings(
        encoding=options.encoding,
        decimal=options.decimal,
        dates=options.dates,
        missing=options.missing,
        keep=options.keep,
        read_as=options.read_as,
        as_is=options.as_is,
    )
    if isinstance(item, str) and not is_file_name(item, folder):
        item = _typed_case(item, model)
    elif (
        getattr(item, "ndim", None) == 1
        and hasattr(item, "to_dict")
        and item.name not in model.sample.columns
    ):
        item = item.to_dict()  # One row of a frame.
    if isinstance(item, Mapping):
        lists = {name for name, cells in item.items() if isinstance(cells, list) or np.ndim(cells)}
        length = max((len(item[name]) for name in lists), default=1)
        item = {name: cells if name in lists else [cells] * length for name, cells in item.items()}
        settings = ReadSettings(
            decimal="point",
            dates=options.dates,
            keep=options.keep,
            read_as=options.read_as,
            as_is=options.as_is,
            rows=length or None,
        )
    return new_rows(model, open_table(item, settings, folder=folder))


def _typed_case(text: str, model: Model) -> dict[str, str]:
    case = split_pairs(_BETWEEN_PAIRS.split(text))
    for name, value in case.items():
        column = model.sample.every_column.get(name)
        if isinstance(column, NumericColumn) and _NUMBER_WITH_COMMA.fullmatch(value):
            raise InputError(
                f"{name}={value} can be read in several ways. Write one number, with a decimal "
                "point and no commas, and give each further case its own --predict."
            )
    return case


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
