"""Marks that tie a rounded number in a text to the unrounded value behind it.

Sentences are built from plain strings, so only the string itself can carry a value to the place
where it is printed. There are marks only inside `marking`: a report for reading never has any.
Code that compares two rounded numbers must compare them `unmarked`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Concatenate, ParamSpec

# Unicode sets these two noncharacters aside for a program's internal use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
MARK = re.compile(rf"{_OPEN}(?P<value>-?\d+(?:\.\d+)?(?:e[-+]\d+)?){_CLOSE}")

_is_marking = ContextVar("is_marking", default=False)
_Options = ParamSpec("_Options")


@contextmanager
def marking() -> Iterator[None]:
    """Have each statistic that this thread rounds followed by a mark."""
    token = _is_marking.set(True)
    try:
        yield
    finally:
        _is_marking.reset(token)


def marked(shown: str, value: float) -> str:
    """Say that `shown` stands for `value`, whatever marks it had before."""
    if not _is_marking.get():
        return shown
    return f"{unmarked(shown)}{_OPEN}{float(value)!r}{_CLOSE}"


def unmarked(text: str) -> str:
    return MARK.sub("", text)


def statistic(
    show: Callable[Concatenate[float, _Options], str],
) -> Callable[Concatenate[float, _Options], str]:
    """Declare that a formatter's first argument is a computed value, and not a given one."""

    @wraps(show)
    def show_marked(value: float, /, *args: _Options.args, **kwargs: _Options.kwargs) -> str:
        return marked(show(value, *args, **kwargs), value)

    return show_marked
