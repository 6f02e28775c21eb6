"""The texts of --where and --scale, and the longer forms that stand for them.

A longer form is turned into its text at once, so that every analysis can be given as a command.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from twicefit.formulas.common.errors import InputError, nearest
from twicefit.formulas.common.keywords import configured

from .trees import number_text

_CONDITION = re.compile(r"""(?:[^#"'`]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`)*+#""")
_NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"
_RANGE = re.compile(rf"{_NUMBER}(?::|-|–|to|,){_NUMBER}")
_RANGE_REMEDY = "The range is the lowest possible answer, then the highest: 1:5."
_SETTINGS = ("range", "score", "least", "answers", "keys")


@dataclass(frozen=True, kw_only=True)
class _LongCondition:
    keep: str = ""
    reason: str = ""


def condition_text(given: Mapping[str, str]) -> str:
    """
    >>> condition_text({"keep": "age >= 18", "reason": "for being minors"})
    'age >= 18 # for being minors'
    """
    long = configured(_LongCondition, given)
    if not long.keep:
        raise InputError('An entry of where lacks its condition. Add one: keep = "age >= 18"')
    return f"{long.keep} # {long.reason}" if long.reason else long.keep


def split_reason(text: str) -> tuple[str, str | None]:
    """
    >>> split_reason('room != "#1" # it\\'s noisy')
    ('room != "#1"', "it's noisy")
    """
    if not (condition := _CONDITION.match(text)):
        return text.strip(), None
    return condition[0][:-1].strip(), " ".join(text[condition.end() :].split()) or None


@dataclass(frozen=True, kw_only=True)
class ScaleDeclaration:
    items: tuple[str, ...] = ()
    """Each with a leading "-" if it is reversed, and in backticks if its name needs them."""
    range: tuple[float, ...] = ()
    score: Literal["mean", "sum"] = "mean"
    least: int | None = None
    """The fewest answers that give a score."""
    answers: tuple[str, ...] = ()
    """Answers in words, from the lowest to the highest."""
    keys: Literal["checked"] | None = None

    @classmethod
    def of(cls, name: str, given: Any) -> Self:
        """Read a text, a list of items, or a table of these fields."""
        try:
            if isinstance(given, str):
                declared = configured(cls, _fields(given))
            else:
                fields = dict(given) if isinstance(given, Mapping) else {"items": given}
                if isinstance(fields.get("items"), str):
                    fields["items"] = _split(fields["items"], ",")
                declared = configured(cls, fields)
            declared._check()
        except InputError as error:
            raise InputError(f"In the scale {name!r}: {error}") from None
        return declared

    @property
    def keyed_items(self) -> list[tuple[str, bool]]:
        """Each item's name, and whether it is reversed."""
        return [
            (_unquoted(item.removeprefix("-").strip()), item.startswith("-")) for item in self.items
        ]

    def __str__(self) -> str:
        """
        >>> str(ScaleDeclaration.of("s", {"items": ["-a", "b, c"], "range": [1, 5]}))
        '-a,`b, c`; range=1:5'
        """
        settings = {
            "range": ":".join(map(number_text, self.range)),
            "score": self.score if self.score != "mean" else None,
            "least": self.least,
            "answers": "|".join(_quoted(answer, "|") for answer in self.answers),
            "keys": self.keys,
        }
        items = ",".join(item_text(*item) for item in self.keyed_items)
        return "; ".join([items, *(f"{key}={value}" for key, value in settings.items() if value)])

    def _check(self) -> None:
        if not self.items or not all(name for name, _ in self.keyed_items):
            raise InputError("An item's name is missing. List the items as a,b,-c.")
        if self.range and not (len(self.range) == 2 and self.range[0] < self.range[1]):
            raise InputError(_RANGE_REMEDY)
        if self.least is not None and not 1 <= self.least <= len(self.items):
            raise InputError(f"'least' counts answers. Give a number from 1 to {len(self.items)}.")
        if len(self.answers) == 1 or len(set(self.answers)) < len(self.answers):
            raise InputError("List each answer once, from the lowest: answers=Never|Rarely|Often.")
        if self.answers and self.range and self.range[1] - self.range[0] != len(self.answers) - 1:
            raise InputError(
                f"The {len(self.answers)} answers do not fill the range. List every answer, or "
                "leave the range out to score them from 1."
            )


def item_text(name: str, is_reversed: bool) -> str:
    return ("-" if is_reversed else "") + _quoted(name, ",")


def _fields(text: str) -> dict[str, Any]:
    items, *settings = _split(text, ";")
    fields: dict[str, Any] = {"items": _split(items, ",")}
    for setting in filter(None, settings):
        key, _, value = (part.strip() for part in setting.partition("="))
        if key not in _SETTINGS or not value:
            remedy = nearest(key, _SETTINGS, kind="settings") if value else ""
            raise InputError(
                f"{setting!r} is no setting. "
                + (remedy or "Put commas between items, and write a setting as in '; score=sum'.")
            )
        fields[key] = value
    if "range" in fields:
        if not (ends := _RANGE.fullmatch(fields["range"])):
            raise InputError(_RANGE_REMEDY)
        fields["range"] = [float(end) for end in ends.groups()]
    if fields.get("least", "").isdecimal():
        fields["least"] = int(fields["least"])
    if "answers" in fields:
        fields["answers"] = [_unquoted(answer) for answer in _split(fields["answers"], "|")]
    return fields


def _split(text: str, separator: str) -> list[str]:
    """Split where the separator stands outside backticks."""
    outside = rf"{re.escape(separator)}(?=[^`]*+(?:`[^`]*+`[^`]*+)*+$)"
    return [part.strip() for part in re.split(outside, text)]


def _quoted(text: str, separator: str) -> str:
    return f"`{text}`" if separator in text or ";" in text or text.startswith("-") else text


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "`" else text
