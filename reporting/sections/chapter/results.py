"""A chapter's Results: the descriptives, a section for each model, and the checks."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from twicefit.formulas.inference.means import Adjustment, Comparison
from twicefit.formulas.inference.overview import MOST_CORRELATED
from twicefit.formulas.inference.pooled import Pooled
from twicefit.reporting.document.arrangement import handed_in, without_advice
from twicefit.reporting.document.assembly import (
    walk,
    with_citation_moved,
    with_distinct_keys,
    with_prefix,
)
from twicefit.reporting.document.blocks import Block, Figure, Paragraph, Section, Table
from twicefit.reporting.document.text import Text, Words, as_text, cite, join, say
from twicefit.reporting.sections.assumptions.paragraph import checks_paragraph
from twicefit.reporting.sections.group_tables import by_group_table, cells_table, size_note
from twicefit.reporting.sections.method.dropped import aliasing
from twicefit.reporting.sections.method.model import predictors
from twicefit.reporting.sections.overview_tables import (
    correlation_table,
    overview_tables,
    tables_sentence,
)
from twicefit.reporting.sections.report import checks_context, findings_blocks, questions_sections
from twicefit.reporting.sections.results.model import step_decimals
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.sections.side_by_side import Compared, is_in, side_by_side_table
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import sentence, the
from twicefit.reporting.style.standard_errors import short_name
from twicefit.reporting.style.units import was

from .changes import with_change, without_told_reversals
from .figures import with_fewer_figures
from .parts import SharedTable, StudyCalculation, StudyModel, grouped, labels
from .repeats import without_repeated_controls, without_repeated_definitions, without_repeated_rates


def descriptive_blocks(models: Sequence[StudyModel], names: Names) -> list[Block]:
    """Describe each data set once. The first has the keys that a single model's report would."""
    blocks: list[Block] = []
    data_sets = grouped(models, lambda each: each.overview)
    for place, (overview, members) in enumerate(data_sets.items(), 1):
        scope = f" for {labels(members)}" if len(data_sets) > 1 else ""
        own = Section("", tuple(_data_set(overview, members, names, scope)))
        blocks += _prefixed([own], f"{members[0].name}.data." if place > 1 else "")[0].blocks
    return blocks


def _data_set(
    overview: Pooled, models: Sequence[StudyModel], names: Names, scope: str
) -> Iterator[Block]:
    """Lead with the table by group. Unless every model is about those groups, add correlations."""
    plain = _note(overview, models, names)
    note = join([plain, _pairwise(overview, names)])
    tables = [replace(t, title=t.title + scope) for t in overview_tables(overview, names, note)]
    split = by_group_table(overview, overview.by_group, names, plain)
    if not split:
        yield Paragraph(tables_sentence(tables, scope), key="descriptives")
        yield from tables
        return
    shown = [replace(split, title=split.title + scope)]
    further = [replace(tables[0], key="overall"), *tables[1:]]
    if not all(map(_is_split_already, models)) and 1 < len(overview.quantities) <= MOST_CORRELATED:
        correlations = correlation_table(overview, names, note)
        shown.append(replace(correlations, title=correlations.title + scope))
        further = further[:1]
    yield Paragraph(tables_sentence(shown, scope), key="descriptives")
    yield from shown
    pointer = Paragraph(tables_sentence(further, scope))
    yield Section("Further Descriptive Statistics", (pointer, *further), is_supplement=True)


def _is_split_already(model: StudyModel) -> bool:
    own, shared = model.subject.analysis.descriptives.by_group, model.overview.by_group
    return bool(own and shared and own.factor.name == shared.factor.name)


def _note(overview: Pooled, models: Sequence[StudyModel], names: Names) -> Text:
    is_shared = all(len(each.model.sample.row_numbers) == overview.n for each in models)
    who = "" if is_shared else f" {names.cases} included in at least one model"
    parts: list[Words] = [apa.stat("*N*", apa.count(overview.n)) + f"{who}."]
    if not overview.is_complete:
        parts.append(f"The number {f'of {names.cases} ' if is_shared else ''}varies by variable.")
    if any(each.model.sample.weights for each in models):
        parts.append("The statistics are unweighted.")
    return join(parts)


def _pairwise(overview: Pooled, names: Names) -> Text:
    sizes = sorted({test.n for test in overview.correlations.values()})
    if overview.is_complete or not sizes:
        return Text()
    span = " to ".join(dict.fromkeys(map(apa.count, (sizes[0], sizes[-1]))))
    return say(
        "Each correlation uses the {cases} with both values ({n}).",
        cases=names.cases,
        n=apa.stat("*n*", span),
    )


def model_sections(
    models: Sequence[StudyModel], shared: Sequence[SharedTable]
) -> Iterator[Section]:
    """A shared table stands where the first of its models would have had its own."""
    unplaced = {each.key: _table(each) for each in shared}
    told: set[str] = set()
    controls: dict[str, set[str]] = {}
    for each in models:
        with apa.precision(each.decimals):
            earlier = models[: models.index(each)]
            spared = without_told_reversals(with_fewer_figures(each, models), earlier)
            section = with_change(_section(spared, _design(each, models)), each, earlier)
        own = [table for table in shared if each in table.models]
        if own and each.is_one_equation:
            section = _citing_shared(section, each, own[0], unplaced)
        for table in own:
            if each is max(table.models, key=models.index):
                section = _closing_with(section, table, unplaced)
        with apa.precision(each.decimals):
            section = without_repeated_controls(section, each, controls)
        yield without_repeated_rates(without_repeated_definitions(section, told), told)


def _citing_shared(
    section: Section, model: StudyModel, shared: SharedTable, unplaced: dict[str, Table]
) -> Section:
    """Cite the shared table in the paper, and keep the model's own for the Appendix."""
    key, own_key = shared.key, f"{model.name}.coefficients"
    # The passage on the other predictors cites their rows, which the shared table may sum up.
    controls = shared.display.controls.values()
    has_hidden = any(is_in(term, each) for term in model.model.terms for each in controls)
    aside = [
        b
        for b in section.blocks
        if has_hidden and getattr(b, "key", None) == f"{model.name}.others"
    ]
    aside += _cited_only_by(aside, section, but=own_key)
    blocks: list[Block] = []
    contents = f"{_entries(shared)} for {labels(shared.models)}" if key in unplaced else None
    for block in section.blocks:
        if isinstance(block, Table) and block.key == own_key:
            blocks += filter(None, [unplaced.pop(key, None)])
            pointer = Paragraph(cite(own_key) + " gives each coefficient with its test.")
            blocks.append(Section("Coefficients", (pointer, *aside, block), is_supplement=True))
        elif isinstance(block, Section) and block.is_supplement:
            blocks.append(block)
        elif not any(block is each for each in aside):
            blocks.append(with_citation_moved(_announced(block, own_key, contents), own_key, key))
    return replace(section, blocks=tuple(blocks))


def _entries(shared: SharedTable) -> str:
    are_logistic = [Voice(m.subject.analysis.findings, Names()).is_logistic for m in shared.models]
    if not (shared.display.odds_ratios and any(are_logistic)):
        return "coefficients"
    return "odds ratios" if all(are_logistic) else "coefficients and odds ratios"


def _announced(block: Block, key: str, contents: str | None) -> Block:
    """Announce a shared table once, for all its models, in place of each one's closing pointer."""
    if not isinstance(block, Paragraph):
        return block
    spans = as_text(block.text).spans
    cited = [i for i, each in enumerate(spans) if each.cites] + [len(spans)]
    for start, end in pairwise(cited):
        is_pointer = str(Text(spans[start + 1 : end])).startswith(" gives the coefficients")
        if start and spans[start].cites == key and is_pointer:
            # The space before the pointer goes with it. A further table opens its own sentence.
            pointer = cite(key) + f" gives the {contents}." if contents else None
            return replace(block, text=join([Text(spans[: start - 1]), pointer, Text(spans[end:])]))
    return block


def _cited(blocks: Iterable[Block]) -> set[str | None]:
    texts = (as_text(each.text) for each in walk(blocks) if isinstance(each, Paragraph))
    return {span.cites for text in texts for span in text.spans}


def _cited_only_by(paragraphs: Sequence[Block], section: Section, *, but: str) -> list[Block]:
    rest = handed_in(block for block in section.blocks if block not in paragraphs)
    keys = _cited(paragraphs) - _cited(rest) - {but}
    return [each for each in section.blocks if isinstance(each, Table) and each.key in keys]


def _closing_with(section: Section, table: SharedTable, unplaced: dict[str, Table]) -> Section:
    if table.key not in unplaced:
        return section
    pointer = Paragraph(cite(table.key) + f" sets {labels(table.models)} side by side.")
    return replace(section, blocks=(*section.blocks, pointer, unplaced.pop(table.key)))


def _table(shared: SharedTable) -> Table:
    headings = shared.headings or [each.label for each in shared.models]
    columns = [
        Compared(
            heading=heading,
            fit=(analysis := each.subject.analysis).fit,
            coefficients=dict(zip(analysis.fit.estimable, analysis.coefficients, strict=True)),
            odds_ratios=analysis.findings.steps[-1].odds_ratios,
            scaled_ratios=analysis.findings.steps[-1].scaled_ratios,
            summary=analysis.summary,
            withheld=analysis.findings.withheld[-1],
            names=each.subject.names,
            adjustment=_adjustment(each),
            share_decimals=2
            if (voice := Voice(analysis.findings, Names())).is_logistic
            else step_decimals(voice),
        )
        for heading, each in zip(headings, shared.models, strict=True)
    ]
    return side_by_side_table(columns, shared.display, shared.key)


def _adjustment(model: StudyModel) -> Adjustment | None:
    """Return the text's adjustment if it undoes a difference that the table has as significant."""
    analysis = model.subject.analysis
    voice = Voice(analysis.findings, model.subject.names)
    clear = [abs(row.estimate) for row in analysis.coefficients if voice.is_significant(row)]
    for passage in (p for top in analysis.findings.passages for p in (top, *top.lower)):
        if isinstance(found := passage.detail, Comparison):
            nulls = (c.row for c in found.contrasts or () if not voice.is_significant(c.row))
            if any(math.isclose(abs(row.estimate), size) for row in nulls for size in clear):
                return found.adjustment
    return None


def _section(model: StudyModel, design: Text) -> Section:
    analysis, names = model.subject.analysis, model.subject.names
    findings = findings_blocks(model.subject)
    told: list[Block] = [block for block in findings if not isinstance(block, Section)]
    aside = [block for block in findings if isinstance(block, Section)]
    questions: list[Block] = list(questions_sections(model.subject))
    if analysis.mediation:
        # The hypothesis is the mediation, whose own table holds the outcome's equation.
        mediation = next(s for s in questions if isinstance(s, Section) and s.key == "mediation")
        questions.remove(mediation)
        aside.insert(0, Section("The Outcome’s Model", tuple(told), is_supplement=True))
        told = list(mediation.blocks)
    else:
        told = _opened(told, design)
    dropped = aliasing(analysis.fit, analysis.descriptives, names)
    described = analysis.descriptives
    table = by_group_table(described, described.by_group, names, size_note(model.model))
    blocks = [*([Paragraph(dropped, key="aliasing")] if dropped else []), *told]
    if cells := cells_table(model.model, described, names):
        blocks += [Paragraph(tables_sentence([cells]), key="cell means"), cells]
    if table and not _is_split_already(model):
        pointer = Paragraph(tables_sentence([table]), key="descriptives")
        aside.insert(0, Section("Descriptive Statistics", (pointer, table), is_supplement=True))
    whole = Section(model.heading, (*blocks, *aside, *questions), key="results")
    return _prefixed([whole], f"{model.name}.")[0]


def with_distinct_titles(
    sections: Sequence[Section], models: Sequence[StudyModel]
) -> list[Section]:
    """Name the model in each title that could be taken for another model's."""

    def titles(blocks: Iterable[Block]) -> Counter[str]:
        return Counter(str(b.title) for b in walk(blocks) if isinstance(b, Table | Figure))

    everywhere, in_paper = titles(sections), titles(handed_in(sections))
    outcomes = Counter(each.model.outcome.name for each in models)

    def distinct(block: Block, model: StudyModel, rivals: Counter[str]) -> Block:
        if isinstance(block, Section):
            return within(block, model, everywhere if block.is_supplement else rivals)
        if not isinstance(block, Table | Figure):
            return block
        is_own = block.key.startswith(f"{model.name}.")  # A shared table heads its columns.
        if rivals[str(block.title)] > 1 or (is_own and outcomes[model.model.outcome.name] > 1):
            return replace(block, title=block.title + f" ({model.label})")
        return block

    def within(section: Section, model: StudyModel, rivals: Counter[str]) -> Section:
        return replace(section, blocks=tuple(distinct(b, model, rivals) for b in section.blocks))

    return [within(each, model, in_paper) for each, model in zip(sections, models, strict=True)]


def _design(model: StudyModel, models: Sequence[StudyModel]) -> Text:
    """Say what was regressed on what, unless the steps do."""
    findings, names = model.subject.analysis.findings, model.subject.names
    terms = predictors(model.model, names)
    if len(findings.steps) > 1 or not terms:
        return Text()
    outcome = names.variable(model.model.outcome)
    # The same association may have another standard error in the outcome's other models.
    rivals = [each for each in models if each.model.outcome.name == model.model.outcome.name]
    kinds = {short_name(each.subject.analysis.fit.errors) for each in rivals}
    errors = f"using {short_name(findings.errors)} standard errors"
    is_named = len(kinds) > 1 and not findings.errors.is_classical
    clause = f"{the(outcome)} {was(outcome)} regressed on " + terms
    return sentence(clause, errors if is_named else None)


def _opened(blocks: Sequence[Block], opening: Text) -> list[Block]:
    first, *rest = blocks
    assert isinstance(first, Paragraph)
    return [replace(first, text=join([opening, first.text])), *rest]


def checks_section(models: Sequence[StudyModel]) -> Iterator[Section]:
    contexts = {each.label: checks_context(each.subject) for each in models}

    def listed(chosen: Sequence[str]) -> str:
        return labels([each for each in models if each.label in chosen])

    if paragraph := checks_paragraph(contexts, listed):
        yield Section("Assumption Checks", (paragraph,))


def calculation_sections(calculations: Sequence[StudyCalculation]) -> Mapping[str, Section]:
    sections = {}
    for each in calculations:
        parts = [b for b in each.document.blocks if getattr(b, "key", None) != "references"]
        results = next(b for b in walk(parts) if isinstance(b, Section) and b.key == "results")
        rest = (part for part in parts if part is not results)
        blocks = _with_advice_aside([*results.blocks, *rest], each.document.title)
        whole = Section(each.document.title, blocks, key="results")
        sections[each.name] = _prefixed([whole], f"{each.name}.")[0]
    return sections


def _with_advice_aside(blocks: Sequence[Block], title: Words) -> tuple[Block, ...]:
    """Move what guides the author to the Appendix, with the tables and figures only it cites."""
    keys = _cited(blocks) - _cited(without_advice(blocks))

    def is_spare(block: Block) -> bool:
        if isinstance(block, Table | Figure):
            return block.key in keys
        return not without_advice([block])

    spare = Section(title, tuple(filter(is_spare, blocks)), is_supplement=True)
    return (*(block for block in blocks if not is_spare(block)), spare)


def _prefixed(sections: Sequence[Section], prefix: str) -> list[Section]:
    blocks = (with_prefix(block, prefix) for block in with_distinct_keys(sections))
    return [block for block in blocks if isinstance(block, Section)]
