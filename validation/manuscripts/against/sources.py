"""The analyses that a manuscript is compared with, and what a comparison comes to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from twicefit.validation.manuscripts.content import Part
from twicefit.validation.manuscripts.notation import Numeral, Role


@dataclass(frozen=True, kw_only=True)
class KnownAnalysis:
    name: str = ""
    """Which analysis, among several."""
    numbers: Mapping[str, Any]
    """Its JSON."""
    report: Sequence[Part] = ()
    """Its own report, from which sentences and tables may have been pasted."""
    earlier: Mapping[str, Any] | None = None
    """Its JSON in a snapshot that no longer holds."""
    moved: Sequence[tuple[str, float, float]] = ()
    """The path, earlier value and present value of each printed number that has moved since."""


@dataclass(frozen=True)
class Difference:
    role: Role
    printed: Numeral
    right: float | Numeral | None
    """A `Numeral` is as the report prints it. None: the analysis no longer has the result."""


@dataclass(frozen=True, kw_only=True)
class Match:
    source: str
    """What it was compared with, in an author's words."""
    differences: tuple[Difference, ...] = ()
    is_stale: bool = False
    """It was right for the snapshot."""
    borrowed_from: str = ""
    """Another term or model, whose numbers these are."""
    alpha: float = 0.05
