"""Means, SDs and correlations as a paper prints them, checked to be possible."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from twicefit.formulas.common.arrays import Floats
from twicefit.formulas.common.errors import InputError, some
from twicefit.formulas.common.keywords import typed

from .arguments import location, spread, within

MOST_VARIABLES = 500
SINGULAR = 1e-10
"""An eigenvalue of a correlation matrix that is nearer 0 than this is taken as 0."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PrintedMoments:
    variables: tuple[str, ...]
    means: Floats
    sds: Floats
    correlations: Floats


def moments(variables: Any, means: Any, sds: Any, correlations: Any) -> PrintedMoments:
    """Check a table. Correlations are a full matrix, or a lower triangle with or without its 1s."""
    parts = {"variables": variables, "means": means, "sds": sds, "correlations": correlations}
    if missing := [name for name, part in parts.items() if part is None]:
        raise InputError(f"The table lacks {some(missing)}. Give {some(parts)} together.")
    names: tuple[str, ...] = typed("variables", variables, tuple[str, ...])
    within("The number of variables", len(names), 2, MOST_VARIABLES)
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"Two variables are called {repeated[0]!r}. Give each its own name.")
    means, sds = _by_variable("means", means, names), _by_variable("sds", sds, names)
    return PrintedMoments(
        variables=names,
        means=np.array([location(f"The mean of {name!r}", means[name]) for name in names]),
        sds=np.array([spread(f"The SD of {name!r}", sds[name]) for name in names]),
        correlations=_possible(_square(correlations, names), names),
    )


def _in_order(what: str, values: Any, names: tuple[str, ...]) -> Any:
    """A mapping, Series or DataFrame is read by name, so its own order cannot mislead."""
    if not hasattr(values, "keys"):
        return values
    if absent := [name for name in names if name not in values]:
        raise InputError(f"{what} has no entry {absent[0]!r}. Name every variable, or give a list.")
    return [values[name] for name in names]


def _by_variable(what: str, values: Any, names: tuple[str, ...]) -> dict[str, float]:
    numbers = typed(f"One of {what}", _in_order(what, values, names), tuple[float, ...])
    if len(numbers) != len(names):
        raise InputError(
            f"There are {len(names)} variables but {len(numbers)} {what}. Give one for each."
        )
    return dict(zip(names, numbers, strict=True))


def _square(correlations: Any, names: tuple[str, ...]) -> Floats:
    listed = _in_order("correlations", correlations, names)
    rows = [
        typed("A correlation", _in_order("correlations", row, names), tuple[float, ...])
        for row in (listed if isinstance(listed, Iterable) else [listed])
    ]
    size, lengths = len(names), [len(row) for row in rows]
    if lengths == [size] * size:
        return np.array(rows)
    if lengths == list(range(1, size)):
        rows = [(), *rows]
    elif lengths not in (list(range(size)), list(range(1, size + 1))):
        raise InputError(
            f"The correlations do not fit {size} variables. Give {size} rows of {size}, or the "
            "lower triangle row by row, such as [[0.3], [0.1, 0.5]] for three variables."
        )
    matrix = np.eye(size)
    for i, row in enumerate(rows):
        matrix[i, : len(row)] = matrix[: len(row), i] = row
    return matrix


def _possible(matrix: Floats, names: tuple[str, ...]) -> Floats:
    faults = {
        "is not 1": np.diag(np.abs(np.diag(matrix) - 1) > SINGULAR),
        "is outside -1 to 1": np.abs(matrix) > 1 + SINGULAR,
        "differs across the diagonal": np.abs(matrix - matrix.T) > SINGULAR,
    }
    for fault, where in faults.items():
        if where.any():
            i, j = np.argwhere(where)[0]
            raise InputError(
                f"The correlation of {names[i]!r} with {names[j]!r}, {matrix[i, j]:g}, {fault}. "
                "Check the table against its source."
            )
    values, vectors = np.linalg.eigh(matrix)
    if values[0] < -SINGULAR:
        raise InputError(
            f"No data could have these correlations: those among {involved(vectors[:, 0], names)} "
            "contradict one another. Check their signs and digits. Rounding and pairwise deletion "
            "can also do this; then leave a variable out of the table."
        )
    return matrix


def involved(direction: Floats, names: Iterable[str]) -> str:
    """Name the variables that matter most to an eigenvector."""
    large = np.abs(direction) > 0.2 * np.abs(direction).max()
    return some(repr(name) for name, counts in zip(names, large, strict=True) if counts)
