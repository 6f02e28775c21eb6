"""Put a chapter together: one Summary, one paper and one Appendix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from twicefit.reporting.document.arrangement import handed_in, supplements, without_advice
from twicefit.reporting.document.assembly import procedures_in, with_prefix
from twicefit.reporting.document.blocks import Block, Bullets, Document, Section
from twicefit.reporting.document.combination import paragraphs
from twicefit.reporting.document.text import Text, join, styled
from twicefit.reporting.sections.data_file import file_remarks
from twicefit.reporting.sections.method.advice import notes_to_author
from twicefit.reporting.sections.references import references_section
from twicefit.reporting.sections.report import diagnostics_section, finding_lines, warnings_line
from twicefit.reporting.sections.reproduction import (
    Provenance,
    agreement_line,
    cross_check_section,
    rerun_section,
)
from twicefit.reporting.sections.side_by_side import title_of
from twicefit.reporting.sections.styles import Shape, in_style
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names, merged

from .method import method_section
from .parts import SharedTable, StudyCalculation, StudyModel
from .results import (
    calculation_sections,
    checks_section,
    descriptive_blocks,
    model_sections,
    with_distinct_titles,
)


def compose_chapter(
    entries: Sequence[StudyModel | StudyCalculation],
    shared: Sequence[SharedTable],
    shape: Shape,
    *,
    about: str,
    provenance: Provenance,
) -> Document:
    models = [each for each in entries if isinstance(each, StudyModel)]
    analyses = [each.subject.analysis for each in models]
    names = merged([each.subject.names for each in models])
    calculations = calculation_sections([e for e in entries if isinstance(e, StudyCalculation)])
    own = with_distinct_titles(list(model_sections(models, shared)), models)
    sections = dict(zip([each.name for each in models], own, strict=True)) | dict(calculations)
    described = descriptive_blocks(models, names)
    results = [
        *described,
        *(sections[each.name] for each in entries),
        *checks_section(models),
    ]
    method = method_section(models, names, procedures_in(without_advice(handed_in(results))))
    document = in_style(
        shape,
        title=title_of([(each.model, each.subject.names) for each in models]),
        opening=paragraphs(about),
        summary=list(_summary(models, names)),
        paper=[
            method,
            Section("Results", handed_in(results), key="results"),
            references_section(method),
        ],
        appendix=[
            *supplements(described),
            *(_details(each, sections[each.name]) for each in models),
            *supplements(calculations.values()),
            cross_check_section(analyses),
            rerun_section(analyses, provenance),
        ],
    )
    return replace(document, brief=("cases", "results", "reading", "agreement"))


def _details(model: StudyModel, section: Section) -> Section:
    with apa.precision(model.decimals):
        diagnostics = with_prefix(diagnostics_section(model.subject), f"{model.name}.")
    blocks = (*supplements([section]), diagnostics)
    return Section(model.heading, blocks, key=f"{model.name}.appendix")


def _summary(models: Sequence[StudyModel], names: Names) -> Iterator[Block]:
    analyses = [each.subject.analysis for each in models]
    remarks = {str(text): text for text in (file_remarks(each.model.sample) for each in models)}
    closing = join([*remarks.values(), agreement_line([each.cross_check for each in analyses])])
    yield Bullets((*map(_line, models), closing))
    yield from notes_to_author(analyses, names)


def _line(model: StudyModel) -> Text:
    with apa.precision(model.decimals):
        findings = finding_lines(model.subject, room=1)
        return join([styled(f"{model.label}.", "bold"), *findings, warnings_line(model.subject)])
