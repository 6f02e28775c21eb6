"""Caches for one object's answers that, unlike `functools.cache`, can be pickled and copied."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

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


@dataclass(frozen=True, eq=False)
class Remembering:
    """Keeps the answers that follow from a record. They are shared, so nobody may write to them."""

    memory: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def remembered(self, question: Hashable, answer: Callable[[], _Value]) -> _Value:
        if question not in self.memory:
            self.memory[question] = answer()
        return cast(_Value, self.memory[question])
