"""How a focal estimate changed when a model added predictors to an earlier one."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.prose import sentence, some_of, the
from twicefit.reporting.style.terms import listed_terms

from .parts import StudyModel


def with_change(section: Section, model: StudyModel, earlier: Sequence[StudyModel]) -> Section:
    """Follow each focal finding with its change from the nearest model that this one extends."""
    findings = model.subject.analysis.findings
    base = next((each for each in reversed(earlier) if _extends(model, each)), None)
    if not base or not findings.has_focal:
        return section
    focal = {f"{model.name}.{p.topic.name}": p for p in findings.passages if p.is_central}
    blocks = [
        replace(block, text=join([block.text, _change(focal[block.key], model, base)]))
        if isinstance(block, Paragraph) and block.key in focal
        else block
        for block in section.blocks
    ]
    return replace(section, blocks=tuple(blocks))


def without_told_reversals(model: StudyModel, earlier: Sequence[StudyModel]) -> StudyModel:
    """Leave out an unadjusted estimate that the chapter has given, or will set beside the new."""
    analysis = model.subject.analysis
    bases = [each for each in earlier if _extends(model, each)]
    told = [p for each in bases for p in each.subject.analysis.findings.passages]

    def spared(passage: Passage) -> Passage:
        if not passage.reversal:
            return passage
        same = [each for each in told if each.topic.name == passage.topic.name]
        given = [each.reversal.before for each in same if each.reversal]
        if analysis.findings.has_focal and passage.is_central:  # `with_change` tells the change.
            given += [each.detail for each in same if isinstance(each.detail, Effect)]
        before = passage.reversal.before.row.estimate
        is_told = any(math.isclose(each.row.estimate, before) for each in given)
        return replace(passage, reversal=None) if is_told else passage

    findings = replace(analysis.findings, passages=tuple(map(spared, analysis.findings.passages)))
    subject = replace(model.subject, analysis=replace(analysis, findings=findings))
    return replace(model, subject=subject)


def _voice(model: StudyModel) -> Voice:
    return Voice(model.subject.analysis.findings, model.subject.names)


def _extends(later: StudyModel, earlier: StudyModel) -> bool:
    """Say whether the added terms are all that sets two models' estimates apart."""
    new, old = later.model, earlier.model
    return (
        later.is_one_equation
        and earlier.is_one_equation
        and later.overview is earlier.overview
        and _setting(later) == _setting(earlier)
        and {term.name for term in old.terms} < {term.name for term in new.terms}
        # Each model may define a column in its own way.
        and all(new.sample.derived.get(name) == rule for name, rule in old.sample.derived.items())
        and np.array_equal(new.sample.row_numbers, old.sample.row_numbers)
        and np.array_equal(new.outcome.values, old.outcome.values)
    )


def _setting(study: StudyModel) -> tuple[object, ...]:
    model, voice = study.model, _voice(study)
    weights = model.sample.weights and model.sample.weights.name
    return (voice.modelled, voice.absorbed, weights, model.has_intercept)


def _change(passage: Passage, model: StudyModel, base: StudyModel) -> Text:
    voice, before = _voice(model), _voice(base)
    name = passage.topic.name
    old = next((p for p in before.findings.passages if p.topic.name == name), None)
    if not (old and isinstance(old.detail, Effect) and isinstance(passage.detail, Effect)):
        return Text()
    # Within an interaction, or with another reference or step, it is another quantity.
    contrast = voice.contrast(passage.detail)
    if passage.topic.crossed or contrast != before.contrast(old.detail):
        return Text()
    added = some_of(_added(model.model, base.model, voice), "term")
    opening = "with " + added + f" added to the predictors of {base.label}"
    if voice.is_logistic:
        ratio = f"the odds ratio {contrast} {_course(voice, old.detail.size, passage.detail.size)}"
        return sentence(opening, ratio, _in_probability(passage.detail, voice, before))
    (column,), rows = passage.topic.columns, (old.detail.row, passage.detail.row)
    if any(row.term != column.name for row in rows):
        return Text()
    places = max(before.places.get(rows[0], 0), voice.places.get(rows[1], 0))
    course = _from_to(*(apa.estimate(row, places) for row in rows))
    if rows[0].estimate * rows[1].estimate < 0:
        course = course.replace("changed", "changed sign,")
    return sentence(opening, f"the coefficient of {the(voice.names.coefficient(column))} {course}")


def _added(new: Model, old: Model, voice: Voice) -> list[str]:
    known = {term.name for term in old.terms}
    return listed_terms([term for term in new.terms if term.name not in known], voice.names)


def _in_probability(effect: Effect, voice: Voice, before: Voice) -> str | None:
    """An odds ratio moves with any added predictor of the outcome, even without confounding."""
    sizes = [
        each.size
        for findings in (before.findings, voice.findings)
        for each in findings.marginal_effects
        if each.predictor.name == effect.predictor.name
    ]
    if len(sizes) != 2 or not effect.between:
        return None
    return f"and the difference in probability {_course(voice, *sizes)}"


def _course(voice: Voice, old: Size, new: Size) -> str:
    places = max(voice.decimals(old), voice.decimals(new))
    course = _from_to(*(voice.number(size, size.value, places) for size in (old, new)))
    return f"{course} {voice.change_unit(new)}".strip()


def _from_to(old: str, new: str) -> str:
    return f"remained {new}" if unmarked(old) == unmarked(new) else f"changed from {old} to {new}"
