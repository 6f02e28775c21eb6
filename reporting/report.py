"""The whole report on one model, section by section."""

from twicefit.validation.analysis import Analysis

from . import apa
from .assembly import assemble, walk
from .assumptions import assumptions_section, summary_warning
from .document import Block, Bullets, Document, Paragraph, Section, Table, Verdict
from .method import aliasing, listed, method_section, predictors
from .names import Names
from .predictions import prediction_blocks
from .questions import test_blocks
from .references import references_section
from .reproduction import Provenance, agreement_line, cross_check_section, rerun_section
from .resampling import bootstrap_blocks, permutation_blocks
from .results import results_blocks, summary_lines
from .text import join, say, styled
from .worked import worked_section

_BRIEF_TABLES = ("coefficients", "steps", "permutation_tests", "bootstrap_intervals")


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
    inside = list(walk(results.blocks))
    brief = [
        "cases",
        "analysis",
        *(b.key for b in inside if isinstance(b, Paragraph) and b.key),
        *(b.key for b in inside if isinstance(b, Table) and b.key in _BRIEF_TABLES),
        *(section.key for section in worked if section.key),
        *(b.key for b in walk([assumptions]) if isinstance(b, Verdict) and b.key),
        "agreement",
    ]
    subtitle = styled(fit.model.formula, "code") if len(fit.model.formula) < 200 else ""
    return assemble(
        title or _title(analysis, names),
        sections,
        subtitle=subtitle,
        brief=tuple(dict.fromkeys(brief)),
    )


def _title(analysis: Analysis, names: Names) -> str:
    model = analysis.fit.model
    outcome, inputs = names.variable(model.outcome), predictors(model, names)
    if not inputs:
        return apa.title_case(f"Mean of {outcome}")
    on = listed(inputs, "predictor") if len(inputs) < 5 else apa.counted(len(inputs), "predictor")
    return apa.title_case(f"Regression of {outcome} on {on}")


def _summary(analysis: Analysis, names: Names) -> Bullets:
    model = analysis.fit.model
    dropped = model.sample.n_read - model.sample.n
    sample = say(
        "The analysis covered {n} {cases}{dropped}.",
        n=apa.spelled(model.sample.n),
        cases=names.cases,
        dropped=f", after {apa.spelled(dropped)} {'was' if dropped == 1 else 'were'} excluded"
        if dropped
        else "",
    )
    lines = (
        join([sample, aliasing(analysis.fit, analysis.descriptives, names)]),
        *summary_lines(analysis.findings, names),
        summary_warning(analysis.assessment, names),
        agreement_line(analysis.cross_check),
    )
    return Bullets(tuple(filter(None, lines)))


def _results(analysis: Analysis, names: Names) -> tuple[Block, ...]:
    fit, blocks = analysis.fit, list(results_blocks(analysis.findings, names))
    if analysis.tests:
        blocks.append(Section("Hypothesis Tests", test_blocks(analysis.tests, fit, names)))
    if analysis.forecasts:
        blocks.append(Section("Predictions", prediction_blocks(analysis.forecasts, fit, names)))
    if analysis.permutation:
        blocks.append(Section("Permutation Tests", permutation_blocks(analysis.permutation, names)))
    if analysis.bootstrap:
        blocks.append(Section("Bootstrap", bootstrap_blocks(analysis.bootstrap, names)))
    return tuple(blocks)
