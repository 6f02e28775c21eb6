"""Text to tokens, each of which knows its place so that an error can point at it."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from twicefit.formulas.common.errors import FormulaError

from .limits import MAX_LENGTH
from .spellings import respellings

NAME = r"(?:[^\W\d]|\.(?![0-9]))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:L\b)?)
    |(?P<name>{NAME})
    |(?P<quoted>`(?:\\.|[^`\\])*`)
    |(?P<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
    |(?P<symbol>%in%|\*\*|[<>=!]=|[-+*/:^~()\[\],;<>=!&|])
    |(?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_AFTER_NAME = re.compile(r"\s*(?:$|[-+*/:^~)\[\],;<>=!&|]|%in%)")
_RESPELLINGS = {"−": "-", "–": "-", "—": "-", "×": "*", "∼": "~", "˜": "~", "≤": "<=", "≥": ">="}
_RESPELLINGS |= {"≠": "!=", "“": '"', "”": '"', "‘": "'", "’": "'", "´": "`"}
_SHOWN = 35
"""Characters shown on each side of a fault."""


@dataclass(frozen=True)
class Spot:
    """A stretch of what the user typed."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def before(self) -> str:
        return self.source[: self.start]

    @property
    def excerpt(self) -> str:
        return self.text if self.end - self.start <= 60 else f"{self.text[:57]}..."

    def to(self, last: "Spot") -> "Spot":
        return Spot(self.source, self.start, last.end)

    def error(self, message: str) -> FormulaError:
        """Return an error that shows the text with this stretch underlined."""
        first, end = max(self.start - _SHOWN, 0), min(self.end, self.start + _SHOWN)
        before = ("..." if first else "") + self.source[first : self.start]
        rest = self.source[self.start : end + _SHOWN]
        line = before + rest + ("..." if end + _SHOWN < len(self.source) else "")
        line = "".join(c if c.isprintable() else " " for c in line)
        marks = " " * len(before) + "^" * max(end - self.start, 1)
        return FormulaError(f"{message}\n  {line}\n  {marks}")


@dataclass(frozen=True)
class Token:
    kind: str
    """One of number, name, quoted (a name that can only be a column), string, symbol, end."""
    value: str
    spot: Spot

    def is_symbol(self, *symbols: str) -> bool:
        return self.kind == "symbol" and self.value in symbols


def tokenize(text: str, names: Collection[str], vocabulary: Collection[str]) -> list[Token]:
    """Split `text`, taking awkward `names` such as `a b` whole even without backticks.

    Such a name is refused if it can also be read as other names joined by the functions and
    symbols in `vocabulary`.

    >>> [token.value for token in tokenize("y ~ age (years) + x**2", ["age (years)"], [])]
    ['y', '~', 'age (years)', '+', 'x', '^', '2', '']
    """
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            f"The text is {len(text):,} characters long, and the limit is {MAX_LENGTH:,}. "
            "Shorten it: in a formula, '.' stands for all the other columns."
        )
    loose = [n for n in respellings(text, names) if not _reads_otherwise(n, names, vocabulary)]
    awkward = _awkward_names(text, [*names, *loose])
    tokens: list[Token] = []
    position = 0
    while match := _TOKEN.search(text, position):
        token = _token(match)
        name = awkward.get(match.start())
        if name and (not tokens or _awaits_operand(tokens[-1])):
            token = Token("quoted", name, Spot(text, match.start(), match.start() + len(name)))
            if _reads_otherwise(name, names, vocabulary):
                raise token.spot.error(
                    f"{name!r} is a name, but it can also be read as its parts. Write `{name}` in "
                    "backticks for the name, or space the parts differently."
                )
        _check(token)
        tokens.append(token)
        position = token.spot.end
    return [*tokens, Token("end", "", Spot(text, len(text), len(text)))]


def unmistakable(text: str, names: Collection[str]) -> str:
    """Space out whatever in a generated formula happens to spell a column's name.

    >>> unmistakable("y ~ I(x^2)", ["x", "x^2"])
    'y ~ I(x ^2)'
    """
    awkward = _awkward_names(text, names)
    return _TOKEN.sub(lambda match: f"{match[0]} " if match.start() in awkward else match[0], text)


def _token(match: re.Match[str]) -> Token:
    kind, value = str(match.lastgroup), match[0]
    if kind in ("quoted", "string"):
        value = re.sub(r"""\\([\\`"'])""", r"\1", value[1:-1])
    elif kind == "number":
        value = value.removesuffix("L")
    elif value == "**":
        value = "^"
    return Token(kind, value, Spot(match.string, *match.span()))


def _check(token: Token) -> None:
    value, error = token.value, token.spot.error
    if token.kind == "number" and math.isinf(float(value)):
        raise error("This number is too large. Use one below 1e308.")
    if token.kind != "stray":
        return
    if value in "`\"'":
        raise error(f"This {value} is never closed. Add a second one after the name.")
    if value in _RESPELLINGS:
        raise error(f"{value!r} is a typographic sign. Type {_RESPELLINGS[value]} in its place.")
    if value == "$":
        raise error("'$' is not needed. Write the column's name alone: x, not data$x.")
    raise error(
        f"{value!r} has no meaning here. If it is part of a name, check the spelling and put the "
        "whole name in backticks."
    )


def _awaits_operand(token: Token) -> bool:
    return token.kind == "symbol" and not token.is_symbol(")", "]")


def _awkward_names(text: str, names: Collection[str]) -> dict[int, str]:
    """Find, by position, the longest names in `text` that are more than one token."""
    found = {}
    for name in sorted(filter(None, names), key=len):
        first = _TOKEN.match(name)
        if first and (first[0] != name or first.lastgroup == "stray"):
            for start in _occurrences(name, text):
                if _AFTER_NAME.match(text, start + len(name)):
                    found[start] = name
    return found


def _occurrences(name: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        yield start


def _reads_otherwise(name: str, names: Collection[str], vocabulary: Collection[str]) -> bool:
    tokens = [*map(_token, _TOKEN.finditer(name)), Token("symbol", "", Spot(name, 0, 0))]
    for token, following in pairwise(tokens):
        if token.kind == "symbol" or following.is_symbol("("):
            is_known = token.value in vocabulary
        elif token.kind == "stray" or following.kind != "symbol":
            is_known = False
        else:
            is_known = token.kind != "name" or token.value in names
        if not is_known:
            return False
    return True
