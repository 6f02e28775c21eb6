"""Names for the array types that cross module boundaries, and a way through long arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]

_RUN = 16_384


def runs(n: int, size: int = _RUN) -> list[slice]:
    """Cut n rows into runs. By default, what is made from a few columns of one stays in cache."""
    return [slice(start, start + size) for start in range(0, n, size)]
