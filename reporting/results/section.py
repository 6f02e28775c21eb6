"""Put the passages, tables and figures in reading order."""

from collections.abc import Iterator

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.curves import Curve
from twicefit.formulas.findings.effects import Effect
from twicefit.formulas.findings.interactions import Interaction
from twicefit.formulas.findings.means import Comparison
from twicefit.formulas.findings.passages import Passage

from .. import apa
from ..document import Block, Paragraph, Table
from ..names import Names
from ..text import Text, Words, cite, join, say, series
from . import model
from .curves import curve_sentences, turns
from .factors import factor_passage
from .figures import coefficient_figure, mean_figure, pointer, view_figure
from .interactions import interaction_passage
from .model_tables import anova_table, coefficients_table, steps_table, terms_table
from .prose import sentence, some_of
from .sensitivity import changes, sensitivity_section
from .single import effect_sentences
from .voice import Voice

_MOST_LISTED = 3
_OUR_KEYS = ("model", "equation", "hierarchy", "others", "survival", "variance")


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
    return (*_model_blocks(voice), *_passage_blocks(voice), *filter(None, [checks]))


def summary_lines(findings: Findings, names: Names) -> tuple[Text, ...]:
    """Return the main findings, and any conclusion that does not survive."""
    voice = Voice(findings, names)
    if findings.mean:
        return (join(model.mean_sentences(voice, findings.mean)),)
    lines = [_gist(voice, each, is_first=not i) for i, each in enumerate(findings.main_passages)]
    last = findings.steps[-1]
    if len(findings.steps) > 1 and len(last.added) > 1:
        lines = [model.step_sentence(voice, last, len(findings.steps)), *lines[:2]]
    fragile = join(changes(voice, findings.sensitivity)) if findings.sensitivity else None
    return (*lines, *filter(None, [fragile]))


def statistic_strings(findings: Findings) -> dict[str, Text]:
    """Return the bare APA statistics of the model, of each term and of each coefficient."""
    voice, step = Voice(findings, Names()), findings.steps[-1]
    whole = (
        voice.statistics(step.coefficients[0], "*M*")
        if findings.mean
        else model.fit_statistics(voice)
    )
    strings = {"model": whole}
    strings |= {_key(test.term): voice.test(test) for test in findings.terms}
    for row, size in zip(step.coefficients, step.effect_sizes, strict=True):
        beta = None if size.beta is None else apa.stat("β", apa.fixed(size.beta))
        strings[_key(row.term)] = join([voice.statistics(row), beta], ", ")
    return strings


def _gist(voice: Voice, passage: Passage, *, is_first: bool) -> Text:
    """Return a passage's first sentence; a joint test says nothing of size, so it may get more."""
    (verdict, *rest), _ = _worded(voice, passage, is_first=is_first)
    if not voice.is_significant(passage.test):
        return verdict
    if isinstance(passage.detail, Curve):
        return join([verdict, turns(voice, passage.detail)])
    has_sizes = is_first and isinstance(passage.detail, Comparison | Interaction)
    stands_alone = has_sizes and not any(span.cites for span in rest[0].spans)
    return join([verdict, rest[0]]) if stands_alone else verdict


def _key(name: str) -> str:
    """A column may well be called "model"; it then goes in backticks, as in a formula."""
    return f"`{name}`" if name in _OUR_KEYS else name


def _model_blocks(voice: Voice) -> Iterator[Block]:
    findings = voice.findings
    if len(findings.steps) > 1:
        yield Paragraph(join(model.step_sentences(voice)), key="hierarchy")
        yield steps_table(voice)
    tables = [coefficients_table(voice), anova_table(voice)]
    pointers = [
        say("{table} gives the coefficients", table=cite("coefficients")),
        say("{table} the analysis of variance", table=cite("anova")),
    ]
    if len(findings.terms) > 1 and not findings.is_perfect:
        tables.append(terms_table(voice))
        pointers.append(say("{table} a test of each term", table=cite("terms")))
    figure = None if any(each.view for each in findings.passages) else coefficient_figure(voice)
    plotted = cite("finding") + " plots the coefficients." if figure else None
    sentences = [*model.model_sentences(voice), series(pointers) + ".", plotted]
    yield Paragraph(join([*sentences, model.equation_lead(voice)]), key="model")
    yield Paragraph(model.equation(voice), key="equation", role="equation")
    yield from tables
    yield from filter(None, [figure])


def _passage_blocks(voice: Voice) -> Iterator[Block]:
    drawn = 0
    for number, passage in enumerate(voice.findings.passages):
        sentences, tables = _worded(voice, passage, is_first=not number)
        figures = []
        if passage.view:
            key = f"finding: {passage.topic.name}" if drawn else "finding"
            figures, drawn = [view_figure(voice, passage.view, key)], drawn + 1
            sentences.append(pointer(passage.view, key))
        yield Paragraph(join(sentences), key=_key(passage.topic.name))
        yield from tables
        yield from figures
    if voice.findings.others:
        by_size = "The last two findings above were chosen as the largest in unique variance."
        how = None if voice.findings.has_focal else by_size
        yield Paragraph(join([how, _others(voice)]), key="others")


def _worded(voice: Voice, passage: Passage, *, is_first: bool) -> tuple[list[Text], list[Table]]:
    """Return a passage's sentences, its finding first, and the tables that they cite."""
    opening = _adjusting(voice, passage) if is_first else ""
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


def _adjusting(voice: Voice, passage: Passage) -> str:
    others = voice.listed(p for p in voice.findings.predictors if p not in passage.topic.predictors)
    if len(others) > 2:
        return "adjusting for the other predictors"
    return f"adjusting for {series(others)}" if others else ""


def _inseparable(voice: Voice, passage: Passage, opening: Words) -> list[Text]:
    terms = [voice.names.term(term) for term in passage.topic.terms]
    verdict, is_several = voice.is_significant(passage.test), len(terms) > 1
    verb = f"{'together were' if is_several else 'was'}{' not' * (not verdict)}"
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
        table=cite("terms") if len(voice.findings.terms) > 1 else table,
        count=count,
        were="were" if len(significant) > 1 else "was",
        which=": " + some_of(significant, "term", 10) + "." if significant else ".",
    ) + say(" These *p* values are not adjusted for their number.")
