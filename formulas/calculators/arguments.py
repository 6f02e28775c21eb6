"""Checks of the calculators' arguments, which may come unchecked from Python or a TOML file."""

from typing import Any, TypeVar, get_type_hints

from twicefit.formulas.common.errors import InputError, some
from twicefit.formulas.common.keywords import configured
from twicefit.formulas.data.settings import ReadSettings

MOST_CASES = 1_000_000_000
LARGEST = 1e50

_Number = TypeVar("_Number", int, float)


def take_reading(keywords: dict[str, Any], data: object) -> ReadSettings:
    """Remove and return the keywords that say how to read a file."""
    names = keywords.keys() & get_type_hints(ReadSettings).keys()
    settings = configured(ReadSettings, {name: keywords.pop(name) for name in names})
    if data is None:
        refuse_unused(settings, "", "numbers that are not in a file")
    return settings


def within(name: str, value: _Number | None, low: float, high: float, why: str = "") -> _Number:
    """Return a value that must be given and lie from `low` to `high`."""
    ends = [f"{end:,}" if isinstance(end, int) else f"{end:.12g}" for end in (low, high)]
    remedy = f"Give a value from {ends[0]} to {ends[1]}{why}."
    if value is None:
        raise InputError(f"{name} is missing. {remedy}")
    if not low <= value <= high:
        raise InputError(f"{name} cannot be {value:.12g}. {remedy}")
    return value


def location(name: str, value: float | None) -> float:
    """Return a mean or coefficient that must be given."""
    if value is None:
        raise InputError(f"{name} is missing. Give it as a number.")
    return within(name, value, -LARGEST, LARGEST, ", in other units if need be")


def spread(name: str, value: float | None) -> float:
    """Return an SD or SE that must be given."""
    if value is None or value <= 0:
        fault = "is missing" if value is None else f"cannot be {value:g}"
        raise InputError(f"{name} {fault}. Give a number above 0.")
    return within(name, value, 1 / LARGEST, LARGEST, ", in other units if need be")


def confidence_level(level: float) -> float:
    return within("level", level, 0.5, 1 - 1e-10, ", such as 0.95")


def given(options: object, names: str) -> list[str]:
    """Return those of the space-separated options that were set."""
    values = vars(options)
    return [name for name in names.split() if values[name] != getattr(type(options), name)]


def refuse_unused(options: object, used: str, purpose: str) -> None:
    """Refuse options that `purpose` would silently ignore."""
    unused = given(options, " ".join(name for name in vars(options) if name not in used.split()))
    if unused:
        them = "them" if unused[1:] else "it"
        raise InputError(f"{some(unused)} cannot be used with {purpose}. Leave {them} out.")
