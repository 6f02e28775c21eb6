"""Divide blocks into what is handed in and what is not."""

from collections.abc import Iterable
from dataclasses import replace

from .assembly import walk
from .blocks import Block, Paragraph, Section
from .text import Text, as_text, join


def handed_in(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Leave out the supplements, at any depth."""
    return tuple(
        replace(block, blocks=handed_in(block.blocks)) if isinstance(block, Section) else block
        for block in blocks
        if not (isinstance(block, Section) and block.is_supplement)
    )


def supplements(blocks: Iterable[Block]) -> tuple[Section, ...]:
    """Return what `handed_in` leaves out."""
    return tuple(
        replace(block, blocks=handed_in(block.blocks), is_supplement=False)
        for block in walk(blocks)
        if isinstance(block, Section) and block.is_supplement and block.blocks
    )


def without_advice(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Leave out what speaks to the author, at any depth."""
    return tuple(
        replace(block, blocks=without_advice(block.blocks)) if isinstance(block, Section) else block
        for block in blocks
        if not (isinstance(block, Paragraph) and block.role in ("aside", "prompt"))
    )


def run_together(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Join each paragraph that runs on to the one before it, at any depth."""
    joined: list[Block] = []
    for block in blocks:
        last = joined[-1] if joined else None
        if isinstance(block, Paragraph) and block.runs_on and isinstance(last, Paragraph):
            joined[-1] = replace(last, text=join([last.text, _continuing(block)]))
        elif isinstance(block, Section):
            joined.append(replace(block, blocks=run_together(block.blocks)))
        else:
            joined.append(block)
    return tuple(joined)


def _continuing(paragraph: Paragraph) -> Text:
    text = as_text(paragraph.text)
    if not paragraph.pronoun:
        return text
    (subject, pronoun), spans = paragraph.pronoun, []
    for span in text.spans:
        spans.append(replace(span, text=span.text[len(subject) :]))
        subject = subject[len(span.text) :]
    return pronoun + Text(tuple(spans))
