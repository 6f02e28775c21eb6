"""What all tables share: finding columns by name, and saying where they came from."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import DataError, nearest, some
from twicefit.formulas.common.locations import printable_name
from twicefit.formulas.common.questions import ask
from twicefit.formulas.data.cells.untyped import Request, excerpt
from twicefit.formulas.data.rows import length
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column, NumericColumn, Source

from .content import Content
from .foot import FootRow, check_foot
from .summaries import check_ends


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
        self.non_cases: Counter[str] = Counter()
        """The rows among the data that are no cases, by kind; known likewise."""
        self.labels: Sequence[str] = ()
        """The question that a survey's export gives for each column."""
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
        short.foot, short.non_cases = [], Counter()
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
        try:
            converted = self.convert(requests) if requests else ()
            columns = {
                column.name: self._with_label(column, position)
                for position, column in zip(requests, converted, strict=True)
            }
        finally:  # An open question comes first, since a refusal may follow from a wrong guess.
            ask(question for request in requests.values() for question in request.questions)
        non_cases = tuple(
            f"{count:,} {kind}{'s' if count > 1 else ''}" for kind, count in self.non_cases.items()
        )
        left_out = [f"{rows} left out" for rows in non_cases]
        notes = (*self.notes, *left_out, *self._left_out(list(columns.values())))
        if isinstance(origin := self.origin, str):
            return columns, Source(name=origin, path=None, checksum=_checksum(columns), notes=notes)
        return columns, Source(
            name=printable_name(origin.name),
            path=origin.path,
            checksum=origin.checksum,
            notes=notes,
            non_cases=non_cases,
        )

    def whole_rows(self) -> list[Column]:
        # Either answer to a question keeps different cells different, so none is asked.
        requests = {
            position: Request(name=name, settings=self.settings.for_column(name), is_group=True)
            for name, positions in self._positions.items()
            for position in positions
        }
        return list(self.convert(requests))

    @abstractmethod
    def convert(self, requests: dict[int, Request]) -> Iterable[Column]:
        """Type the columns at these positions, in this order."""

    def _with_label(self, column: Column, position: int) -> Column:
        label = self.labels[position] if position < len(self.labels) else ""
        return column if label in ("", column.name) else replace(column, label=label)

    def _left_out(self, columns: list[Column]) -> list[str]:
        """Check that the rows read are all the data and nothing else, and word what is not."""
        if not columns:
            return []
        numbers = [column.values for column in columns if isinstance(column, NumericColumn)]
        n, foot = length(columns[0]), list(self.foot)
        if self.settings.rows:
            return [f"first {n:,} rows only"] if n == self.settings.rows else []
        check_foot(foot, n, self._numbers)
        if numbers:
            check_ends(numbers)
        if not foot:
            return []
        return [f"the foot of the table, from {excerpt(foot[0].label)} on, left out"]

    def _numbers(self, position: int) -> Floats | None:
        for name, positions in self._positions.items():
            if position in positions:
                with suppress(DataError):
                    settings = self.settings.for_column(name)
                    request = Request(name=name, settings=settings, is_group=False)
                    (column,) = self.convert({position: request})
                    if isinstance(column, NumericColumn) and not request.questions:
                        return column.values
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
