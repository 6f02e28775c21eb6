"""R's .rds and .RData files. They are parsed as data, and nothing in them is run."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
from rdata.conversion import SimpleConverter
from rdata.parser import RObject, RObjectType, parse_data

from twicefit.formulas.common.errors import DataError, nearest
from twicefit.formulas.common.questions import Choice, Question, ask
from twicefit.formulas.data.cells.columns import (
    column_of_objects,
    date_column,
    time_column,
)
from twicefit.formulas.data.cells.factors import ordered_factor
from twicefit.formulas.data.cells.untyped import Request
from twicefit.formulas.data.cells.value_labels import labelled_column
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column

from .base import BaseTable, reading_as
from .content import Content

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_IN_A_DAY = {"secs": 86_400, "mins": 1440, "hours": 24, "days": 1, "weeks": 1 / 7}


class RTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings) -> None:
        is_workspace = content.head(2) == b"RD"
        with reading_as("R data", content.name), content.open() as stream:
            parsed = parse_data(stream.read(), extension=".rda" if is_workspace else ".rds")
            self._encoding = settings.encoding or parsed.extra.encoding or "utf-8"
            objects = _entries(parsed.object) if is_workspace else {"": parsed.object}
            frames = {
                name: found
                for name, found in objects.items()
                if "data.frame" in self._attribute(found, "class")
            }
            name = _chosen(list(frames), content.name, settings)
            self._vectors, names = frames[name].value, self._attribute(frames[name], "names")
        notes = ["R file", f"data frame “{name}”"] if name else ["R file"]
        super().__init__(content, names, settings, notes)

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        for position, request in requests.items():
            vector = self._vectors[position]
            width = self._attribute(vector, "dim")[1:]
            if vector.info.type not in _VECTORS or width not in ([], [1]):
                raise DataError(
                    f"Column {request.name!r} holds a list or matrix. Make it a plain column in R."
                )
            label = next(map(str, self._attribute(vector, "label")), None)
            yield replace(self._column(vector, request), label=label)

    def _column(self, vector: RObject, request: Request) -> Column:
        classes, cells = self._attribute(vector, "class"), self._cells(vector)[: self.settings.rows]
        if "factor" in classes:
            codes = np.array([(code or 0) - 1 for code in cells], dtype=np.int64)
            return ordered_factor(codes, self._attribute(vector, "levels"), request)
        if "Date" in classes:
            return date_column(np.array(cells, dtype=float), request, [])
        if "POSIXct" in classes:
            return date_column(np.array(cells, dtype=float) / 86_400, request, ["in UTC"])
        if "difftime" in classes:
            (unit,) = self._attribute(vector, "units")
            return time_column(np.array(cells, dtype=float) / _IN_A_DAY[unit], request)
        if "integer64" in classes:  # Its bits are stored as if they were a float's.
            whole = np.asarray(vector.value, np.float64).view(np.int64)[: len(cells)].tolist()
            return column_of_objects([None if n == -(2**63) else n for n in whole], request)
        return self._labelled(vector, cells, request)

    def _labelled(self, vector: RObject, cells: list[Any], request: Request) -> Column:
        """The haven package keeps what an SPSS or Stata file said of its values."""
        codes, span = self._attribute(vector, "na_values"), self._attribute(vector, "na_range")

        def is_missing(cell: Any) -> bool:
            return cell is None or cell in codes or (bool(span) and span[0] <= cell <= span[1])

        if codes or span:
            cells = [None if is_missing(cell) else cell for cell in cells]
        labels = {}
        if (labelled := _entries(vector.attributes).get("labels")) is not None:
            pairs = zip(self._cells(labelled), self._attribute(labelled, "names"), strict=False)
            labels = {code: label for code, label in pairs if not is_missing(code)}
        return labelled_column(cells, labels, request)

    def _attribute(self, owner: RObject, name: str) -> list[Any]:
        found = _entries(owner.attributes).get(name)
        return self._cells(found) if found and found.info.type in _VECTORS else []

    def _cells(self, vector: RObject) -> list[Any]:
        bare = replace(vector, attributes=None, info=replace(vector.info, object=False))
        cells = SimpleConverter(default_encoding=self._encoding).convert(bare).tolist()
        # R's NA is a NaN that would raise a warning in any arithmetic.
        return [None if isinstance(cell, float) and isnan(cell) else cell for cell in cells]


def _entries(pairs: RObject | None) -> dict[str, RObject]:
    """Unroll one of R's linked lists of named objects."""
    entries = {}
    while pairs is not None and pairs.tag is not None:
        symbol = pairs.tag.referenced_object or pairs.tag
        entries[symbol.value.value.decode(errors="replace")], pairs = pairs.value
    return entries


def _chosen(frames: list[str], file_name: str, settings: ReadSettings) -> str:
    if not frames:
        raise DataError(f"{file_name} holds no data frame. In R, save one with saveRDS().")
    if settings.sheet is not None and settings.sheet not in frames:
        remedy = nearest(settings.sheet, filter(None, frames), kind="named data frames")
        raise DataError(f"{file_name} has no data frame {settings.sheet!r}. {remedy}")
    if settings.sheet is None and len(frames) > 1:
        choices = tuple(Choice(f"it is {name!r}", {"sheet": name}) for name in frames)
        ask([Question(f"{file_name} holds several data frames. Which has the data?", choices)])
    return settings.sheet or frames[0]
