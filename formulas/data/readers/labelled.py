"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyreadstat

from twicefit.formulas.common.errors import some
from twicefit.formulas.data.cells.columns import column_of_objects
from twicefit.formulas.data.cells.untyped import Request, text_of
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column, FactorColumn

from .base import BaseTable, reading_as
from .content import Content

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


class LabelledTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings, kind: str) -> None:
        self._content, self._kind = content, kind
        self._options = {"encoding": settings.encoding} if settings.encoding else {}
        # Only on this request does the library tell which codes an SPSS file declares missing.
        declared = {"user_missing": True} if kind == "sav" else {}
        _, self._meta = self._load(metadataonly=True, **declared)
        super().__init__(content, self._meta.column_names, settings, [f"{_PROGRAMS[kind]} file"])

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        names = [request.name for request in requests.values()]
        data, meta = self._load(usecols=names, row_limit=self.settings.rows or 0)
        for request in requests.values():
            name = request.name
            cells, labels = data.pop(name), meta.variable_value_labels.get(name, {})
            missing = request.settings.missing
            codes = [text_of(code) for code, label in labels.items() if label.strip() in missing]
            settings = replace(request.settings, missing=(*missing, *codes))
            column = column_of_objects(cells, replace(request, settings=settings))
            column = _with_labels(column, labels)
            reading = column.reading
            if declared := tuple(map(_range_text, self._meta.missing_ranges.get(name, ()))):
                reading += f"; {some(declared)} declared missing"
            label = meta.column_names_to_labels.get(name) or None
            yield replace(column, label=label, reading=reading, declared_missing=declared)

    def _load(self, **options: Any) -> tuple[Any, Any]:
        read = getattr(pyreadstat, f"read_{self._kind}")
        with (
            reading_as(f"{_PROGRAMS[self._kind]} data", self._content.name),
            self._content.open() as stream,
        ):
            data, meta = read(stream, output_format="dict", **self._options, **options)
        return data, meta


def _with_labels(column: Column, labels: Mapping[Any, str]) -> Column:
    named = {
        text_of(code).strip(): label.strip() for code, label in labels.items() if label.strip()
    }
    if not named:
        return column
    if isinstance(column, FactorColumn):
        return replace(column, levels=_levels(column.levels, named))
    numbered = {
        float(code): label for code, label in named.items() if re.fullmatch(r"-?\d+(\.\d+)?", code)
    }
    known = ~np.isnan(column.values)
    numbers = np.unique(column.values[known])
    if not (len(numbers) and np.isin(numbers, list(numbered)).all()):
        return replace(column, value_labels=numbered)
    spelt = {text_of(number): numbered[number] for number in numbers.tolist()}
    return FactorColumn(
        name=column.name,
        codes=np.where(known, np.searchsorted(numbers, column.values), -1),
        levels=_levels(tuple(spelt), spelt),
        numbers=tuple(numbers.tolist()),
        reading=column.reading.replace("numbers", "categories, from value labels", 1),
    )


def _levels(codes: tuple[str, ...], labels: Mapping[str, str]) -> tuple[str, ...]:
    """Name each code by its label; codes that share a label stay apart."""
    names = [labels.get(code, code) for code in codes]
    uses = Counter(names)
    return tuple(
        name if uses[name] == 1 else f"{name} ({code})"
        for name, code in zip(names, codes, strict=True)
    )


def _range_text(declared: Mapping[str, object]) -> str:
    low, high = text_of(declared["lo"]), text_of(declared["hi"])
    return low if low == high else f"{low} to {high}"
