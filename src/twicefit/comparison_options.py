"""The options of a table of models side by side, in Python and in analysis files."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .options import Options


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    names: tuple[str, ...] = ()
    """The headings of the columns."""
    uncertainty: Literal["se", "ci"] | None = None
    """What stands under each coefficient: standard errors, except under odds ratios."""
    odds_ratios: bool = False
    stars: bool = False
    controls: Mapping[str, tuple[str, ...]] | tuple[str, ...] = ()
    """Terms or columns to sum up in one row, or several sets of them by the row's label."""
    title: str | None = None


@dataclass(frozen=True, kw_only=True)
class CompareOptions(TableOptions):
    decimals: int | None = None
    page: Literal["letter", "a4"] = "letter"

    def check(self) -> None:
        Options(decimals=self.decimals).check()


@dataclass(frozen=True, kw_only=True)
class StudyTableOptions(TableOptions):
    models: tuple[str, ...] = ()
    """By their names in the file; all of them unless given."""
