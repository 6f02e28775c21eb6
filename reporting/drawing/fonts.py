"""Find installed fonts for labels in other scripts, and say so when there is none."""

import warnings
from collections.abc import Iterable
from functools import cache

from twicefit.formulas.common.errors import some

SANS = "DejaVu Sans"


class FontWarning(UserWarning):
    """Some of the user's characters cannot be shown."""


def warn_of_missing(characters: Iterable[str]) -> None:
    if listed := some(map(repr, sorted(characters))):
        from matplotlib import get_cachedir

        warnings.warn(
            f"No installed font has {listed}, so figures show a box for each, and PDF its code. "
            "Give the variable another label, or install a font that has them (Noto covers most "
            f"scripts) and delete matplotlib's list of fonts in {get_cachedir()}.",
            FontWarning,
            stacklevel=2,
        )


def families_for(text: str) -> tuple[list[str], frozenset[str]]:
    """Return font families that between them show the text, and the characters that none has."""
    families = [SANS]
    missing = {c for c in text if c.isprintable() and not c.isascii()}
    for family, path in _installed():
        if not missing:
            break
        found = {c for c in missing if ord(c) in _characters(path)}
        missing -= found
        if found and family not in families:
            families.append(family)
    return families, frozenset(missing)


@cache
def _installed() -> list[tuple[str, str]]:
    """List one upright file of each family, the sans serif ones first."""
    from matplotlib.font_manager import fontManager

    files: dict[str, str] = {}
    for font in sorted(fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        # The Last Resort font answers every character with a box.
        is_regular = font.style == "normal" and font.weight in (400, "normal", "regular")
        if is_regular and not font.name.replace(" ", "").lstrip(".").startswith("LastResort"):
            files.setdefault(font.name, font.fname)
    return sorted(files.items(), key=lambda f: (f[0] != SANS, "Sans" not in f[0], "Mono" in f[0]))


@cache
def _characters(path: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # Removed or damaged since matplotlib listed it.
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
