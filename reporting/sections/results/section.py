"""Put the passages, tables and figures in reading order, and set aside what the text can spare."""

from collections.abc import Iterator, Sequence

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.reporting.document.assembly import quoted
from twicefit.reporting.document.blocks import Block, Figure, Paragraph, Section, Table
from twicefit.reporting.document.text import Text, as_text, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.standard_errors import short_name

from . import designs, model
from .context import masked
from .controls import idle_passages, other_topics
from .equation import equation, equation_lead
from .figures import coefficient_figure, mean_figure, pointer, view_figure
from .fixed_effects import panel_figure
from .flow import flowing
from .keys import outcome_key
from .kinds import words_for
from .passages import adjusting, worded
from .sensitivity import sensitivity_blocks
from .tables.coefficients import coefficients_table
from .voice import Voice


def results_blocks(findings: Findings, names: Names) -> tuple[Block, ...]:
    voice = Voice(findings, names)
    if findings.mean and voice.is_logistic:
        shown = cite("coefficients") + f" gives the log odds{_with_errors(voice)}."
        sentences = [*words_for(voice).mean_sentences(voice, findings.mean), shown]
        return Paragraph(join(sentences), key="model"), coefficients_table(voice)
    if findings.mean and findings.histogram:
        shown = say(
            "{table} gives the estimate{errors}, and {figure} shows the data.",
            table=cite("coefficients"),
            errors=_with_errors(voice),
            figure=cite("finding"),
        )
        text = join(
            [*model.mean_sentences(voice, findings.mean), *model.errors_sentences(voice), shown]
        )
        figure = mean_figure(voice, findings.histogram)
        return Paragraph(text, key="model"), coefficients_table(voice), figure
    return tuple(_blocks(voice))


def statistic_strings(findings: Findings) -> dict[str, Text]:
    """Return the bare APA statistics of the model, of each term and of each coefficient."""
    voice, step = Voice(findings, Names()), findings.steps[-1]
    whole = (
        voice.statistics(step.coefficients[0], "*b*" if voice.is_logistic else "*M*")
        if findings.mean
        else words_for(voice).fit_statistics(voice)
    )
    strings = {test.term: voice.test(test) for test in findings.valid_terms}
    for column, row, size in zip(step.columns, step.coefficients, step.effect_sizes, strict=True):
        if findings.withheld[-1].get(column) != "cluster":
            beta = None if size.beta is None else apa.stat("β", apa.fixed(size.beta))
            strings[row.term] = join([voice.statistics(row), beta], ", ")
            if ratio := step.odds_ratios.get(row.term):
                strings[row.term] = voice.odds_statistics(ratio, row)
    if "model" in strings:
        strings[quoted("model")] = strings.pop("model")
    return {"model": whole, **strings}


def _blocks(voice: Voice) -> Iterator[Block]:
    """Give the findings in words, then what they cite. All else goes into the supplement."""
    findings, words = voice.findings, words_for(voice)
    exhibits: list[Table | Figure] = [coefficients_table(voice), *words.tables(voice)]
    where = _pointer(voice, exhibits)
    whole = [Paragraph(join([*words.model_sentences(voice), where]), key="model")]
    idle = idle_passages(voice)
    passages = list(_passages(voice, _told(voice, idle), exhibits))
    # The account of the steps gives the verdict on a predictor that faded.
    if others := other_topics(voice, idle, but=model.faded_topics(voice)):
        passages.append(Paragraph(others, key="others"))
    if overlap := masked(voice):
        passages.append(Paragraph(overlap, key="masking"))
    aside = list(_passages(voice, idle, exhibits))
    if _adds_nothing(voice):
        aside, whole = whole, []
    if len(findings.steps) > 1:
        steps = model.step_sentences(voice, words.first_step, words.step_sentence)
        whole.insert(0, Paragraph(join(steps), key="hierarchy"))
    # The model comes first, unless the only finding has its test. Events are always counted first.
    is_last = designs.repeats_finding(voice) and len(findings.steps) == 1 and not voice.is_logistic
    prose = [*passages, *whole] if is_last else [*whole, *passages]
    checks = sensitivity_blocks(voice, findings.sensitivity) if findings.sensitivity else ()
    prose = [*flowing(voice, prose), *(each for each in checks if isinstance(each, Paragraph))]
    yield from _with_cited(prose, exhibits)
    details = [
        *aside,
        Paragraph(join([*_spare(exhibits), equation_lead(voice)]), key="details"),
        Paragraph(equation(voice), key="equation", role="equation"),
    ]
    supplement = tuple(_with_cited(details, exhibits))
    yield Section("Details of the Model", supplement, key="supplement", is_supplement=True)
    yield from (each for each in checks if isinstance(each, Section))


def _told(voice: Voice, idle: Sequence[Passage]) -> list[Passage]:
    """Unless the author chose the order, coefficients that are not significant follow the rest."""
    told = [each for each in voice.findings.passages if each not in idle]
    if voice.findings.has_focal or len(voice.findings.steps) > 1 or len(told) < 3:
        return told
    nulls = [
        p for p in told if isinstance(p.detail, Effect) and not voice.is_significant(p.verdict)
    ]
    rest = [each for each in told if each not in nulls]
    ends = [place for place, each in enumerate(rest, 1) if isinstance(each.detail, Effect)]
    place = max(ends, default=len(rest))
    return [*rest[:place], *nulls, *rest[place:]]


def _adds_nothing(voice: Voice) -> bool:
    """Say whether the model's fit would only repeat a t test or a one-way ANOVA."""
    findings = voice.findings
    is_one_way = (
        designs.is_anova(voice) and designs.repeats_finding(voice) and len(findings.steps) == 1
    )
    has_caveats = model.errors_sentences(voice) or findings.outcome.kind == "probability"
    return (is_one_way or designs.is_two_groups(voice)) and not (has_caveats or findings.is_perfect)


def _pointer(voice: Voice, exhibits: list[Table | Figure]) -> Text:
    """Cite the tables of the whole model, and plot the coefficients if no finding is drawn."""
    findings = voice.findings
    is_design = designs.has_no_coefficient_table(voice)
    parts = (
        []
        if is_design or _adds_nothing(voice)
        else [cite("coefficients") + " gives the coefficients" + _with_errors(voice)]
    )
    views = [each.view for each in findings.passages if each.view]
    is_plotted = not any(view.is_featured for view in views) and not any(
        panel_figure(voice, each, "finding") for each in findings.passages
    )
    if is_plotted and (
        plot := coefficient_figure(voice, "coefficient_plot" if views else "finding")
    ):
        exhibits.append(plot)
    if len(findings.marginal_effects) > 2 and not designs.is_factorial_design(findings):
        parts.append(cite("marginal_effects") + " gives the differences in probability")
    if voice.has_terms_table and is_design:
        parts.append(cite("terms") + " gives the test of each term")
    return join([join(parts[:-1], ", "), parts[-1]], ", and ") + "." if parts else Text()


def _with_errors(voice: Voice) -> str:
    errors = voice.findings.errors
    return "" if errors.is_classical else f" with {short_name(errors)} standard errors"


def _spare(exhibits: Sequence[Table | Figure]) -> Iterator[Text]:
    """Cite all that the findings did not."""
    subjects = {
        "coefficients": "the coefficients",
        "anova": "the analysis of variance",
        "fit": "the measures of fit",
        "steps": "the change at each step",
        "terms": "a test of each term",
    }
    for each in exhibits:
        if each.key in subjects:
            yield cite(each.key) + f" gives {subjects[each.key]}."
    if rest := [cite(each.key) for each in exhibits if each.key not in subjects]:
        yield "Further estimates are in " + series(rest) + "."


def _with_cited(prose: list[Paragraph], exhibits: list[Table | Figure]) -> Iterator[Block]:
    """Follow paragraphs with the exhibits that they cite, in order, taking them off the list."""
    yield from prose
    for span in (span for each in prose for span in as_text(each.text).spans):
        if cited := next((each for each in exhibits if each.key == span.cites), None):
            exhibits.remove(cited)
            yield cited


def _passages(
    voice: Voice, passages: Sequence[Passage], exhibits: list[Table | Figure]
) -> Iterator[Paragraph]:
    """Word each finding, and add its tables and figure to the exhibits."""
    drawn = [each for each in voice.findings.passages if each.view]
    unequal = [p for p in passages if p.equal_slopes and voice.is_significant(p.equal_slopes.test)]
    waiting = Text()
    for top in passages:
        for each in (top, *(low for low in top.lower if low.detail)):
            opening = adjusting(voice, each) if each is passages[0] else ""
            figures, pointers = _figures(voice, each, exhibits, is_first=drawn[:1] == [each])
            # A figure of separate slopes is cited once the text has given them.
            if each in unequal:
                pointers, waiting = join([waiting, pointers]), Text()
                unequal.remove(each)
            elif unequal and each.view and each.view.has_separate_slopes:
                pointers, waiting = Text(), pointers
            sentences, tables = worded(voice, each, opening, pointers)
            exhibits += [*tables, *figures]
            if each is passages[0]:
                sentences.append(outcome_key(voice))
            yield Paragraph(join(sentences), key=each.topic.name, is_named_by_user=True)


def _figures(
    voice: Voice, passage: Passage, exhibits: Sequence[Table | Figure], *, is_first: bool
) -> tuple[list[Figure], Text]:
    """Return a passage's figures, and the sentences that cite those of the paper."""
    figures, pointers, own_key = [], [], f"finding: {passage.topic.name}"
    if passage.view:
        key = "finding" if is_first else own_key
        figures.append(view_figure(voice, passage, key))
        if passage.view.is_featured:
            pointers.append(pointer(voice, passage, key))
    is_taken = any(each.key == "finding" for each in (*exhibits, *figures))
    if own := panel_figure(voice, passage, own_key if is_taken else "finding"):
        figures.append(own[0])
        pointers.append(own[1])
    return figures, join(pointers)
