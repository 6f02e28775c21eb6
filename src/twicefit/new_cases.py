"""Read what `--predict` was given: typed cases, mappings, frames and files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.common.locations import is_file_name
from twicefit.formulas.data.settings import ReadSettings, for_one_column
from twicefit.formulas.data.sources import open_table
from twicefit.formulas.data.table import FactorColumn, NumericColumn
from twicefit.formulas.model.new_rows import input_columns, new_rows
from twicefit.formulas.model.records import Model, NewRows

from .options import Options, split_pairs

_BETWEEN_PAIRS = re.compile(r",(?=(?:\s*`[^`]*`\s*|[^,`]*)=)")
_NUMBER_WITH_COMMA = re.compile(r"[-+\d.]+(, ?[-+\d.]+)+")


def read_cases(
    items: Sequence[Any], model: Model, options: Options, folder: Path
) -> tuple[NewRows, ...]:
    """Return the rows in their order, in as few batches as the items allow."""
    if not items:
        return ()
    if model.absorbed:
        raise InputError(
            "A prediction needs the fixed effects, which '|' absorbs and does not estimate. Leave "
            "out the prediction, or enter the groups as terms: y ~ x + factor(group)."
        )
    reader = _Reader(model, options, folder, n_items=len(items))
    parsed = [reader.parsed(item, number) for number, item in enumerate(items, 1)]
    batches: list[NewRows] = []
    for names, run in groupby(parsed, key=_names_of_single_case):
        if names:
            batches += reader.together(list(run))
        else:
            batches += map(reader.alone, run)
    return tuple(batches)


def _typed_case(text: str) -> dict[str, str]:
    """
    >>> _typed_case("age=30, town=Bath, Somerset")
    {'age': '30', 'town': 'Bath, Somerset'}
    """
    return split_pairs(_BETWEEN_PAIRS.split(text))


def needed_text(text: str, needed: set[str]) -> str:
    """Return a typed case without the values that are not needed, which may be private."""
    given = _typed_case(text)
    if given.keys() <= needed:
        return text
    pairs = [f"`{name}`={cell}" for name, cell in given.items() if name in needed]
    return ",".join(pairs) or "row=1"  # With no predictor, any column counts the cases.


def needed_columns(table: Mapping[str, Any], needed: set[str]) -> dict[str, Any]:
    """The same for cases that were given as a mapping."""
    kept = {name: cells for name, cells in table.items() if name in needed}
    return kept or {"row": list(range(1, _length(table) + 1))}


@dataclass(frozen=True)
class _Item:
    number: int
    given: Any
    data: Any
    """A mapping of cells or of columns, a frame, or a file's name."""


@dataclass(frozen=True)
class _Reader:
    model: Model
    options: Options
    folder: Path
    n_items: int

    def parsed(self, given: Any, number: int) -> _Item:
        if isinstance(given, str) and not is_file_name(given, self.folder):
            case = _typed_case(given)
            self._refuse_commas(case)
            return _Item(number, given, case)
        is_row_of_frame = (
            getattr(given, "ndim", None) == 1
            and hasattr(given, "to_dict")
            and given.name not in self.model.sample.columns
        )
        return _Item(number, given, given.to_dict() if is_row_of_frame else given)

    def together(self, cases: Sequence[_Item]) -> list[NewRows]:
        """Read single cases as one table. If that fails, halve it to find the case at fault.

        None may be: 45% and 45 can each be read, though not as one column.
        """
        if len(cases) == 1:
            return [self.alone(cases[0])]
        try:
            return [self._rows({name: [c.data[name] for c in cases] for name in cases[0].data})]
        except InputError:
            half = len(cases) // 2
        return [*self.together(cases[:half]), *self.together(cases[half:])]

    def alone(self, item: _Item) -> NewRows:
        try:
            return self._rows(item.data)
        except InputError as error:
            if self.n_items > 1:
                text = f" ({item.given})" if isinstance(item.given, str) else ""
                error.args = (f"In prediction {item.number:,}{text}: {error}",)
            raise

    def _rows(self, data: Any) -> NewRows:
        options = self.options
        shared: dict[str, Any] = {
            "dates": options.dates,
            "keep": (*options.keep, *self._kept_levels()),
            "read_as": options.read_as,
            "as_is": options.as_is,
        }
        if isinstance(data, Mapping):
            length = _length(data)
            data = {
                k: cells if _is_column(cells) else [cells] * length for k, cells in data.items()
            }
            # Typed values have a decimal point, since commas separate them.
            settings = ReadSettings(decimal="point", rows=length or None, **shared)
        else:  # A file of new rows is written like the data, but has its own sheet and header.
            settings = ReadSettings(
                encoding=options.encoding,
                decimal=options.decimal,
                missing=options.missing,
                **shared,
            )
        return new_rows(self.model, open_table(data, settings, folder=self.folder))

    def _kept_levels(self) -> Iterator[str]:
        """Keep the reader from taking two levels, such as AABB and aabb, for spellings of one."""
        if self.options.as_is:
            return
        for name in input_columns(self.model):
            if isinstance(column := self.model.sample.every_column[name], FactorColumn):
                yield from (for_one_column(name, level) for level in column.levels)

    def _refuse_commas(self, case: Mapping[str, str]) -> None:
        for name, value in case.items():
            column = self.model.sample.every_column.get(name)
            if isinstance(column, NumericColumn) and _NUMBER_WITH_COMMA.fullmatch(value):
                raise InputError(
                    f"{name}={value} can be read in several ways. Write one number, with a decimal "
                    "point and no commas, and give each further case its own --predict."
                )


def _names_of_single_case(item: _Item) -> frozenset[str] | None:
    if isinstance(item.data, Mapping) and not any(map(_is_column, item.data.values())):
        return frozenset(item.data)
    return None


def _length(table: Mapping[str, Any]) -> int:
    return max((len(cells) for cells in table.values() if _is_column(cells)), default=1)


def _is_column(cells: Any) -> bool:
    if isinstance(cells, str | float):  # The usual cells, for which np.ndim is slow.
        return False
    return isinstance(cells, list | tuple) or np.ndim(cells) > 0
