"""A chapter's one account of the sample and the methods."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Procedure, Text, Words, as_text, join, say, series
from twicefit.reporting.sections.method.cases import (
    NO_OUTLIERS,
    cases_text,
    gap_words,
    selection_text,
)
from twicefit.reporting.sections.method.inference import (
    alpha,
    cluster_sizes,
    errors_and_reason,
    testing,
    time_order,
)
from twicefit.reporting.sections.method.logistic import event_sentence, logistic_inference
from twicefit.reporting.sections.method.measures import measures_blocks
from twicefit.reporting.sections.method.model import (
    coding,
    estimator,
    logarithms,
    mediation_sentences,
)
from twicefit.reporting.sections.method.section import without_stubs
from twicefit.reporting.sections.panel import nesting_sentence, panel_sentences
from twicefit.reporting.sections.procedures import procedure_sentences
from twicefit.reporting.sections.standard_errors import reason_to_stay_classical
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.notes import scale_note
from twicefit.reporting.style.prose import semicolons, sentence

from .parts import StudyModel, grouped, labels


def method_section(
    models: Sequence[StudyModel], names: Names, used: Sequence[Procedure]
) -> Section:
    analyses = [each.subject.analysis for each in models]
    methods: list[Words] = [
        _estimation(models),
        *_scoped(models, lambda each: [event_sentence(each.model, names)]),
        logarithms([each.model for each in models]),
        coding([each.model for each in models], names),
        scale_note([each.model for each in models], names, only_multiples=True),
        *_groupings(models, names),
        *_scoped(models, lambda each: [time_order(each.subject.analysis, names)]),
        *_inference(models, used),
        *_scoped(models, lambda each: [logistic_inference(each.subject.analysis.findings)]),
        *_scoped(models, lambda each: [mediation_sentences(each.subject.analysis, names)]),
        procedure_sentences(analyses, used),
        models[0].subject.provenance.software,
    ]
    blocks = (
        Paragraph(join(_cases(models, names)), key="cases"),
        *measures_blocks(analyses, names),
        Paragraph(join(methods), key="analysis"),
    )
    return Section("Data Analysis", without_stubs(blocks), key="method")


def _scoped(
    models: Sequence[StudyModel], sentences: Callable[[StudyModel], list[Words]]
) -> Iterator[Words]:
    """Tell what differs from model to model once for those that are alike, and name them."""
    accounts = grouped(models, lambda each: str(join(sentences(each))))
    for account, members in accounts.items():
        if not account:
            continue
        first, *rest = sentences(members[0])
        yield first if len(accounts) == 1 else f"For {labels(members)}, " + _continuing(first)
        yield from rest


def _continuing(words: Words) -> Text:
    first, *rest = as_text(words).spans
    return Text((replace(first, text=first.text[:1].lower() + first.text[1:]), *rest))


def _cases(models: Sequence[StudyModel], names: Names) -> Iterator[Words]:
    """Describe each sample that the author's criteria leave. There is usually one."""
    samples = grouped(models, lambda each: (each.overview, str(selection_text(each.model, names))))
    for (overview, _), members in samples.items():
        if len(samples) > 1:
            is_apart = all(each in members for each in models if each.overview is overview)
            yield f"{labels(members)} used {'a data set' if is_apart else 'a selection'} " + (
                "of its own." if len(members) == 1 else "of their own."
            )
        yield _sample(members, names)


def _sample(models: Sequence[StudyModel], names: Names) -> Text:
    first = models[0]
    gaps = grouped(
        models, lambda each: (each.model.sample.n, frozenset(each.model.sample.missing.items()))
    )
    if len(gaps) == 1:
        shares_outcome = len({each.model.outcome.name for each in models}) == 1
        described = first.subject.analysis.descriptives
        text = cases_text(first.model, described, names, compares_outcome=shares_outcome)
        shared = sentence(f"{labels(models)} used the same sample")
        return join([text, shared if len(models) > 1 and first.model.sample.exclusions else None])
    sample = first.model.sample
    selected = selection_text(first.model, names)
    by_size = grouped(models, lambda each: each.model.sample.n)
    sizes = [
        apa.stat("*N*", apa.count(n)) + f" for {labels(members) if len(by_size) > 1 else 'each'}"
        for n, members in by_size.items()
    ]
    missing = {name: n for each in models for name, n in each.model.sample.missing.items()}
    has_weightless = any(each.model.sample.n_zero_weight for each in models)
    return join(
        [
            selected or f"The sample comprised {apa.count(sample.n_read)} {names.cases}.",
            _missing(missing, names),
            say(
                "Each model used the {cases} with complete data on its own variables{weight}: "
                "{sizes}.",
                cases=names.cases,
                weight=" and a weight above 0" if has_weightless else "",
                sizes=semicolons(sizes),
            ),
            "Singletons, which are alone in a fixed effect’s group, were excluded too."
            if any(each.model.sample.n_singletons for each in models)
            else None,
            None if selected else NO_OUTLIERS,
        ]
    )


def _missing(counts: dict[str, int], names: Names) -> Text:
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    listed = [gap_words(name, n, names) for name, n in ranked]
    return sentence("values were missing for " + series(listed)) if listed else Text()


def _estimation(models: Sequence[StudyModel]) -> Text:
    kinds = grouped(models, lambda m: estimator(m.subject.analysis.fit, m.subject.names))
    return join(
        sentence(
            f"{kind}, fitted by {manner}, was used "
            + (f"for {labels(members)}" if len(kinds) > 1 else "throughout")
        )
        for (kind, manner), members in kinds.items()
    )


def _groupings(models: Sequence[StudyModel], names: Names) -> Iterator[Words]:
    """Describe the clusters or the panel once for each sample, from its fullest model."""
    samples = grouped(models, lambda each: (each.overview, each.model.sample.n))
    fullest = {
        each: max(
            members, key=lambda m: (len(m.model.absorbed_factors), bool(m.model.sample.clusters))
        )
        for members in samples.values()
        for each in members
    }

    def account(model: StudyModel) -> list[Words]:
        analysis = fullest[model].subject.analysis
        sentences = [*panel_sentences(analysis, names), cluster_sizes(analysis, names)]
        return [each for each in sentences if each]

    return _scoped(models, account)


def _inference(models: Sequence[StudyModel], used: Sequence[Procedure]) -> Iterator[Words]:
    """A model that fits exactly has no tests, as its own section says."""
    tested = [each for each in models if not each.subject.analysis.fit.is_perfect]

    def errors(each: StudyModel) -> Text:
        return errors_and_reason(each.subject.analysis, each.subject.names)

    kinds = list(grouped(tested, lambda each: str(errors(each))).values())
    for members in kinds:
        scope = f"for {labels(members)}" if len(kinds) > 1 else None
        subject = "standard errors" if members is kinds[0] else "they"
        own, every = ([each.subject.analysis for each in some] for some in (members, tested))
        reason = reason_to_stay_classical(own, every)
        yield sentence(scope, f"{subject} were " + errors(members[0]), reason)
    yield nesting_sentence([each.subject.analysis for each in tested])
    levels = grouped(tested, lambda each: each.subject.analysis.fit.level)
    alphas = [
        alpha(level) + (f" for {labels(members)}" if len(levels) > 1 else "")
        for level, members in levels.items()
    ]
    if alphas:
        yield testing(semicolons(alphas), [each.subject.analysis for each in tested], used)
