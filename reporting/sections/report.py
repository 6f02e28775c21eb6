"""The whole report on one model, section by section."""

from dataclasses import replace
from itertools import takewhile

from twicefit.reporting.document.arrangement import handed_in, supplements, without_advice
from twicefit.reporting.document.assembly import procedures_in, walk
from twicefit.reporting.document.blocks import Block, Bullets, Document, Paragraph, Section, Verdict
from twicefit.reporting.document.text import Text, as_text, join, styled, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.validation.analysis import linear_only

from .assumptions import assumptions_section, summary_warning
from .assumptions.paragraph import checks_paragraph
from .assumptions.paragraph.caveats import with_caveat
from .assumptions.phrases import Context
from .assumptions.refits import RefitOutcomes
from .data_file import file_remarks
from .descriptives import descriptive_blocks
from .hypothesis_tests import test_blocks
from .mediation import mediation_name, mediation_section, mediation_summary
from .method.advice import notes_to_author
from .method.dropped import aliasing
from .method.section import is_stub, method_section
from .predictions import prediction_blocks
from .references import references_section
from .reproduction import agreement_line, cross_check_section, rerun_section
from .resampling import bootstrap_blocks, permutation_blocks
from .results import fragile_findings, results_blocks, summary_lines, summary_opening
from .results.designs import is_anova, is_two_groups
from .results.titles import paper_title
from .results.voice import Voice
from .standard_errors import classical_blocks, reason_for_errors
from .styles import Shape, Subject, in_style
from .worked import worked_section

_SUMMARY_LINES = 5
_LONGEST_SUBTITLE = 200


def compose(subject: Subject, shape: Shape) -> Document:
    analysis, names = subject.analysis, subject.names
    model = analysis.fit.model
    context = checks_context(subject)
    # The paragraph on the checks tells what did not survive, beside the reason for each refit.
    findings = [b for b in findings_blocks(subject) if getattr(b, "key", None) != "fragile"]
    findings = findings if analysis.mediation else with_caveat(findings, context)
    checks: list[Block] = list(filter(None, [checks_paragraph({"": context})]))
    if analysis.mediation:
        # The outcome's regression holds only the direct effect, which would pass for the finding.
        findings = [Section("The Regression of the Outcome", tuple(findings), is_supplement=True)]
    questions = questions_sections(subject)
    if questions and checks:
        told = [*findings, *questions, Section("Assumption Checks", tuple(checks))]
    else:
        told = [*_prose_first([*findings, *checks]), *questions]
    voice = Voice(analysis.findings, names)
    is_of_groups = (is_anova(voice) or is_two_groups(voice)) and not analysis.mediation
    described = descriptive_blocks(
        model, analysis.descriptives, names, groups_are_told=is_of_groups
    )
    results = _opening_with(described, told)
    software = subject.provenance.software
    method = method_section(
        analysis, names, software, procedures_in(without_advice(handed_in(results)))
    )
    document = in_style(
        shape,
        title=model_title(subject),
        subtitle=styled(model.formula, "code") if len(model.formula) < _LONGEST_SUBTITLE else "",
        summary=[*subject.preface, _summary(subject), *notes_to_author([analysis], names)],
        paper=[
            method,
            Section("Results", handed_in(results), key="results"),
            references_section(method),
        ],
        appendix=[
            *supplements(results),
            diagnostics_section(subject),
            cross_check_section([analysis]),
            rerun_section([analysis], subject.provenance),
        ],
    )
    is_fragile = bool(fragile_findings(analysis.findings, names))
    return replace(document, brief=brief_keys(document, is_fragile=is_fragile))


def findings_blocks(subject: Subject) -> list[Block]:
    analysis, names = subject.analysis, subject.names
    told = results_blocks(analysis.findings, names)
    return _prose_first([*told, *classical_blocks(analysis, names)])


def _opening_with(described: list[Block], told: list[Block]) -> list[Block]:
    """Let the findings continue a paragraph that would be no more than a line or two."""
    (opening, *tables), (first, *rest) = described, told
    if not (isinstance(first, Paragraph) and is_stub(opening)):
        return [*described, *told]
    run = [replace(first, runs_on=True), *takewhile(_runs_on, rest)]
    seam = len(as_text(opening.text).spans)
    return [replace(opening, seam=seam), *run, *tables, *told[len(run) :]]


def _runs_on(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.runs_on


def _prose_first(blocks: list[Block]) -> list[Block]:
    """Keep the text in one piece, so that no table or figure leaves a gap in it."""
    return sorted(blocks, key=lambda block: not isinstance(block, Paragraph))


def finding_lines(subject: Subject, room: int) -> list[Text]:
    analysis, names = subject.analysis, subject.names
    lines = [mediation_summary(analysis.mediation, names)] if analysis.mediation else []
    if room > len(lines):
        lines += summary_lines(analysis.findings, names, room - len(lines))
    return lines


def model_title(subject: Subject) -> str:
    if mediation := subject.analysis.mediation:
        return apa.title_case(mediation_name(mediation, subject.names))
    return apa.title_case(paper_title(Voice(subject.analysis.findings, subject.names)))


def checks_context(subject: Subject) -> Context:
    analysis = subject.analysis
    voice, checks = Voice(analysis.findings, subject.names), analysis.findings.sensitivity
    return Context(
        analysis.assessment,
        subject.names,
        bootstrapped=analysis.bootstrap is not None,
        refits=RefitOutcomes(voice, checks, analysis.mediation) if checks else None,
    )


def diagnostics_section(subject: Subject) -> Section:
    analysis = subject.analysis
    is_bootstrapped = analysis.bootstrap is not None
    return assumptions_section(analysis.assessment, subject.names, bootstrapped=is_bootstrapped)


def questions_sections(subject: Subject, *, is_paper: bool = True) -> list[Section]:
    """Answer what the user asked of the model."""
    analysis, names = subject.analysis, subject.names
    fit, sections = analysis.fit, []
    if analysis.mediation:
        sections.append(mediation_section(analysis.mediation, names))
    if analysis.tests:
        sections.append(Section("Hypothesis Tests", test_blocks(analysis.tests, fit, names)))
    if analysis.predictions:
        sections.append(Section("Predictions", prediction_blocks(analysis.predictions, fit, names)))
    if analysis.permutation:
        blocks = permutation_blocks(analysis.permutation, names, is_paper=is_paper)
        sections.append(Section(using("Permutation Tests", procedures.PERMUTATION), blocks))
    if analysis.bootstrap:
        blocks = bootstrap_blocks(analysis.bootstrap, names, is_paper=is_paper)
        # A mediation's own intervals are what its author asked the resamples for.
        heading, is_spare = using("Bootstrap", procedures.BOOTSTRAP), bool(analysis.mediation)
        sections.append(Section(heading, blocks, is_supplement=is_spare))
    if analysis.worked:
        sections.append(worked_section(analysis.worked, linear_only(fit), names))
    return sections


def warnings_line(subject: Subject) -> Text:
    analysis, names = subject.analysis, subject.names
    fragile = fragile_findings(analysis.findings, names)
    return join([fragile, summary_warning(analysis.assessment, names)])


def brief_keys(document: Document, *, is_fragile: bool = False) -> tuple[str, ...]:
    """Choose what a terminal shows: the findings, and whatever calls for the author's care."""
    sections = {block.key: block for block in walk(document.blocks) if isinstance(block, Section)}
    told = [block.key for block in walk([sections["results"]]) if isinstance(block, Paragraph)]
    alerts = [
        block.key
        for block in walk(document.blocks)
        if isinstance(block, Verdict) and block.tone in ("caution", "bad")
    ]
    has_verdicts = "assumptions" in sections
    skipped = {None, "descriptives", "checks"} if has_verdicts else {None, "descriptives"}
    told += ["survival"] if is_fragile else []
    keys = [*told, "coefficients", "mediation_paths", "work", "cases", "aliasing", "reading"]
    return tuple(
        dict.fromkeys(
            str(key) for key in [*keys, "verdicts", *alerts, "agreement"] if key not in skipped
        )
    )


def _summary(subject: Subject) -> Bullets:
    analysis, names = subject.analysis, subject.names
    findings = analysis.findings
    opening = [
        summary_opening(findings, names, reason_for_errors(analysis)),
        aliasing(analysis.fit, analysis.descriptives, names),
        file_remarks(analysis.fit.model.sample),
    ]
    closing = [*filter(None, [warnings_line(subject)]), agreement_line([analysis.cross_check])]
    room = _SUMMARY_LINES - 1 - len(closing)
    return Bullets((join(opening), *finding_lines(subject, room), *closing))
