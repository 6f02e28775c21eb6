"""Spell out the symbols that a console's encoding lacks."""

import re
import sys
import unicodedata
from dataclasses import fields, is_dataclass, replace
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
    if isinstance(part, str):
        return _NOT_ASCII.sub(lambda found: _encodable(found[0], encoding), part)
    if isinstance(part, tuple):
        return tuple(spelled(item, encoding) for item in part)
    if is_dataclass(part) and not isinstance(part, type):
        inner = {f.name: spelled(getattr(part, f.name), encoding) for f in fields(part)}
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
