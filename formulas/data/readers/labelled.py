"""SPSS, Stata and SAS files, with their labels and declared missing values."""

import codecs
import re
import struct
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pyreadstat

from twicefit.formulas.common.errors import some
from twicefit.formulas.data.cells.columns import numeric_column, time_column
from twicefit.formulas.data.cells.untyped import Request, text_of
from twicefit.formulas.data.cells.value_labels import labelled_column
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import Column, Source

from .base import BaseTable, reading_as
from .content import Content

_FILTER = "filter_$"
# Formats for seconds that the library would wrap at 24 hours.
_DURATION = re.compile(r"(D?TIME|HHMM|(E|IS)8601TM)[\d.]*")
_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


class LabelledTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings, kind: str) -> None:
        self._content, self._kind = content, kind
        self._options = {"encoding": _iconv_name(settings.encoding)} if settings.encoding else {}
        # Only on this request does the library tell which codes an SPSS file declares missing.
        declared = {"user_missing": True} if kind == "sav" else {}
        _, self._meta = self._load(metadataonly=True, **declared)
        super().__init__(content, self._meta.column_names, settings, [f"{_PROGRAMS[kind]} file"])

    def read(
        self, names: Sequence[str], *, categorical: Collection[str] = ()
    ) -> tuple[dict[str, Column], Source]:
        columns, source = super().read(names, categorical=categorical)
        if self._kind != "sav":
            return columns, source
        with self._content.open() as stream:
            weight = _weight_name(stream, self._meta.column_names)
        selector = _FILTER if _FILTER in self.names else None
        return columns, replace(source, spss_filter=selector, spss_weight=weight)

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        names, limit = [request.name for request in requests.values()], self.settings.rows or 0
        formats = self._meta.original_variable_types
        times = [name for name in names if _DURATION.fullmatch(formats.get(name) or "")]
        if times:
            seconds, meta = self._load(
                usecols=times, row_limit=limit, disable_datetime_conversion=True
            )
        if others := [name for name in names if name not in times]:
            data, meta = self._load(usecols=others, row_limit=limit)
        for request in requests.values():
            name = request.name
            declared = self._meta.missing_ranges.get(name, ())
            if name in times:
                values = numeric_column(np.array(seconds.pop(name), dtype=float), request).values
                column: Column = time_column(values / 86_400, request)
            else:
                labels = {
                    code: label
                    for code, label in meta.variable_value_labels.get(name, {}).items()
                    if not any(each["lo"] <= code <= each["hi"] for each in declared)
                }
                column = labelled_column(data.pop(name), labels, request)
            reading = column.reading
            if declared:
                reading += f"; {some(map(_range_text, declared))} declared missing"
            label = self._meta.column_names_to_labels.get(name) or None
            yield replace(column, label=label, reading=reading)

    def _load(self, **options: Any) -> tuple[Any, Any]:
        read = getattr(pyreadstat, f"read_{self._kind}")
        with (
            reading_as(f"{_PROGRAMS[self._kind]} data", self._content.name),
            self._content.open() as stream,
        ):
            data, meta = read(stream, output_format="dict", **self._options, **options)
        return data, meta


def _iconv_name(encoding: str) -> str:
    """Spell one of Python's names for an encoding, such as latin-1, as the library needs it."""
    with suppress(LookupError):
        encoding = codecs.lookup(encoding).name
    others = {"mac-roman": "macintosh", "utf-8-sig": "utf-8"}
    return others.get(encoding) or encoding.replace("iso8859", "iso-8859").replace("euc_", "euc-")


def _weight_name(stream: BinaryIO, names: Sequence[str]) -> str | None:
    """Find the weight in an SPSS file's dictionary, since the library does not report it.

    The layout is that of the PSPP manual's "System File Format".
    """
    header = stream.read(176)
    order = "<" if header[64] else ">"

    def integers(count: int) -> tuple[int, ...]:
        return struct.unpack(f"{order}{count}i", stream.read(4 * count))

    (index,) = struct.unpack_from(f"{order}i", header, 76)
    short = b""
    with suppress(struct.error):
        for _ in range(index):  # One record for every 8 bytes of a case.
            kind, _, has_label, n_missing, _, _ = integers(6)
            if kind != 2:
                return None
            short = stream.read(8).rstrip()
            label_size = -(-integers(1)[0] // 4) * 4 if has_label else 0
            stream.seek(label_size + 8 * abs(n_missing), 1)
    if not short:
        return None
    long = re.search(rb"[\0\t\x01-\x1f]%b=([^\t\0-\x1f]+)" % re.escape(short), stream.read(2**24))
    wanted = (long[1] if long else short).decode(errors="replace").casefold()
    return next((name for name in names if name.casefold() == wanted), None)


def _range_text(declared: Mapping[str, object]) -> str:
    low, high = text_of(declared["lo"]), text_of(declared["hi"])
    return low if low == high else f"{low} to {high}"
