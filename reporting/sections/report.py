"""The whole report on one model, section by section."""

from dataclasses import replace

from twicefit.reporting.document.assembly import assemble, walk
from twicefit.reporting.document.blocks import Block, Bullets, Document, Paragraph, Section, Verdict
from twicefit.reporting.document.text import join, styled
from twicefit.reporting.sections.results.model import model_name
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.validation.analysis import Analysis

from .assumptions import assumptions_section, summary_warning
from .hypothesis_tests import test_blocks
from .method import aliasing, method_section
from .predictions import prediction_blocks
from .references import references_section
from .reproduction import Provenance, agreement_line, cross_check_section, rerun_section
from .resampling import bootstrap_blocks, permutation_blocks
from .results import fragile_findings, results_blocks, summary_lines, summary_opening
from .worked import worked_section

_SUMMARY_LINES = 5


def compose(
    analysis: Analysis,
    names: Names,
    provenance: Provenance,
    *,
    title: str | None,
    preface: tuple[Block, ...],
) -> Document:
    fit = analysis.fit
    results = Section("Results", _results(analysis, names), key="results")
    worked = [worked_section(analysis.worked, fit, names)] if analysis.worked else []
    assumptions = assumptions_section(
        analysis.assessment, names, bootstrapped=analysis.bootstrap is not None
    )
    sections = [
        Section("Summary", (*preface, _summary(analysis, names)), key="summary"),
        method_section(analysis, names, provenance.software),
        results,
        *worked,
        assumptions,
        cross_check_section(analysis),
        rerun_section(analysis, provenance),
        references_section(analysis),
    ]
    document = assemble(
        title or apa.title_case(model_name(Voice(analysis.findings, names))),
        sections,
        subtitle=styled(fit.model.formula, "code") if len(fit.model.formula) < 200 else "",
    )
    # Only now are the passages' keys final.
    assembled = document.blocks[sections.index(results)]
    prose = [b.key for b in walk([assembled]) if isinstance(b, Paragraph) and b.key != "details"]
    alerts = [
        b.key for b in assumptions.blocks if isinstance(b, Verdict) and b.tone in ("caution", "bad")
    ]
    brief = [
        *prose,
        "coefficients",
        *(each.key for each in worked),
        "cases",
        "aliasing",
        "reading",
        "verdicts",
        *alerts,
        "agreement",
    ]
    return replace(document, brief=tuple(dict.fromkeys(filter(None, brief))))


def _summary(analysis: Analysis, names: Names) -> Bullets:
    findings = analysis.findings
    opening = [
        summary_opening(findings, names),
        aliasing(analysis.fit, analysis.descriptives, names),
    ]
    warning = join([fragile_findings(findings, names), summary_warning(analysis.assessment, names)])
    closing = [*filter(None, [warning]), agreement_line(analysis.cross_check)]
    room = _SUMMARY_LINES - 1 - len(closing)
    return Bullets((join(opening), *summary_lines(findings, names)[:room], *closing))


def _results(analysis: Analysis, names: Names) -> tuple[Block, ...]:
    fit, blocks = analysis.fit, list(results_blocks(analysis.findings, names))
    if analysis.tests:
        blocks.append(Section("Hypothesis Tests", test_blocks(analysis.tests, fit, names)))
    if analysis.predictions:
        blocks.append(Section("Predictions", prediction_blocks(analysis.predictions, fit, names)))
    if analysis.permutation:
        blocks.append(Section("Permutation Tests", permutation_blocks(analysis.permutation, names)))
    if analysis.bootstrap:
        blocks.append(Section("Bootstrap", bootstrap_blocks(analysis.bootstrap, names)))
    return tuple(blocks)
