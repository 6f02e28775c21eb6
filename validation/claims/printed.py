"""A number as a publication prints it, and whether a computed value agrees with it."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from twicefit.formulas.common.errors import InputError

_SPELLINGS = {"−": "-", "–": "-", "≤": "<=", "≥": ">=", "×": "x", "·": "x"}
_NUMBER = re.compile(
    r"(?P<relation>[<>]=?)?=?"
    r"(?P<digits>[-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+))"
    r"(?:(?:[eE]|[x*]10\^?)(?P<power>[-+]?\d{1,5}))?"
    r"(?P<percent>%)?\**",
    re.ASCII,
)
_NOISE = Decimal("1e-12")
"""A computed value this near to a tie, relative to its size, is taken to be on it."""


@dataclass(frozen=True, kw_only=True)
class Printed:
    text: str
    value: Decimal
    """Its exponent is that of the last printed digit."""
    relation: str
    is_percent: bool

    def admits(self, computed: Decimal, leeway: Decimal = Decimal(0)) -> bool:
        """Say whether a value within `leeway` of `computed` could be printed like this.

        An exact tie may be rounded either way, since programs and people differ.

        >>> [printed(text).admits(Decimal("2.675")) for text in ("2.67", "2.68", "2.69", "<2.675")]
        [True, True, False, False]
        """
        gap, noise = computed - self.value, _NOISE * abs(computed)
        if not self.relation:
            half = Decimal(5).scaleb(int(self.value.as_tuple().exponent) - 1)
            return abs(gap) <= half + min(noise, half / 100) + leeway
        beyond = (gap if self.relation.startswith("<") else -gap) - leeway
        return beyond <= noise if self.relation.endswith("=") else beyond < -noise


def printed(text: str) -> Printed:
    """
    >>> [str(printed(text).value) for text in ("−.39", "1,477", "14.9%", "2.02 × 10⁻²²")]
    ['-0.39', '1477', '0.149', '2.02E-22']
    """
    plain = "".join(unicodedata.normalize("NFKC", text).split()).translate(
        str.maketrans(_SPELLINGS)
    )
    found = _NUMBER.fullmatch(plain) if len(plain) <= 400 else None
    if not found:
        raise InputError(
            f"{text[:60]!r} is not a printed number. Write it with a decimal point, like "
            '"0.9185", "<.001", "2.02e-22", "1,477" or "14.9%".'
        )
    power = int(found["power"] or 0) - (2 if found["percent"] else 0)
    return Printed(
        text=text.strip(),
        value=Decimal(f"{found['digits'].replace(',', '')}e{power}"),
        relation=found["relation"] or "",
        is_percent=bool(found["percent"]),
    )
