"""The one document model that every output format is written from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .plots import Plot
from .text import Words


@dataclass(frozen=True)
class Paragraph:
    text: Words
    key: str | None = None
    """The name by which Python callers fetch this passage alone."""
    role: Literal["body", "equation", "aside", "prompt", "reference"] = "body"
    """An aside guides the reader and is not for pasting; a prompt asks what the author knows."""
    is_named_by_user: bool = False
    """The key is a term of the user's formula, so it gives way to a part that has the same key."""
    runs_on: bool = False
    """It is too short to stand alone, so a file sets it as part of the paragraph before."""
    seam: int = 0
    """This many spans may be parted from those that run on, to fit a table between them."""
    pronoun: tuple[str, str] | None = None
    """Its opening words, and what stands for them where it runs on: ("The mean wage", "It")."""


@dataclass(frozen=True)
class Verdict:
    """A judgement, set as "**Linearity: problem.** The residuals curve ..."."""

    subject: str
    verdict: str
    tone: Literal["good", "caution", "bad", "neutral"]
    text: Words
    key: str | None = None


@dataclass(frozen=True)
class Bullets:
    items: tuple[Words, ...]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Heading:
    """The head of a table column. Neighbours with the same spanner share it."""

    text: Words
    spanner: Words | None = None
    align: Literal["decimal", "left", "center"] = "decimal"
    """The first column is always flush left, and a later one of short codes never is."""


@dataclass(frozen=True)
class Row:
    cells: tuple[Words, ...]
    """Cells missing from the end are blank."""
    indent: int = 0
    has_rule: bool = False
    """A rule above it parts it from the rows before, where the format can draw one."""
    is_centred: bool = False
    """Its numbers are of another kind than their columns', and do not line up with those."""


@dataclass(frozen=True, kw_only=True)
class Table:
    key: str
    title: Words
    headings: tuple[Heading, ...]
    rows: tuple[Row, ...]
    note: Words = ""
    """The general note; writers put "Note." before it."""
    specific_notes: tuple[Words, ...] = ()
    """Further lines: notes on superscript letters, then on asterisks."""
    number: int = 0
    """Its place among the document's tables. Filled in by `assemble`, as is the label."""
    label: str = "Table"
    """What the reader knows it by: "Table 2", or in the Appendix "Table A1"."""


@dataclass(frozen=True, kw_only=True)
class Figure:
    key: str
    title: Words
    plot: Plot
    alt: str
    note: Words = ""
    specific_notes: tuple[Words, ...] = ()
    number: int = 0
    label: str = "Figure"


@dataclass(frozen=True)
class Section:
    title: Words
    blocks: tuple[Block, ...]
    key: str | None = None
    is_supplement: bool = False
    """It is not handed in: it moves to the Appendix, so nothing that stays may cite it."""
    starts_page: bool = False


Page: TypeAlias = Literal["letter", "a4"]
Block: TypeAlias = Paragraph | Verdict | Bullets | Code | Table | Figure | Section


@dataclass(frozen=True, kw_only=True)
class Document:
    """Made by `assemble`, which numbers the tables and figures and resolves citations."""

    title: Words
    subtitle: Words = ""
    blocks: tuple[Block, ...]
    brief: tuple[str, ...] | None = None
    """The keys of the blocks that a terminal shows, in order; None shows all but the figures."""
    page: Page = "letter"
    is_manuscript: bool = False
    """It is handed in as it stands, so it is set as APA 7 asks of a manuscript."""
