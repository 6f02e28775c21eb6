"""What several models would say word for word, which a chapter says once."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from twicefit.formulas.inference.topics import Topic
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Span, Text, as_text, join, series
from twicefit.reporting.sections.results.controls import (
    control_patterns,
    idle_passages,
    other_topics,
)
from twicefit.reporting.sections.results.logistic import AUC_DEFINED
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style.prose import sentence

from .parts import StudyModel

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


def without_repeated_controls(
    section: Section, model: StudyModel, told: dict[str, set[str]]
) -> Section:
    """`told` has, by each earlier model's label, what its text concluded of its controls."""
    blocks = list(section.blocks)
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and block.key == f"{model.name}.others":
            voice = Voice(model.subject.analysis.findings, model.subject.names)
            patterns = control_patterns(voice, idle_passages(voice))
            has_citation = any(span.cites for span in as_text(block.text).spans)
            if not has_citation and (text := _referring_back(voice, patterns, told)):
                blocks[place] = replace(block, text=text, runs_on=True, pronoun=None)
            told[model.label] = set(patterns.values())
    return replace(section, blocks=tuple(blocks))


def _referring_back(voice: Voice, patterns: Mapping[Topic, str], told: dict[str, set[str]]) -> Text:
    """Point to the first model with most of the same conclusions, and tell only the rest."""
    label = max(told, key=lambda each: len(told[each] & set(patterns.values())), default="")
    same = [topic for topic, pattern in patterns.items() if pattern in told.get(label, ())]
    if len(same) < 2:  # A lone control's sentence is no longer, and has its own numbers.
        return Text()
    rest = other_topics(voice, idle_passages(voice), but=same)
    is_all = not rest and len(same) == len(told[label])
    which = "the covariates" if is_all else series(map(voice.term, same))
    return join([sentence(f"the pattern of results for {which} was the same as for {label}"), rest])


def without_repeated_definitions(section: Section, told: set[str]) -> Section:
    """An abbreviation is defined at its first use. `told` gains those of this section."""
    blocks = list(section.blocks)
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and AUC_DEFINED in str(block.text):
            if AUC_DEFINED in told:
                spans = as_text(block.text).spans
                short = (
                    replace(each, text=each.text.replace(AUC_DEFINED, "AUC")) for each in spans
                )
                blocks[place] = replace(block, text=Text(tuple(short)))
            told.add(AUC_DEFINED)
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
