"""Let the two engines work at the same time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from twicefit.formulas.model.records import Model

_A = TypeVar("_A")
_B = TypeVar("_B")

_CELLS_WORTH_A_THREAD = 200_000


def together(model: Model, first: Callable[[], _A], second: Callable[[], _B]) -> tuple[_A, _B]:
    """Run each engine's work, on two cores if the design is large. The first one's error wins."""
    if model.sample.n * len(model.columns) < _CELLS_WORTH_A_THREAD:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(copy_context().run, second)
        return first(), pending.result()
