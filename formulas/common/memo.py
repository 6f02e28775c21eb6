"""A cache for one object's method that, unlike `functools.cache`, can be pickled and copied."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """Remembers a function's value for each set of arguments. A copy begins with none."""

    def __init__(self, function: Callable[..., _Value]) -> None:
        self._function = function
        self._values: dict[Hashable, _Value] = {}

    def __call__(self, *arguments: Hashable) -> _Value:
        if arguments not in self._values:
            self._values[arguments] = self._function(*arguments)
        return self._values[arguments]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._function,)
