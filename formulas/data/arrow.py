"""Between Arrow and NumPy through buffers, since pyarrow's own converters import pandas."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from twicefit.formulas.common.arrays import Flags


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def from_numpy(values: NDArray[Any]) -> pa.Array:
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def flags(array: pa.Array) -> Flags:
    """Return a Boolean array's values, with False for nulls."""
    return to_numpy(array.cast(pa.uint8()), np.bool_, null=False)


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type[Any], *, null: float) -> NDArray[Any]:
    """Copy an array of numbers, with `null` in place of its nulls."""
    if not len(array):
        return np.empty(0, dtype)
    stored = np.dtype(array.type.to_pandas_dtype())
    views = [
        np.frombuffer(chunk.buffers()[1], stored, len(chunk), chunk.offset * stored.itemsize)
        for chunk in (array.chunks if isinstance(array, pa.ChunkedArray) else [array])
        if len(chunk)
    ]
    values = np.concatenate(views, dtype=dtype, casting="unsafe")
    if array.null_count:
        values[flags(array.is_null())] = null
    return values


def select(array: pa.Array, chosen: Flags) -> pa.Array:
    if chosen.all():
        return array
    bits = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(chosen), [None, bits]))


def matches(texts: pa.Array, pattern: str) -> Flags:
    """Say which texts match the pattern as a whole, ignoring case."""
    return flags(pc.match_substring_regex(texts, f"(?i)^(?:{pattern})$"))


def occurring(texts: pa.Array, characters: str) -> list[str]:
    """Return those of the characters that some text of a large_string array holds."""
    if not len(texts):
        return []
    _, offsets, buffer = texts.buffers()
    start, end = np.frombuffer(offsets, np.int64)[[texts.offset, texts.offset + len(texts)]]
    data = bytes(buffer[start:end])
    return [character for character in characters if character.encode() in data]


def among(texts: pa.Array, choices: Iterable[str]) -> Flags:
    return flags(pc.is_in(texts, value_set=strings(choices)))
