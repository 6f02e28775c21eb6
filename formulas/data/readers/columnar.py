"""Data that is held as Arrow arrays: Parquet files and polars frames."""

from collections.abc import Iterator
from typing import Any

from twicefit.formulas.data.cells.columns import column_of_array, column_of_objects
from twicefit.formulas.data.cells.untyped import Request
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.data.table import DATA_FRAME, Column

from .base import BaseTable, reading_as
from .content import Content


class ParquetTable(BaseTable):
    def __init__(self, content: Content, settings: ReadSettings) -> None:
        self._content = content
        with reading_as("Parquet", content.name), content.open() as stream:
            names = _parquet(stream).schema_arrow.names
        header = [None if name.startswith("__index_level_") else name for name in names]
        super().__init__(content, header, settings, ["Parquet file"])

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        names = [request.name for request in requests.values()]
        with reading_as("Parquet", self._content.name), self._content.open() as stream:
            arrays = _parquet(stream).read(names)[: self.settings.rows]
        for request in requests.values():
            array, arrays = arrays[request.name], arrays.drop_columns(request.name)
            yield column_of_array(array, request)


class PolarsTable(BaseTable):
    def __init__(self, frame: Any, settings: ReadSettings) -> None:
        self._frame = frame.lazy()
        super().__init__(DATA_FRAME, self._frame.collect_schema().names(), settings)

    def convert(self, requests: dict[int, Request]) -> Iterator[Column]:
        import polars as pl

        frame = self._frame[: self.settings.rows].select(pl.nth(list(requests))).collect()
        for series, request in zip(frame, requests.values(), strict=True):
            if series.dtype == pl.Object:
                yield column_of_objects(series.to_list(), request)
            elif series.dtype in (pl.Categorical, pl.Int128):  # Only an Enum has an order.
                yield column_of_array(series.cast(pl.String).to_arrow(), request)
            else:
                yield column_of_array(series.to_arrow(), request)


def _parquet(stream: Any) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(stream)
