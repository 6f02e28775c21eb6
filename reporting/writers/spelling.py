"""Spell out the symbols that a console's encoding or the fonts lack."""

import re
import sys
import unicodedata
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any

_NOT_ASCII = re.compile(r"[⁻⁰¹²³⁴-⁹]+|[^\x00-\x7f]")
_IN_ASCII = {
    **dict.fromkeys("−–—─", "-"),
    **dict.fromkeys("‘’′", "'"),
    **dict.fromkeys("“”", '"'),
    **{"×": "x", "·": "*", "÷": "/", "±": "+/-", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~"},
    **{"√": "sqrt", "∞": "inf", "Σ": "Sum", "λ": "lambda", "ŷ": "y-hat", "ȳ": "y-bar"},
    **{"\u0304": "-bar", "\u0302": "-hat", "\ufffd": "?"},
}


def console_encoding() -> str:
    return str(getattr(sys.stdout, "encoding", None) or "utf-8").lower()


def spelled(part: Any, encoding: str) -> Any:
    """Spell out what the stream cannot encode; done before layout, so that columns line up."""
    if encoding.startswith("utf"):
        return part
    return reworded(part, partial(_NOT_ASCII.sub, lambda found: _encodable(found[0], encoding)))


def reworded(part: Any, change: Callable[[str], str]) -> Any:
    """Change every text in a part of a document, apart from those inside its plots."""
    if isinstance(part, str):
        return change(part)
    if isinstance(part, tuple):
        return tuple(reworded(item, change) for item in part)
    if is_dataclass(part) and not isinstance(part, type):
        names = [field.name for field in fields(part) if field.name != "plot"]
        inner = {name: reworded(getattr(part, name), change) for name in names}
        return replace(part, **inner)
    return part


def _encodable(symbol: str, encoding: str) -> str:
    if symbol.encode(encoding, "ignore").decode(encoding) == symbol:
        return symbol
    if symbol in _IN_ASCII:
        return _IN_ASCII[symbol]
    name = unicodedata.name(symbol[0], "")
    simple = unicodedata.normalize("NFKD", symbol).replace("−", "-").encode("ascii", "ignore")
    if name.startswith(("SUPERSCRIPT", "MODIFIER LETTER SMALL")):
        return f"^{simple.decode()}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name):
        return greek[2].lower() if greek[1] == "SMALL" else f"{greek[2].title()} "
    return simple.decode() or symbol.encode("ascii", "backslashreplace").decode()
