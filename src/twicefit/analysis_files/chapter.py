"""Gather a study's results for its chapter, and choose which of them share a table."""

import math
from collections.abc import Iterator, Mapping, Sequence

from twicefit.comparison import KEY, display_of
from twicefit.formulas.inference.pooled import Pooled
from twicefit.output import Output
from twicefit.provenance import versions
from twicefit.reporting.document.blocks import Document
from twicefit.reporting.sections.chapter import (
    SharedTable,
    StudyCalculation,
    StudyModel,
    compose_chapter,
)
from twicefit.reporting.sections.chapter.parts import grouped, labels_for
from twicefit.reporting.sections.reproduction import Provenance
from twicefit.reporting.sections.side_by_side import Display
from twicefit.reporting.sections.styles import Shape
from twicefit.reporting.style import apa
from twicefit.result import Result

from .command import command
from .loading import blaming
from .plan import Plan

_MOST_COLUMNS = 6
_MOST_WITH_INTERVALS = 4


def chapter(plan: Plan, results: Mapping[str, Output], pooled: Mapping[str, Pooled]) -> Document:
    options = [each._options for each in results.values() if isinstance(each, Result)]
    labels = labels_for([each.title for each in options])
    entries: list[StudyModel | StudyCalculation] = []
    models: dict[str, StudyModel] = {}
    for name, result in results.items():
        with blaming(plan.place(name)):
            if isinstance(result, Result):
                models[name] = StudyModel(
                    name=name,
                    label=labels[len(models)],
                    title=result._options.title,
                    subject=result._subject(),
                    overview=pooled[name],
                    decimals=result._options.decimals,
                )
            entries.append(
                models.get(name) or StudyCalculation(name=name, document=result.document)
            )
    first = options[0]
    with apa.precision(first.decimals):
        return compose_chapter(
            entries,
            list(_shared_tables(plan, models)),
            Shape(style=first.style, page=first.page, title=plan.title),
            about=plan.about,
            provenance=Provenance(command=command(plan, results), versions=versions()),
        )


def _shared_tables(plan: Plan, models: Mapping[str, StudyModel]) -> Iterator[SharedTable]:
    if plan.comparisons is None:
        for number, members in enumerate(_alike(list(models.values())), 1):
            key = KEY if number == 1 else f"{KEY}_{number}"
            has_room = len(members) <= _MOST_WITH_INTERVALS
            are_logistic = all(each.model.family == "binomial" for each in members)
            display = (
                Display(uncertainty="ci", odds_ratios=True)
                if has_room or are_logistic
                else Display()
            )
            yield SharedTable(key=key, models=tuple(members), display=display)
        return
    for key, options in plan.comparisons.items():
        members = [models[name] for name in options.models]
        with blaming(plan.path):
            display = display_of(options, [each.model for each in members])
        yield SharedTable(
            key=key,
            models=tuple(members),
            display=display,
            headings=options.names,
        )


def _alike(models: Sequence[StudyModel]) -> Iterator[list[StudyModel]]:
    """Group the models that share an outcome, and then those that share their predictors."""
    rest = [each for each in models if each.is_one_equation and each.model.variables]
    for likeness in (
        lambda each: each.model.outcome.name,
        lambda each: (each.model.family, frozenset(term.name for term in each.model.terms)),
    ):
        groups = [group for group in grouped(rest, likeness).values() if len(group) > 1]
        rest = [each for each in rest if not any(each in group for group in groups)]
        for group in groups:
            tables = math.ceil(len(group) / _MOST_COLUMNS)
            size = math.ceil(len(group) / tables)
            yield from (group[start : start + size] for start in range(0, len(group), size))
