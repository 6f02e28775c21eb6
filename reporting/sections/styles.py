"""The shape of a document: which of its parts a style holds, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from twicefit.reporting.document.arrangement import without_advice
from twicefit.reporting.document.assembly import APPENDIX, assemble
from twicefit.reporting.document.blocks import Block, Document, Page, Paragraph, Section
from twicefit.reporting.document.text import Words, say, styled
from twicefit.reporting.style.names import Names
from twicefit.validation.analysis import Analysis

from .reproduction import Provenance


@dataclass(frozen=True, kw_only=True)
class Shape:
    style: Literal["full", "paper", "course"] = "full"
    page: Page = "letter"
    title: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """One model, with all that a document needs to tell of it."""

    analysis: Analysis
    names: Names
    provenance: Provenance
    preface: tuple[Block, ...] = ()
    """What the Summary must say before anything else."""


def in_style(
    shape: Shape,
    *,
    title: Words,
    subtitle: Words = "",
    opening: Sequence[Block] = (),
    summary: Sequence[Block],
    paper: Sequence[Block],
    appendix: Sequence[Block],
) -> Document:
    """The paper is numbered apart from the Appendix, so it reads the same in either style."""
    title = shape.title or title
    if shape.style == "paper":
        *body, references = without_advice(paper)
        assert isinstance(references, Section)
        return replace(
            assemble(title, [*opening, *body, replace(references, starts_page=True)]),
            page=shape.page,
            is_manuscript=True,
        )
    guide = say(
        "The part to hand in runs from Data Analysis to References; {option} writes it alone.",
        option=styled("--style paper", "code"),
    )
    blocks = [
        *opening,
        Section("Summary", (*summary, Paragraph(guide, role="aside")), key="summary"),
        *paper,
        Section("Appendix", tuple(appendix), key=APPENDIX, starts_page=True),
    ]
    return replace(assemble(title, blocks, subtitle=subtitle), page=shape.page)
