"""Put a worked answer together, in the order in which a first course asks for it."""

from dataclasses import replace

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.table import NumericColumn
from twicefit.formulas.inference.example_case import ExampleCase
from twicefit.reporting.document.arrangement import handed_in, without_advice
from twicefit.reporting.document.assembly import assemble, walk
from twicefit.reporting.document.blocks import Block, Document, Figure, Paragraph, Section, Table
from twicefit.reporting.document.text import Text, as_text, cite, join, say, series
from twicefit.reporting.sections.descriptives import descriptive_blocks
from twicefit.reporting.sections.method.cases import cases_text
from twicefit.reporting.sections.method.dropped import aliasing
from twicefit.reporting.sections.report import model_title, questions_sections
from twicefit.reporting.sections.results import results_blocks
from twicefit.reporting.sections.results.equation import equation, equation_lead
from twicefit.reporting.sections.results.model import fit_clause
from twicefit.reporting.sections.results.tables.coefficients import coefficients_table
from twicefit.reporting.sections.results.tables.linear import anova_table
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.sections.styles import Shape, Subject
from twicefit.reporting.style import apa
from twicefit.reporting.style.notes import limits_note
from twicefit.reporting.style.prose import sentence
from twicefit.reporting.style.units import amount

from .coefficients import hypotheses, interval_paragraphs, is_plain, meanings, t_tests
from .conditions import conditions_blocks
from .overall import f_test_paragraphs

_MOST_INPUTS = 6


def course_answer(subject: Subject, shape: Shape, case: ExampleCase) -> Document:
    analysis, names = subject.analysis, subject.names
    model, voice = analysis.fit.model, Voice(analysis.findings, names)
    if model.absorbed:
        raise InputError(
            "A course's worked answer explains an intercept and a prediction, which '|' absorbs. "
            "Choose --style paper, or enter the groups as terms: y ~ x + factor(group)."
        )
    data = [
        Paragraph(cases_text(model, analysis.descriptives, names), key="cases"),
        *descriptive_blocks(model, analysis.descriptives, names),
    ]
    sections = [
        Section("Hypotheses", hypotheses(voice)),
        Section("The Fitted Model", _fitted_model(subject, voice)),
        Section("Tests and Decisions", t_tests(voice)),
        Section("Confidence Intervals", interval_paragraphs(voice)),
        Section("Analysis of Variance", _analysis_of_variance(voice)),
        Section("A Prediction and Its Residual", (_example(voice, case),)),
        *questions_sections(subject, is_paper=False),
    ]
    blocks = [
        *subject.preface,
        Section("Data", tuple(data), key="method"),
        Section("Results", tuple(each for each in sections if each.blocks), key="results"),
        Section("Conditions", conditions_blocks(analysis.assessment, names), key="assumptions"),
    ]
    title = shape.title or model_title(subject)
    return replace(assemble(title, without_advice(handed_in(blocks))), page=shape.page)


def _fitted_model(subject: Subject, voice: Voice) -> tuple[Block, ...]:
    analysis = subject.analysis
    dropped = aliasing(analysis.fit, analysis.descriptives, subject.names)
    lead = join([dropped, cite("coefficients") + " gives the estimates.", equation_lead(voice)])
    opening = (
        Paragraph(lead, key="model"),
        Paragraph(equation(voice), key="equation", role="equation"),
        _estimates_table(voice),
    )
    told = results_blocks(voice.findings, voice.names)
    if is_plain(voice):
        figures = [b for b in walk(told) if isinstance(b, Figure) and b.key == "finding"]
        if not (figures and any(passage.view for passage in voice.findings.passages)):
            return (*opening, *meanings(voice))
        pointer = Paragraph(cite("finding") + " shows the fit.")
        return (*opening, *meanings(voice), pointer, *figures)
    # A curve or an interaction has no one slope, so the paper's own passages explain it.
    passages = [b for b in told if isinstance(b, Paragraph) and b.is_named_by_user]
    cited = {span.cites for each in passages for span in as_text(each.text).spans}
    exhibits = [
        block
        for block in walk(told)
        if isinstance(block, Table | Figure) and block.key in cited - {"coefficients", "anova"}
    ]
    return (*opening, *passages, *exhibits)


def _estimates_table(voice: Voice) -> Table:
    """Leave out the standardized coefficients, since β here stands for a population's own."""
    table, findings = coefficients_table(voice), voice.findings
    kept = [i for i, heading in enumerate(table.headings) if str(heading.text) != "β"]
    rows = (
        replace(row, cells=tuple(row.cells[i] for i in kept if i < len(row.cells)))
        for row in table.rows
    )
    size = apa.stat("*N*", apa.count(findings.summary.n)) + "."
    return replace(
        table,
        headings=tuple(table.headings[i] for i in kept),
        rows=tuple(rows),
        note=join([size, voice.errors_note, None if findings.is_perfect else limits_note()]),
    )


def _analysis_of_variance(voice: Voice) -> tuple[Block, ...]:
    findings = voice.findings
    if not findings.predictors:
        return ()
    summary = findings.squares
    fit = sentence(
        fit_clause(voice, "the model"), apa.stat("*R*²", apa.proportion(summary.r_squared))
    )
    spread = say(
        "The residual standard deviation, {s}, is the typical distance of {y} from its prediction.",
        s=apa.stat("*s*", apa.fixed(summary.sigma, apa.decimals_for(summary.sigma))),
        y=voice.outcome,
    )
    opening = say("{table} splits the variation in {y}.", table=cite("anova"), y=voice.outcome)
    note = say("*SS* = sum of squares; *MS* = *SS* / *df*.")
    return (
        Paragraph(join([opening, fit, spread]), key="details"),
        *f_test_paragraphs(voice),
        replace(anova_table(voice), note=note),
    )


def _example(voice: Voice, case: ExampleCase) -> Paragraph:
    model, names = voice.findings.model, voice.names
    places, unit = apa.decimals_for(voice.findings.squares.sigma), names.unit_of(model.outcome)
    observed, fitted = apa.fixed(case.observed, places), apa.fixed(case.fitted, places)
    side = "underestimates" if case.residual > 0 else "overestimates"
    text = say(
        "For row {row}{inputs}, the predicted {y} is {predicted}. The observed value is {seen}, "
        "so the residual is {difference}{verdict}.",
        row=case.row,
        inputs=_inputs(voice),
        y=voice.outcome,
        predicted=apa.stat("*ŷ*", amount(fitted, unit)),
        seen=apa.stat("*y*", amount(observed, unit)),
        difference=say("*y* − *ŷ* = {e}", e=amount(apa.fixed(case.residual, places), unit)),
        verdict="" if voice.findings.is_perfect else f": the model {side} this case",
    )
    return Paragraph(text, key="example")


def _inputs(voice: Voice) -> Text:
    model, names = voice.findings.model, voice.names
    settings = []
    for name in dict.fromkeys(name for v in model.variables for name in v.sources):
        column = model.sample.columns[name]
        if not isinstance(column, NumericColumn):
            level = column.levels[column.codes[0]]
            shown = names.labels.get(f"{name}[{level}]", level)
        elif column.is_date:
            shown = apa.date(column.values[0])
        else:
            value, unit = float(column.values[0]), names.unit(name)
            shown = amount(apa.ungrouped(apa.plain(value, 6), value, value, unit), unit)
        settings.append(f"{names.column(name)} = {shown}")
    return ", with " + series(settings) if 0 < len(settings) <= _MOST_INPUTS else Text()
