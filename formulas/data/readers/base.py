"""What all tables share: finding columns by name, and saying where they came from."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError, nearest, some
from twicefit.formulas.data.cells.untyped import Request, excerpt
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column, NumericColumn, Source

from .content import Content, printable_name
from .foot import FootRow, check_ends, check_foot


class BaseTable(ABC):
    def __init__(
        self,
        origin: Content | str,
        header: Sequence[str | None],
        settings: ReadSettings,
        notes: Sequence[str] = (),
    ) -> None:
        """Take the file (or a name, where there is none) and each column's name, or None."""
        self.origin, self.settings, self.notes = origin, settings, list(notes)
        self.foot: list[FootRow] = []
        """The rows under the data, known once a column has been converted."""
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            if name is not None:
                self._positions.setdefault(name, []).append(position)

    @property
    def names(self) -> Sequence[str]:
        return list(self._positions)

    def top(self, n: int) -> Self:
        short = copy(self)
        short.settings = replace(self.settings, rows=min(n, self.settings.rows or n))
        short.foot = []
        return short

    def read(
        self, names: Sequence[str], *, categorical: Collection[str] = ()
    ) -> tuple[dict[str, Column], Source]:
        requests = {
            self._position(name): Request(
                name=name, settings=self.settings.for_column(name), is_group=name in categorical
            )
            for name in names
        }
        columns = {column.name: column for column in self.convert(requests)} if requests else {}
        origin, notes = self.origin, (*self.notes, *self._left_out(list(columns.values())))
        if isinstance(origin, str):
            return columns, Source(name=origin, path=None, checksum=_checksum(columns), notes=notes)
        name = printable_name(origin.name)
        return columns, Source(name=name, path=origin.path, checksum=origin.checksum, notes=notes)

    @abstractmethod
    def convert(self, requests: dict[int, Request]) -> Iterable[Column]:
        """Type the columns at these positions, in this order."""

    def _left_out(self, columns: list[Column]) -> list[str]:
        """Check that the rows read are all the data and nothing else, and word what is not."""
        if not columns:
            return []
        numbers = [column.values for column in columns if isinstance(column, NumericColumn)]
        first, foot = columns[0], list(self.foot)
        n = len(first.values if isinstance(first, NumericColumn) else first.codes)
        if self.settings.rows:
            return [f"first {n:,} rows only"] if n == self.settings.rows else []
        check_foot(foot, n, self._numbers)
        if numbers:
            check_ends(numbers)
        return [
            f"the foot of the table, from {excerpt(row.label)} on, left out" for row in foot[:1]
        ]

    def _numbers(self, position: int) -> Floats | None:
        for name, positions in self._positions.items():
            if position in positions:
                with suppress(DataError):
                    settings = self.settings.for_column(name)
                    request = Request(name=name, settings=settings, is_group=False)
                    (column,) = self.convert({position: request})
                    return column.values if isinstance(column, NumericColumn) else None
        return None

    def _position(self, name: str) -> int:
        if name not in self._positions:
            remedy = nearest(name, self.names, kind="columns")
            raise DataError(f"The data have no column {name!r}. {remedy}")
        positions = self._positions[name]
        if len(positions) > 1:
            raise DataError(
                f"Columns {some(position + 1 for position in positions)} share the name "
                f"{name!r}. Give each a name of its own."
            )
        return positions[0]


@contextmanager
def reading_as(kind: str, name: str) -> Iterator[None]:
    """Turn whatever a format's library raises on a damaged file into a refusal."""
    try:
        yield
    except (DataError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise DataError(
            f"{name} cannot be read as {kind} ({str(error).strip()[:200]}). "
            "Save it again from the program that made it, or export it as CSV."
        ) from error


def _checksum(columns: dict[str, Column]) -> str:
    digest = hashlib.sha256()
    for name, column in sorted(columns.items()):
        if isinstance(column, NumericColumn):
            digest.update(ascii(name).encode())
            digest.update(
                np.where(np.isnan(column.values), np.nan, column.values)
                .astype("<f8", copy=False)
                .data
            )
        else:
            digest.update(ascii((name, column.levels)).encode())
            digest.update(column.codes.astype("<i4").data)
    return digest.hexdigest()
