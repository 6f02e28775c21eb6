"""Check keywords, from Python or a file, against the dataclass that defines them."""

import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, fields
from numbers import Real
from os import PathLike, fspath
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from .errors import InputError, nearest

_Record = TypeVar("_Record")

_KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


def configured(kind: type[_Record], keywords: Mapping[str, Any]) -> _Record:
    """Build `kind`, refusing a mistyped key or value. One item may stand for a list of one."""
    hints = get_type_hints(kind)
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    values = {}
    for key, value in keywords.items():
        name = key.replace("-", "_")
        if name not in known:
            raise InputError(f"There is no option {key!r}. {nearest(name, known, kind='options')}")
        if value is not None:
            prepare = known[name].metadata.get("prepare")  # For an option's longer form.
            values[name] = typed(repr(key), prepare(value) if prepare else value, hints[name])
    return kind(**values)


def typed(what: str, value: Any, hint: Any) -> Any:
    """Return the value as the hinted type."""
    try:
        return _converted(value, hint)
    except (TypeError, OverflowError):
        shown = repr(value) if len(repr(value)) < 60 else f"such a long {type(value).__name__}"
        raise InputError(f"{what} must be {_described(hint)}, not {shown}.") from None


def changed(record: Any) -> dict[str, Any]:
    """Return the fields that differ from their defaults."""
    return {
        field.name: value
        for field in fields(record)
        if (value := getattr(record, field.name))
        != (field.default if field.default_factory is MISSING else field.default_factory())
    }


def as_flags(options: Mapping[str, Any]) -> Iterator[str]:
    """Write keywords as the command takes them, quoted for a POSIX shell."""
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            yield flag
            continue
        if isinstance(value, Mapping):
            value = tuple(
                f"{f'`{key}`' if '=' in key else key}={text}" for key, text in value.items()
            )
        for item in map(str, value if isinstance(value, tuple | list) else [value]):
            yield f"{flag}{'=' if item.startswith('-') else ' '}{shlex.quote(item)}"


def _converted(value: Any, hint: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        for part in parts[:-1]:
            try:
                return _converted(value, part)
            except TypeError:
                continue
        return _converted(value, parts[-1])
    if origin is tuple:
        is_list = isinstance(value, Sequence) and not isinstance(value, str)
        is_list |= getattr(value, "ndim", 0) > 0 and not hasattr(value, "columns")
        return tuple(_converted(item, parts[0]) for item in (value if is_list else [value]))
    if origin is Mapping:
        return {str(key): _converted(item, parts[1]) for key, item in _entries(value).items()}
    if origin is Literal:
        for choice in parts:
            if str(choice).casefold() == str(value).casefold():
                return choice
    elif hint is Any or (hint is bool and isinstance(value, bool)):
        return value
    elif hint is str and isinstance(value, str | PathLike | Real):
        return _text(value)
    elif hint in (int, float) and isinstance(value, Real) and not isinstance(value, bool):
        number = hint(value) if math.isfinite(value) else None
        if number is not None and (hint is float or number == value):
            return number
    raise TypeError


def _entries(value: Any) -> Mapping[Any, Any]:
    if hasattr(value, "columns"):
        return {name: value[name].to_list() for name in value.columns}
    if not isinstance(value, Mapping):
        raise TypeError
    return value


def _text(value: Any) -> str:
    """Let a number or a truth value name a level or a sheet."""
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, Real) else str(fspath(value))


def _described(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return "one of " + ", ".join(map(repr, parts))
    if origin in (Union, UnionType):
        return " or ".join(_described(part) for part in parts if part is not NoneType)
    if origin is tuple:
        return f"a list, each item {_described(parts[0])}"
    return "a table of names and values" if origin is Mapping else _KINDS[hint]
