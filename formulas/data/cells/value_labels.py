"""Codes with labels, as SPSS, Stata and R's haven package keep them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column, FactorColumn

from .columns import column_of_objects
from .missing import without_missing_codes
from .untyped import Request, text_of


def labelled_column(cells: Sequence[object], labels: Mapping[Any, str], request: Request) -> Column:
    missing = request.settings.missing
    codes = [text_of(code) for code, label in labels.items() if label.strip() in missing]
    settings = replace(request.settings, missing=(*missing, *codes))
    column = column_of_objects(cells, replace(request, settings=settings))
    return _with_labels(column, labels, settings)


def _with_labels(column: Column, labels: Mapping[Any, str], settings: ReadSettings) -> Column:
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
    numbered = without_missing_codes(numbered, settings)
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
        value_labels=numbered,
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
