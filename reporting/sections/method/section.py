"""The Data Analysis section of one model, in reading order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeGuard

from twicefit.reporting.document.blocks import Block, Paragraph, Section
from twicefit.reporting.document.text import Procedure, Text, join
from twicefit.reporting.sections.panel import (
    panel_sentences,
)
from twicefit.reporting.sections.procedures import procedure_sentences
from twicefit.reporting.sections.results.designs import design_name, is_two_groups
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.notes import analysed_scale, scale_note
from twicefit.validation.analysis import Analysis

from .cases import cases_text
from .dropped import aliasing
from .inference import cluster_sizes, inference, time_order
from .logistic import logistic_inference
from .measures import measures_blocks
from .model import coding, estimation, logarithms, mediation_aim, mediation_sentences

_SHORTEST_PARAGRAPH = 160  # Characters.


def method_section(
    analysis: Analysis, names: Names, software: Text, used: Sequence[Procedure]
) -> Section:
    fit, described = analysis.fit, analysis.descriptives
    voice = Voice(analysis.findings, names)
    has_b = not (design_name(voice) or is_two_groups(voice))
    fits = (
        [each.fit for each in analysis.mediation.decomposition.equations]
        if analysis.mediation
        else [fit]
    )
    model = join(
        [
            mediation_aim(analysis, names),
            estimation(fit, voice),
            mediation_sentences(analysis, names),
            logarithms([fit.model]),
            coding([fit.model], names) if has_b else None,
            scale_note([each.model for each in fits], names, only_multiples=True)
            if has_b
            else analysed_scale(fit.model, names),
            *panel_sentences(analysis, names),
            cluster_sizes(analysis, names),
            time_order(analysis, names),
            inference(analysis, voice, used),
            logistic_inference(analysis.findings),
            procedure_sentences([analysis], used),
            software,
        ]
    )
    dropped = aliasing(fit, described, names)
    blocks = (
        Paragraph(cases_text(fit.model, described, names), key="cases"),
        *measures_blocks([analysis], names),
        Paragraph(model, key="analysis"),
        *([Paragraph(dropped, key="aliasing")] if dropped else []),
    )
    return Section("Data Analysis", without_stubs(blocks), key="method")


def is_stub(block: Block) -> TypeGuard[Paragraph]:
    return isinstance(block, Paragraph) and len(unmarked(str(block.text))) < _SHORTEST_PARAGRAPH


def without_stubs(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Run paragraphs on where one of the two would be too short to stand alone."""
    arranged: list[Block] = []
    length = 0
    for block in blocks:
        if not isinstance(block, Paragraph):
            arranged.append(block)
            length = 0
            continue
        own = len(unmarked(str(block.text)))
        runs_on = 0 < min(length, own) < _SHORTEST_PARAGRAPH
        arranged.append(replace(block, runs_on=runs_on))
        length = length + own if runs_on else own
    return tuple(arranged)
