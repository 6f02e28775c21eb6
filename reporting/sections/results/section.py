"""Put the passages, tables and figures in reading order."""

from collections.abc import Iterator
from dataclasses import dataclass

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.assembly import quoted
from twicefit.reporting.document.blocks import Block, Figure, Paragraph, Table
from twicefit.reporting.document.text import Text, Words, as_text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import sentence, some_of

from . import model
from .curves import curve_sentences
from .factors import factor_passage
from .figures import coefficient_figure, mean_figure, pointer, view_figure
from .interactions import interaction_passage
from .model_tables import anova_table, coefficients_table, steps_table, terms_table
from .sensitivity import sensitivity_section
from .single import effect_sentences
from .voice import Voice

_MOST_LISTED = 3


@dataclass(frozen=True, kw_only=True)
class Parts:
    handed_in: tuple[Block, ...]
    """The findings with the tables and figures that they cite. It cites nothing else."""
    appendix: tuple[Block, ...]


def results_blocks(findings: Findings, names: Names) -> tuple[Block, ...]:
    voice = Voice(findings, names)
    if findings.mean and findings.histogram:
        shown = say(
            "{table} gives the estimate, and {figure} shows the data.",
            table=cite("coefficients"),
            figure=cite("finding"),
        )
        text = join(
            [*model.mean_sentences(voice, findings.mean), *model.errors_sentences(voice), shown]
        )
        figure = mean_figure(voice, findings.histogram)
        return Paragraph(text, key="model"), coefficients_table(voice), figure
    checks = sensitivity_section(voice, findings.sensitivity) if findings.sensitivity else None
    return (*_blocks(voice), *filter(None, [checks]))


def results_parts(findings: Findings, names: Names) -> Parts:
    voice = Voice(findings, names)
    blocks = results_blocks(findings, names) if findings.mean else tuple(_blocks(voice))
    keys = [getattr(block, "key", None) for block in blocks]
    end = keys.index("details") if "details" in keys else len(blocks)
    return Parts(handed_in=blocks[:end], appendix=blocks[end:])


def statistic_strings(findings: Findings) -> dict[str, Text]:
    """Return the bare APA statistics of the model, of each term and of each coefficient."""
    voice, step = Voice(findings, Names()), findings.steps[-1]
    whole = (
        voice.statistics(step.coefficients[0], "*M*")
        if findings.mean
        else model.fit_statistics(voice)
    )
    strings = {test.term: voice.test(test) for test in findings.terms}
    for row, size in zip(step.coefficients, step.effect_sizes, strict=True):
        beta = None if size.beta is None else apa.stat("β", apa.fixed(size.beta))
        strings[row.term] = join([voice.statistics(row), beta], ", ")
    if "model" in strings:
        strings[quoted("model")] = strings.pop("model")
    return {"model": whole, **strings}


def _blocks(voice: Voice) -> Iterator[Block]:
    """Give all the findings in words, then what they cite, then the supporting detail."""
    findings = voice.findings
    is_stepped = len(findings.steps) > 1
    has_terms = len(findings.terms) > 1 and not findings.is_perfect
    plot = None if any(each.view for each in findings.passages) else coefficient_figure(voice)
    exhibits: list[Table | Figure] = [coefficients_table(voice), anova_table(voice)]
    exhibits += [steps_table(voice)] if is_stepped else []
    exhibits += [terms_table(voice)] if has_terms else []
    exhibits += [plot] if plot else []
    shown = cite("coefficients") + " gives the coefficients"
    shown += ", and " + cite("finding") + " plots them." if plot else "."
    prose = [Paragraph(join([*model.model_sentences(voice), shown]), key="model")]
    if is_stepped:
        prose.insert(0, Paragraph(join(model.step_sentences(voice)), key="hierarchy"))
    prose += _passages(voice, exhibits)
    yield from _with_cited(prose, exhibits)
    shown = cite("anova") + " gives the analysis of variance"
    shown += ", and " + cite("terms") + " a test of each term." if has_terms else "."
    details = [
        Paragraph(join([shown, model.equation_lead(voice)]), key="details"),
        Paragraph(model.equation(voice), key="equation", role="equation"),
    ]
    yield from _with_cited(details, exhibits)


def _with_cited(prose: list[Paragraph], exhibits: list[Table | Figure]) -> Iterator[Block]:
    """Follow paragraphs with the exhibits that they cite, in order, taking them off the list."""
    yield from prose
    for span in (span for each in prose for span in as_text(each.text).spans):
        if cited := next((each for each in exhibits if each.key == span.cites), None):
            exhibits.remove(cited)
            yield cited


def _passages(voice: Voice, exhibits: list[Table | Figure]) -> Iterator[Paragraph]:
    """Word each finding, and add its tables and figure to the exhibits."""
    drawn = 0
    for number, passage in enumerate(voice.findings.passages):
        opening = "" if number else adjusting(voice, passage)
        sentences, tables = worded(voice, passage, opening)
        exhibits += tables
        if passage.view:
            key, drawn = f"finding: {passage.topic.name}" if drawn else "finding", drawn + 1
            exhibits.append(view_figure(voice, passage.view, key))
            sentences.append(pointer(passage.view, key))
        yield Paragraph(join(sentences), key=passage.topic.name, is_named_by_user=True)
    if voice.findings.others:
        by_size = "The last two findings were singled out as accounting for most unique variance."
        how = None if voice.findings.has_focal else by_size
        yield Paragraph(join([how, _others(voice)]), key="others")


def worded(voice: Voice, passage: Passage, opening: Words) -> tuple[list[Text], list[Table]]:
    """Return a passage's sentences, its finding first, and the tables that they cite."""
    match detail := passage.detail:
        case Effect():
            return effect_sentences(voice, passage, detail, opening), []
        case Comparison():
            return factor_passage(voice, passage, detail, opening)
        case Curve():
            return curve_sentences(voice, passage, detail, opening), []
        case Interaction():
            return interaction_passage(voice, passage, detail, opening)
    return _inseparable(voice, passage, opening), []


def adjusting(voice: Voice, passage: Passage) -> str:
    others = voice.listed(p for p in voice.findings.predictors if p not in passage.topic.predictors)
    if len(others) > 2:
        return "adjusting for the other predictors"
    return f"adjusting for {series(others)}" if others else ""


def _inseparable(voice: Voice, passage: Passage, opening: Words) -> list[Text]:
    if passage.topic.remainder:
        return _confounded(voice, passage)
    terms = [voice.names.term(term) for term in passage.topic.terms]
    verdict, is_several = voice.is_significant(passage.test), len(terms) > 1
    verb = "together were" if is_several else "was"
    if not verdict:
        verb += " not"
    clause = say(
        "the {noun} {terms} {ending}",
        noun="terms" if is_several else "term",
        terms=some_of(terms, "term"),
        ending="could not be tested" if verdict is None else f"{verb} statistically significant",
    )
    verdict_sentence = sentence(opening, clause, voice.statistics(passage.estimate or passage.test))
    columns, step = passage.topic.columns, voice.findings.steps[-1]
    if len(columns) == 1:
        return [verdict_sentence]
    if len(columns) > _MOST_LISTED:
        advice = "The coefficients in {table} must be read together, as no one term can vary alone."
        return [verdict_sentence, say(advice, table=cite("coefficients"))]
    rows = dict(zip(step.columns, step.coefficients, strict=True))
    parts = [f"for {voice.names.coefficient(c)}, " + voice.statistics(rows[c]) for c in columns]
    return [
        verdict_sentence,
        "Their coefficients must be read together: " + join(parts, "; ") + ".",
    ]


def _confounded(voice: Voice, passage: Passage) -> list[Text]:
    test = passage.test
    subject = f"the association between {voice.topic(passage.topic)} and {voice.outcome}"
    if len(passage.topic.predictors) > 1:
        subject = f"the {voice.topic(passage.topic)} interaction"
    advice = say(
        "Its coefficients in {table} depend on which aliased columns were dropped, and should not "
        "be interpreted.",
        table=cite("coefficients"),
    )
    if test.p_value is None:
        cause = "could not be tested, because it is confounded with other terms in the model"
        return [sentence(f"{subject} {cause}"), advice]
    verb = "was" if voice.is_significant(test) else "was not"
    clause = f"{subject} is partly confounded with other terms; the rest of it {verb} significant"
    return [sentence(clause, voice.test(test)), advice]


def _others(voice: Voice) -> Text:
    others = voice.findings.others
    significant = [
        voice.topic(topic) for topic, test in others.items() if voice.is_significant(test)
    ]
    tested = [topic for topic, test in others.items() if test.p_value is not None]
    table = cite("coefficients")
    has_products = any(len(topic.predictors) > 1 for topic in others)
    noun = "other predictors and interactions" if has_products else "other predictors"
    if len(tested) < len(others):
        return say("{table} gives the {noun}.", table=table, noun=noun)
    if len(others) == 1:
        verdict = "was" if significant else "was not"
        clause = f"the remaining term, {voice.topic(tested[0])}, {verdict} significant"
        return sentence(clause, voice.test(others[tested[0]]))
    count = apa.spelled(len(significant)) if significant else "none"
    if len(significant) == len(others):
        count = "both" if len(others) == 2 else "all"
    return say(
        "Of the {total} {noun} (see {table}), {count} {were} statistically significant{which}",
        total=apa.spelled(len(others)),
        noun=noun,
        table=table,
        count=count,
        were="were" if len(significant) > 1 else "was",
        which=": " + some_of(significant, "term", 10) + "." if significant else ".",
    ) + say(" These *p* values are not adjusted for their number.")
