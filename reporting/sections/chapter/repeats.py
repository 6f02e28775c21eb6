"""What several models would say word for word, which a chapter says once."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Span, Text, as_text, join

_RATES = ("The overall rate ", "The observed rate ")


def without_repeated_rates(section: Section, told: set[str]) -> Section:
    """`told` holds the sentences of the earlier sections, and gains those of this one."""
    blocks = list(section.blocks)
    for place, block in enumerate(blocks):
        if not isinstance(block, Paragraph):
            continue
        sentences = list(_sentences(as_text(block.text)))
        kept = [
            each
            for each, following in pairwise([*sentences, Text()])
            if str(each) not in told or "these rates" in str(following)
        ]
        told.update(str(each) for each in sentences if str(each).startswith(_RATES))
        if kept and len(kept) < len(sentences):
            blocks[place] = replace(block, text=join(kept))
    return replace(section, blocks=tuple(blocks))


def without_repeated_controls(section: Section, label: str, told: dict[str, str]) -> Section:
    """`told` has the label of the model that first gave each account of its other predictors."""
    blocks = list(section.blocks)
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and (block.key or "").endswith(".others"):
            first = told.setdefault(str(block.text), label)
            if first != label and not any(span.cites for span in as_text(block.text).spans):
                same = f"The pattern of results for the covariates was the same as for {first}."
                blocks[place] = replace(block, text=same, runs_on=True, pronoun=None)
    return replace(section, blocks=tuple(blocks))


def _sentences(text: Text) -> Iterator[Text]:
    """Cut where sentences were joined, which leaves a space as a span of its own."""
    spans: list[Span] = []
    for span in text.spans:
        if span.text == " " and spans and spans[-1].text.endswith("."):
            yield Text(tuple(spans))
            spans = []
        else:
            spans.append(span)
    yield Text(tuple(spans))
