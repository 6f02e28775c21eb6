"""One model or calculation, described by plain values."""

import inspect
from collections.abc import Mapping, Set
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

from twicefit.formulas.calculators import options as calculators
from twicefit.formulas.data.settings import ReadSettings
from twicefit.options import Options

MODEL = "model"
RECORDS = {
    MODEL: Options,
    "summary": calculators.SummaryOptions,
    "power": calculators.PowerOptions,
    "simulate": calculators.SimulateOptions,
    "dist": calculators.DistOptions,
}
READING = tuple(field.name for field in fields(ReadSettings))
DATA_PARAMETERS = {"summary": "table", "simulate": "population"}
"""What the calculators that take data call them."""


@dataclass(frozen=True, kw_only=True)
class Sharing:
    """The labels, units and reference levels that a model has from the top of its file."""

    keys: Mapping[str, Set[str]]
    """By option."""
    models: tuple["Entry", ...]
    """All those of the file."""
    reads_shared_data: bool
    same_rows: bool = False
    """Every model of the same data is to be fitted to one sample."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    kind: str
    data: Any
    keywords: Mapping[str, Any]
    sharing: Sharing | None = None


def keys_of(kind: str) -> list[str]:
    """Return what an entry may hold: the keywords of its Python function, and `data`."""
    own = [field.name for field in fields(RECORDS[kind])]
    if kind == MODEL:
        return ["data", "formula", *own]
    if kind not in DATA_PARAMETERS:
        return own
    named = inspect.signature(calculator(kind)).parameters
    unwanted = (DATA_PARAMETERS[kind], "options")
    return ["data", *(name for name in named if name not in unwanted), *own, *READING]


def calculator(kind: str) -> Any:
    return getattr(import_module(f"twicefit.calculators.{kind}"), kind)
