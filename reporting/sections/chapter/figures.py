"""Which figures a chapter can spare. Each stays in its model's own report."""

from collections.abc import Sequence
from dataclasses import replace

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect

from .parts import StudyModel

_MOST_WITH_EVERY_FIGURE = 2


def with_fewer_figures(model: StudyModel, models: Sequence[StudyModel]) -> StudyModel:
    """Draw a finding only for its last specification, and among many models not a mere line."""
    later = [each for each in models[models.index(model) + 1 :] if _asks_the_same(each, model)]
    drawn = {
        passage.topic.name
        for each in later
        for passage in each.subject.analysis.findings.passages
        if passage.view and passage.view.is_featured
    }

    def spared(passage: Passage) -> Passage:
        has_many = len(models) > _MOST_WITH_EVERY_FIGURE
        if not passage.view:
            return replace(passage, net_cases=None) if has_many else passage
        is_one_number = isinstance(passage.detail, Effect) and not passage.view.has_separate_slopes
        if passage.topic.name in drawn or (is_one_number and has_many):
            return replace(passage, view=replace(passage.view, is_featured=False))
        return passage

    analysis = model.subject.analysis
    findings = replace(analysis.findings, passages=tuple(map(spared, analysis.findings.passages)))
    subject = replace(model.subject, analysis=replace(analysis, findings=findings))
    return replace(model, subject=subject)


def _asks_the_same(one: StudyModel, other: StudyModel) -> bool:
    return (
        one.overview is other.overview
        and one.model.outcome.name == other.model.outcome.name
        and one.model.sample.preparation.criteria == other.model.sample.preparation.criteria
        and not one.subject.analysis.mediation
    )
