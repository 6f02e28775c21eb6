"""Between Arrow and NumPy through buffers, since pyarrow's own converters import pandas."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..arrays import Flags


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def flags(array: pa.Array) -> Flags:
    """Return a Boolean array's values, with False for nulls."""
    return to_numpy(array.cast(pa.uint8()), np.bool_, null=False)


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type[Any], *, null: float) -> NDArray[Any]:
    """Copy an array of numbers, with `null` in place of its nulls."""
    values = np.empty(len(array), dtype)
    start = 0
    for chunk in array.chunks if isinstance(array, pa.ChunkedArray) else [array]:
        if len(chunk):
            part = values[start : start + len(chunk)]
            stored = np.dtype(chunk.type.to_pandas_dtype())
            part[:] = np.frombuffer(
                chunk.buffers()[1], stored, len(chunk), chunk.offset * stored.itemsize
            )
            if chunk.null_count:
                part[flags(chunk.is_null())] = null
            start += len(chunk)
    return values


def select(array: pa.Array, chosen: Flags) -> pa.Array:
    if chosen.all():
        return array
    bits = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(chosen), [None, bits]))


def matches(texts: pa.Array, pattern: str) -> Flags:
    """Say which texts match the pattern as a whole, ignoring case."""
    return flags(pc.match_substring_regex(texts, f"(?i)^(?:{pattern})$"))


def among(texts: pa.Array, choices: Iterable[str]) -> Flags:
    return flags(pc.is_in(texts, value_set=strings(choices)))
